"""Latent group lasso on orthonormalised sets with cross-validation, against grpreg on copied columns."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import Rival, race
from benchmarks.speed.report import Report


def run(peers: Peers) -> Report:
    X, y, sets = data.pathway_study(np.random.default_rng(0))
    title = "Latent group lasso CV, orthonormalised, n = 500, 1,000 genes, 400 sets, 13,436 latent columns"
    return race(title, Problem(X, y, "orthonormal", sets), 0.05, peers, [Rival("grpreg", 5)])
