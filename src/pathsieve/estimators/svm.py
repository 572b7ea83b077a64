"""What the methods that end in a linear SVM share."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pathsieve.estimators.classifier import SignatureClassifier
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.parameters import UNCHECKED, Positive
from pathsieve.messages import InputError
from pathsieve.numerics.calibrated_svm import Learner, fit_calibrated
from pathsieve.numerics.design import NO_PAIRS


@dataclass(repr=False, eq=False, kw_only=True)
class LinearSVMClassifier(SignatureClassifier):
    """Select genes, and fit a linear SVM for each class against the rest.

    The selection is repeated in every inner fold. The held-out scores choose its settings and give the
    probabilities, by a logistic regression that also holds the covariates.

    Parameters
    ----------
    cost
        The SVM's C, on standardised genes.
    """

    cost: Positive = 1.0
    cv: Any = field(default=5, metadata=UNCHECKED)

    _link = "one-vs-rest"
    _why_empty: ClassVar[str] = (
        "No gene was selected: none was significant, or those that were did not predict held-out samples."
    )

    def _tuned_model(self, cohort: Cohort, learn: Learner, grid: pd.DataFrame, table: str = "cutoffs") -> LinearModel:
        """`learn` is asked for candidates by their row in `grid`."""
        if not cohort.genes:
            raise InputError(f"{type(self).__name__} needs at least one gene.")
        fit = fit_calibrated(cohort.training, learn, len(grid))
        self.chosen_ |= {name: column.iloc[fit.choice].item() for name, column in grid.items()}
        self.tables_[table] = grid.assign(deviance=fit.deviance)
        return LinearModel.of_design(fit.coefficients, np.arange(cohort.training.X.shape[1]), NO_PAIRS)


def unclipped_expression(cohort: Cohort) -> np.ndarray:
    """Samples x genes, normalised and imputed only: what samr and limma would be given."""
    values = cohort.preprocessing.expression(cohort.rows.table).T
    return np.where(np.isnan(values), cohort.preprocessing.genes.centre, values)
