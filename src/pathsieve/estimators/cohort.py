"""What a method is given, and what it returns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathsieve.domain.preprocessing import Preprocessing
from pathsieve.estimators.inputs import Rows
from pathsieve.numerics.training import Training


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
    def stacked(cls, models: Sequence["LinearModel"]) -> "LinearModel":
        """One model with the targets of each in turn, on the union of their terms."""
        terms, position = np.unique(np.vstack([model.terms for model in models]), axis=0, return_inverse=True)
        places = np.split(position.ravel(), np.cumsum([len(model.terms) for model in models])[:-1])
        blocks = [np.zeros((len(model.intercepts), len(terms))) for model in models]
        for block, columns, model in zip(blocks, places, models, strict=True):
            block[:, columns] = model.coefficients
        return cls(terms, np.vstack(blocks), np.concatenate([model.intercepts for model in models]))

    @classmethod
    def mean(cls, models: Sequence["LinearModel"]) -> "LinearModel":
        """The model whose linear predictor is the mean of theirs."""
        terms, *by_target = cls.stacked(models)
        return cls(terms, *(np.mean(np.split(values, len(models)), axis=0) for values in by_target))
