"""`pathsieve compare` on two cores against one, by the clock. Run it on an idle machine."""

import tempfile
import time
from pathlib import Path

from benchmarks.speed.peers import Peers, metered
from benchmarks.speed.report import Report
from benchmarks.speed.study import CLASSES, PATHSIEVE, generate

FACTOR = 1.7


def run(peers: Peers) -> Report:
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        matrix, samples, _ = generate(500, 5000).write(Path(folder))
        command = (*PATHSIEVE, "compare", matrix, samples, *CLASSES, "--gene-sets", "reactome", "--repeats", "4")
        for jobs in ("1", "2"):
            start = time.perf_counter()
            metered(*command, "--jobs", jobs, "--no-report", "--out", Path(folder, jobs))
            seconds[jobs] = time.perf_counter() - start
    rows = [[jobs, f"{took:.1f}", f"{seconds['1'] / took:.2f}"] for jobs, took in seconds.items()]
    return Report(
        "compare with Sieve, 500 x 5,000, 20 splits",
        [["jobs", "wall s", "speed-up"], *rows],
        {f"{FACTOR}x on two cores": seconds["1"] >= FACTOR * seconds["2"]},
    )
