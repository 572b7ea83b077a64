"""SAM-GS against an R loop on the same permutations. Ours also chooses s0 and reduces every set."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.report import Report, timed_when_warm
from pathsieve.numerics.permutation import draw_orders
from pathsieve.numerics.sam_gs import sam_gs

N_SAMPLES, N_GENES, FACTOR = 100, 20_000, 100


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X, sets = data.expression(N_SAMPLES, N_GENES, rng), data.overlapping_sets(N_GENES, 1000, 50_000, rng)
    y, orders = data.outcome(X[:, :20], rng) > 0, draw_orders(1000, N_SAMPLES, None, rng)
    seconds, tests = timed_when_warm(lambda: sam_gs(X, y, sets, orders, np.ones(N_GENES)))
    arrays = {"X": X, "y": y, "members": np.concatenate(sets), "size": np.diff(tests.start), "orders": orders}
    peer = peers.run("glmnet", "sam_gs_loop.R", arrays | {"s0": np.array([tests.s0])})
    times = {"pathsieve": seconds, f"R loop, {peer['name']}": peer["seconds"]}
    return Report(
        f"SAM-GS, 1,000 sets x 1,000 permutations, {N_SAMPLES} x {N_GENES:,}",
        [["", "CPU s", "x ours"], *([name, f"{t:.2f}", f"{t / seconds:.0f}"] for name, t in times.items())],
        {
            f"{FACTOR}x as fast as the loop": peer["seconds"] >= FACTOR * seconds,
            "the same p-values": np.allclose(tests.p, peer["coefficients"], rtol=1e-12),
        },
    )
