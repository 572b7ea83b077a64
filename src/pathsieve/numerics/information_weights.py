"""The gene weights of AMRSGL (Li, Dong and Meng 2018), from conditional mutual information within a group."""

import numpy as np
from scipy.special import xlogy

from pathsieve.numerics.compiled import kernel

N_BINS, MOST_PAIRS = 5, 100

_SMALLEST_SHARE = 0.01


def equal_width_bins(X: np.ndarray) -> np.ndarray:
    """Genes x samples, from samples x genes."""
    span = np.ptp(X, axis=0)
    position = N_BINS * (X - X.min(axis=0)) / np.where(span > 0, span, 1.0)
    return np.ascontiguousarray(np.minimum(position, N_BINS - 1).T, dtype=np.uint8)


def information_weights(bins: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For one group's genes x samples. A gene's weight is low where the others depend more on each other given it.

    The weights have mean 1. In a large group, a sample of the pairs stands for all.
    """
    size = len(bins)
    if size < 3:
        return np.ones(size)
    conditional, gain = mean_information(bins, _pairs(size, rng))
    # Each of the two is scaled by the other's maximum, so that they have equal say.
    score = gain.max() * conditional + conditional.max() * gain
    if not score.max() > 1e-12:
        return np.ones(size)
    weights = 1 / np.maximum(score / score.max(), _SMALLEST_SHARE)
    return weights / weights.mean()


def _pairs(size: int, rng: np.random.Generator) -> np.ndarray:
    if size * (size - 1) // 2 <= MOST_PAIRS:
        return np.column_stack(np.triu_indices(size, 1))
    first = rng.integers(size, size=MOST_PAIRS)
    return np.column_stack([first, (first + rng.integers(1, size, size=MOST_PAIRS)) % size])


def mean_information(bins: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each gene k, the means of I(i; j | k) and of max(0, I(i; j | k) - I(i; j)) over the pairs without k."""
    counts = np.arange(bins.shape[1] + 1)
    conditional, gain = np.zeros((2, len(bins)))
    _sum_information(bins, pairs, np.diff(xlogy(counts, counts)) / bins.shape[1], conditional, gain)
    n_pairs = np.maximum(len(pairs) - np.bincount(pairs.ravel(), minlength=len(bins)), 1)
    return conditional / n_pairs, gain / n_pairs


@kernel
def _concentration(first: np.ndarray, second: np.ndarray, increments: np.ndarray, cells: np.ndarray) -> float:
    """ln n less the joint entropy. `first` may code two genes."""
    for at in range(len(cells)):
        cells[at] = 0
    total = 0.0
    for sample in range(len(first)):
        cell = np.uint32(first[sample] * N_BINS + second[sample])
        total += increments[cells[cell]]
        cells[cell] += 1
    return total


@kernel
def _sum_information(
    bins: np.ndarray, pairs: np.ndarray, increments: np.ndarray, conditional: np.ndarray, gain: np.ndarray
) -> None:
    size, n_samples = bins.shape
    cells, both, alone = np.zeros(N_BINS**3, np.uint32), np.zeros(n_samples, np.uint8), np.zeros(size)
    for k in range(size):
        alone[k] = _concentration(bins[k], bins[k], increments, cells)
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        mutual = _concentration(bins[i], bins[j], increments, cells) - alone[i] - alone[j] + np.log(n_samples)
        for sample in range(n_samples):
            both[sample] = bins[i, sample] * N_BINS + bins[j, sample]
        for k in range(size):
            if k != i and k != j:
                given = _concentration(both, bins[k], increments, cells) + alone[k]
                given -= _concentration(bins[i], bins[k], increments, cells)
                given -= _concentration(bins[j], bins[k], increments, cells)
                conditional[k] += given
                gain[k] += max(given - mutual, 0.0)
