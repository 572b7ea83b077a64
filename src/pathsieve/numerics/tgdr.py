"""Threshold gradient descent for Cox's model (Gui and Li 2005), with a slope for each gene and subtype."""

from typing import NamedTuple

import numpy as np

from pathsieve.messages import note_progress
from pathsieve.numerics.cox_models import centred_within, cox_null, of_rows
from pathsieve.numerics.losses import Loss
from pathsieve.numerics.threads import map_on_threads
from pathsieve.numerics.training import Training

_STAGE = 20  # steps that every fold takes before the curves are looked at, and the patience past a minimum
_MOST_HALVINGS = 10


class TunedDescent(NamedTuple):
    curves: list[np.ndarray]  # for each threshold, the cross-validated deviance after 0, 1, ... steps
    choice: int
    n_steps: int
    slopes: np.ndarray  # (genes, subtypes)


class Descent:
    """One run for each threshold, on the rows that have weight in `loss`, from the fit of the covariates alone.

    A step moves the linear predictor by `step` (root mean square), whether one gene moves or thousands.
    """

    def __init__(
        self, genes: list[np.ndarray], rows: list[np.ndarray], covariates: np.ndarray, loss: Loss,
        start: np.ndarray, thresholds: np.ndarray, step: float,
    ) -> None:  # fmt: skip
        self._genes, self._rows, self._covariates, self._loss = genes, rows, covariates, loss
        self._thresholds, self._step = thresholds, step
        self.eta = np.tile(start, (len(thresholds), 1))
        self.slopes = np.zeros((len(rows), len(thresholds), genes[0].shape[1]))

    def advance(self, runs: np.ndarray) -> None:
        residual = -np.vstack([self._loss.residual(self.eta[[run]]) for run in runs])
        move, directions = residual @ self._covariates @ self._covariates.T, []
        for genes, rows in zip(self._genes, self._rows, strict=True):
            gradient = residual[:, rows].astype(np.float32) @ genes
            size = np.abs(gradient)
            gradient *= size >= self._thresholds[runs, None] * size.max(axis=1, keepdims=True)
            move[:, rows] += gradient @ genes.T
            directions.append(gradient)
        for at, run in enumerate(runs):
            length = self._length(self.eta[[run]], move[at])
            self.eta[run] += length * move[at]
            for slopes, direction in zip(self.slopes, directions, strict=True):
                slopes[run] += length * direction[at]

    def _length(self, eta: np.ndarray, move: np.ndarray) -> float:
        length, before = self._step / max(np.sqrt(self._loss.weights @ move**2), 1e-12), self._loss.value(eta)
        halved = (length / 2**times for times in range(_MOST_HALVINGS))
        return next((shorter for shorter in halved if self._loss.value(eta + shorter * move) < before), 0.0)


def fit_tgdr(
    training: Training, subtypes: np.ndarray, thresholds: np.ndarray, step: float, most_steps: int
) -> TunedDescent:
    """Descend on all rows with the threshold and number of steps of least cross-validated deviance."""
    loss, rows = training.loss, [np.flatnonzero(subtypes == subtype) for subtype in range(subtypes.max() + 1)]
    genes = [centred_within(training.X[own, : training.n_genes], subtypes[own]).astype(np.float32) for own in rows]
    covariates = training.X[:, training.n_genes :]
    basis = cox_null(loss, covariates).basis

    def descent(train: np.ndarray, own_thresholds: np.ndarray) -> Descent:
        start = covariates @ cox_null(of_rows(loss, train), covariates[train]).coefficients
        return Descent(genes, rows, basis, loss.reweighted(loss.weights * train), start, own_thresholds, step)

    descents = [descent(train, thresholds) for train, _ in training.folds]
    curves, runs = [np.empty(0)] * len(thresholds), np.arange(len(thresholds))

    def advance(fold: int) -> np.ndarray:
        deviances = []
        for _ in range(min(_STAGE, most_steps + 1 - len(curves[runs[0]]))):
            deviances.append(training.held_out_deviance(fold, list(descents[fold].eta[runs, None])))
            descents[fold].advance(runs)
        return np.array(deviances).T

    while len(runs):
        note_progress("Tuning the descent", len(thresholds) - len(runs), len(thresholds))
        for run, more in zip(
            runs, np.sum(map_on_threads(advance, range(len(descents)), training.n_jobs), axis=0), strict=True
        ):
            curves[run] = np.r_[curves[run], more]
        runs = runs[[len(curves[run]) <= min(most_steps, int(curves[run].argmin()) + _STAGE) for run in runs]]
    note_progress("Tuning the descent", len(thresholds), len(thresholds))

    choice = int(np.argmin([curve.min() for curve in curves]))
    n_steps, whole = int(curves[choice].argmin()), descent(np.ones(len(subtypes), dtype=bool), thresholds[[choice]])
    for _ in range(n_steps):
        whole.advance(np.zeros(1, dtype=np.int64))
    return TunedDescent(curves, choice, n_steps, whole.slopes[:, 0].T)
