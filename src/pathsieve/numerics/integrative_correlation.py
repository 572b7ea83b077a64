"""How far each gene keeps its correlations with the others from one cohort to another."""

import numpy as np

from pathsieve.numerics.correlation import unit_columns

# Below this share of its sum of squares, the spread of a gene's correlations is rounding error.
_SMALLEST_SPREAD = 1e-11


def integrative_correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each gene, correlate its correlations with the other genes in `first` with those in `second`.

    Both are samples by genes, with the same genes in the same order. A gene that is constant or not finite
    in either is NaN and takes no part in the others' values. A gene that correlates equally with all the
    others is NaN too.
    """
    first, second = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if first.ndim != 2 or second.ndim != 2 or first.shape[1] != second.shape[1]:
        raise ValueError(f"The cohorts must share their genes; their shapes are {first.shape}, {second.shape}.")
    result = np.full(first.shape[1], np.nan)
    usable = np.flatnonzero(_varies(first) & _varies(second))
    n_others = len(usable) - 1
    if n_others < 2:
        return result

    first, second = unit_columns(first[:, usable]), unit_columns(second[:, usable])
    # Each sum over a row of correlations drops the gene's own entry, which is 1.
    sum_first, sum_second = first.sum(axis=1) @ first - 1, second.sum(axis=1) @ second - 1
    squares_first, squares_second = _row_products(first, first), _row_products(second, second)
    spread_first = squares_first - 1 - sum_first**2 / n_others
    spread_second = squares_second - 1 - sum_second**2 / n_others
    shared = _row_products(first, second) - 1 - sum_first * sum_second / n_others

    defined = spread_first > _SMALLEST_SPREAD * squares_first
    defined &= spread_second > _SMALLEST_SPREAD * squares_second
    result[usable[defined]] = shared[defined] / np.sqrt(spread_first[defined] * spread_second[defined])
    return result.clip(-1, 1)


def _varies(expression: np.ndarray) -> np.ndarray:
    return np.isfinite(expression).all(axis=0) & (expression != expression[:1]).any(axis=0)


def _row_products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Row by row, the dot product of two correlation matrices, through one of samples by samples."""
    return np.einsum("sg,sg->g", left, (left @ right.T) @ right)
