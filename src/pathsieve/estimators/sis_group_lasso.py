"""Sure independence screening followed by a group lasso: the baseline of the OGS paper that has gene pairs."""

import math
from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np
import pandas as pd

from pathsieve.estimators.classifier import SignatureClassifier
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.messages import InputError, note_progress
from pathsieve.numerics.marginal_fits import marginal_deviances
from pathsieve.numerics.penalty import grouped, joined, separable
from pathsieve.numerics.screened import Screened
from pathsieve.numerics.training import Training
from pathsieve.numerics.tuning import walk_folds

MOST_SCREENED_GENES = 1000

_LAMBDA_RATIOS = np.geomspace(1, 0.01, 40)
_PATIENCE = 8


@dataclass(repr=False, eq=False, kw_only=True)
class SISGroupLassoClassifier(SignatureClassifier):
    """Keep the genes whose one-gene multinomial fits have the least AIC, and add all their products.

    A group lasso then selects terms, each for all classes at once. Tuning repeats the screen in each fold.

    Parameters
    ----------
    n_genes
        How many to keep; by default n / (2 ln n).

    Attributes
    ----------
    screened_genes_
        Those kept.
    """

    n_genes: Annotated[int, msgspec.Meta(ge=1, le=MOST_SCREENED_GENES)] | None = None

    def _learn(self, cohort: Cohort) -> LinearModel:
        training = cohort.training
        if not cohort.genes:
            raise InputError("Screening needs genes, but every column is a covariate.")
        terms = self._screen(training, None)
        lambdas = max(terms.path(training, None).largest_lambda, 1e-9) * _LAMBDA_RATIOS
        deviance, _ = walk_folds(
            training,
            lambda fold: self._screen(training, fold).path(training, fold),
            lambdas,
            lambda n_done: note_progress("Tuning the penalty", n_done, len(lambdas)),
            _PATIENCE,
        )
        self.screened_genes_ = [cohort.genes[at] for at in terms.genes]
        self.tables_["tuning"] = pd.DataFrame({"lambda": lambdas[: len(deviance)], "deviance": deviance})
        self.chosen_ = {"lambda": float(lambdas[np.r_[deviance, np.inf].argmin()])}
        coefficients = terms.coefficients(training, self.chosen_["lambda"])
        return LinearModel.of_design(coefficients, np.r_[terms.genes, training.covariate_columns], terms.pairs)

    def _screen(self, training: Training, fold: int | None) -> Screened:
        rows, n_samples, targets = training.rows(fold), len(training.X), training.loss.targets
        deviances = marginal_deviances(training.X[rows, : training.n_genes], training.loss.outcome[rows])
        count = self.n_genes or max(int(n_samples / (2 * math.log(n_samples))), 1)
        genes = np.sort(np.argsort(deviances.round(9), kind="stable")[:count])
        pairs = np.column_stack(np.triu_indices(len(genes), 1))
        covariates = training.of_genes(genes).covariate_columns
        penalised = np.setdiff1d(np.arange(len(genes) + len(covariates) + len(pairs)), covariates)
        penalty = joined(grouped(list(penalised[:, None]), targets), separable(covariates, targets))
        return Screened(genes, pairs, penalty)
