"""The three measures of how connected a gene is, for the weighted lasso (Zhang and Tian 2018)."""

from typing import Literal

import numpy as np

from pathsieve.domain.gene_sets import UNGROUPED_SET
from pathsieve.estimators.cohort import Cohort
from pathsieve.estimators.priors import GeneSetsLike, NetworkLike, as_network, index_sets
from pathsieve.messages import InputError
from pathsieve.numerics.coexpression_degree import coexpression_degrees

GeneWeights = Literal["sets", "network", "coexpression", "auto"]


def resolve_weights(
    kind: GeneWeights | None, gene_sets: GeneSetsLike | None, network: NetworkLike | None
) -> GeneWeights | None:
    if kind == "auto":
        return "network" if network is not None else "sets" if gene_sets is not None else "coexpression"
    if kind is None and network is not None:
        raise InputError('A network only gives weights: set gene_weights="network", or leave it out.')
    if (kind == "sets" and gene_sets is None) or (kind == "network" and network is None):
        raise InputError(f"gene_weights={kind!r} needs {'gene_sets' if kind == 'sets' else 'a network'}.")
    return kind


def connections(
    kind: GeneWeights, cohort: Cohort, gene_sets: GeneSetsLike | None, network: NetworkLike | None, cutoff: float
) -> np.ndarray:
    """For each gene, the number of its sets, its neighbours or its co-expressed genes."""
    if kind == "network" and network is not None:
        return as_network(network).degrees(cohort.genes)
    if kind == "sets" and gene_sets is not None:
        counts = np.zeros(len(cohort.genes), dtype=np.int64)
        for names, members in zip(*index_sets(gene_sets, cohort, "group"), strict=True):
            counts[members] += 0 if names == [UNGROUPED_SET] else len(names)
        return counts
    return coexpression_degrees(cohort.training.X[:, : len(cohort.genes)], cutoff)
