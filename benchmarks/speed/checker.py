"""Judge a logistic (group) lasso path from its coefficients alone. Shares no code with any solver."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit


class Checker:
    """The objective is `-loglik / n + lambda * sum_g sqrt(size_g) * ||X_g b_g|| / sqrt(n)`, X standardised.

    With one gene in each set that is the lasso. Coefficients have one row for each lambda: the intercept,
    then each set's genes in turn.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, sets: Sequence[np.ndarray]) -> None:
        self._X, self._y, self._sets = X, y, sets
        self._bases = [np.linalg.qr(X[:, members])[0] for members in sets]

    def largest_lambda(self) -> float:
        residual = (self._y - self._y.mean()) / np.sqrt(len(self._y))
        return max(float(np.linalg.norm(residual @ basis) / np.sqrt(basis.shape[1])) for basis in self._bases)

    def judge(self, lambdas: np.ndarray, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At each lambda: the objective, and the largest KKT violation as a share of its set's threshold."""
        X, y, root_n = self._X, self._y, np.sqrt(len(self._y))
        bounds = 1 + np.cumsum([0, *map(len, self._sets)])
        parts = [coefficients[:, start:end] for start, end in pairwise(bounds)]
        eta = coefficients[:, :1] + coefficients[:, 1:] @ X[:, np.concatenate(self._sets)].T
        residual = expit(eta) - y
        objective = np.mean(np.logaddexp(0, eta) - y * eta, axis=1)
        violation = np.abs(residual.mean(axis=1)) / lambdas
        for members, basis, part in zip(self._sets, self._bases, parts, strict=True):
            threshold = lambdas * np.sqrt(len(members))
            theta, pull = part @ (X[:, members].T @ basis) / root_n, residual @ basis / root_n
            norm = np.linalg.norm(theta, axis=1)
            direction = theta / np.where(norm > 0, norm, 1)[:, None]
            objective += threshold * norm
            excess = np.linalg.norm(pull / threshold[:, None] + direction, axis=1) - (norm == 0)
            violation = np.maximum(violation, excess)
        return objective, violation
