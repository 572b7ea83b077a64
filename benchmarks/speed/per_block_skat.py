"""The screen as published, one block at a time, in NumPy with Davies' method."""

import numpy as np
from fastlmmclib.quadform import qf
from scipy.stats import chi2


def weighted_products(X: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The block's centred products times their Beta weights, one in each column."""
    pairs = np.sort(np.stack(np.meshgrid(first, second), axis=-1).reshape(-1, 2), axis=1)
    left, right = np.divmod(np.unique(pairs[pairs[:, 0] < pairs[:, 1]] @ [X.shape[1], 1]), X.shape[1])
    products = X[:, left] * X[:, right]
    products -= products.mean(axis=0)
    variance = np.mean(products**2, axis=0)
    return products * 25 * (1 - variance / variance.sum()) ** 24 if len(left) > 1 else products


def p_values(products: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """One for each row of `outcomes`. These are permutations of each other, so they share eigenvalues."""
    share, (n_samples, n_products) = outcomes[0].mean(), products.shape
    gram = products.T @ products if n_products < n_samples else products @ products.T
    eigenvalues = share * (1 - share) * np.linalg.eigvalsh(gram)
    eigenvalues = eigenvalues[eigenvalues > 1e-5 * eigenvalues[eigenvalues >= 0].mean()]
    statistics = np.square((outcomes - share) @ products).sum(axis=1)
    return np.array([_tail(statistic, eigenvalues) for statistic in statistics])


def _tail(statistic: float, eigenvalues: np.ndarray) -> float:
    if len(eigenvalues) > 1:
        p_value, _, _ = qf(statistic, eigenvalues, lim=10_000, acc=1e-6)  # SKAT's settings
        if 0 < p_value <= 1:
            return p_value
    c1, c2, c4 = (np.sum(eigenvalues**power) for power in (1, 2, 4))
    freedom = c2 * c2 / c4  # modified Liu
    return chi2.sf(freedom + (statistic - c1) * np.sqrt(freedom / c2), freedom)
