"""`pathsieve fit --method ogs` on TCGA-LUAD, against the published pipeline: grpreg, per-block SKAT and glmnet."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pathsieve as ps
from benchmarks.cohorts import read_cohort
from benchmarks.speed.peers import Peers, metered
from benchmarks.speed.per_block_skat import SAMPLING_STEP, PublishedScreen, distinct_pairs, with_permutations
from benchmarks.speed.problem import Problem
from benchmarks.speed.race import Rival, run_peer, shared_arrays
from benchmarks.speed.report import Report, timed_when_warm

COHORT, N_GENES, FACTOR = "tcga_luad", 1000, 50


class _Step(NamedTuple):
    name: str
    seconds: float
    peak_mb: float = 0.0
    skat: str = ""  # which of the two ways to screen this is


def run(peers: Peers) -> Report:
    title = f"Whole job: fit --method ogs on {COHORT}, {N_GENES:,} genes, GO-CC"
    if peers.data is None:
        return Report(title, [["not run: it needs --data"]], {})
    _our_fit(peers.data / COHORT)  # compiles the kernels
    ours = _our_fit(peers.data / COHORT)

    expression, samples = read_cohort(peers.data, COHORT)
    y = samples["outcome"].dropna()
    expression = expression.loc[y.index]
    model = ps.OGSClassifier(gene_sets="go-cc", top_genes=N_GENES, n_jobs=1)
    fit_alone = _Step("pathsieve, the fit alone", timed_when_warm(partial(model.fit, expression, y))[0])
    expression = expression[expression.var().nlargest(N_GENES).index]
    sets = ps.read_gene_sets("go-cc").index(list(expression.columns), "drop").members
    reference, *others = y.value_counts().index
    steps = []
    for label in others:
        rows = y.isin([reference, label]).to_numpy()
        X = expression.to_numpy(float)[rows]
        fitted = _published_fit(peers, (X - X.mean(axis=0)) / X.std(axis=0), (y[rows] == label).to_numpy(int), sets)
        steps += [step._replace(name=f"{label}: {step.name}") for step in fitted]
    total, total_in_r = (
        _Step(name, sum(step.seconds for step in steps if step.skat != left_out), max(step.peak_mb for step in steps))
        for name, left_out in {
            "published pipeline, SKAT in NumPy": "R",
            "published pipeline, R's SKAT": "NumPy",
        }.items()
    )

    table = [["", "CPU s", "x ours", "peak MB"]]
    for name, seconds, peak_mb, _ in (ours, fit_alone, total, total_in_r, *steps):
        table.append([name, f"{seconds:,.1f}", f"{seconds / ours.seconds:.1f}", f"{peak_mb:,.0f}" if peak_mb else ""])
    targets = {
        f"{FACTOR}x as fast as the {total.name}": total.seconds >= FACTOR * ours.seconds,
        "under 1 GB": ours.peak_mb < 1000,
    }
    return Report(title, table, targets)


def _our_fit(folder: Path) -> _Step:
    options = f"--outcome outcome --method ogs --gene-sets go-cc --top-genes {N_GENES} --jobs 1 --no-report"
    with tempfile.TemporaryDirectory() as out:
        files = folder / "expression.tsv.gz", folder / "samples.tsv"
        usage = metered(sys.executable, "-m", "pathsieve", "fit", *files, *options.split(), "--out", out)
    return _Step("pathsieve, the whole process", usage["process_seconds"], usage["peak_mb"])


def _published_fit(peers: Peers, X: np.ndarray, y: np.ndarray, sets: list[np.ndarray]) -> list[_Step]:
    """One class against the reference. Starting R and reading the files are not charged."""
    pathways, slopes = _tuned(peers, "grpreg", Problem(X, y, "orthonormal", sets))
    candidates = np.unique(np.repeat(np.arange(len(sets)), list(map(len, sets)))[slopes != 0])
    if len(candidates) == 0:
        return [pathways._replace(name=f"{pathways.name}, no candidate")]
    screen = PublishedScreen(X, sets, candidates, with_permutations(y, np.random.default_rng(0)))
    screens = [
        _Step(f"SKAT in {way}, {len(screen.blocks):,} blocks (from 1 in {SAMPLING_STEP})", seconds, skat=way)
        for way, seconds in {"NumPy": screen.estimated_seconds(), "R": screen.estimated_seconds_in_r(peers)}.items()
    ]
    # The fast screen stands in for the blocks that were not tested.
    blocks = [distinct_pairs(sets[a], sets[b]) for a, b in screen.kept_by_pathsieve()]
    pairs = np.unique(np.vstack([np.empty((0, 2), dtype=int), *blocks]), axis=0)
    genes = np.unique(np.concatenate([sets[candidate] for candidate in candidates]))
    final, _ = _tuned(peers, "glmnet", Problem(np.hstack([X[:, genes], X[:, pairs[:, 0]] * X[:, pairs[:, 1]]]), y))
    return [pathways, *screens, final]


def _tuned(peers: Peers, name: str, problem: Problem) -> tuple[_Step, np.ndarray]:
    """A peer's CV on its own lambdas, and its slopes at the best one."""
    result = run_peer(peers, Rival(name), problem, shared_arrays(problem, 10) | {"lambdas": np.empty(0)})
    n_columns = problem.columns.shape[1]
    slopes = result["coefficients"].reshape(-1, 1 + n_columns)[np.argmin(result["deviance"]), 1:]
    return _Step(f"{result['name']}, {n_columns:,} columns", result["seconds"], result["peak_mb"]), slopes
