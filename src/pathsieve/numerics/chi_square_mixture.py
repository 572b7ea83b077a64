"""The upper tail of sum_k e_k chi2_1, as a logarithm so that tiny p-values stay distinct."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import gammaincc, log_ndtr

# The upper half of a hyperbola that opens to the right, and the trapezoid rule's weights along it.
_STEP, _OPENING = 0.1, 0.4
_NODES = np.arange(_STEP / 2, 6.5, _STEP)
_CONTOUR = _OPENING * (np.cosh(_NODES) - 1) + 1j * np.sinh(_NODES)
_CONTOUR_WEIGHTS = _STEP / np.pi * (_OPENING * np.sinh(_NODES) + 1j * np.cosh(_NODES))


def log_tail(statistic: float, eigenvalues: np.ndarray) -> float:
    """log P(sum_k e_k chi2_1 > statistic). Eigenvalues that are only rounding error are dropped, as in SKAT.

    The tail is the integral of M(t) exp(-t statistic) / (2 pi i t), M being the moment generating function.
    Along a contour through its saddlepoint the integrand falls fast and hardly oscillates, so the error is
    relative however far out the tail is. Davies' method has an absolute error, and is slow for few eigenvalues.
    """
    positive = eigenvalues[eigenvalues > 0]
    if len(positive) == 0 or statistic <= 1e-30 * positive.max():
        return 0.0
    largest = positive.max()
    weights, statistic = positive[positive > 1e-5 * positive.mean()] / largest, statistic / largest
    gap = _saddlepoint_gap(statistic, weights)
    point, shrunk = (1 - gap) / 2, 1 - weights + gap * weights
    rates = 2 * weights / shrunk
    width = 1 / np.sqrt(rates @ rates / 2 + 1 / point**2)
    offsets = width * _CONTOUR
    # Complex logarithms in real arithmetic, which vectorises.
    real, imaginary = 1 - np.outer(offsets.real, rates), -np.outer(offsets.imag, rates)
    logs = np.log(real**2 + imaginary**2).sum(axis=1) / 2 + 1j * np.arctan2(imaginary, real).sum(axis=1)
    integral = width * (_CONTOUR_WEIGHTS @ (np.exp(-logs / 2 - statistic * offsets) / (point + offsets))).imag
    log_peak = -np.log(shrunk).sum() / 2 - point * statistic
    # Left of the pole at 0, the integral is the tail less 1.
    return float(log_peak + np.log(integral) if point > 0 else np.log1p(np.exp(log_peak) * integral))


def equal_eigenvalues_log_tail(
    statistic: np.ndarray | float, trace: np.ndarray | float, square_trace: np.ndarray | float
) -> np.ndarray:
    """The tail if all eigenvalues were equal. For this sum and sum of squares, no far tail is lighter."""
    with np.errstate(divide="ignore"):
        return np.log(gammaincc(trace * trace / square_trace / 2, statistic * trace / square_trace / 2))


def one_eigenvalue_log_tail(statistic: np.ndarray, trace: np.ndarray, square_trace: np.ndarray) -> np.ndarray:
    """The tail if one eigenvalue held all the variance. For these two sums, no far tail is heavier."""
    return np.log(2) + log_ndtr(-np.sqrt(np.maximum(1 + (statistic - trace) / np.sqrt(square_trace), 0)))


def _saddlepoint_gap(statistic: float, weights: np.ndarray) -> float:
    """1 - 2 t at the saddlepoint t, which is positive above the mean and negative below. The largest weight is 1."""
    mean, rests = weights.sum(), 1 / weights - 1
    if statistic >= mean:
        bracket = 0.5 / (statistic + 2), 1 - 0.5 / np.sqrt(mean)
    else:
        bracket = 1 + 1 / statistic, 1 + (len(weights) + 3) / statistic

    def slope(log_gap: float) -> float:
        gap = math.exp(log_gap)
        return (1 / (rests + gap)).sum() - statistic - 2 / (1 - gap)

    return math.exp(brentq(slope, *np.log(bracket), xtol=1e-4))
