"""Ridge, solved on the principal components of the training rows: at most n columns, however many genes."""

import numpy as np

from pathsieve.numerics.design import Design, correlate_columns, make_design
from pathsieve.numerics.losses import Loss
from pathsieve.numerics.path import TOLERANCE, Path, Solution
from pathsieve.numerics.penalty import Penalty, separable

_TILE_BYTES = 8e6
_GLMNET_RIDGE_START = 1000.0  # No lambda makes a ridge fit null: start where one with l1_ratio 0.001 would be.


class RidgePath(Path):
    """The path of a pure ridge penalty whose weights are the same for every target."""

    def __init__(self, design: Design, loss: Loss, penalty: Penalty, tolerance: float = TOLERANCE) -> None:
        self._full = design.standardised(loss.weights)
        first_target = penalty.target == 0
        columns, ridge = penalty.column[first_target], penalty.ridge[first_target]
        self._free, self._shrunk, self._ridge = columns[ridge == 0], columns[ridge > 0], ridge[ridge > 0]

        gram = self._sample_gram()
        rows = np.flatnonzero(loss.weights)
        root_weights = np.sqrt(loss.weights[rows])[:, None]
        variances, vectors = np.linalg.eigh(gram[np.ix_(rows, rows)] * root_weights * root_weights.T)
        kept = variances > 1e-10 * max(variances[-1], 1.0)
        self._rows, self._duals = rows, vectors[:, kept] * root_weights / variances[kept]
        scores = np.hstack([gram[:, rows] @ self._duals, self._full.dense(self._free).T])
        weights = np.r_[1 / variances[kept], np.zeros(len(self._free))]
        reduced = separable(np.arange(len(weights)), loss.n_targets, ridge=weights)
        super().__init__(make_design(scores), loss, reduced, tolerance)

        gradients = self._correlate(loss.residual(self.null.eta))
        self.largest_lambda = _GLMNET_RIDGE_START * float(np.abs(gradients / self._ridge).max(initial=0.0))
        self._recent = [self.null._replace(strength=self.largest_lambda)] * 2

    def coefficients(self, solution: Solution) -> np.ndarray:
        reduced = super().coefficients(solution)
        n_components = self._duals.shape[1]
        duals = np.zeros((len(reduced), self._full.n_samples))
        duals[:, self._rows] = reduced[:, :n_components] @ self._duals.T
        standardised = np.zeros((len(reduced), self._full.n_columns))
        standardised[:, self._shrunk] = self._correlate(duals) / self._ridge
        standardised[:, self._free] = reduced[:, n_components:-1]
        standardised[:, -1] = reduced[:, -1]
        return self._full.unstandardise(standardised)

    def _sample_gram(self) -> np.ndarray:
        n_samples = self._full.n_samples
        gram = np.zeros((n_samples, n_samples))
        scale = self._full.inverse_scale.copy()
        scale[self._shrunk] /= np.sqrt(self._ridge)
        weighted = self._full._replace(inverse_scale=scale)
        width = max(int(_TILE_BYTES / 8 / n_samples), n_samples)
        for start in range(0, len(self._shrunk), width):
            tile = weighted.dense(self._shrunk[start : start + width])
            gram += tile.T @ tile
        return gram

    def _correlate(self, vectors: np.ndarray) -> np.ndarray:
        products = np.empty((len(vectors), len(self._shrunk)))
        for vector, row in zip(vectors, products, strict=True):
            correlate_columns(self._full, self._shrunk, vector, row)
        return products


def open_path(design: Design, loss: Loss, penalty: Penalty, tolerance: float = TOLERANCE) -> Path:
    """The path for `penalty`, in the form that is quickest for it."""
    return (RidgePath if penalty.is_ridge else Path)(design, loss, penalty, tolerance)
