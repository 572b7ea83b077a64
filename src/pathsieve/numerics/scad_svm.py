"""The SVM with the SCAD penalty (Zhang, Ahn, Lin and Park 2006), by repeated weighted ridge regressions."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

CONCAVITY = 3.7

_DROPPED, _SETTLED, _MOST_STEPS = 1e-3, 1e-4, 700
_SMALLEST_RESIDUAL, _SMALLEST_RIDGE = 1e-4, 1e-6


def scad_svm(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, strength: float, start: np.ndarray
) -> tuple[np.ndarray, float]:
    """Slopes and intercept at a local minimum of mean hinge loss plus SCAD, from the slopes `start`. y is -1 or 1."""
    genes, slopes, shares = np.flatnonzero(start), start[start != 0], weights / weights.sum()
    active = X[:, genes]
    intercept = _best_intercept(active @ slopes, y, shares)
    for _ in range(_MOST_STEPS):
        if len(genes) == 0:
            break
        residual = np.maximum(np.abs(y - intercept - active @ slopes), _SMALLEST_RESIDUAL)
        size = np.abs(slopes)
        derivative = np.clip((CONCAVITY * strength - size) / (CONCAVITY - 1), 0, strength)
        ridge = np.maximum(derivative / size, _SMALLEST_RIDGE)
        fresh, intercept = _weighted_ridge(active, y * (1 + residual), shares / (2 * residual), ridge)
        change, kept = np.linalg.norm(fresh - slopes), np.abs(fresh) > _DROPPED
        genes, slopes, active = genes[kept], fresh[kept], active if kept.all() else active[:, kept]
        if change < _SETTLED:
            break
    return np.bincount(genes, slopes, X.shape[1]).astype(float), intercept


def _best_intercept(score: np.ndarray, y: np.ndarray, shares: np.ndarray) -> float:
    """The hinge loss is least at a weighted quantile of its kinks."""
    kinks = y - score
    return float(np.quantile(kinks, min(shares[y > 0].sum(), 1.0), weights=shares, method="inverted_cdf"))


def _weighted_ridge(X: np.ndarray, z: np.ndarray, weights: np.ndarray, ridge: np.ndarray) -> tuple[np.ndarray, float]:
    """With a free intercept, solved in the smaller of the two dimensions."""
    centre, level = weights @ X / weights.sum(), weights @ z / weights.sum()
    scaled, response = X - centre, np.sqrt(weights) * (z - level)
    scaled *= np.sqrt(weights)[:, None]
    scaled /= np.sqrt(ridge)
    is_wide = X.shape[1] > len(X)
    gram = scaled @ scaled.T if is_wide else scaled.T @ scaled
    gram[np.diag_indices_from(gram)] += 1
    factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
    solved = cho_solve(factor, response if is_wide else response @ scaled, check_finite=False)
    slopes = (solved @ scaled if is_wide else solved) / np.sqrt(ridge)
    return slopes, float(level - centre @ slopes)
