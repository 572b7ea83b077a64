"""Latent group lasso CV without orthonormalising, against adelie on copied columns."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import Rival, race
from benchmarks.speed.report import Report


def run(peers: Peers) -> Report:
    X, y, sets = data.pathway_study(np.random.default_rng(0))
    title = "Latent group lasso CV, n = 500, 1,000 genes, 400 sets, 13,436 latent columns"
    # Its fastest setting. With more outer steps it repeats the eigendecomposition of every group more often.
    options = ["irls_tol=1e-3", "dtype=float32", "newton_tol=1e-5"]
    return race(title, Problem(X, y, "group", sets), 0.05, peers, [Rival("adelie", 2, options)])
