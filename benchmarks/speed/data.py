"""Generated expression, outcomes and gene sets."""

import numpy as np
from scipy.special import expit


def expression(n_samples: int, n_genes: int, rng: np.random.Generator) -> np.ndarray:
    """Standardised genes in 20 modules with correlation 0.3, rounded to float32 so that all read the same."""
    modules = rng.standard_normal((n_samples, 20))[:, rng.integers(20, size=n_genes)]
    X = np.sqrt(0.3) * modules + np.sqrt(0.7) * rng.standard_normal((n_samples, n_genes))
    return ((X - X.mean(axis=0)) / X.std(axis=0)).astype(np.float32).astype(np.float64)


def outcome(terms: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Two classes, whose log odds have standard deviation 2.5 and depend on every column of `terms`."""
    eta = terms @ rng.choice([-1.0, 1.0], size=terms.shape[1])
    return (rng.random(len(eta)) < expit(2.5 * (eta - eta.mean()) / eta.std())).astype(np.int64)


def overlapping_sets(n_genes: int, n_sets: int, n_members: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Random sets with log-normal sizes that add up to `n_members`."""
    shares = rng.lognormal(sigma=0.9, size=n_sets)
    sizes = 2 + rng.multinomial(n_members - 2 * n_sets, shares / shares.sum())
    return [np.sort(rng.choice(n_genes, size, replace=False)) for size in sizes]
