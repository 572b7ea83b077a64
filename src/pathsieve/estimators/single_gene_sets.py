"""The sets of a method that also runs without any."""

import numpy as np

from pathsieve.domain.gene_sets import IndexedSets, UngroupedPolicy
from pathsieve.estimators.cohort import Cohort
from pathsieve.estimators.priors import GeneSetsLike, index_sets
from pathsieve.messages import InputError, logger


def sets_or_single_genes(gene_sets: GeneSetsLike | None, cohort: Cohort, ungrouped: UngroupedPolicy) -> IndexedSets:
    if not cohort.genes:
        raise InputError("This method needs at least one gene.")
    if gene_sets is not None:
        return index_sets(gene_sets, cohort, ungrouped)
    logger.info("No gene sets were given: every gene is a set of its own")
    return IndexedSets([[gene] for gene in cohort.genes], list(np.arange(len(cohort.genes))[:, None]))
