"""The design matrix as an operator: variables and their products, standardised on the fly."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pathsieve.numerics.compiled import kernel

NO_PAIRS = np.empty((0, 2), dtype=np.int64)

_PAIR_TILE = 32
_CONSTANT_VARIANCE = 1e-12


class Design(NamedTuple):
    """Column j is `(variables[left[j]] * variables[right[j]] - centre[j]) * inverse_scale[j]`.

    The columns are the variables, then the pairs, then a constant. The last row of `variables` is all ones.
    Values are kept in float32, which halves the memory traffic; arithmetic on them is in float64.
    """

    variables: np.ndarray
    left: np.ndarray
    right: np.ndarray
    centre: np.ndarray
    inverse_scale: np.ndarray

    @property
    def n_columns(self) -> int:
        return len(self.left)

    @property
    def n_samples(self) -> int:
        return self.variables.shape[1]

    @property
    def pairs(self) -> np.ndarray:
        return np.column_stack([self.left, self.right])[len(self.variables) - 1 : -1]

    def with_pairs(self, pairs: np.ndarray) -> "Design":
        """The same variables, not copied, with these products."""
        return _with_columns(self.variables, pairs)

    def standardised(self, weights: np.ndarray) -> "Design":
        """Give each column weighted mean 0 and mean square 1. A column that does not vary becomes zeros."""
        centre, inverse_scale = np.zeros(self.n_columns), np.ones(self.n_columns)
        _measure_columns(self.variables, self.left[:-1], self.right[:-1], weights, centre, inverse_scale)
        return self._replace(centre=centre, inverse_scale=inverse_scale)

    def unstandardise(self, coefficients: np.ndarray) -> np.ndarray:
        """Turn coefficients (targets, columns) of the standardised columns into those of the plain ones."""
        plain = coefficients * self.inverse_scale
        plain[:, -1] -= plain @ self.centre
        return plain

    def dense(self, columns: np.ndarray) -> np.ndarray:
        """A few columns in full, one in each row."""
        values = np.empty((len(columns), self.n_samples))
        _write_columns(self, columns, values)
        return values

    def rough_gradients(self, residuals: np.ndarray) -> np.ndarray:
        """Every column times every row of `residuals`, in float32. The rows must sum to 0."""
        residuals = residuals.astype(np.float32)
        n_plain = len(self.variables) - 1
        gradients = np.zeros((len(residuals), self.n_columns), dtype=np.float32)
        gradients[:, :n_plain] = (self.variables[:-1] @ residuals.T).T
        # Pairs come sorted by their left variable: each tile is a block of X' diag(r) X.
        tile = self.left[n_plain:-1] // _PAIR_TILE
        for start, end in pairwise(n_plain + np.flatnonzero(np.diff(tile, prepend=-1, append=-1))):
            gradients[:, start:end] = self._tile_gradients(slice(start, end), residuals)
        gradients *= self.inverse_scale.astype(np.float32)
        return gradients

    def _tile_gradients(self, columns: slice, residuals: np.ndarray) -> np.ndarray:
        lefts, left_at = _distinct(self.left[columns])
        rights, right_at = _distinct(self.right[columns])
        weighted = (residuals[:, None, :] * self.variables[lefts]).reshape(-1, self.n_samples)
        block = (weighted @ self.variables[rights].T).reshape(len(residuals), -1)
        return block.take(left_at * len(rights) + right_at, axis=1)


def make_design(X: np.ndarray, pairs: np.ndarray = NO_PAIRS) -> Design:
    """The columns of X (samples x variables, roughly centred) and the products listed in `pairs`."""
    n_samples, n_variables = X.shape
    variables = np.ones((n_variables + 1, n_samples), dtype=np.float32)
    variables[:-1] = X.T
    return _with_columns(variables, pairs)


def _with_columns(variables: np.ndarray, pairs: np.ndarray) -> Design:
    n_variables = len(variables) - 1
    left = np.r_[np.arange(n_variables), pairs[:, 0], n_variables]
    right = np.r_[np.full(n_variables, n_variables), pairs[:, 1], n_variables]
    return Design(variables, left, right, np.zeros(len(left)), np.ones(len(left)))


def _distinct(indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse, for small integers and without sorting."""
    present = np.bincount(indices) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[indices]


