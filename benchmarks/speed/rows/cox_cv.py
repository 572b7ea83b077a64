"""Cox lasso with cross-validation, against adelie and glmnet."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import Rival, race
from benchmarks.speed.report import Report


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X = data.expression(500, 20_000, rng)
    time, event = data.survival(X[:, :20], rng)
    rivals = [Rival("adelie", 2), Rival("glmnet")]
    return race("Cox lasso CV, 500 x 20,000", Problem(X, event, time=time), 0.05, peers, rivals)
