"""Give one path to pathsieve and to its peers, each in a process of its own, and compare what comes back."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from benchmarks.speed.checker import Checker
from benchmarks.speed.peers import Peers, run_script
from benchmarks.speed.problem import Problem
from benchmarks.speed.report import Report

N_LAMBDAS = 100

_SCRIPTS = {"adelie": "adelie_cv.py", "glmnet": "glmnet_cv.R", "grpreg": "grpreg_cv.R"}


class Rival(NamedTuple):
    """With a `factor`, the target is to be that many times as fast, and no less accurate."""

    name: str
    factor: float | None = None
    options: Sequence[str] = ()


class _Run(NamedTuple):
    name: str
    seconds: float
    peak_mb: float
    objective: np.ndarray
    violation: float
    deviance: list[float]


def race(
    title: str, problem: Problem, ratio: float, peers: Peers, rivals: Sequence[Rival], n_folds: int = 10
) -> Report:
    """Lambda falls to `ratio` times its largest value. With `n_folds` 0 there is only the full fit."""
    checker = Checker(problem)
    start = checker.largest_lambda() * (1000 if problem.penalty == "ridge" else 1)  # as in glmnet
    lambdas = start * np.geomspace(1, ratio, N_LAMBDAS)

    def judged(result: dict[str, Any]) -> _Run:
        coefficients = result["coefficients"].reshape(-1, problem.n_targets, 1 + problem.columns.shape[1])
        if (n_solved := min(len(coefficients), len(result["deviance"]) if n_folds else N_LAMBDAS)) < N_LAMBDAS:
            raise RuntimeError(f"{result['name']} solved only {n_solved} of the {N_LAMBDAS} lambdas.")
        objective, violation = checker.judge(lambdas, coefficients)
        return _Run(
            result["name"], result["seconds"], result["peak_mb"], objective, violation.max(), result["deviance"]
        )

    members = np.concatenate([np.empty(0), *problem.sets])
    arrays = shared_arrays(problem, n_folds) | {"lambdas": lambdas}
    our_arrays = arrays | {"X": problem.X, "pairs": problem.pairs, "members": members}
    ours = judged(
        run_script([sys.executable, "-m", "benchmarks.speed.our_cv"], our_arrays, problem.family, problem.penalty)
    )
    theirs = [judged(run_peer(peers, rival, problem, arrays)) for rival in rivals]

    least = np.min([run.objective for run in (ours, *theirs)], axis=0)
    table = [["", "CPU s", "x ours", "peak MB", "objective gap", "KKT violation", "best lambda"]]
    for run in (ours, *theirs):
        cost = [f"{run.seconds:.2f}", f"{run.seconds / ours.seconds:.1f}", f"{run.peak_mb:,.0f}"]
        accuracy = [f"{np.max(run.objective / least - 1):.1e}", f"{run.violation:.1e}"]
        table.append([run.name, *cost, *accuracy, f"no. {np.argmin(run.deviance) + 1}" if n_folds else ""])
    targets = {}
    for rival, run in zip(rivals, theirs, strict=True):
        if rival.factor:
            targets[f"{rival.factor:g}x as fast as {run.name}"] = run.seconds >= rival.factor * ours.seconds
            targets[f"objective gap and KKT violation no worse than {run.name}"] = (
                np.max(ours.objective / least) <= np.max(run.objective / least) and ours.violation <= run.violation
            )
    return Report(title, table, targets)


def shared_arrays(problem: Problem, n_folds: int) -> dict[str, np.ndarray]:
    fold = np.argsort(np.argsort(problem.y, kind="stable")) % n_folds if n_folds else np.empty(0)
    return {"y": problem.y, "time": problem.time, "fold": fold, "size": np.array(list(map(len, problem.sets)))}


def run_peer(peers: Peers, rival: Rival, problem: Problem, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Building the columns is not charged to the peer."""
    arguments = problem.family, problem.penalty, *rival.options
    return peers.run(rival.name, _SCRIPTS[rival.name], arrays | {"X": problem.columns}, *arguments)
