"""Logistic lasso with cross-validation, against adelie and glmnet."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.logistic_cv import Problem
from benchmarks.speed.peers import Peers
from benchmarks.speed.report import Report
from pathsieve.numerics.penalty import separable


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X, genes = data.expression(500, 20_000, rng), np.arange(20_000)
    problem = Problem(X, data.outcome(X[:, :20], rng), list(genes[:, None]), ratio=0.01)
    ours = problem.our_run(separable(genes, [0], l1=1.0))
    adelie, adelie_single = (
        problem.peer_run(peers.run("adelie", "adelie_cv.py", problem.arrays, dtype)) for dtype in ("float64", "float32")
    )
    glmnet = problem.peer_run(peers.run("glmnet", "glmnet_cv.R", problem.arrays))
    return problem.compare("Logistic lasso CV, 500 x 20,000", ours, adelie, 2, [adelie_single, glmnet])
