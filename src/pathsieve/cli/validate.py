"""pathsieve validate."""

from pathlib import Path
from typing import Literal

from pathsieve.cli.options import listed
from pathsieve.cli.results import Results
from pathsieve.cli.study import is_survival, read_study
from pathsieve.cli.study_options import OutcomeOptions
from pathsieve.domain.signature import load
from pathsieve.evaluation.validation import validate


def run_validate(
    model: Path,
    expression: Path,
    samples: Path,
    target: OutcomeOptions,
    covariates: str | None,
    rescale: Literal["none", "cohort"],
    seed: int,
    results: Results,
) -> None:
    signature = load(model)
    clinical = list(dict.fromkeys([*signature.clinical_columns, *listed(covariates)]))
    study = read_study(expression, samples, target, clinical, signature.required_genes)
    validation = validate(
        signature,
        study.X,
        study.y,
        covariates=listed(covariates),
        groups=study.groups,
        time_unit=target.time_unit,
        horizon=target.horizon if is_survival(target) else None,
        rescale=rescale,
        random_state=seed,
    )
    tables = {
        "metrics.tsv": validation.metrics,
        "differences.tsv": validation.differences,
        "association.tsv": validation.association,
        "predictions.tsv": validation.predictions,
        "notes.tsv": validation.notes,
    }
    results.write(tables, study, {}, lambda pages, run: pages.validate_files(run, signature, validation))
    print(validation)
