"""WGCNA modules, from the choice of power to the merging, against the R package.

conda-forge does not have it. Install Debian's r-cran-wgcna and r-cran-jsonlite, or set PATHSIEVE_BENCH_WGCNA to an
Rscript that has both.
"""

import os
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.speed.duel import duel
from benchmarks.speed.leukaemia import on_golub
from benchmarks.speed.peers import Peers, run_script
from benchmarks.speed.report import Report, timed
from pathsieve.numerics.wgcna import wgcna_modules


@on_golub
def run(peers: Peers, X: np.ndarray, y: np.ndarray) -> Report:
    ours, (modules, power) = timed(lambda: wgcna_modules(X))
    script = Path(__file__).parents[1] / "peer_scripts" / "wgcna.R"
    peer = run_script([os.environ.get("PATHSIEVE_BENCH_WGCNA", "Rscript"), script], {"X": X, "y": y})
    labels = np.zeros(X.shape[1], dtype=int)
    for number, members in enumerate(modules, 1):
        labels[members] = number
    index = adjusted_rand_score(peer["labels"], labels)
    agreement = {
        f"the same power ({power} and {peer['power']})": power == peer["power"],
        f"alike modules ({len(modules)} and {max(peer['labels'])}, adjusted Rand index {index:.4f})": index > 0.99,
    }
    return duel("WGCNA modules, 72 x 3,571", ours, peer["name"], peer["seconds"], 4, agreement)
