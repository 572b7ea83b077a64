"""Cross-validate a model whose terms are screened, with the screen repeated in every fold.

Terms that were chosen on all rows would flatter the held-out ones, and too small a lambda would win.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pathsieve.numerics.design import make_design
from pathsieve.numerics.path import Path
from pathsieve.numerics.penalty import Penalty
from pathsieve.numerics.ridge import open_path
from pathsieve.numerics.training import Training
from pathsieve.numerics.tuning import fit_tuned

_MOST_COMPONENTS = 1000


class Screened(NamedTuple):
    """Training columns, pairs of positions among them, and the penalty on the genes, covariates and pairs."""

    genes: np.ndarray
    pairs: np.ndarray
    penalty: Penalty

    def path(self, training: Training, fold: int | None) -> Path:
        reduced = training.of_genes(self.genes)
        # Folds with their own terms cannot share ridge's components, whose cubic cost then outgrows the path's.
        is_large = min(len(reduced.X), len(self.genes) + len(self.pairs)) > _MOST_COMPONENTS
        opener = Path if is_large else open_path
        return reduced.path(make_design(reduced.X, self.pairs), self.penalty, fold, opener=opener)

    def coefficients(self, training: Training, strength: float) -> np.ndarray:
        """Of the fit to all rows."""
        untuned = replace(training.of_genes(self.genes), folds=[])
        return fit_tuned(untuned, [self.penalty], "Fitting all samples", self.pairs, np.array([strength])).coefficients
