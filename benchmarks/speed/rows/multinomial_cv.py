"""Multinomial lasso with cross-validation, against glmnet. adelie has only the grouped penalty."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import Rival, race
from benchmarks.speed.report import Report


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X = data.expression(126, 12_625, rng)
    problem = Problem(X, data.classes(X[:, :12], 4, rng))
    return race("Multinomial lasso CV, 126 x 12,625, 4 classes", problem, 0.01, peers, [Rival("glmnet", 2)])
