"""The rows that a model learns from, their inner folds, and the score of a fold on its held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import log_softmax

from pathsieve.numerics.balance import balanced_weights, rose_sample
from pathsieve.numerics.design import Design, make_design
from pathsieve.numerics.losses import COX, Loss
from pathsieve.numerics.path import TOLERANCE, Path
from pathsieve.numerics.penalty import Penalty
from pathsieve.numerics.ridge import RidgePath, open_path

Balance = Literal["none", "weights", "rose"]

_LOG_PROBABILITY_FLOOR = np.log(1e-5)  # As in glmnet: one confident mistake cannot decide the curve.


class Fold(NamedTuple):
    """Masks of the rows."""

    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Training:
    """The rows that a model learns from. The columns of X are genes, then covariates."""

    X: np.ndarray
    n_genes: int
    loss: Loss
    folds: Sequence[Fold]
    seed: int
    balance: Balance = "none"
    n_jobs: int | None = None

    @property
    def covariate_columns(self) -> np.ndarray:
        return np.arange(self.n_genes, self.X.shape[1])

    @property
    def scoring_weights(self) -> np.ndarray:
        """The share of each row in the held-out deviance."""
        weights = self.loss.weights
        weights = weights if self.balance == "none" else balanced_weights(self.loss.outcome, weights)
        return weights / weights.sum()

    @property
    def n_effective(self) -> float:
        """What turns a mean deviance into a total one."""
        return float(1 / np.square(self.scoring_weights).sum())

    @property
    def held_out_rows(self) -> np.ndarray:
        """The positions of each fold's held-out rows in turn."""
        return np.concatenate([np.flatnonzero(test) for _, test in self.folds])

    def rows(self, fold: int | None) -> np.ndarray:
        """The mask of the rows that a fold, or the final fit, may learn from."""
        return np.ones(len(self.X), dtype=bool) if fold is None else self.folds[fold].train

    def rng(self, fold: int | None) -> np.random.Generator:
        return np.random.default_rng([self.seed, 0 if fold is None else fold + 1])

    def of_genes(self, genes: np.ndarray) -> "Training":
        return replace(self, X=self.X[:, np.r_[genes, self.covariate_columns]], n_genes=len(genes))

    def path(
        self,
        design: Design,
        penalty: Penalty,
        fold: int | None,
        tolerance: float = TOLERANCE,
        whole: Path | None = None,
        opener: Callable[[Design, Loss, Penalty, float], Path] = open_path,
    ) -> Path:
        """The path of one fold's training rows, or of all rows. Balancing sees no other row.

        `whole` is the same path on all rows. A ridge fold borrows its components, and then has no coefficients.
        """
        loss, weights = self.loss, self.loss.weights * self.rows(fold)
        if self.balance == "weights":
            weights = balanced_weights(loss.outcome, weights)
        elif self.balance == "rose":
            synthetic, classes = rose_sample(self.X, loss.outcome, weights, self.n_genes, self.rng(fold))
            # The real rows follow with weight 0, to be predicted.
            design = make_design(np.vstack([synthetic, self.X]), design.pairs)
            weights = np.r_[np.ones(len(classes)), np.zeros(len(weights))]
            loss = loss._replace(outcome=np.r_[classes, loss.outcome])
        if isinstance(whole, RidgePath) and self.balance != "rose":
            return whole.on_rows(loss.reweighted(weights), tolerance)
        return opener(design, loss.reweighted(weights), penalty, tolerance)

    def held_out_deviance(self, fold: int, predictors: Sequence[np.ndarray]) -> np.ndarray:
        """This fold's part of the mean deviance, for each linear predictor of all rows."""
        loss, (train, test) = self.loss, self.folds[fold]
        etas = np.array([eta[:, -len(test) :] for eta in predictors])
        if loss.kind == COX:
            # Verweij and van Houwelingen: what the held-out rows add to the partial likelihood.
            parts = (loss._replace(weights=loss.weights * rows * len(test)) for rows in (train | test, train))
            whole, trained = (np.array([part.value(eta) for eta in etas]) for part in parts)
            return 2 * (whole - trained) / len(test)
        observed = _log_probabilities(etas[:, :, test])[:, loss.outcome[test], np.arange(test.sum())]
        return -2 * np.maximum(observed, _LOG_PROBABILITY_FLOOR) @ self.scoring_weights[test]


def _log_probabilities(eta: np.ndarray) -> np.ndarray:
    """For linear predictors (..., targets, rows). One target is the log odds of the second of two classes."""
    return log_softmax(np.concatenate([np.zeros_like(eta), eta], axis=-2) if eta.shape[-2] == 1 else eta, axis=-2)
