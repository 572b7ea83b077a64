"""The SKAT screen of GO-CC blocks under the published null, against testing each block in each pass."""

import numpy as np

import pathsieve as ps
from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.per_block_skat import N_PASSES, SAMPLING_STEP, PublishedScreen, with_permutations
from benchmarks.speed.report import Report, allocated_mb, timed_when_warm

N_CANDIDATES, FACTOR = 15, 300


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X, sets = data.expression(500, 1000, rng), _go_sets()
    by_size = np.argsort([len(members) for members in sets], kind="stable")
    candidates = by_size[((np.arange(N_CANDIDATES) + 0.5) / N_CANDIDATES * len(sets)).astype(int)]
    acting = sets[candidates[7]]
    y = data.outcome(np.hstack([X[:, acting], X[:, acting] * X[:, np.roll(acting, 1)]]), rng)
    screen = PublishedScreen(X, sets, candidates, with_permutations(y, rng))

    seconds, kept = timed_when_warm(screen.kept_by_pathsieve)
    table = [["", "CPU s", "x ours", "allocated MB"]]
    table.append(["pathsieve", f"{seconds:.2f}", "1", f"{allocated_mb(screen.kept_by_pathsieve):.0f}"])
    direct = screen.estimated_seconds()
    for name, time in {
        "NumPy and Davies, each block in each pass": direct,
        "NumPy and Davies, eigenvalues shared by the passes": screen.estimated_seconds(shares_eigenvalues=True),
        "R's SKAT, each block in each pass": screen.estimated_seconds_in_r(peers),
    }.items():
        table.append([f"{name} (from 1 block in {SAMPLING_STEP})", f"{time:,.0f}", f"{time / seconds:,.0f}", ""])

    part = screen._replace(candidates=candidates[[1, 7, -4]])
    expected = part.kept_block_by_block()
    return Report(
        f"SKAT screen, {len(screen.blocks):,} GO-CC blocks x {N_PASSES} passes, n = 500, {len(kept)} kept",
        table,
        {
            f"{FACTOR}x as fast as NumPy on each block in each pass": direct >= FACTOR * seconds,
            f"the same {len(expected)} kept, of {len(part.blocks):,} tested in full": part.kept_by_pathsieve()
            == expected,
        },
    )


def _go_sets() -> list[np.ndarray]:
    """GO-CC among the 1,000 most variable genes of the bundled cohort."""
    genes = ps.read_expression(ps.example_paths()[0]).var().nlargest(1000).index
    return ps.read_gene_sets("go-cc").index(list(genes), "drop").members
