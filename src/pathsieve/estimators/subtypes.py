"""What the survival methods with a slope for each gene and subtype share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.survival import SignatureSurvival
from pathsieve.messages import InputError, examples
from pathsieve.numerics.cox_models import cox_null
from pathsieve.numerics.training import Training


class Subtypes(NamedTuple):
    names: list[str]
    columns: np.ndarray  # each one's indicator among the training columns; -1 where all samples are one
    of_sample: np.ndarray


@dataclass(repr=False, eq=False, kw_only=True)
class SubtypeSurvival(SignatureSurvival):
    """An estimator of risk in which a gene's effect may differ between subtypes.

    Parameters
    ----------
    subtype
        A column of X. With None, all samples are of one subtype. Name it as `strata` too, to give each subtype
        its own baseline hazard.
    """

    subtype: str | None = None

    def _subtypes(self, cohort: Cohort) -> Subtypes:
        if not cohort.genes:
            raise InputError(f"{type(self).__name__} needs at least one gene.")
        training, column_of = cohort.training, dict(sorted(cohort.subtype_columns.items()))
        if not column_of:
            return Subtypes(["all"], np.array([-1]), np.zeros(len(training.X), dtype=np.int64))
        names, columns = list(column_of), np.array(list(column_of.values()))
        of_sample = training.X[:, columns].argmax(axis=1)
        if eventless := np.compress(np.bincount(of_sample, training.loss.outcome) == 0, names).tolist():
            raise InputError(
                f"Subtype {examples(eventless)} of {self.subtype!r} has no events. Leave it out or merge it."
            )
        return Subtypes(names, columns, of_sample)


def model_of_slopes(training: Training, subtypes: Subtypes, slopes: np.ndarray) -> LinearModel:
    """The slopes (genes, subtypes) as they are, with the covariates and the subtypes' levels fitted around them."""
    gene, subtype = np.nonzero(slopes)
    risk = (training.X[:, : training.n_genes] @ slopes)[np.arange(len(training.X)), subtypes.of_sample]
    clinical = cox_null(training.loss, training.X[:, training.n_genes :], risk).coefficients
    terms = np.column_stack(
        [np.r_[gene, training.covariate_columns], np.r_[subtypes.columns[subtype], np.full(len(clinical), -1)]]
    )
    return LinearModel(terms, np.r_[slopes[gene, subtype], clinical][None], np.zeros(1))
