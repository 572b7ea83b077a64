"""What a method is given, and what it returns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathsieve.domain.preprocessing import Preprocessing
from pathsieve.estimators.inputs import Rows
from pathsieve.numerics.tuning import Training


class Cohort(NamedTuple):
    """The training rows after preprocessing, with the names that the numerics do without."""

    training: Training
    targets: list[str]
    preprocessing: Preprocessing
    rows: Rows  # as given

    @property
    def genes(self) -> list[str]:
        return self.preprocessing.genes.names

    @property
    def expression(self) -> np.ndarray:
        """Samples x genes: normalised, clipped and imputed, but not standardised."""
        scaling = self.preprocessing.genes
        return self.training.X[:, : len(self.genes)] * scaling.scale + scaling.centre

    @property
    def subtype_columns(self) -> dict[str, int]:
        """For each subtype, the training column that is 1 for its samples and 0 for the others."""
        position = {name: at for at, name in enumerate(self.preprocessing.clinical.names, len(self.genes))}
        return {
            level: position[variable]
            for covariate in self.preprocessing.covariates
            if covariate.is_subtype
            for level, variable in zip(covariate.levels or [], covariate.variables, strict=True)
        }


class LinearModel(NamedTuple):
    """Terms as pairs of training columns, a gene first and -1 for no partner; coefficients are (targets, terms)."""

    terms: np.ndarray
    coefficients: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def of_design(cls, coefficients: np.ndarray, variables: np.ndarray, pairs: np.ndarray) -> "LinearModel":
        """From the coefficients of a design on the training columns `variables`, and `pairs` of positions in it."""
        terms = np.vstack([np.column_stack([variables, np.full(len(variables), -1)]), variables[pairs]])
        used = coefficients[:, :-1].any(axis=0)
        return cls(terms[used], coefficients[:, :-1][:, used], coefficients[:, -1])

    @classmethod
    def mean(cls, models: Sequence["LinearModel"]) -> "LinearModel":
        """The model whose linear predictor is the mean of theirs."""
        terms, position = np.unique(np.vstack([model.terms for model in models]), axis=0, return_inverse=True)
        sums = [np.bincount(position, row, len(terms)) for row in np.hstack([model.coefficients for model in models])]
        return cls(terms, np.array(sums) / len(models), np.mean([model.intercepts for model in models], axis=0))
