"""Logistic lasso with cross-validation, against adelie and glmnet."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import Rival, race
from benchmarks.speed.report import Report


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X = data.expression(500, 20_000, rng)
    rivals = [Rival("adelie", 2), Rival("adelie", options=["dtype=float32"]), Rival("glmnet", 3.5)]
    return race("Logistic lasso CV, 500 x 20,000", Problem(X, data.outcome(X[:, :20], rng)), 0.01, peers, rivals)
