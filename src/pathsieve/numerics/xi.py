"""Chatterjee's xi (2021) of an outcome on each gene.

Sort the samples by a gene and add up the distances between neighbouring outcomes: xi is 1 less that sum over its
mean in a random order. Ties in the gene count as the mean over all ways to break them. So nothing is random,
the order of the rows is irrelevant, and a constant gene scores 0.
"""

import numpy as np
from scipy.stats import rankdata

from pathsieve.numerics.compiled import kernel


class XiScreen:
    """Sorts each gene of X (samples x genes) once, for any number of outcomes and subsets of the rows."""

    def __init__(self, X: np.ndarray) -> None:
        self._genes = np.ascontiguousarray(X.T, dtype=float)
        self._order = np.argsort(self._genes, axis=1)

    def scores(self, y: np.ndarray, ordered: bool = False, rows: np.ndarray | None = None) -> np.ndarray:
        """Any two classes are at distance 1 or, if `ordered`, as far apart as their ranks. `rows` is a mask."""
        rows = np.ones(len(y), dtype=bool) if rows is None else rows
        levels = np.full(len(y), -1)
        _, levels[rows], counts = np.unique(y[rows], return_inverse=True, return_counts=True)
        if len(counts) < 2:
            return np.zeros(len(self._genes))
        ranks = np.cumsum(counts, dtype=float)
        distance = np.abs(ranks - ranks[:, None]) if ordered else 1 - np.eye(len(counts))
        lengths = np.empty(len(self._genes))
        _path_lengths(self._genes, self._order, levels, distance, lengths)
        return 1 - lengths / (counts @ distance @ counts / counts.sum())

    def ranking(self, y: np.ndarray, ordered: bool = False, rows: np.ndarray | None = None) -> np.ndarray:
        """The genes that vary, best first. Of equal xi, which is common, the more variance explained wins."""
        xi = self.scores(y, ordered, rows).round(12)
        genes, y = (self._genes.copy(), y) if rows is None else (self._genes.compress(rows, axis=1), y[rows])
        varying = np.flatnonzero(np.ptp(genes, axis=1) > 0)
        genes -= genes.mean(axis=1, keepdims=True)
        basis = (rankdata(y) - len(y) / 2)[None] if ordered else (y == np.unique(y)[:, None]).astype(float)
        between = np.square(genes @ basis.T) @ (1 / np.square(basis).sum(axis=1))
        explained = between[varying] / np.einsum("gs,gs->g", genes, genes)[varying]
        return varying[np.lexsort((-explained.round(12), -xi[varying]))]


@kernel
def _path_lengths(
    genes: np.ndarray, order: np.ndarray, levels: np.ndarray, distance: np.ndarray, lengths: np.ndarray
) -> None:
    n_samples = len(levels)
    values, sorted_levels = np.zeros(n_samples + 1), np.zeros(n_samples, np.uint32)
    counts = np.zeros(len(distance))
    # The runs of equal values, one after another: each as its levels and their shares.
    run_levels, shares = np.zeros(n_samples, np.uint32), np.zeros(n_samples)
    for gene in range(len(genes)):
        n_rows = 0
        for row in order[gene]:
            values[n_rows], sorted_levels[n_rows] = genes[gene, np.uint64(row)], levels[np.uint64(row)]
            n_rows += levels[np.uint64(row)] >= 0
        values[n_rows] = np.inf
        total, at, previous, first = 0.0, 0, 0, 0
        while at < n_rows:
            start, end = at, first
            if values[at + 1] != values[at]:
                # A stretch with no ties is summed at once, and stands as a run by its last level.
                level = sorted_levels[at]
                for a in range(previous, first):
                    total += shares[a] * distance[run_levels[a], level]
                at += 1
                while at < n_rows and values[at + 1] != values[at]:
                    total += distance[level, sorted_levels[at]]
                    level = sorted_levels[at]
                    at += 1
                run_levels[first], shares[first] = level, 1.0
                previous, first = first, first + 1
                continue
            while values[at] == values[start]:
                level = run_levels[end] = sorted_levels[at]
                end += counts[level] == 0
                counts[level] += 1
                at += 1
            for b in range(first, end):
                shares[b], counts[run_levels[b]] = counts[run_levels[b]] / (at - start), 0.0
                within, between = 0.0, 0.0
                for a in range(first, b):
                    within += shares[a] * distance[run_levels[b], run_levels[a]]
                for a in range(previous, first):
                    between += shares[a] * distance[run_levels[b], run_levels[a]]
                total += shares[b] * (2 * (at - start) * within + between)
            previous, first = first, end
        lengths[gene] = total
