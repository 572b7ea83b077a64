"""pathsieve compare."""

from pathlib import Path

from pathsieve.cli.methods import make_estimators
from pathsieve.cli.options import ModelOptions, ResamplingOptions, listed
from pathsieve.cli.results import Results
from pathsieve.cli.study import is_survival, read_study, require_column
from pathsieve.cli.study_options import OutcomeOptions
from pathsieve.evaluation.comparing import compare
from pathsieve.evaluation.contenders import clinical_columns
from pathsieve.messages import InputError


def run_compare(
    expression: Path,
    samples: Path,
    methods: str,
    target: OutcomeOptions,
    model: ModelOptions,
    resampling: ResamplingOptions,
    results: Results,
) -> None:
    if not listed(methods):
        raise InputError("--methods needs at least one method, such as sieve.")
    # The cores go to the splits, not to each fit.
    estimators = {
        name: one.set_params(n_jobs=1) for name, one in make_estimators(listed(methods), model, target).items()
    }
    study = read_study(expression, samples, target, clinical_columns(estimators))
    if resampling.fold_column is not None:
        require_column(study.samples, resampling.fold_column, samples)
    comparison = compare(
        estimators,
        study.X,
        study.y,
        groups=study.groups,
        folds=resampling.folds,
        repeats=resampling.repeats,
        holdout=resampling.holdout,
        fold_labels=None if resampling.fold_column is None else study.samples[resampling.fold_column],
        horizon=target.horizon if is_survival(target) else None,
        null=listed(resampling.null),  # type: ignore[arg-type]
        n_null=resampling.null_refits,
        random_state=model.seed,
        n_jobs=model.jobs,
        scheduler=resampling.scheduler,
        cache=results.out / "folds",
    )
    if set(estimators) <= set(comparison.failures):
        raise InputError(" ".join(f"{name} failed: {comparison.failures[name]}" for name in estimators))
    tables = {
        "metrics.tsv": comparison.metrics,
        "differences.tsv": comparison.differences,
        "predictions.tsv": comparison.predictions,
        "stability.tsv": comparison.stability,
        "notes.tsv": comparison.notes,
        **({"nulls.tsv": comparison.nulls} if resampling.null else {}),
    }
    results.write(tables, study, estimators, lambda pages, run: pages.compare_files(run, comparison))
    print(comparison)
