"""The SCAD-SVM (Zhang, Ahn, Lin and Park 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.grids import Positives, grid_of
from pathsieve.estimators.svm import LinearSVMClassifier
from pathsieve.numerics.calibrated_svm import Part
from pathsieve.numerics.scad_svm import scad_svm

# The hinge loss has a slope of at most 1 in a standardised gene, so a lambda of 1 or more selects nothing.
LAMBDAS = tuple(2.0**power for power in range(-8, 0))


@dataclass(repr=False, eq=False, kw_only=True)
class SCADSVMClassifier(LinearSVMClassifier):
    """A linear SVM whose SCAD penalty selects the genes. It starts from the plain SVM with `cost`.

    Parameters
    ----------
    lambdas
        The strength of the penalty. Of several values, cross-validation chooses one.

    Attributes
    ----------
    tables_
        "tuning" has the held-out deviance of each lambda.
    """

    lambdas: Positives = LAMBDAS

    _why_empty = "No gene was selected: in cross-validation, none improved on the model without genes."

    def _learn(self, cohort: Cohort) -> LinearModel:
        grid = grid_of(**{"lambda": self.lambdas})[::-1].reset_index(drop=True)

        def learn(part: Part, candidates: Sequence[int]) -> list[np.ndarray]:
            (starts,), signs = part.svm_slopes([np.arange(len(cohort.genes))], self.cost), 2.0 * part.is_member - 1
            return [
                np.array(
                    [scad_svm(part.X, y, part.weights, strength, w)[0] for y, w in zip(signs, starts, strict=True)]
                )
                for strength in grid["lambda"][list(candidates)]
            ]

        return self._tuned_model(cohort, learn, grid, "tuning")
