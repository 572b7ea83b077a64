"""Robust PCA, against the same iteration with a full SVD in each step."""

import numpy as np

from benchmarks.speed.duel import duel
from benchmarks.speed.leukaemia import on_golub
from benchmarks.speed.peers import Peers
from benchmarks.speed.report import Report, timed_when_warm
from pathsieve.numerics.robust_pca import GROWTH, TOLERANCE, robust_pca


@on_golub
def run(peers: Peers, X: np.ndarray, y: np.ndarray) -> Report:
    ours, (low_rank, _, weight) = timed_when_warm(lambda: robust_pca(X))
    theirs, expected = timed_when_warm(lambda: _with_full_svd(X.T.copy(), weight).T)  # A tall SVD is the faster.
    reached, least = (np.linalg.norm(L, "nuc") + weight * np.abs(X - L).sum() for L in (low_rank, expected))
    agreement = {f"the same objective ({reached:.4f} and {least:.4f})": reached <= least * (1 + 1e-8)}
    return duel("Robust PCA, 72 x 3,571", ours, "inexact ALM with a full SVD", theirs, 2.5, agreement)


def _with_full_svd(X: np.ndarray, weight: float) -> np.ndarray:
    spectral_norm, noise = np.linalg.norm(X, 2), np.zeros_like(X)
    multiplier, mu = X / max(spectral_norm, np.abs(X).max() / weight), 1.25 / spectral_norm
    while True:
        left, values, right = np.linalg.svd(X - noise + multiplier / mu, full_matrices=False)
        low_rank = (left * np.maximum(values - 1 / mu, 0)) @ right
        rest = X - low_rank + multiplier / mu
        noise = rest - np.clip(rest, -weight / mu, weight / mu)
        gap = X - low_rank - noise
        if np.linalg.norm(gap) < TOLERANCE * np.linalg.norm(X):
            return low_rank
        multiplier, mu = multiplier + mu * gap, GROWTH * mu
