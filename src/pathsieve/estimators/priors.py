"""Resolve the `gene_sets` and `network` parameters against the genes of one fit."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TypeAlias

from pathsieve.domain.gene_sets import GeneSets, IndexedSets, UngroupedPolicy
from pathsieve.domain.network import Edges, Network
from pathsieve.estimators.cohort import Cohort
from pathsieve.estimators.modules import modules_as_gene_sets
from pathsieve.io.gene_sets import read_gene_sets
from pathsieve.io.network import read_network
from pathsieve.messages import InputError

GeneSetsLike = Mapping[str, Iterable[object]] | str | PathLike[str]
NetworkLike: TypeAlias = Network | Edges | str | PathLike[str]

MODULES = "modules"


def as_gene_sets(gene_sets: GeneSetsLike) -> GeneSets:
    if isinstance(gene_sets, str | PathLike):
        return read_gene_sets(gene_sets)
    if not isinstance(gene_sets, Mapping):
        raise InputError("gene_sets must map set names to genes, or be a file or the name of a collection.")
    return gene_sets if isinstance(gene_sets, GeneSets) else GeneSets(gene_sets)


def index_sets(gene_sets: GeneSetsLike, cohort: Cohort, ungrouped: UngroupedPolicy) -> IndexedSets:
    """The word "modules" stands for the co-expression modules of the training rows."""
    is_learned = isinstance(gene_sets, str) and gene_sets == MODULES
    return (modules_as_gene_sets(cohort) if is_learned else as_gene_sets(gene_sets)).index(cohort.genes, ungrouped)


def as_network(network: NetworkLike) -> Network:
    if isinstance(network, str | PathLike):
        return read_network(network)
    return network if isinstance(network, Network) else Network(network)
