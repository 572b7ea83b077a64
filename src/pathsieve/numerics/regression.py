"""Unpenalised logistic and Cox regression on a few columns, with standard errors."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from pathsieve.numerics.losses import COX, Loss

_STEP = 1e-5
_WIDEST_ERROR = 20  # for a standardised column; beyond it the estimate is infinite or not identified


class Regression(NamedTuple):
    coefficients: np.ndarray  # NaN where the data cannot determine one
    errors: np.ndarray
    log_likelihood: float


def fit_regression(loss: Loss, columns: np.ndarray) -> Regression:
    """`columns` is variables x samples. The loss has one target and equal weights."""
    n_variables, n_samples = columns.shape
    spread = np.where(np.ptp(columns, axis=1) > 0, columns.std(axis=1), np.inf)
    design = (columns - columns.mean(axis=1, keepdims=True)) / spread[:, None]
    design = np.vstack([design, np.full(n_samples, float(loss.kind != COX))])

    def value(beta: np.ndarray) -> float:
        return n_samples * loss.value((beta @ design)[None])

    def gradient(beta: np.ndarray) -> np.ndarray:
        return n_samples * design @ loss.residual((beta @ design)[None])[0]

    beta = minimize(value, np.zeros(len(design)), jac=gradient, method="BFGS", options={"gtol": 1e-7}).x
    steps = _STEP * np.eye(len(design))
    information = np.array([gradient(beta + step) - gradient(beta - step) for step in steps]) / (2 * _STEP)
    errors = np.sqrt(np.abs(np.linalg.inv(information + 1e-6 * np.eye(len(design))).diagonal()))[:n_variables]
    scale = np.where(errors < _WIDEST_ERROR, spread, np.nan)
    return Regression(beta[:n_variables] / scale, errors / scale, -value(beta))
