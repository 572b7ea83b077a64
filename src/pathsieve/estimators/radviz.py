"""Genes chosen by their Radviz projection, and a linear SVM (Zhang et al. 2016)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.grids import Counts, grid_of
from pathsieve.estimators.parameters import Count
from pathsieve.estimators.svm import LinearSVMClassifier
from pathsieve.numerics.calibrated_svm import Part, has_both
from pathsieve.numerics.radviz import anchor_angles, best_projections


@dataclass(repr=False, eq=False, kw_only=True)
class RadvizSVMClassifier(LinearSVMClassifier):
    """Search for the few genes whose Radviz plot keeps the classes apart best, and fit an SVM to them.

    Parameters
    ----------
    n_genes
        The number of anchors. Of several values, cross-validation chooses one.
    n_projections
        How many random projections of each size are scored.

    Attributes
    ----------
    tables_
        "radviz" has each gene's anchor, in radians, and the normalised values that are scaled to 0 and 1.
    """

    n_genes: Counts = tuple(range(3, 11))
    n_projections: Count = 100

    _why_empty = "No gene was selected: the best projections did not predict held-out samples."

    def _learn(self, cohort: Cohort) -> LinearModel:
        training, grid = cohort.training, grid_of(n_genes=self.n_genes)
        whole: list[np.ndarray] = []

        def learn(part: Part, candidates: Sequence[int]) -> list[np.ndarray]:
            X, classes = training.X[part.rows, : training.n_genes], training.loss.outcome[part.rows]
            sizes, best = grid["n_genes"][list(candidates)].tolist(), [np.empty(0, dtype=np.int64)] * len(candidates)
            if has_both(classes == classes[0]):
                best = best_projections(X, classes, sizes, self.n_projections, int(part.rng.integers(2**31)))
            if part.rows.all():
                whole[:] = best
            return part.svm_slopes(best, self.cost)

        model = self._tuned_model(cohort, learn, grid)
        anchors, values = whole[0], cohort.expression[:, whole[0]]
        table = pd.DataFrame(
            {
                "gene": [cohort.genes[at] for at in anchors],
                "angle": anchor_angles(len(anchors)),
                "low": values.min(axis=0),
                "high": values.max(axis=0),
            }
        )
        self.tables_["radviz"] = table[np.isin(anchors, model.terms)]
        return model
