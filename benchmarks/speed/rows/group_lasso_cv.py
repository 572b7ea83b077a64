"""Latent group lasso on orthonormalised sets with cross-validation, against grpreg on copied columns."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.logistic_cv import Problem
from benchmarks.speed.peers import Peers
from benchmarks.speed.report import Report
from pathsieve.numerics.penalty import grouped


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X, sets = data.expression(500, 1000, rng), data.overlapping_sets(1000, 400, 13_436, rng)
    acting = [members for members in sets if 10 <= len(members) <= 20][:3]
    problem = Problem(X, data.outcome(X[:, np.concatenate(acting)], rng), sets, ratio=0.05)
    penalty = grouped(sets, [0], orthonormal=True)
    ours = problem.our_run(penalty)
    arrays = problem.arrays | {"column": penalty.column, "size": penalty.group_size}
    grpreg = problem.peer_run(peers.run("grpreg", "grpreg_cv.R", arrays))
    title = "Latent group lasso CV, n = 500, 1,000 genes, 400 sets, 13,436 latent columns"
    return problem.compare(title, ours, grpreg, 3)
