"""RAMRSGL's sparse group lasso CV. No installable peer has that penalty, so adelie fits the plain group lasso."""

import numpy as np

from benchmarks.speed.checker import Checker
from benchmarks.speed.duel import duel
from benchmarks.speed.leukaemia import on_golub
from benchmarks.speed.peers import Peers
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import N_LAMBDAS, Rival, run_peer, shared_arrays
from benchmarks.speed.report import Report, timed_when_warm
from pathsieve.numerics.affinity_propagation import affinity_propagation
from pathsieve.numerics.design import make_design
from pathsieve.numerics.losses import class_loss
from pathsieve.numerics.penalty import grouped
from pathsieve.numerics.robust_pca import robust_pca
from pathsieve.numerics.training import Fold, Training
from pathsieve.numerics.tuning import cross_validate

ALPHA, RATIOS = 0.8, np.geomspace(1, 0.05, N_LAMBDAS)


@on_golub
def run(peers: Peers, X: np.ndarray, y: np.ndarray) -> Report:
    low_rank = robust_pca(X).low_rank
    exemplars = [affinity_propagation(low_rank[y == label].T).exemplar for label in range(3)]
    sets = [np.flatnonzero(exemplar == one) for exemplar in exemplars for one in np.unique(exemplar)]
    rows = np.argsort(y, kind="stable")[np.arange(72) % 3 > 0]
    problem = Problem(X[rows], y[rows], "group", sets)
    arrays = shared_arrays(problem, 10)
    folds = [Fold(arrays["fold"] != number, arrays["fold"] == number) for number in range(10)]

    def work() -> int:
        training = Training(problem.X, X.shape[1], class_loss(problem.y, 3), folds, seed=0)
        design, penalty = make_design(problem.X), grouped(sets, range(3), 1 - ALPHA, l1=ALPHA)
        path = training.path(design, penalty, None)
        lambdas = path.largest_lambda * RATIOS
        path.extend(lambdas)
        curve = cross_validate(training, design, penalty, lambdas, lambda _: None, stop_early=False)
        return min(len(path.solutions), len(curve.deviance))

    ours, n_solved = timed_when_warm(work)
    arrays["lambdas"] = Checker(problem).largest_lambda() * RATIOS
    peer = run_peer(peers, Rival("adelie", options=["irls_tol=1e-3"]), problem, arrays)
    title = f"Multinomial sparse group lasso CV, 48 x {problem.columns.shape[1]:,}, {len(sets)} groups"
    agreement = {"every lambda passes the KKT check in every fold": n_solved == N_LAMBDAS}
    return duel(title, ours, f"{peer['name']} (plain group lasso)", peer["seconds"], 0.5, agreement)
