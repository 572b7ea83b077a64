"""Ridge, solved on the principal components of the training rows: at most n columns, however many genes."""

import numpy as np
from scipy.linalg import eigh

from pathsieve.numerics.design import Design, correlate_columns, make_design
from pathsieve.numerics.losses import Loss
from pathsieve.numerics.path import TOLERANCE, Path, Solution
from pathsieve.numerics.penalty import Penalty, joined, separable

_TILE_BYTES = 8e6
_GLMNET_RIDGE_START = 1000.0  # No lambda makes a ridge fit null: start where one with l1_ratio 0.001 would be.


class _Components:
    """The components of one target's penalised columns, followed by its free columns."""

    def __init__(self, design: Design, columns: np.ndarray, ridge: np.ndarray, weights: np.ndarray) -> None:
        self._design = design
        self._free, self._shrunk, self._ridge = columns[ridge == 0], columns[ridge > 0], ridge[ridge > 0]
        root_weights = np.sqrt(weights)
        if len(self._shrunk) < len(weights):
            scaled = self._scaled(slice(None))
            variances, vectors = _leading((scaled * weights) @ scaled.T)
            scores = scaled.T @ vectors
        else:
            width = max(int(_TILE_BYTES / 8 / len(weights)), len(weights))
            tiles = (self._scaled(slice(start, start + width)) for start in range(0, len(self._shrunk), width))
            gram = sum(tile.T @ tile for tile in tiles)
            variances, vectors = _leading(gram * root_weights * root_weights[:, None])
            scores = gram @ (vectors * root_weights[:, None] / np.sqrt(variances))
            del gram, vectors  # With thousands of samples, each of these is hundreds of megabytes.
        scores /= np.sqrt(variances)
        self._duals = scores * weights[:, None]
        self._duals /= variances
        self.scores = np.hstack([scores, design.dense(self._free).T], dtype=np.float32)
        self.ridge = np.r_[1 / variances, np.zeros(len(self._free))]

    def expand(self, reduced: np.ndarray) -> np.ndarray:
        """Coefficients of the design's columns, from those of `scores`."""
        n_components = self._duals.shape[1]
        coefficients = np.zeros(self._design.n_columns)
        coefficients[self._shrunk] = self.pull(self._duals @ reduced[:n_components])
        coefficients[self._free] = reduced[n_components:]
        return coefficients

    def pull(self, vector: np.ndarray) -> np.ndarray:
        """Each penalised column times `vector`, over its ridge weight."""
        products = np.empty(len(self._shrunk))
        correlate_columns(self._design, self._shrunk, vector, products)
        return products / self._ridge

    def _scaled(self, rows: slice) -> np.ndarray:
        tile = self._design.dense(self._shrunk[rows])
        tile /= np.sqrt(self._ridge[rows, None])
        return tile


def _leading(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Overwrites `gram`. This driver needs no workspace of its size, unlike NumPy's."""
    variances, vectors = eigh(gram.T, overwrite_a=True, check_finite=False, driver="evr")
    kept = variances > 1e-10 * variances.max(initial=1e-10)
    return variances[kept], vectors[:, kept]


class RidgePath(Path):
    """The path of a pure ridge penalty."""

    def __init__(self, design: Design, loss: Loss, penalty: Penalty, tolerance: float = TOLERANCE) -> None:
        self._full = design.standardised(loss.weights)
        self._parts: list[tuple[_Components, np.ndarray]] = []  # for each target, with its reduced columns
        shared: dict[bytes, tuple[_Components, np.ndarray]] = {}
        for target in range(loss.n_targets):
            columns, ridge = penalty.column[penalty.target == target], penalty.ridge[penalty.target == target]
            if (key := columns.tobytes() + ridge.tobytes()) not in shared:
                components = _Components(self._full, columns, ridge, loss.weights)
                first = sum(len(positions) for _, positions in shared.values())
                shared[key] = components, first + np.arange(len(components.ridge))
            self._parts.append(shared[key])
        reduced = (separable(at, [target], ridge=part.ridge) for target, (part, at) in enumerate(self._parts))
        scores = np.hstack([part.scores for part, _ in shared.values()])
        super().__init__(make_design(scores), loss, joined(*reduced), tolerance)

        pulls = (part.pull(row) for (part, _), row in zip(self._parts, loss.residual(self.null.eta), strict=True))
        self.start_from(_GLMNET_RIDGE_START * max(float(np.abs(pull).max(initial=0.0)) for pull in pulls))

    def on_rows(self, loss: Loss, tolerance: float) -> Path:
        """The path of a fold, for its linear predictors alone.

        Ridge is unchanged by rotation, so the components of all rows serve any subset of them. The genes keep
        the scale that they have in all rows.
        """
        here, there = self.design.inverse_scale, self.design.standardised(loss.weights).inverse_scale
        ratio = np.divide(there, here, out=np.ones(len(here)), where=there * here > 0)[self.penalty.column]
        path = Path(self.design, loss, self.penalty._replace(ridge=self.penalty.ridge * ratio**2), tolerance)
        path.start_from(self.largest_lambda)
        return path

    def coefficients(self, solution: Solution) -> np.ndarray:
        reduced = super().coefficients(solution)
        standardised = np.array([part.expand(row[at]) for (part, at), row in zip(self._parts, reduced, strict=True)])
        standardised[:, -1] = reduced[:, -1]
        return self._full.unstandardise(standardised)


def open_path(design: Design, loss: Loss, penalty: Penalty, tolerance: float = TOLERANCE) -> Path:
    """The path for `penalty`, in the form that is quickest for it."""
    return (RidgePath if penalty.is_ridge else Path)(design, loss, penalty, tolerance)
