"""SKAT statistics and null moments for all blocks of one pathway at once, without forming any product."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathsieve.numerics.compiled import kernel
from pathsieve.numerics.skat import BETA_SHAPE, CONSTANT_PRODUCT, NullModel, product_variances

_PROBES, _LAGS = 64, 8
_TILE_BYTES = 4e6


class Moments(NamedTuple):
    """For each partner set. Both traces are of the block's null kernel K; weights are scaled by a constant."""

    n_products: np.ndarray
    statistics: np.ndarray  # (partners, draws)
    trace: np.ndarray
    square_trace: np.ndarray  # an estimate, from random probes


class MomentSketch:
    """Each gene's scores with all others come from one matrix product, whichever sets hold them.

    Beside the residuals go random probes z with the null covariance. z' K z estimates the trace of K, and
    (z' K z2)^2 that of K^2; scaling by the exact trace takes most of the noise out of the second.
    """

    def __init__(
        self,
        genes: np.ndarray,
        sets: Sequence[np.ndarray],
        null: NullModel,
        residuals: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self._genes, self._squares, self._sets, self._null = genes, genes * genes, sets, null
        self._rough_genes = genes.astype(np.float32)
        self._members = np.concatenate(sets)
        self._start = np.r_[0, np.cumsum([len(members) for members in sets])]
        probes = null.colour(rng.choice([-1.0, 1.0], size=(_PROBES + _LAGS, genes.shape[1])))
        self._n_draws = len(residuals)
        self._vectors = np.vstack([residuals, probes]).astype(np.float32)

    def moments(self, own_set: int, partners: np.ndarray) -> Moments:
        own, (n_genes, n_samples) = self._sets[own_set], self._genes.shape
        is_own = np.isin(np.arange(n_genes), own)
        variance, null_variance = self._product_variances(own)
        layout = (self._members, self._start, partners, is_own)
        n_products, total = np.zeros(len(partners), np.int64), np.zeros(len(partners))
        _sum_variances(*layout, own, variance, n_products, total)

        statistics, trace = np.zeros((len(partners), self._n_draws)), np.zeros(len(partners))
        probed = np.zeros((len(partners), _LAGS + 1, _PROBES))
        height = max(int(_TILE_BYTES / (4 * len(self._vectors) * max(n_genes, n_samples))), 1)
        for rows in (slice(start, start + height) for start in range(0, len(own), height)):
            weighted = (self._rough_genes[own[rows], None, :] * self._vectors).reshape(-1, n_samples)
            scores = (self._rough_genes @ weighted.T).reshape(n_genes, -1, len(self._vectors))
            _add_scores(
                *layout, own[rows], variance[rows], null_variance[rows], n_products, total,
                scores, statistics, trace, probed,
            )  # fmt: skip
        with np.errstate(invalid="ignore", divide="ignore"):
            lagged = probed[:, 1:] / probed[:, 0].mean(axis=1)[:, None, None]
        concentration = np.einsum("bij,bij->b", lagged, lagged) / (_LAGS * _PROBES)
        return Moments(n_products, statistics, trace, concentration * trace * trace)

    def _product_variances(self, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each own gene times each gene: the sample variance, and the null variance of the score."""
        genes, squares, null = self._genes, self._squares, self._null
        null_variance = (squares[own] * null.root_variance**2) @ squares.T
        for axis in null.basis.T:
            null_variance -= np.square((genes[own] * (axis * null.root_variance)) @ genes.T)
        return product_variances(genes[own], genes), null_variance


@kernel
def _repeats_a_pair(a: int, b: int, a_is_shared: bool, b_is_shared: bool) -> bool:
    return a_is_shared and b_is_shared and b <= a


@kernel
def _holds(members: np.ndarray, gene: int) -> bool:
    found = False
    for member in members:
        found |= member == gene
    return found


@kernel
def _sum_variances(
    members: np.ndarray,
    start: np.ndarray,
    partners: np.ndarray,
    is_own: np.ndarray,
    own: np.ndarray,
    variance: np.ndarray,
    n_products: np.ndarray,
    total: np.ndarray,
) -> None:
    for block in range(len(partners)):
        partner = members[start[partners[block]] : start[partners[block] + 1]]
        for row in range(len(own)):
            is_shared = _holds(partner, own[row])
            for b in partner:
                if variance[row, b] > CONSTANT_PRODUCT and not _repeats_a_pair(own[row], b, is_shared, is_own[b]):
                    n_products[block] += 1
                    total[block] += variance[row, b]


@kernel
def _add_scores(
    members: np.ndarray,
    start: np.ndarray,
    partners: np.ndarray,
    is_own: np.ndarray,
    own: np.ndarray,
    variance: np.ndarray,
    null_variance: np.ndarray,
    n_products: np.ndarray,
    total: np.ndarray,
    scores: np.ndarray,
    statistics: np.ndarray,
    trace: np.ndarray,
    probed: np.ndarray,
) -> None:
    n_draws = statistics.shape[1]
    weighted = np.zeros(_PROBES)
    probe = np.zeros(_PROBES + _LAGS)
    for block in range(len(partners)):
        partner = members[start[partners[block]] : start[partners[block] + 1]]
        for row in range(len(own)):
            is_shared = _holds(partner, own[row])
            for b in partner:
                if variance[row, b] <= CONSTANT_PRODUCT or _repeats_a_pair(own[row], b, is_shared, is_own[b]):
                    continue
                weight = 1.0
                if n_products[block] > 1:
                    weight = (1.0 - variance[row, b] / total[block]) ** (2 * (BETA_SHAPE - 1))
                trace[block] += weight * null_variance[row, b]
                score = scores[b, row]
                for draw in range(n_draws):
                    statistics[block, draw] += weight * score[draw] * score[draw]
                for t in range(_PROBES + _LAGS):
                    probe[t] = score[np.uint64(n_draws + t)]
                for t in range(_PROBES):
                    weighted[t] = weight * probe[t]
                for lag in range(_LAGS + 1):
                    for t in range(_PROBES):
                        probed[block, lag, t] += weighted[t] * probe[t + lag]
