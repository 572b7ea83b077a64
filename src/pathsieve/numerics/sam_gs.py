"""The SAM-GS permutation test of gene sets (Dinu et al. 2007), and their reduction to core genes (2009)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathsieve.numerics.compiled import kernel
from pathsieve.numerics.differential import difference, fudge_factor
from pathsieve.numerics.permutation import TIE, permutation_p

_DRAWS_AT_ONCE = 128


class SetTests(NamedTuple):
    """Set k has the genes `ranked[start[k]:start[k + 1]]`, strongest first."""

    s0: float
    d: np.ndarray
    statistics: np.ndarray
    ranked: np.ndarray
    start: np.ndarray
    tail_p: np.ndarray  # for each of `ranked`, the p-value of that gene with the weaker ones of its set

    @property
    def p(self) -> np.ndarray:
        return self.tail_p[self.start[:-1]]

    def in_core(self, cutoff: float) -> np.ndarray:
        """A mask of `ranked`: each set's genes up to where the p-value of the rest first exceeds `cutoff`."""
        is_stop = self.tail_p > cutoff
        is_stop[self.start[:-1]] = False
        n_stops = np.cumsum(is_stop)
        return n_stops == np.repeat(n_stops[self.start[:-1]], np.diff(self.start))

    def core_genes(self, passed: np.ndarray, cutoff: float) -> np.ndarray:
        """The union of the cores of the sets that the mask `passed` marks."""
        return np.unique(self.ranked[self.in_core(cutoff) & np.repeat(passed, np.diff(self.start))])


def sam_gs(
    X: np.ndarray, is_member: np.ndarray, sets: Sequence[np.ndarray], orders: np.ndarray, weights: np.ndarray
) -> SetTests:
    """Test each set's sum of `weights * d^2` against the same sum with the labels in each of `orders`.

    One pass over a set, from its weakest gene up, serves the test and every step of the reduction.
    """
    mean, error = difference(X, is_member)
    s0 = fudge_factor(mean, error)
    d = mean / (error + s0)
    sizes = [len(members) for members in sets]
    members, start = np.concatenate(sets), np.r_[0, np.cumsum(sizes)]
    strength = weights * d * d
    ranked = members[np.lexsort((-strength[members], np.repeat(np.arange(len(sets)), sizes)))]

    used, position = np.unique(ranked, return_inverse=True)
    centred = X.T[used]
    centred -= centred.mean(axis=1, keepdims=True)
    total = np.einsum("ij,ij->i", centred, centred)
    n_as_extreme, observed = np.zeros(len(ranked), dtype=np.int64), TIE * strength[used]
    for first in range(0, len(orders), _DRAWS_AT_ONCE):
        values = centred @ is_member[orders[first : first + _DRAWS_AT_ONCE].T].astype(float)
        _square_statistics(values, total, weights[used], int(is_member.sum()), len(X), s0)
        _count_as_extreme(values, observed, position, start, n_as_extreme)
    statistics = np.add.reduceat(strength[ranked], start[:-1])
    return SetTests(s0, d, statistics, ranked, start, permutation_p(n_as_extreme, len(orders)))


@kernel
def _square_statistics(
    values: np.ndarray, total: np.ndarray, weights: np.ndarray, n_members: int, n_samples: int, s0: float
) -> None:
    """Turn the members' sums of centred genes (genes x draws) into weighted d^2, given each gene's sum of squares."""
    factor = 1 / n_members + 1 / (n_samples - n_members)
    error_factor = factor / max(n_samples - 2, 1)
    for gene in range(len(values)):
        row, squares, weight = values[gene], total[gene], weights[gene]
        for draw in range(len(row)):
            mean = factor * row[draw]
            d = mean / (math.sqrt(error_factor * abs(squares - mean * row[draw])) + s0)
            row[draw] = weight * d * d


@kernel
def _count_as_extreme(
    values: np.ndarray, observed: np.ndarray, ranked: np.ndarray, start: np.ndarray, counts: np.ndarray
) -> None:
    sums = np.zeros(values.shape[1])
    for number in range(len(start) - 1):
        real = 0.0
        for draw in range(len(sums)):
            sums[draw] = 0.0
        for at in range(start[number + 1] - 1, start[number] - 1, -1):
            row, count = values[ranked[at]], 0
            real += observed[ranked[at]]
            for draw in range(len(sums)):
                sums[draw] += row[draw]
                count += sums[draw] >= real
            counts[at] += count
