"""pathsieve fit."""

from pathlib import Path

import pandas as pd

from pathsieve.cli.methods import METHODS, make_estimators
from pathsieve.cli.options import ModelOptions
from pathsieve.cli.results import check_folder, recording_exclusions, run_toml, write_results
from pathsieve.cli.study import read_study
from pathsieve.cli.study_options import OutcomeOptions
from pathsieve.domain.signature import Signature
from pathsieve.messages import InputError, counted

_SHOWN = 10


def run_fit(
    expression: Path, samples: Path, out: Path, method: str, target: OutcomeOptions, model: ModelOptions
) -> None:
    check_folder(out)
    with recording_exclusions() as exclusions:
        estimator = make_estimators([method], model, target)[method]
        if not METHODS[method].can_be_saved:
            raise InputError(f"{method} is a baseline with no signature: it can be compared, but not saved.")
        study = read_study(expression, samples, target, estimator.clinical_columns())
        estimator.fit(study.X, study.y, groups=study.groups)
    signature = estimator.signature_
    results = {
        "model.json": signature.to_json(),
        "signature.tsv": signature.to_frame(),
        "pathways.tsv": estimator.pathways_,
        **{f"{name}.tsv": table for name, table in estimator.tables_.items()},
        "excluded.tsv": exclusions.to_frame(),
        "run.toml": run_toml(
            "fit", expression=expression, samples=samples, out=out, method=method, target=target, model=model
        ),
    }
    write_results(out, results, [expression, samples])
    print(_summary(signature, estimator.pathways_))


def _summary(signature: Signature, pathways: pd.DataFrame) -> str:
    selected, terms = pathways[pathways["selected"]], signature.to_frame()
    lines = [
        f"The signature has {counted(len(signature.genes), 'gene')} and {counted(len(signature.pairs), 'gene pair')}, "
        f"with {counted(len(selected), 'selected pathway')}."
    ]
    if len(terms):
        largest = terms.loc[terms["coefficient"].abs().nlargest(_SHOWN).index].fillna("")
        lines += ["", "Largest coefficients:", largest.to_string(index=False, float_format="{:.3g}".format)]
    if len(selected):
        lines += ["", "Strongest pathways:", *(f"  {name}" for name in selected["pathway"][:_SHOWN])]
    return "\n".join(lines)