@kernel
def _measure_columns(
    variables: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    weights: np.ndarray,
    centre: np.ndarray,
    inverse_scale: np.ndarray,
) -> None:
    for j in range(len(left)):
        first, second = variables[left[j]], variables[right[j]]
        mean, mean_square = 0.0, 0.0
        for i in range(len(weights)):
            value = np.float64(first[i]) * second[i]
            mean += weights[i] * value
            mean_square += weights[i] * value * value
        variance = mean_square - mean * mean
        centre[j] = mean
        inverse_scale[j] = 1.0 / math.sqrt(variance) if variance > _CONSTANT_VARIANCE * mean_square else 0.0


@kernel
def _write_columns(design: Design, columns: np.ndarray, values: np.ndarray) -> None:
    for at in range(len(columns)):
        j = columns[at]
        first, second, row = design.variables[design.left[j]], design.variables[design.right[j]], values[at]
        centre, inverse_scale = design.centre[j], design.inverse_scale[j]
        for i in range(len(row)):
            row[i] = (np.float64(first[i]) * second[i] - centre) * inverse_scale


@kernel
def combine_columns(design: Design, columns: np.ndarray, coefficients: np.ndarray, eta: np.ndarray) -> None:
    """Write the sum of `columns` times `coefficients` to `eta`."""
    variables, ones = design.variables, len(design.variables) - 1
    shift = 0.0
    for at in range(len(columns)):
        shift -= coefficients[at] * design.inverse_scale[columns[at]] * design.centre[columns[at]]
    for i in range(len(eta)):
        eta[i] = shift
    rows, slopes, n_plain = np.zeros(len(columns) + 3, np.int64), np.zeros(len(columns) + 3), 0
    for at in range(len(columns)):
        j = columns[at]
        slope = coefficients[at] * design.inverse_scale[j]
        if slope == 0:
            continue
        first, second = design.left[j], design.right[j]
        if second == ones:
            rows[n_plain], slopes[n_plain] = first, slope
            n_plain += 1
        else:
            for i in range(len(eta)):
                eta[i] += slope * variables[first, i] * variables[second, i]
    for at in range(0, n_plain, 4):  # Four columns in one pass take about half the time.
        a, b, c, d = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        of_a, of_b, of_c, of_d = slopes[at], slopes[at + 1], slopes[at + 2], slopes[at + 3]
        for i in range(len(eta)):
            eta[i] += of_a * variables[a, i] + of_b * variables[b, i] + of_c * variables[c, i] + of_d * variables[d, i]


@kernel
def correlate_columns(design: Design, columns: np.ndarray, residual: np.ndarray, gradient: np.ndarray) -> None:
    """Write each of `columns` times `residual` to `gradient`."""
    variables, ones = design.variables, len(design.variables) - 1
    rows, totals, n_plain = np.zeros(len(columns) + 3, np.int64), np.zeros(len(columns) + 3), 0
    for j in columns:
        rows[n_plain] = design.left[j]
        n_plain += design.right[j] == ones
    for at in range(0, n_plain, 4):
        a, b, c, d = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        of_a, of_b, of_c, of_d = 0.0, 0.0, 0.0, 0.0
        for i in range(len(residual)):
            of_a += residual[i] * variables[a, i]
            of_b += residual[i] * variables[b, i]
            of_c += residual[i] * variables[c, i]
            of_d += residual[i] * variables[d, i]
        totals[at], totals[at + 1], totals[at + 2], totals[at + 3] = of_a, of_b, of_c, of_d
    residual_sum, n_plain = 0.0, 0
    for i in range(len(residual)):
        residual_sum += residual[i]
    for at in range(len(columns)):
        j = columns[at]
        first, second = design.left[j], design.right[j]
        total = 0.0
        if second == ones:
            total = totals[n_plain]
            n_plain += 1
        else:
            for i in range(len(residual)):
                total += residual[i] * variables[first, i] * variables[second, i]
        gradient[at] = (total - design.centre[j] * residual_sum) * design.inverse_scale[j]
