"""A default Sieve fit with Reactome, against cv.glmnet on the same matrix."""

from functools import partial

import numpy as np

import pathsieve as ps
from benchmarks.speed.duel import duel
from benchmarks.speed.peers import Peers
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import Rival, run_peer, shared_arrays
from benchmarks.speed.report import Report, timed_when_warm
from benchmarks.speed.study import SIZES, generate


def run(peers: Peers) -> Report:
    X, samples, _ = generate(*SIZES["usual"])
    ours, _ = timed_when_warm(partial(ps.SieveClassifier(gene_sets="reactome").fit, X, samples["status"]))
    problem = Problem(X.to_numpy(), (samples["status"] == "case").to_numpy(int))
    peer = run_peer(peers, Rival("glmnet"), problem, shared_arrays(problem, 10) | {"lambdas": np.empty(0)})
    return duel(
        "Default Sieve with Reactome, 500 x 20,000", ours, "three runs of cv.glmnet", 3 * peer["seconds"], 1, {}
    )
