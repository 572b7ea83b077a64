"""Goeman's global test: do the genes, taken together, go with the outcome at all?"""

import numpy as np

from pathsieve.numerics.permutation import draw_orders

_N_PERMUTATIONS = 499


def global_test(
    genes: np.ndarray,
    residual: np.ndarray,
    groups: np.ndarray | None,
    rng: np.random.Generator,
    subtypes: np.ndarray | None = None,
) -> float:
    """The permutation p-value of the summed squared scores. The arrays have samples in their columns.

    With the indicators of `subtypes`, the scores within each subtype are added to those of all samples.
    """
    n_samples = genes.shape[1]
    spread = residual.std(axis=1, keepdims=True)
    residual = np.divide(residual, spread, out=np.zeros_like(residual), where=spread > 0).astype(np.float32)
    orders = np.vstack([np.arange(n_samples), draw_orders(_N_PERMUTATIONS, n_samples, None, rng)])
    gram = genes.T @ genes
    if subtypes is not None:
        gram *= 1 + subtypes.T @ subtypes
    units = np.arange(n_samples) if groups is None else groups
    gram[units == units[:, None]] = 0.0  # That a patient resembles itself says nothing of the outcome.
    statistics = sum(((row[orders] @ gram) * row[orders]).sum(axis=1) for row in residual)
    return float(np.mean(statistics >= np.take(statistics, 0)))
