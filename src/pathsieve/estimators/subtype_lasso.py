"""A Cox lasso for each subtype alone."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.subtypes import SubtypeSurvival, model_of_slopes
from pathsieve.messages import warn
from pathsieve.numerics.cox_models import of_rows
from pathsieve.numerics.elastic_net import elastic_net
from pathsieve.numerics.training import Fold
from pathsieve.numerics.tuning import fit_tuned


@dataclass(repr=False, eq=False, kw_only=True)
class SubtypeLassoSurvival(SubtypeSurvival):
    """Fit a lasso to each subtype, with its own lambda. The covariates are then refitted to all samples together.

    Attributes
    ----------
    tables_
        "tuning" has each subtype's curve.
    """

    def _learn(self, cohort: Cohort) -> LinearModel:
        training, subtypes = cohort.training, self._subtypes(cohort)
        slopes, curves = np.zeros((training.n_genes, len(subtypes.names))), []
        for number, name in enumerate(subtypes.names):
            rows = subtypes.of_sample == number
            loss = of_rows(training.loss, rows)
            folds = [Fold(train[rows], test[rows]) for train, test in training.folds]
            folds = [fold for fold in folds if fold.test.any() and loss.outcome[fold.train].any()]
            if not folds:
                warn(f"Subtype {name!r} has too few events to tune a lasso, and gets no genes.")
                continue
            own = replace(training, X=training.X[rows], loss=loss, folds=folds)
            fit = fit_tuned(own, [elastic_net(own, 1.0, np.ones(own.n_genes))], f"Tuning the lasso of {name}")
            slopes[:, number], self.chosen_[f"lambda[{name}]"] = (
                fit.coefficients[0, : own.n_genes],
                fit.solution.strength,
            )
            curve = fit.curves[0]
            curves.append(pd.DataFrame({"subtype": name, "lambda": curve.lambdas, "deviance": curve.deviance}))
        if curves:
            self.tables_["tuning"] = pd.concat(curves, ignore_index=True)
        return model_of_slopes(training, subtypes, slopes)
