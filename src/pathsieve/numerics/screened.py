"""Cross-validate a model whose terms are screened, with the screen repeated in every fold.

Terms that were chosen on all rows would flatter the held-out ones, and too small a lambda would win.
"""

from typing import NamedTuple

import numpy as np

from pathsieve.messages import warn
from pathsieve.numerics.design import make_design
from pathsieve.numerics.path import Path
from pathsieve.numerics.penalty import Penalty
from pathsieve.numerics.tuning import Training

_FINAL_TOLERANCE = 1e-7


class Screened(NamedTuple):
    """Training columns, pairs of positions among them, and the penalty on the genes, covariates and pairs."""

    genes: np.ndarray
    pairs: np.ndarray
    penalty: Penalty

    def path(self, training: Training, fold: int | None) -> Path:
        reduced = training.of_genes(self.genes)
        return reduced.path(make_design(reduced.X, self.pairs), self.penalty, fold)

    def coefficients(self, training: Training, strength: float) -> np.ndarray:
        """Of the fit to all rows."""
        path = self.path(training, None)
        solution = path.settle_at(strength, _FINAL_TOLERANCE)
        if path.is_cut:
            warn(f"The fit did not converge at lambda {strength:.3g}; that at {solution.strength:.3g} is used.")
        return path.coefficients(solution)


def rows_of(training: Training, fold: int | None) -> np.ndarray:
    """The mask of the rows that a fold, or the final fit, may learn from."""
    return np.ones(len(training.X), dtype=bool) if fold is None else training.folds[fold].train
