"""Chatterjee's xi of 14 classes on genes that have ties, against SciPy (1.15 or later)."""

import numpy as np
import scipy.stats

from benchmarks.speed import data
from benchmarks.speed.duel import duel
from benchmarks.speed.peers import Peers
from benchmarks.speed.report import Report, timed_when_warm
from pathsieve.numerics.xi import XiScreen


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X, y = data.expression(144, 16_063, rng), rng.integers(14, size=144)
    tied = np.maximum(X, -0.5).round(2)  # A third of the values are at the floor, and the others are rounded.

    def by_scipy(X: np.ndarray) -> np.ndarray:
        return scipy.stats.chatterjeexi(X, y[:, None], axis=0).statistic

    ours, _ = timed_when_warm(lambda: XiScreen(tied).scores(y, ordered=True))
    theirs, _ = timed_when_warm(lambda: by_scipy(tied))
    untied = X + 1e-9 * rng.random(X.shape)
    agreement = {"equal where there are no ties": np.allclose(XiScreen(untied).scores(y, True), by_scipy(untied))}
    return duel("xi with ties, 144 x 16,063", ours, f"SciPy {scipy.__version__}", theirs, 5, agreement)
