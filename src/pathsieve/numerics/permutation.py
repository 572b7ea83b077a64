"""Random reorderings of samples that respect a study's design, and the p-values that they give."""

import numpy as np
import pandas as pd

TIE = 1 - 1e-9  # A permutation that repeats the real outcome must count, however its sums were rounded.


def draw_orders(n_draws: int, n_samples: int, groups: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """One permutation in each row. Groups change places only with others of their size, and are shuffled within."""
    if groups is None:
        return rng.permuted(np.tile(np.arange(n_samples), (n_draws, 1)), axis=1)
    groups = pd.factorize(groups)[0]
    by_group = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[by_group]]
    orders = np.empty((n_draws, n_samples), dtype=np.int64)
    for size in np.unique(sizes):
        rows = by_group[sizes == size].reshape(-1, size)
        orders[:, rows] = rng.permuted(rows[draw_orders(n_draws, len(rows), None, rng)], axis=2)
    return orders


def permutation_p(n_as_extreme: np.ndarray, n_draws: np.ndarray | int) -> np.ndarray:
    """The real outcome counts as one more draw, so that no p-value is 0."""
    return (1 + n_as_extreme) / (1 + n_draws)
