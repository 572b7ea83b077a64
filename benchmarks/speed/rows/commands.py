"""What a user waits for: each command as a whole process, and the first use of an installation."""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import pathsieve as ps
from benchmarks.speed.peers import Peers, metered
from benchmarks.speed.report import Report, timed, timed_when_warm
from benchmarks.speed.study import CLASSES, PATHSIEVE, SIZES, generate

LIMITS = {"--help": 0.3, "predict, one patient": 1.0, "compilation": 20.0}


def run(peers: Peers) -> Report:
    sizes = os.environ.get("PATHSIEVE_BENCH_SIZES", "small,usual,large").split(",")
    table, seconds = [["command", "study", "command, CPU s", "peak MB", "API, CPU s"]], dict.fromkeys(LIMITS, 0.0)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for name, usage, through_api in _time_commands(size, Path(folder)):
                table.append([name, size, f"{usage['process_seconds']:.2f}", f"{usage['peak_mb']:,.0f}", through_api])
                seconds[name] = max(seconds.get(name, 0.0), usage["process_seconds"])
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
        cold, warm = (metered(*PATHSIEVE, "demo", "--out", Path(folder, "demo")) for _ in range(2))
    for name, usage in {"demo, first use": cold, "demo": warm}.items():
        table.append([name, "bundled", f"{usage['process_seconds']:.2f}", f"{usage['peak_mb']:,.0f}", ""])
    seconds["compilation"] = cold["process_seconds"] - warm["process_seconds"]
    targets = {
        f"{name} under {limit:g} s ({seconds[name]:.2f})": seconds[name] < limit for name, limit in LIMITS.items()
    }
    return Report("Commands", table, targets)


def _time_commands(size: str, folder: Path) -> list[tuple[str, dict[str, float], str]]:
    """The model is a lasso, so that the commands' own costs show."""
    X, samples, _ = study = generate(*SIZES[size])
    matrix, table, _ = study.write(folder)
    X[:1].T.to_csv(patient := folder / "patient.tsv", sep="\t", index_label="gene")
    y, model = samples["status"], folder / "model.json"
    lasso = ps.PenalizedClassifier()
    lasso.fit(X[::2], y[::2]).signature_.save(model)
    on_study = (matrix, table, *CLASSES, "--out")
    commands = {
        "--help": (["--help"], None),
        "inspect": (["inspect", matrix, table], lambda: ps.read_expression(matrix)),
        "fit --no-report": (
            ["fit", *on_study, folder / "fit", "--method", "lasso", "--jobs", "1", "--no-report"],
            None,
        ),
        "fit": (["fit", *on_study, folder / "fit", "--method", "lasso", "--jobs", "1"], lambda: lasso.fit(X, y)),
        "predict, one patient": (["predict", model, patient], lambda: ps.load(model).predict_proba(X[:1])),
        "predict, all": (["predict", model, matrix], lambda: ps.load(model).predict_proba(X)),
        "compare": (
            ["compare", *on_study, folder / "compare", "--methods", "lasso", "--jobs", "1"],
            lambda: ps.compare({"lasso": lasso}, X, y).verdict,
        ),
        "validate": (["validate", model, *on_study, folder / "validate"], lambda: ps.validate(ps.load(model), X, y)),
        "enrich": (
            ["enrich", model, matrix, "--gene-sets", "reactome"],
            lambda: ps.over_representation(ps.load(model), "reactome", background=X),
        ),
        "overlap": (["overlap", model, model], lambda: ps.signature_overlap(ps.load(model), ps.load(model))),
    }
    timer = timed_when_warm if size == "small" else timed  # Later studies find the kernels loaded.
    return [
        (name, metered(*PATHSIEVE, *tokens), "" if call is None else f"{timer(call)[0]:.2f}")
        for name, (tokens, call) in commands.items()
    ]
