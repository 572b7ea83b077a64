"""Cox-filter's model of each gene, with tied times and standard errors, against a loop over coxph.fit."""

import numpy as np

from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.report import Report, timed_when_warm
from pathsieve.numerics.cox_models import Effects, cox_null, fit_each_gene
from pathsieve.numerics.losses import cox_loss

FACTOR = 6


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X, subtype = data.expression(500, 20_000, rng), rng.integers(2, size=500)
    time, event = data.survival(X[:, :20], rng)
    time = np.ceil(time / 3)

    def fit() -> Effects:
        loss = cox_loss(time, event)
        return fit_each_gene(X, loss, cox_null(loss, subtype[:, None].astype(float)), subtype)

    seconds, effects = timed_when_warm(fit)
    peer = peers.run("glmnet", "coxph_loop.R", {"X": X, "time": time, "event": event, "subtype": subtype})
    slopes, errors = np.hsplit(peer["coefficients"].reshape(-1, 4), 2)
    gap = max(np.abs(effects.slopes - slopes).max(), np.abs(effects.errors - errors).max())
    times = {"pathsieve": seconds, f"coxph.fit loop, {peer['name']}": peer["seconds"]}
    return Report(
        "20,000 three-term Cox models, n = 500, with ties",
        [["", "CPU s", "x ours"], *([name, f"{t:.2f}", f"{t / seconds:.1f}"] for name, t in times.items())],
        {
            f"{FACTOR}x as fast as the loop": peer["seconds"] >= FACTOR * seconds,
            f"estimates and standard errors within 1e-5 (largest gap {gap:.1e})": gap < 1e-5,
        },
    )
