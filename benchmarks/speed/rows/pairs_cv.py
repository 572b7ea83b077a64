"""Lasso CV on genes and all their products. The peers get the products stored; pathsieve never stores them."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import Rival, race
from benchmarks.speed.report import Report


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X = data.expression(500, 300, rng)
    y = data.outcome(np.hstack([X[:, :10], X[:, :10] * X[:, 10:20]]), rng)
    problem = Problem(X, y, pairs=np.column_stack(np.triu_indices(300, 1)))
    return race(
        "Lasso CV on all pairs of 300 genes, n = 500", problem, 0.01, peers, [Rival("adelie", 4), Rival("glmnet")]
    )
