"""Time every method on one generated study, each in a process of its own."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.peers import metered
from benchmarks.speed.report import Report
from benchmarks.speed.study import CLASSES, SIZES, SURVIVAL, generate
from pathsieve.cli.methods import METHODS

LIMIT_SECONDS = int(os.environ.get("PATHSIEVE_BENCH_SECONDS", 600))
CHOSEN = os.environ.get("PATHSIEVE_BENCH_METHODS", ",".join(METHODS)).split(",")


def time_every_method(size: str) -> Report:
    n_samples, n_genes = SIZES[size]
    table, targets = [["method", "outcome", "fit(), CPU s", "whole command, CPU s", "peak MB"]], {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        *files, network = generate(n_samples, n_genes).write(folder)
        for name in CHOSEN:
            method = METHODS[name]
            options = ["--method", name, "--jobs", "1", "--no-report", "--out", folder / "run"]
            uses_sets = name in ("sieve", "ogs", "weighted-lasso") or "gene_sets" in method.needs
            options += ["--gene-sets", "reactome"] * uses_sets
            options += ["--network", network] * ("network" in method.needs)
            options += ["--subtype", "subtype"] * (method.classifier is None)
            for kind, outcome in {"classes": CLASSES, "survival": SURVIVAL}.items():
                if method.estimator_name(kind == "survival"):
                    timed_fit = sys.executable, "-m", "benchmarks.speed.timed_fit", folder / "note", str(LIMIT_SECONDS)
                    usage = metered(*timed_fit, *files, *outcome, *options)
                    whole = f"{usage['process_seconds']:.1f}" if method.can_be_saved else ""
                    table.append([name, kind, (folder / "note").read_text(), whole, f"{usage['peak_mb']:,.0f}"])
                    print("Timed", *table[-1], file=sys.stderr)
                    if name == "sieve":
                        allowed = 4 * 8 * n_samples * n_genes / 1e6 + 500
                        targets[f"sieve, {kind}: under {allowed:,.0f} MB"] = usage["peak_mb"] < allowed
    return Report(f"Every method, {n_samples:,} x {n_genes:,}", table, targets)
