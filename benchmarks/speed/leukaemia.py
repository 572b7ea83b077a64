"""The 72 x 3,571 matrix of the rows that time RAMRSGL and its relatives."""

from collections.abc import Callable

import numpy as np

from benchmarks.cohorts import read_cohort
from benchmarks.speed.peers import Peers
from benchmarks.speed.report import Report


def on_golub(row: Callable[[Peers, np.ndarray, np.ndarray], Report]) -> Callable[[Peers], Report]:
    """Give a row the samples x genes, and the classes AML, B-ALL and T-ALL as 0, 1 and 2."""

    def run(peers: Peers) -> Report:
        if peers.data is None:
            return Report(row.__module__.rpartition(".")[2], [["not run: it needs --data"]], {})
        X, samples = read_cohort(peers.data, "golub_leukemia")
        return row(peers, X.to_numpy(dtype=float), np.unique(samples["class"], return_inverse=True)[1])

    return run
