"""pathsieve's side of a race. It reads and writes the same files as the peers' scripts."""

import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.speed.report import timed
from pathsieve.numerics import path as solver
from pathsieve.numerics.design import make_design
from pathsieve.numerics.groups import coefficients_of_latents
from pathsieve.numerics.losses import class_loss, cox_loss
from pathsieve.numerics.penalty import grouped, separable
from pathsieve.numerics.training import Fold, Training
from pathsieve.numerics.tuning import cross_validate


def main(folder: Path, family: str, kind: str) -> None:
    X, time, lambdas = (np.fromfile(folder / name) for name in ("X", "time", "lambdas"))
    y, fold, pairs, members, size = (
        np.fromfile(folder / name).astype(np.int64) for name in ("y", "fold", "pairs", "members", "size")
    )
    X, pairs = X.reshape(-1, len(y)).T, pairs.reshape(2, -1).T
    loss = cox_loss(time, y) if family == "cox" else class_loss(y, y.max() + 1)
    if len(size):
        penalty = grouped(np.split(members, np.cumsum(size)[:-1]), loss.targets, orthonormal=kind == "orthonormal")
    else:
        columns = np.arange(X.shape[1] + len(pairs))
        penalty = separable(columns, loss.targets, l1=kind == "lasso", ridge=kind == "ridge")
    folds = [Fold(fold != number, fold == number) for number in np.unique(fold)]

    def work(folds: list[Fold], lambdas: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        training, design = Training(X, X.shape[1], loss, folds, seed=0), make_design(X, pairs)
        path = training.path(design, penalty, None)
        path.extend(lambdas)
        rows = [_coefficients(path, solution) for solution in path.solutions]
        return rows, cross_validate(training, design, penalty, lambdas, lambda _: None, stop_early=False).deviance

    work(folds[:1], lambdas[:20])  # compiles or loads the kernels
    seconds, (rows, deviance) = timed(lambda: work(folds, lambdas))
    with (folder / "coefficients.out").open("wb") as file:
        for row in rows:
            row.tofile(file)
    result = {"name": "pathsieve", "seconds": seconds, "deviance": deviance.tolist()}
    (folder / "result.json").write_text(json.dumps(result))


def _coefficients(path: solver.Path, solution: solver.Solution) -> np.ndarray:
    """As `Checker` reads them. `Path.coefficients` would add up the copies of a gene."""
    if path.penalty.is_ridge:
        return np.roll(path.coefficients(solution), 1, axis=1)
    groups = path._groups
    theta, latents = np.zeros((2, len(groups.term)))
    theta[solution.latents] = solution.values
    coefficients_of_latents(groups._replace(term=np.arange(len(theta))), theta, latents)
    slopes, intercepts = np.split(latents, [len(path.penalty.target)])
    slopes = [slopes[path.penalty.target == target] for target in path.loss.targets]
    return np.column_stack([intercepts if len(intercepts) else [0.0], slopes])


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
