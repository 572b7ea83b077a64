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
    eta = 2.5 * _score(terms, rng)
    return (rng.random(len(eta)) < expit(eta)).astype(np.int64)


def classes(terms: np.ndarray, n_classes: int, rng: np.random.Generator) -> np.ndarray:
    """Each class has its own share of the columns of `terms`."""
    eta = 2.5 * np.array([_score(part, rng) for part in np.array_split(terms, n_classes, axis=1)])
    return np.argmax(eta + rng.gumbel(size=eta.shape), axis=0)


def survival(terms: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Untied times and their events, about half censored. The log hazard has standard deviation 1.5."""
    death, censoring = rng.exponential(np.exp(-1.5 * _score(terms, rng))), rng.exponential(size=len(terms))
    return 1.0 + np.argsort(np.argsort(np.minimum(death, censoring))), (death < censoring).astype(np.int64)


def _score(terms: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    eta = terms @ rng.choice([-1.0, 1.0], size=terms.shape[1])
    return (eta - eta.mean()) / eta.std()


def overlapping_sets(n_genes: int, n_sets: int, n_members: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Random sets with log-normal sizes that add up to `n_members`."""
    shares = rng.lognormal(sigma=0.9, size=n_sets)
    sizes = 2 + rng.multinomial(n_members - 2 * n_sets, shares / shares.sum())
    return [np.sort(rng.choice(n_genes, size, replace=False)) for size in sizes]


def pathway_study(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """500 samples of 1,000 genes, their two classes, and 400 sets, of which three act."""
    X, sets = expression(500, 1000, rng), overlapping_sets(1000, 400, 13_436, rng)
    acting = [members for members in sets if 10 <= len(members) <= 20][:3]
    return X, outcome(X[:, np.concatenate(acting)], rng), sets
