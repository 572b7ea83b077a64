"""Multinomial lasso CV in which a gene's coefficients for all classes are one group, against adelie."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import Rival, race
from benchmarks.speed.report import Report


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X = data.expression(126, 12_625, rng)
    problem = Problem(X, data.classes(X[:, :12], 4, rng), "group", list(np.arange(12_625)[:, None]))
    return race("Grouped multinomial lasso CV, 126 x 12,625, 4 classes", problem, 0.01, peers, [Rival("adelie", 2)])
