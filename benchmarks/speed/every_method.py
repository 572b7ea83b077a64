"""Time every method on one generated study, each in a process of its own."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from benchmarks.speed.peers import metered
from benchmarks.speed.report import Report
from benchmarks.speed.study import CLASSES, SIZES, SURVIVAL, Study, generate
from pathsieve.cli.app import DEFAULT_METHOD, main
from pathsieve.cli.methods import METHODS

LIMIT_SECONDS = os.environ.get("PATHSIEVE_BENCH_SECONDS", "1200")
CHOSEN = os.environ.get("PATHSIEVE_BENCH_METHODS", ",".join(METHODS)).split(",")


def time_every_method(size: str) -> Report:
    n_samples, n_genes = SIZES[size]
    table, targets = [["method", "outcome", "fit(), CPU s", "whole command, CPU s", "peak MB"]], {}
    with tempfile.TemporaryDirectory() as temporary, redirect_stdout(sys.stderr):
        note = Path(temporary, "note")
        for name, _, options in _fits(generate(60, 200), note.parent):
            if METHODS[name].can_be_saved:
                main(["fit", *options])  # compiles the kernels
        for name, outcome, options in _fits(generate(n_samples, n_genes), note.parent):
            usage = metered(sys.executable, "-m", "benchmarks.speed.timed_fit", note, LIMIT_SECONDS, *options)
            whole = f"{usage['process_seconds']:.1f}" if METHODS[name].can_be_saved else ""
            table.append([name, outcome, note.read_text(), whole, f"{usage['peak_mb']:,.0f}"])
            print("Timed", " | ".join(table[-1]))
            if name == DEFAULT_METHOD:
                allowed = 4 * 8 * n_samples * n_genes / 1e6 + 500
                targets[f"{name}, {outcome}: under {allowed:,.0f} MB"] = usage["peak_mb"] < allowed
    return Report(f"Every method, {n_samples:,} x {n_genes:,}", table, targets)


def _fits(study: Study, folder: Path) -> Iterator[tuple[str, str, list[str]]]:
    """Each method with each kind of outcome that it takes, and the options of its command."""
    *files, network = map(str, study.write(folder))
    for name in CHOSEN:
        method = METHODS[name]
        uses_sets = name in ("sieve", "ogs", "weighted-lasso") or "gene_sets" in method.needs
        options = ["--method", name, "--jobs", "1", "--no-report", "--out", str(folder / "run")]
        options += ["--gene-sets", "reactome"] * uses_sets + ["--network", network] * ("network" in method.needs)
        options += ["--subtype", "subtype"] * (method.classifier is None)
        for outcome, columns in {"classes": CLASSES, "survival": SURVIVAL}.items():
            if method.estimator_name(outcome == "survival"):
                yield name, outcome, [*files, *columns, *options]
