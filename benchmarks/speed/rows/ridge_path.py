"""One logistic ridge path, with all its coefficients, against adelie and glmnet."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import Rival, race
from benchmarks.speed.report import Report


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X = data.expression(500, 20_000, rng)
    problem = Problem(X, data.outcome(X[:, :20], rng), "ridge")
    return race("Ridge path, 500 x 20,000", problem, 0.01, peers, [Rival("adelie", 8), Rival("glmnet")], n_folds=0)
