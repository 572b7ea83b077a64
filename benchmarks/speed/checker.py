"""Judge a path from its coefficients alone. Shares no code with any solver."""

from itertools import pairwise

import numpy as np
from scipy.special import expit, logsumexp, softmax

from benchmarks.speed.problem import Problem


class Checker:
    """The objective is `-loglik / n + lambda * penalty` on `problem.columns`.

    Coefficients are (lambdas, targets, 1 + columns), the intercept first.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, self._columns = problem, problem.columns
        self._sizes = np.array([len(members) for members in problem.sets] or [1] * self._columns.shape[1])
        self._parts = [slice(*ends) for ends in pairwise(np.r_[0, np.cumsum(self._sizes)])]

    def largest_lambda(self) -> float:
        """That of the lasso, for ridge too."""
        y, n_targets = self._problem.y, self._problem.n_targets
        odds = np.log(np.bincount(y))
        null = odds if n_targets > 1 else np.diff(odds)
        _, residual = self._loss(np.tile(null[:, None], (1, 1, len(y))))
        gradient, _ = self._in_penalised_terms(residual @ self._columns, np.zeros((1, n_targets, self._sizes.sum())))
        return float((self._norms(gradient) / self._weights()).max())

    def judge(self, lambdas: np.ndarray, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At each lambda: the objective, and the largest KKT violation as a share of its group's threshold.

        Ridge has no thresholds; there it is a share of the largest gradient.
        """
        slopes, strength, axes = coefficients[:, :, 1:], lambdas[:, None, None], (1, 2)
        loss, residual = self._loss(coefficients[:, :, :1] + np.tensordot(slopes, self._columns.T, 1))
        gradient, theta = self._in_penalised_terms(np.tensordot(residual, self._columns, 1), slopes)
        of_intercepts = np.abs(residual.sum(axis=2)).max(axis=1)
        if self._problem.penalty == "ridge":
            violation = np.maximum(np.abs(gradient + strength * theta).max(axis=axes), of_intercepts)
            return loss + lambdas * np.sum(theta**2, axis=axes) / 2, violation / np.abs(gradient).max(axis=axes)
        threshold, norms = strength * self._weights(), self._norms(theta)
        pull = np.repeat(threshold / np.where(norms > 0, norms, 1), self._sizes, axis=2) * theta
        excess = self._norms(gradient + pull) / threshold - (norms == 0)
        return loss + np.sum(threshold * norms, axis=axes), np.maximum(excess.max(axis=axes), of_intercepts / lambdas)

    def _weights(self) -> np.ndarray:
        return np.sqrt(self._sizes * (self._problem.n_targets if self._problem.sets else 1))

    def _norms(self, values: np.ndarray) -> np.ndarray:
        if not self._problem.sets:
            return np.abs(values)
        return np.sqrt(np.add.reduceat(np.sum(values**2, axis=1, keepdims=True), [p.start for p in self._parts], 2))

    def _in_penalised_terms(self, gradient: np.ndarray, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._problem.penalty != "orthonormal":
            return gradient, slopes
        roots = [np.linalg.qr(self._columns[:, part] / np.sqrt(len(self._columns)), "r") for part in self._parts]
        return (
            np.dstack(
                [gradient[..., part] @ np.linalg.inv(root) for part, root in zip(self._parts, roots, strict=True)]
            ),
            np.dstack([slopes[..., part] @ root.T for part, root in zip(self._parts, roots, strict=True)]),
        )

    def _loss(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean loss at each lambda, and its derivative in `eta`."""
        y, time, n = self._problem.y, self._problem.time, len(self._problem.y)
        if self._problem.family == "binomial":
            return np.mean(np.logaddexp(0, eta) - y * eta, axis=(1, 2)), (expit(eta) - y) / n
        if self._problem.family == "multinomial":
            loss = np.mean(logsumexp(eta, axis=1) - eta[:, y, np.arange(n)], axis=1)
            return loss, (softmax(eta, axis=1) - np.eye(eta.shape[1])[:, y]) / n
        at_risk = (time[:, None] >= time).astype(float)  # No two times are tied.
        totals = np.exp(eta) @ at_risk
        return np.mean(y * (np.log(totals) - eta), axis=(1, 2)), (np.exp(eta) * ((y / totals) @ at_risk.T) - y) / n
