"""The terms that one Sieve fit may use, and the penalty weight of each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from pathsieve.numerics.design import NO_PAIRS, Design, make_design
from pathsieve.numerics.membership import membership_matrix
from pathsieve.numerics.path import Path, Solution
from pathsieve.numerics.penalty import Penalty, grouped, joined, separable
from pathsieve.numerics.training import Training

ALL_PAIRS_UP_TO = 500  # genes
PAIRED_GENES = 150
MOST_EDGES = 20_000

_CORRELATION_SAMPLE = 64
_DEGREE_POWER = 0.1


class Structure(NamedTuple):
    """Which kinds of term are on offer, besides single genes."""

    l1_ratio: float = 1.0
    pathways: bool = False
    network: bool = False
    subtypes: bool = False
    pairs: bool = False

    @property
    def is_ridge(self) -> bool:
        return self.l1_ratio == 0


class Evidence(NamedTuple):
    """What a fit says of each gene."""

    size: np.ndarray  # of its coefficients
    pull: np.ndarray  # of its gradient


class Products(NamedTuple):
    columns: np.ndarray  # (products, 2), sorted
    weights: np.ndarray


def noise_level(n_rivals: int, size: np.ndarray | float = 1.0, spread: np.ndarray | float = 1.0) -> np.ndarray:
    """The gradient norm that about one of `n_rivals` useless terms reaches, in standard errors.

    A group's squared norm has mean `size` and variance `2 size spread`; it is taken as a scaled chi-square.
    """
    return np.sqrt(spread * chdtri(size / spread, 1 / (n_rivals + 2)))


class TermSpace:
    """Each kind of term is weighted by its noise level, so that every kind admits false terms equally rarely.

    The columns of `training` are the genes, each set's mean, and the covariates.
    """

    def __init__(
        self,
        training: Training,
        sets: Sequence[np.ndarray],
        edges: np.ndarray = NO_PAIRS,
        degrees: np.ndarray | None = None,
        subtype_columns: Sequence[int] = (),
    ) -> None:
        self.n_genes, self.sets, self.edges, self.degrees = training.n_genes, sets, edges, degrees
        self.subtype_columns = [column + len(sets) for column in subtype_columns]
        self._sizes = np.array([len(members) for members in sets], dtype=np.int64)
        self._averaging = membership_matrix(sets, self.n_genes)
        self._averaging.data /= np.repeat(self._sizes, self._sizes)
        genes, covariates = np.split(training.X.T, [self.n_genes])
        self._design = make_design(np.vstack([genes, self._averaging @ genes, covariates], dtype=np.float32).T)
        self.training = replace(training, X=self._design.variables[:-1].T, n_genes=self.n_genes + len(sets))

    def design(self, products: Products) -> Design:
        return self._design.with_pairs(products.columns)

    def products(self, structure: Structure, evidence: Evidence | None) -> Products:
        """A subtype's indicator comes first in its products, which keeps the tiles of the gradient few."""
        columns, weights = NO_PAIRS, np.empty(0)
        if structure.pairs:
            columns, is_edge = (
                self._all_pairs if evidence is None or self.searches_all_pairs else self._likely_pairs(evidence)
            )
            weights = np.where(is_edge, self._weight(is_edge.sum()), self._weight(len(columns)))
        if structure.subtypes:
            specific = np.stack(np.meshgrid(self.subtype_columns, np.arange(self.n_genes), indexing="ij"), -1).reshape(
                -1, 2
            )
            columns = np.vstack([columns, specific])
            weights = np.r_[weights, np.full(len(specific), self._weight(len(specific)))]
        return Products(columns, weights)

    @property
    def searches_all_pairs(self) -> bool:
        return self.n_genes <= ALL_PAIRS_UP_TO

    def penalty(self, structure: Structure, products: Products) -> Penalty:
        """If sets are on offer, its first groups are those of each target in turn."""
        ratio, genes = structure.l1_ratio, np.ones(self.n_genes)
        if structure.network and self.degrees is not None:
            genes = (1.0 + self.degrees) ** -_DEGREE_POWER
            genes /= genes.mean()
        means = np.full(len(self.sets), self._weight(len(self.sets)) if structure.pathways else np.inf)
        weights = np.r_[genes, means, np.zeros(len(self.training.covariate_columns)), products.weights]
        columns = np.flatnonzero(np.isfinite(weights))
        singles = separable(
            columns, self.training.loss.targets, ratio * weights[columns], (1 - ratio) * weights[columns]
        )
        if not structure.pathways:
            return singles
        groups = self._groups
        return joined(
            groups._replace(group_weight=ratio * groups.group_weight, ridge=(1 - ratio) * groups.ridge), singles
        )

    def spread_means(self, coefficients: np.ndarray) -> np.ndarray:
        """A design's coefficients without the sets' means, which are shared out among their genes."""
        genes, means, rest = np.split(coefficients, [self.n_genes, self.training.n_genes], axis=1)
        return np.hstack([genes + means @ self._averaging, rest])

    def set_strengths(self, structure: Structure, path: Path, solution: Solution) -> np.ndarray:
        """For each set, the norm over targets of its group's coefficients and of its mean's."""
        if not structure.pathways:
            return np.zeros(len(self.sets))
        n_targets = path.loss.n_targets
        groups, singles = np.split(path.group_norms(solution), [n_targets * len(self.sets)])
        means = singles.reshape(n_targets, -1)[:, self.n_genes : self.training.n_genes]
        return np.linalg.norm(np.vstack([groups.reshape(n_targets, -1), means]), axis=0)

    def gene_first(self, products: Products) -> np.ndarray:
        """The products as columns of the genes and covariates alone."""
        pairs = np.sort(products.columns, axis=1)
        return np.where(pairs >= self.n_genes, pairs - len(self.sets), pairs)

    def count_terms(self, columns: np.ndarray, products: Products) -> tuple[int, int]:
        """How many genes, and how many products, some columns of a design involve."""
        first_product = self.training.X.shape[1]
        pairs = products.columns[np.unique(columns[columns >= first_product]) - first_product]
        used = np.zeros(first_product, dtype=bool)
        used[columns[columns < first_product]] = used[pairs] = True
        through_means = used[self.n_genes : self.training.n_genes] @ self._averaging
        return int(np.count_nonzero(used[: self.n_genes] | (through_means > 0))), len(pairs)

    @cached_property
    def _groups(self) -> Penalty:
        spread = 1 + (self._sizes - 1) * np.array([self._mean_square_correlation(members) for members in self.sets])
        weights = noise_level(len(self.sets), self._sizes, spread) / noise_level(self.n_genes)
        targets = self.training.loss.targets
        penalty = joined(*(grouped(self.sets, [target], ridge=1.0) for target in targets))
        # Above a gene's weight, so that one gene alone never brings in a set.
        return penalty._replace(group_weight=np.tile(np.maximum(weights, 1.1), len(targets)))

    def _mean_square_correlation(self, members: np.ndarray) -> float:
        genes = self._design.variables[members[:: -(-len(members) // _CORRELATION_SAMPLE)]]
        return float(np.square(genes @ genes.T / genes.shape[1])[np.triu_indices(len(genes), 1)].mean())

    def _weight(self, n_rivals: int) -> float:
        """Relative to a gene's, and never below it."""
        return float(noise_level(max(n_rivals, self.n_genes)) / noise_level(self.n_genes))

    @cached_property
    def _all_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        return self._pairs_among(np.arange(self.n_genes), self.edges)

    def _likely_pairs(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """Pairs among the strongest active genes, their closest pathway mates, and the genes nearest to entering."""
        order = np.lexsort((-evidence.pull, -evidence.size))
        leaders = order[: min(np.count_nonzero(evidence.size), PAIRED_GENES // 2)]
        is_leader = np.isin(np.arange(self.n_genes), leaders)
        closeness = (self._averaging @ is_leader) @ self._averaging
        mates = np.lexsort((-evidence.pull, -closeness, is_leader))[: PAIRED_GENES // 3]
        first = np.r_[leaders, mates[closeness[mates] > 0]]
        order = np.r_[first, order[~np.isin(order, first)]]
        edges = self.edges[np.argsort(np.argsort(order)[self.edges].min(axis=1), kind="stable")[:MOST_EDGES]]
        return self._pairs_among(np.sort(order[:PAIRED_GENES]), edges)

    def _pairs_among(self, genes: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every pair of `genes` and every edge, sorted, and a mask of the edges."""
        left, right = np.triu_indices(len(genes), 1)
        edge_codes = edges @ [self.n_genes, 1]
        codes = np.union1d(genes[left] * self.n_genes + genes[right], edge_codes)
        return np.column_stack(np.divmod(codes, self.n_genes)), np.isin(codes, edge_codes)
