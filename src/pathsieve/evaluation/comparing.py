"""The one resampling loop."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import numpy as np

from pathsieve.domain.columns import as_table
from pathsieve.domain.covariates import require_columns
from pathsieve.domain.links import check_horizon
from pathsieve.domain.outcomes import is_survival
from pathsieve.estimators.inputs import line_up, refuse_outcome_as_covariate, refuse_outcome_as_gene
from pathsieve.estimators.parameters import check_seed
from pathsieve.evaluation.comparison import Comparison, NullControl
from pathsieve.evaluation.contenders import clinical_columns, gather_contenders, shared_setting
from pathsieve.evaluation.execution import Executor
from pathsieve.evaluation.fold_fit import Experiment, Task
from pathsieve.evaluation.nulls import FEWEST_REFITS, NullKind, null_tasks, why_not
from pathsieve.evaluation.scoring import ClassScorer, Scorer, SurvivalScorer
from pathsieve.evaluation.splits import SplitPlan, check_outcome, check_splits, given_splits
from pathsieve.messages import InputError, examples, warn


def compare(
    estimators: Mapping[str, Any],
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    folds: int = 5,
    repeats: int = 1,
    holdout: float | None = None,
    fold_labels: Any = None,
    splits: Any = None,
    horizon: float | None = None,
    null: NullKind | Sequence[NullKind] = (),
    n_null: int = FEWEST_REFITS,
    random_state: int = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    cache: str | PathLike[str] | None = None,
) -> Comparison:
    """Score methods on the same held-out samples, with everything that they learn refitted in each split.

    The majority class (for survival, one risk for all), a tuned elastic net and, if a method has covariates,
    a model of those alone are always added. They take their preprocessing from the first pathsieve estimator.

    Parameters
    ----------
    estimators
        Any scikit-learn estimators, by name. One that fails is reported, and the others go on.
    X, y
        Samples x genes, and classes or `pathsieve.survival(...)`.
    groups
        Samples that share a value are never split between training and held-out rows, in inner folds either.
    folds, repeats, holdout
        Stratified folds or, if `holdout` is given, a stratified split that holds out this share; each repeated.
    fold_labels
        A fold for each sample, in place of those. Two labels of which one is "train" make a single split.
    splits
        A list of (train, test) positions, in place of those.
    horizon
        For survival, the time at which the AUC, Brier score and calibration are measured.
    null, n_null
        Controls among "shuffled-sets", "random-genes" and "permuted-outcome". Each refits every split `n_null` times.
    n_jobs, scheduler
        Local cores, or the address of a Dask scheduler. Neither changes the result.
    cache
        A folder that keeps finished fits, so that an interrupted run resumes.
    """
    kinds = _null_kinds(null, n_null)
    check_seed(random_state)
    clinical, for_survival = clinical_columns(estimators), is_survival(y)
    table = as_table(X, clinical=clinical)
    contenders = gather_contenders(estimators, table.columns, for_survival)
    require_columns(table, clinical)
    subtype = shared_setting(estimators, "subtype")
    rows = line_up(table, y, None, groups, for_survival, subtype)
    check_outcome(rows)
    refuse_outcome_as_covariate(rows, clinical)
    refuse_outcome_as_gene(rows)

    scorer: Scorer
    horizon = shared_setting(estimators, "horizon") if horizon is None else horizon
    if for_survival:
        check_horizon(horizon, rows.y["time"].max())
        scorer = SurvivalScorer(rows.y, horizon, subtype or shared_setting(estimators, "strata"))
    elif horizon is not None:
        raise InputError("Only a survival outcome has a horizon.")
    else:
        scorer = ClassScorer([str(label) for label in np.unique(rows.y)])
    plan = SplitPlan(folds, repeats, holdout, given_splits(rows, table.index, fold_labels, splits), int(random_state))
    splits = plan.split(rows.y, rows.groups)
    check_splits(splits, rows, subtype)

    seeds = np.random.SeedSequence([plan.seed, 1]).generate_state(len(splits)).tolist()
    tasks = {
        name: [Task(name, train, test, seed) for (train, test), seed in zip(splits, seeds, strict=True)]
        for name in contenders
    }
    experiment = Experiment(rows, contenders, horizon)
    with Executor(experiment, n_jobs, scheduler, None if cache is None else Path(cache)) as executor:
        done = iter(executor.run([task for own in tasks.values() for task in own], "Fitting every split"))
        results = {name: [next(done) for _ in splits] for name in contenders}
        comparison = Comparison(rows, splits, results, scorer, list(estimators), plan)
        for name, failure in comparison.failures.items():
            warn(f"{name} failed, and is left out of the comparison: {failure}")
        for name, kind in ((name, kind) for name in estimators if name not in comparison.failures for kind in kinds):
            if reason := why_not(kind, contenders[name].estimator, results[name]):
                warn(f"The {kind} control does not apply to {name}: {reason}.")
                continue
            refits = list(null_tasks(kind, experiment, plan, tasks[name], results[name], n_null))
            done = iter(executor.run([task for refit in refits for task in refit], f"{name} with {kind}"))
            scores = [comparison.null_score([(task, next(done)) for task in refit]) for refit in refits]
            comparison.null_controls.append(NullControl(name, kind, np.array(scores)))
    return comparison


def _null_kinds(null: str | Sequence[str], n_null: int) -> list[str]:
    kinds = list(dict.fromkeys([null] if isinstance(null, str) else null))
    if unknown := [kind for kind in kinds if kind not in get_args(NullKind)]:
        raise InputError(f"There is no null control {examples(unknown)}. Choose from {', '.join(get_args(NullKind))}.")
    if n_null < FEWEST_REFITS:
        raise InputError(f"A null control needs at least {FEWEST_REFITS} refits, to reach p = 0.01; not {n_null}.")
    return kinds
