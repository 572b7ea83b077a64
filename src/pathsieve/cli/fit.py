"""pathsieve fit."""

from pathlib import Path

import pandas as pd

import pathsieve
from pathsieve.cli.methods import METHODS, make_estimators
from pathsieve.cli.options import ModelOptions
from pathsieve.cli.results import Results
from pathsieve.cli.study import read_study
from pathsieve.cli.study_options import OutcomeOptions
from pathsieve.domain.signature import Signature
from pathsieve.messages import InputError, counted

_SHOWN = 10


def run_fit(
    expression: Path,
    samples: Path,
    method: str,
    target: OutcomeOptions,
    model: ModelOptions,
    results: Results,
    also_compare: bool = False,
) -> None:
    estimators = make_estimators([method], model, target)
    if not METHODS[method].can_be_saved:
        raise InputError(f"{method} is a baseline with no signature: it can be compared, but not saved.")
    estimator = estimators[method]
    study = read_study(expression, samples, target, estimator.clinical_columns())
    signature = estimator.fit(study.X, study.y, groups=study.groups).signature_
    files = {
        "model.json": signature.to_json(),
        "signature.tsv": signature.to_frame(),
        "pathways.tsv": estimator.pathways_,
        **{f"{name}.tsv": table for name, table in estimator.tables_.items()},
    }
    comparison = None
    if also_compare:
        comparison = pathsieve.compare(estimators, study.X, study.y, groups=study.groups, random_state=model.seed)
        files["metrics.tsv"] = comparison.metrics
    results.write(files, study, estimators, lambda pages, run: pages.fit_files(run, estimator, comparison))
    print(_summary(signature, estimator.pathways_))
    if comparison is not None:
        print(f"\nOn held-out samples: {comparison}")


def _summary(signature: Signature, pathways: pd.DataFrame) -> str:
    selected, terms = pathways[pathways["selected"]], signature.to_frame()
    genes, pairs = counted(len(signature.genes), "gene"), counted(len(signature.pairs), "gene pair")
    lines = [f"The signature has {genes} and {pairs}, with {counted(len(selected), 'selected pathway')}."]
    if len(terms):
        largest = terms.loc[terms["coefficient"].abs().nlargest(_SHOWN).index].fillna("")
        lines += ["", "Largest coefficients:", largest.to_string(index=False, float_format="{:.3g}".format)]
    if len(selected):
        lines += ["", "Strongest pathways:", *(f"  {name}" for name in selected["pathway"][:_SHOWN])]
    return "\n".join(lines)
