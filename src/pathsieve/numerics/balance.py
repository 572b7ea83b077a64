"""Give every class the same total weight, by reweighting or by ROSE."""

import numpy as np


def balanced_weights(classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    totals = np.bincount(classes, weights)[classes]
    return np.divide(weights, totals, out=np.zeros(len(weights)), where=totals > 0)


def rose_sample(
    X: np.ndarray, classes: np.ndarray, weights: np.ndarray, n_smoothed: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A smoothed bootstrap of the weighted rows (Menardi and Torelli 2014), and the classes of its rows.

    Only the first `n_smoothed` columns get noise. Classes get equal numbers of rows rather than equal chances,
    so that none is ever missing from a small sample.
    """
    present = np.unique(classes[weights > 0])
    n_each = -(-np.count_nonzero(weights) // len(present))
    blocks = []
    for label in present:
        rows = np.flatnonzero((classes == label) & (weights > 0))
        block = X[rng.choice(rows, size=n_each, p=weights[rows] / weights[rows].sum())]
        if len(rows) > 1:
            bandwidth = (4 / ((n_smoothed + 2) * len(rows))) ** (1 / (n_smoothed + 4))
            spread = bandwidth * X[rows, :n_smoothed].std(axis=0, ddof=1)
            block[:, :n_smoothed] += spread * rng.standard_normal((n_each, n_smoothed))
        blocks.append(block)
    return np.vstack(blocks), np.repeat(present, n_each)
