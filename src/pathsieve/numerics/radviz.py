"""Radviz projections (Hoffman et al. 1997), and VizRank's search for a good one (Leban et al. 2006)."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

_POOL = 100  # the genes that a search draws from


def anchor_angles(n_genes: int) -> np.ndarray:
    return np.linspace(0, 2 * np.pi, n_genes, endpoint=False)


def project(unit: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Each row of values in [0, 1] as the weighted mean of the anchors. A row of zeros lies at the origin."""
    return unit @ np.column_stack([np.cos(angles), np.sin(angles)]) / np.maximum(unit.sum(axis=1), 1e-100)[:, None]


def neighbour_agreement(points: np.ndarray, classes: np.ndarray) -> float:
    """The share of each point's sqrt(n) nearest others that have its class, averaged over points."""
    n_neighbours = int(np.sqrt(len(points)))
    nearest = KDTree(points).query(points, n_neighbours + 1)[1]
    # Where points coincide, a point need not be its own first neighbour.
    is_other = nearest != np.arange(len(points))[:, None]
    return float(np.mean(((classes[nearest] == classes[:, None]) & is_other).sum(axis=1) / is_other.sum(axis=1)))


def best_projections(
    X: np.ndarray, classes: np.ndarray, sizes: Sequence[int], n_draws: int, seed: int
) -> list[np.ndarray]:
    """For each size, the genes of the best of `n_draws` random projections, in the order of their anchors.

    Draws favour the genes that stand highest in some class, and put those of one class side by side.
    """
    signal = np.array([_signal_to_noise(X, classes == label) for label in np.unique(classes)])
    owner = signal.argmax(axis=0)
    rank = (-signal).argsort(axis=1, kind="stable").argsort(axis=1)[owner, np.arange(X.shape[1])]
    pool = np.argsort(rank, kind="stable")[: max(_POOL, *sizes)]
    unit = (X[:, pool] - X[:, pool].min(axis=0)) / np.maximum(np.ptp(X[:, pool], axis=0), 1e-100)
    chances, best = 1 / (1.0 + rank[pool]) ** 2, []

    def agreement(draw: tuple[int, ...]) -> float:
        return neighbour_agreement(project(unit[:, draw], anchor_angles(len(draw))), classes)

    for size in sizes:
        rng = np.random.default_rng([seed, size])
        draws = (rng.choice(len(pool), min(size, len(pool)), False, chances / chances.sum()) for _ in range(n_draws))
        distinct = dict.fromkeys(tuple(draw[np.argsort(owner[pool[draw]], kind="stable")]) for draw in draws)
        best.append(pool[list(max(distinct, key=agreement))])
    return best


def _signal_to_noise(X: np.ndarray, is_member: np.ndarray) -> np.ndarray:
    members, others = X[is_member], X[~is_member]
    return (members.mean(axis=0) - others.mean(axis=0)) / (members.std(axis=0) + others.std(axis=0) + 1e-9)
