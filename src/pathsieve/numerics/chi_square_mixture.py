"""The upper tail of sum_k e_k chi2_1, as a logarithm so that tiny p-values stay distinct."""

import threading

import numpy as np
from fastlmmclib.quadform import qf
from scipy.optimize import brentq
from scipy.special import gammaincc, log_ndtr

_DAVIES_ACCURACY = 1e-8
_DAVIES_FLOOR = 1e-6  # Davies' error is absolute, so below this the saddlepoint is better.
_davies_lock = threading.Lock()  # Its C code keeps state in globals.


def log_tail(statistic: float, eigenvalues: np.ndarray) -> float:
    """log P(sum_k e_k chi2_1 > statistic). Eigenvalues that are only rounding error are dropped, as in SKAT."""
    positive = eigenvalues[eigenvalues > 0]
    if len(positive) == 0 or statistic <= 0:
        return 0.0
    largest = positive.max()
    weights, statistic = positive[positive > 1e-5 * positive.mean()] / largest, statistic / largest
    if len(weights) == 1:
        return float(np.log(2) + log_ndtr(-np.sqrt(statistic)))
    is_upper = statistic > 1.01 * weights.sum()
    if is_upper and (saddlepoint := _saddlepoint_log_tail(statistic, weights)) < np.log(_DAVIES_FLOOR):
        return saddlepoint
    with _davies_lock:
        p_value, fault, _ = qf(statistic, weights, acc=_DAVIES_ACCURACY)
    if not fault and 0 < p_value <= 1:
        return float(np.log(p_value))
    return saddlepoint if is_upper else float(equal_eigenvalues_log_tail(statistic, weights.sum(), weights @ weights))


def equal_eigenvalues_log_tail(
    statistic: np.ndarray | float, trace: np.ndarray | float, square_trace: np.ndarray | float
) -> np.ndarray:
    """The tail if all eigenvalues were equal. For this sum and sum of squares, no far tail is lighter."""
    with np.errstate(divide="ignore"):
        return np.log(gammaincc(trace * trace / square_trace / 2, statistic * trace / square_trace / 2))


def one_eigenvalue_log_tail(statistic: np.ndarray, trace: np.ndarray, square_trace: np.ndarray) -> np.ndarray:
    """The tail if one eigenvalue held all the variance. For these two sums, no far tail is heavier."""
    return np.log(2) + log_ndtr(-np.sqrt(np.maximum(1 + (statistic - trace) / np.sqrt(square_trace), 0)))


def _saddlepoint_log_tail(statistic: float, weights: np.ndarray) -> float:
    """Barndorff-Nielsen's form (Kuonen 1999), for a statistic above the mean and a largest weight of 1."""
    # In terms of gap = 1 - 2 t, the distance of the saddlepoint t from the pole.
    gap = brentq(lambda g: np.sum(weights / (1 - weights + g * weights)) - statistic, 0.5 / statistic, 1, xtol=1e-300)
    shrunk, point = 1 - weights + gap * weights, (1 - gap) / 2
    signed_root = np.sqrt(2 * point * statistic + np.log(shrunk).sum())
    standardised = point * np.sqrt(2 * np.sum((weights / shrunk) ** 2))
    return float(log_ndtr(-(signed_root + np.log(standardised / signed_root) / signed_root)))
