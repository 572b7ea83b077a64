"""Choose lambda by cross-validation, and fit all rows at that lambda."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from pathsieve.messages import note_progress, warn
from pathsieve.numerics.design import NO_PAIRS, Design, make_design
from pathsieve.numerics.path import CHEAP_CELLS, Path, Solution
from pathsieve.numerics.penalty import Penalty
from pathsieve.numerics.threads import map_on_threads
from pathsieve.numerics.training import Training

N_LAMBDAS = 100
DECISIVE_DEVIANCE = 20.0  # a difference in total held-out deviance: a likelihood ratio of 20,000

_STAGE = 16  # lambdas that every fold solves before the curve is looked at
_PATIENCE = 20
_FINAL_TOLERANCE = 1e-7


class Curve(NamedTuple):
    """Cross-validated deviance along a path, with each row's held-out linear predictor at its minimum."""

    lambdas: np.ndarray
    deviance: np.ndarray
    held_out_eta: np.ndarray

    @property
    def best(self) -> int:
        return int(np.argmin(self.deviance))


class TunedFit(NamedTuple):
    choice: int  # which of the candidate penalties won
    curves: list[Curve]
    path: Path
    solution: Solution

    @property
    def coefficients(self) -> np.ndarray:
        return self.path.coefficients(self.solution)

    def table(self, setting: str, values: np.ndarray) -> dict[str, np.ndarray]:
        """The columns of every curve, given the value of the `setting` in which the penalties differ."""
        return {
            setting: np.repeat(values, [len(curve.lambdas) for curve in self.curves]),
            "lambda": np.concatenate([curve.lambdas for curve in self.curves]),
            "deviance": np.concatenate([curve.deviance for curve in self.curves]),
        }


def fit_tuned(
    training: Training,
    penalties: Sequence[Penalty],
    stage: str,
    pairs: np.ndarray = NO_PAIRS,
    lambdas: np.ndarray | None = None,
) -> TunedFit:
    """Fit all rows with the penalty and lambda of least cross-validated deviance.

    Given `lambdas` are all tried; with no folds, the first is used.
    """
    design = make_design(training.X, pairs)
    paths = [training.path(design, penalty, None) for penalty in penalties]
    curves = []
    for number, (path, penalty) in enumerate(zip(paths, penalties, strict=True)):
        grid = _default_lambdas(path, penalty) if lambdas is None else lambdas

        def report(n_done: int, number: int = number, total: int = len(grid)) -> None:
            note_progress(stage, number * total + n_done, len(penalties) * total)

        stop_early = lambdas is None and not path.is_slow_to_resume
        curves.append(cross_validate(training, design, penalty, grid, report, stop_early, path))
    choice = int(np.argmin([curve.deviance.min() for curve in curves]))
    path, strength = paths[choice], curves[choice].lambdas[curves[choice].best]
    solution = path.settle_at(strength, _FINAL_TOLERANCE)
    if path.is_cut:
        warn(f"The fit did not converge at lambda {strength:.3g}; that at {solution.strength:.3g} is used.")
    return TunedFit(choice, curves, path, solution)


def _default_lambdas(path: Path, penalty: Penalty) -> np.ndarray:
    """The ranges of glmnet and, for groups, grpreg. Ridge always gets the long one: its start is arbitrary."""
    if path.largest_lambda < 1e-9:  # No column has anything to add.
        return np.ones(1)
    is_wide = np.count_nonzero(penalty.target == 0) >= np.count_nonzero(path.loss.weights)
    ratio = 1e-4 if penalty.is_ridge or not is_wide else 0.05 if penalty.group_weight.any() else 0.01
    return path.largest_lambda * np.geomspace(1, ratio, N_LAMBDAS)


def cross_validate(
    training: Training,
    design: Design,
    penalty: Penalty,
    lambdas: np.ndarray,
    report: Callable[[int], None],
    stop_early: bool,
    whole: Path | None = None,
) -> Curve:
    """The curve of one penalty, which is the same in every fold."""
    patience = _PATIENCE if stop_early else len(lambdas)
    open_fold = partial(training.path, design, penalty, whole=whole)
    deviance, paths = walk_folds(training, open_fold, lambdas, report, patience)
    held_out_eta = np.zeros((training.loss.n_targets, len(training.X)))
    if len(deviance) == 0:
        if training.folds:
            warn("Cross-validation did not converge at any lambda; the largest is used.")
        return Curve(lambdas[:1], np.full(1, np.inf), held_out_eta)
    for fold, (_, test) in enumerate(training.folds):
        held_out_eta[:, test] = paths[fold].solutions[np.argmin(deviance)].eta[:, -len(test) :][:, test]
    return Curve(lambdas[: len(deviance)], deviance, held_out_eta)


def walk_folds(
    training: Training,
    open_fold: Callable[[int], Path],
    lambdas: np.ndarray,
    report: Callable[[int], None],
    patience: int,
) -> tuple[np.ndarray, dict[int, Path]]:
    """Take all folds down their paths in step, until one is cut or the deviance is `patience` past its minimum."""
    paths: dict[int, Path] = {}
    deviance, stage = np.empty(0), min(_STAGE, patience + 1) if patience < len(lambdas) else len(lambdas)

    def advance(fold: int) -> np.ndarray:
        if fold not in paths:
            paths[fold] = open_fold(fold)
        path = paths[fold]
        path.extend(lambdas[len(deviance) : len(deviance) + stage])
        path.rest()
        fresh = path.solutions[len(deviance) :]
        return training.held_out_deviance(fold, [solution.eta for solution in fresh]) if fresh else np.empty(0)

    while training.folds and len(deviance) < len(lambdas):
        report(len(deviance))
        parts = map_on_threads(advance, range(len(training.folds)), training.n_jobs)
        n_common = min(map(len, parts))
        deviance = np.r_[deviance, sum(part[:n_common] for part in parts)]
        if n_common < stage or len(deviance) == len(lambdas) or _has_turned(training, deviance, patience, paths[0]):
            break
        stage = int(np.clip(patience + 1 + np.argmin(deviance) - len(deviance), min(patience, _STAGE) // 2, _STAGE))
        stage = max(paths[0].count_affordable(lambdas[len(deviance) :][:stage]), 1)
    report(len(lambdas))
    return deviance, paths


def _has_turned(training: Training, deviance: np.ndarray, patience: int, path: Path) -> bool:
    """With many samples the minimum is sharp, and past it thousands of false terms enter: a clear rise is enough."""
    past_best = deviance[np.argmin(deviance) :]
    is_costly = len(path.solutions[-1].latents) * len(training.X) > CHEAP_CELLS
    is_decided = is_costly and training.n_effective * (past_best[-1] - past_best[0]) > DECISIVE_DEVIANCE
    return (len(past_best) > patience or is_decided) and past_best[-1] > past_best[:-1].max()
