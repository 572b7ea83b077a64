"""Cox-filter's tests of genes and of sets, and the three orders in which they select genes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import false_discovery_control

from pathsieve.numerics.cox_models import CoxNull, Effects, centred_within, cox_null, fit_each_gene, strata_of
from pathsieve.numerics.losses import Loss
from pathsieve.numerics.sign_average import GeneScores, sign_averages

Order = Literal["plain", "forward", "backward"]
SetTest = Literal["permutation", "wald"]


class Selection(NamedTuple):
    """Each has a column for each subtype."""

    genes: np.ndarray  # a mask
    sets: np.ndarray  # a mask
    set_p: np.ndarray
    set_q: np.ndarray


def adjust_among(p: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg within each column, over the rows that `tested` marks. The others get 1."""
    q = np.ones_like(p)
    for column, rows in enumerate(tested.T):
        q[rows, column] = false_discovery_control(p[rows, column])
    return q


@dataclass
class CoxFilter:
    """The evidence of some rows. What does not depend on a cut-off is worked out once."""

    X: np.ndarray  # genes
    covariates: np.ndarray  # the subtypes' indicators among them
    subtypes: np.ndarray
    loss: Loss
    sets: csr_array
    order: Order
    set_test: SetTest
    n_permutations: tuple[int, int]  # the fewest and the most
    seed: int
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        self._set_p: dict[float | None, np.ndarray] = {}
        self._rows = [self.subtypes == subtype for subtype in range(self.subtypes.max() + 1)]

    @cached_property
    def gene_effects(self) -> Effects:
        return fit_each_gene(self.X, self.loss, self._null, self.subtypes, self.n_jobs)

    @cached_property
    def gene_q(self) -> np.ndarray:
        return false_discovery_control(self.gene_effects.p, axis=0)

    def select(self, gene_q: float, set_q: float) -> Selection:
        genes = self.gene_q <= gene_q
        if self.order == "plain":
            return Selection(genes, genes[:0], self.gene_q[:0], self.gene_q[:0])
        level = self._level(gene_q)
        if level not in self._set_p:
            self._set_p[level] = self._test_sets(level)
        p = self._set_p[level]
        tested = np.ones_like(p, dtype=bool) if level is None else self.sets @ genes > 0
        q = adjust_among(p, tested)
        sets = tested & (q <= set_q)
        covered = self.sets.T @ sets > 0
        if self.order == "forward":
            genes = adjust_among(self.gene_effects.p, covered) <= gene_q
        return Selection(genes & covered, sets, p, q)

    def set_effects(self, gene_q: float, parts: Sequence[np.ndarray]) -> Effects:
        """The effect of each sign average. The rows of each of the masks `parts` get the signs of all other rows."""
        if self.set_test == "wald":
            return self._circular_effects(self._level(gene_q))
        averages = np.zeros((len(self.X), self.sets.shape[0]))
        for own in self._rows:
            for part in parts:
                if (own & part).any() and (own & ~part).any():
                    signs = np.sign(self._scores(own & ~part, self._level(gene_q)).observed())
                    averages[own & part] = sign_averages(self._centred[own & part], signs, self.sets)
        return fit_each_gene(averages, self.loss, self._null, self.subtypes, self.n_jobs)

    def set_p_differ(self) -> np.ndarray:
        """Simes' test that some gene of the set has different effects in the subtypes."""
        p = self.gene_effects.p_differ
        if len(self._rows) == 1:
            return np.full(self.sets.shape[0], np.nan)
        members = np.split(self.sets.indices, self.sets.indptr[1:-1])
        return np.array([np.min(np.sort(p[genes]) * len(genes) / np.arange(1, len(genes) + 1)) for genes in members])

    def _level(self, gene_q: float) -> float | None:
        """The cut-off that genes must pass before they join a sign average."""
        return gene_q if self.order == "backward" else None

    @cached_property
    def _null(self) -> CoxNull:
        return cox_null(self.loss, self.covariates)

    @cached_property
    def _centred(self) -> np.ndarray:
        return centred_within(self.X, self.subtypes)

    def _scores(self, rows: np.ndarray, level: float | None) -> GeneScores:
        null = self._null
        return GeneScores(self.X[rows], null.residual[rows], null.basis[rows], strata_of(self.loss)[rows], level)

    def _test_sets(self, level: float | None) -> np.ndarray:
        if self.set_test == "wald":
            return self._circular_effects(level).p
        return np.column_stack(
            [
                self._scores(rows, level).set_p_values(
                    self.sets, *self.n_permutations, np.random.default_rng([self.seed, k])
                )
                for k, rows in enumerate(self._rows)
            ]
        )

    def _circular_effects(self, level: float | None) -> Effects:
        signs = np.sign(self.gene_effects.slopes) * (level is None or self.gene_q <= level)
        averages = np.zeros((len(self.X), self.sets.shape[0]))
        for rows, own_signs in zip(self._rows, signs.T, strict=True):
            averages[rows] = sign_averages(self._centred[rows], own_signs, self.sets)
        return fit_each_gene(averages, self.loss, self._null, self.subtypes, self.n_jobs)
