"""pathsieve predict."""

import sys
from collections.abc import Sequence
from pathlib import Path

from pathsieve.cli.study import read_joined, read_matrix_with
from pathsieve.cli.study_options import ReadingOptions
from pathsieve.domain.signature import load
from pathsieve.io.tables import format_table
from pathsieve.messages import InputError, examples


def run_predict(
    model: Path,
    expression: Path,
    samples: Path | None,
    reading: ReadingOptions,
    where: Sequence[str],
    explain: bool,
    horizon: float | None,
) -> None:
    signature = load(model)
    clinical, genes = signature.clinical_columns, signature.required_genes
    if samples is not None:
        X, _ = read_joined(expression, samples, reading, where, clinical, genes=genes)
    elif clinical:
        raise InputError(f"The model needs {examples(clinical)}: give a sample table after the expression.")
    elif where:
        raise InputError("--where needs a sample table after the expression.")
    else:
        X = read_matrix_with(expression, reading, genes=genes).X
    table = signature.explain(X) if explain else signature.predict_frame(X, horizon).reset_index()
    sys.stdout.write(format_table(table))
    sys.stdout.flush()
