"""pathsieve predict."""

import sys
from collections.abc import Sequence
from pathlib import Path

from pathsieve.cli.study import read_joined
from pathsieve.domain.signature import load
from pathsieve.io.expression import read_expression
from pathsieve.io.tables import format_table
from pathsieve.messages import InputError, examples


def run_predict(
    model: Path, expression: Path, samples: Path | None, where: Sequence[str], explain: bool, horizon: float | None
) -> None:
    signature = load(model)
    if samples is not None:
        X, _ = read_joined(expression, samples, where, signature.covariates, genes=signature.required_genes)
    elif signature.covariates:
        raise InputError(f"The model needs {examples(signature.covariates)}: give a sample table after the expression.")
    elif where:
        raise InputError("--where needs a sample table after the expression.")
    else:
        X = read_expression(expression, genes=signature.required_genes)
    table = signature.explain(X) if explain else signature.predict_frame(X, horizon).reset_index()
    sys.stdout.write(format_table(table))
    sys.stdout.flush()
