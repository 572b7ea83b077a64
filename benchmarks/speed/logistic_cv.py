"""What the rows that cross-validate a logistic path share: the problem, our run, and the comparison."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from benchmarks.speed.checker import Checker
from benchmarks.speed.report import Report, timed_when_warm
from pathsieve.numerics.design import make_design
from pathsieve.numerics.groups import coefficients_of_latents
from pathsieve.numerics.losses import class_loss
from pathsieve.numerics.path import Path
from pathsieve.numerics.penalty import Penalty
from pathsieve.numerics.tuning import Fold, Training, cross_validate

N_FOLDS, N_LAMBDAS = 10, 100


class Run(NamedTuple):
    name: str
    seconds: float
    coefficients: np.ndarray  # as `Checker` reads them
    deviance: np.ndarray


class Problem:
    def __init__(self, X: np.ndarray, y: np.ndarray, sets: Sequence[np.ndarray], ratio: float) -> None:
        self.X, self.y, self._checker = X, y, Checker(X, y, sets)
        self.lambdas = self._checker.largest_lambda() * np.geomspace(1, ratio, N_LAMBDAS)
        self.fold = np.empty(len(y), dtype=np.int64)
        self.fold[np.argsort(y, kind="stable")] = np.arange(len(y)) % N_FOLDS
        self._n_latents = sum(map(len, sets))

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {"X": self.X, "y": self.y, "lambdas": self.lambdas, "fold": self.fold}

    def our_run(self, penalty: Penalty) -> Run:
        folds = [Fold(self.fold != number, self.fold == number) for number in range(N_FOLDS)]
        training = Training(self.X, self.X.shape[1], class_loss(self.y, 2), folds, seed=0)

        def work() -> tuple[Path, np.ndarray]:
            design = make_design(self.X)
            path = training.path(design, penalty, None)
            path.extend(self.lambdas)
            curve = cross_validate(training, design, penalty, self.lambdas, lambda _: None, stop_early=False)
            return path, curve.deviance

        seconds, (path, deviance) = timed_when_warm(work)
        return Run("pathsieve", seconds, _latent_coefficients(path), deviance)

    def peer_run(self, result: dict[str, Any]) -> Run:
        """Peers give the non-zero coefficients as (step, position, value), counted from 0."""
        coefficients = np.zeros((max(result["step"]) + 1, 1 + self._n_latents))
        coefficients[result["step"], result["position"]] = result["value"]
        return Run(result["name"], result["seconds"], coefficients, np.array(result["deviance"]))

    def compare(self, title: str, ours: Run, rival: Run, factor: float, others: Sequence[Run] = ()) -> Report:
        """The target is to be `factor` times as fast as `rival`, and no less accurate."""
        runs = [ours, rival, *others]
        for run in runs:
            if (n_solved := min(len(run.coefficients), len(run.deviance))) < N_LAMBDAS:
                raise RuntimeError(f"{run.name} solved only {n_solved} of the {N_LAMBDAS} lambdas.")
        judged = np.array([self._checker.judge(self.lambdas, run.coefficients) for run in runs])
        gaps = (judged[:, 0] / judged[:, 0].min(axis=0) - 1).max(axis=1)
        violations = judged[:, 1].max(axis=1)
        table = [["", "CPU s", "x ours", "objective gap", "KKT violation", "best lambda", "CV deviance"]]
        for run, gap, violation in zip(runs, gaps, violations, strict=True):
            speed = [f"{run.seconds:.2f}", f"{run.seconds / ours.seconds:.1f}"]
            choice = [f"no. {run.deviance.argmin() + 1}", f"{run.deviance.min():.4f}"]
            table.append([run.name, *speed, f"{gap:.1e}", f"{violation:.1e}", *choice])
        targets = {
            f"{factor:g}x as fast as {rival.name}": rival.seconds >= factor * ours.seconds,
            "objective gap no worse": gaps[0] <= gaps[1],
            "KKT violation no worse": violations[0] <= violations[1],
        }
        return Report(title, table, targets)


def _latent_coefficients(path: Path) -> np.ndarray:
    """`Path.coefficients` adds up the copies of a gene; the checker needs them apart."""
    groups, columns = path._groups, path.penalty.column
    apart = groups._replace(term=np.arange(len(groups.term)))
    rows = np.zeros((len(path.solutions), len(groups.term)))
    for row, solution in zip(rows, path.solutions, strict=True):
        theta = np.zeros(len(row))
        theta[solution.latents] = solution.values
        coefficients_of_latents(apart, theta, row)
    slopes = rows[:, :-1] * path.design.inverse_scale[columns]
    return np.column_stack([rows[:, -1] - slopes @ path.design.centre[columns], slopes])
