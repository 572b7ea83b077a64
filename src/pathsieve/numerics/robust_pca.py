"""Robust PCA (Candes et al. 2011): minimise ||L||_* + weight ||E||_1 subject to L + E = X."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pathsieve.numerics.compiled import kernel

GROWTH, TOLERANCE = 1.1, 1e-7  # The usual growth of 1.5 meets the constraint well before the minimum.

_MOST_STEPS = 1000
_MOST_GROWTH = 1e7
_SMALLEST_RESIDUAL = 1e-5  # of a sample's mean absolute value


class Decomposition(NamedTuple):
    low_rank: np.ndarray
    noise: np.ndarray
    weight: float


def robust_pca(X: np.ndarray, weight: float | None = None) -> Decomposition:
    """By the inexact augmented Lagrangian method. The default weight is 1 / sqrt(the longer side)."""
    weight = weight or float(1 / np.sqrt(max(X.shape)))
    if X.shape[0] > X.shape[1]:
        low_rank, noise, _ = robust_pca(X.T, weight)
        return Decomposition(low_rank.T, noise.T, weight)
    X = np.ascontiguousarray(X, dtype=float)
    low_rank, noise = np.zeros((2, *X.shape))
    if not X.any():
        return Decomposition(low_rank, noise, weight)
    spectral_norm, allowed = np.sqrt(np.linalg.eigvalsh(X @ X.T)[-1]), (TOLERANCE * np.linalg.norm(X)) ** 2
    steps = spectral_norm / 1.25 / np.minimum(GROWTH ** np.arange(_MOST_STEPS + 1), _MOST_GROWTH)
    multiplier = X / max(spectral_norm, np.abs(X).max() / weight)
    target = X + steps[0] * multiplier
    for step, next_step in pairwise(steps):
        # Shrinking singular values needs only the left vectors, which the small Gram matrix has.
        squares, vectors = np.linalg.eigh(target @ target.T)
        kept = squares > step**2
        vectors = vectors[:, kept]
        np.matmul((vectors * (1 - step / np.sqrt(squares[kept]))) @ vectors.T, target, out=low_rank)
        if _update_noise(X, low_rank, weight, step, next_step, noise, multiplier, target) < allowed:
            break
    return Decomposition(low_rank, noise, weight)


@kernel
def _update_noise(
    X: np.ndarray,
    low_rank: np.ndarray,
    weight: float,
    step: float,
    next_step: float,
    noise: np.ndarray,
    multiplier: np.ndarray,
    target: np.ndarray,
) -> float:
    """Write the last three arrays, and return the squared norm of X - L - E."""
    squares, inverse_step = 0.0, 1 / step
    for i in range(X.shape[0]):
        for j in range(X.shape[1]):
            rest = X[i, j] - low_rank[i, j]
            shifted = rest + step * multiplier[i, j]
            clipped = min(max(shifted, -weight * step), weight * step)
            sparse, dual = shifted - clipped, clipped * inverse_step
            noise[i, j], multiplier[i, j], target[i, j] = sparse, dual, X[i, j] - sparse + next_step * dual
            squares += (rest - sparse) ** 2
    return squares


def denoising_basis(low_rank: np.ndarray) -> np.ndarray:
    """The rows of sqrt(D) V', where L = U D V'."""
    _, values, vectors = np.linalg.svd(low_rank, full_matrices=False)
    kept = values > 1e-6 * values[0]
    return np.sqrt(values[kept, None]) * vectors[kept]


def denoise(sample: np.ndarray, basis: np.ndarray, weight: float) -> np.ndarray:
    """`a @ basis` for the `a` that minimises ||a||^2 / 2 + weight ||sample - a @ basis||_1, by reweighted ridge.

    For a row that the basis was learned from, this is its row of L.
    """
    fitted, floor = np.zeros(len(sample)), _SMALLEST_RESIDUAL * np.abs(sample).mean()
    for _ in range(_MOST_STEPS if floor > 0 else 0):
        weighted = basis * (weight / np.maximum(np.abs(sample - fitted), floor))
        previous, fitted = fitted, np.linalg.solve(weighted @ basis.T + np.eye(len(basis)), weighted @ sample) @ basis
        if np.abs(fitted - previous).mean() < floor / 10:
            break
    return fitted
