"""The SKAT screen of GO-CC blocks under the published null, against testing each block in each pass."""

import numpy as np

import pathsieve as ps
from benchmarks.speed import data
from benchmarks.speed.peers import Peers
from benchmarks.speed.per_block_skat import p_values, weighted_products
from benchmarks.speed.report import Report, timed, timed_when_warm
from pathsieve.numerics.block_screen import Screen, screen_blocks
from pathsieve.numerics.skat import logistic_null

N_CANDIDATES, N_PASSES, SAMPLING_STEP, FACTOR = 15, 31, 20, 300


def run(peers: Peers) -> Report:
    rng = np.random.default_rng(0)
    X, sets = data.expression(500, 1000, rng), _go_sets()
    by_size = np.argsort([len(members) for members in sets], kind="stable")
    candidates = by_size[((np.arange(N_CANDIDATES) + 0.5) / N_CANDIDATES * len(sets)).astype(int)]
    acting = sets[candidates[-4]]
    y = data.outcome(np.hstack([X[:, acting], X[:, acting[:3]] * X[:, acting[3:6]]]), rng)
    outcomes = np.array([y, *(rng.permutation(y) for _ in range(N_PASSES - 1))], dtype=float)

    seconds, screen = timed_when_warm(lambda: _our_screen(X, sets, candidates, outcomes))
    blocks = _blocks(sets, candidates)
    # Cost grows steeply with size, so the sample is spread evenly over the sizes.
    sample = sorted(blocks, key=lambda b: len(sets[b[0]]) * len(sets[b[1]]))[SAMPLING_STEP // 2 :: SAMPLING_STEP]
    scale = len(blocks) / len(sample)
    direct = timed(lambda: _per_block(X, sets, sample, outcomes[:1]))[0] * scale * N_PASSES
    shared = timed(lambda: _per_block(X, sets, sample, outcomes))[0] * scale
    times = {
        "pathsieve": seconds,
        f"each block in each pass (1 pass of {len(sample)} blocks, scaled)": direct,
        f"eigenvalues shared by the passes ({len(sample)} blocks, scaled)": shared,
    }

    part = candidates[[1, 7, -4]]
    part_blocks = _blocks(sets, part)
    tested = _per_block(X, sets, part_blocks, outcomes)
    threshold = np.median(tested[:, 1:].min(axis=0))
    expected = {block for block, p_value in zip(part_blocks, tested[:, 0], strict=True) if p_value < threshold}
    kept = set(map(tuple, _our_screen(X, sets, part, outcomes).kept.tolist()))
    return Report(
        f"SKAT screen, {screen.n_blocks:,} GO-CC blocks x {N_PASSES} passes, n = 500, {len(screen.kept)} kept",
        [["", "CPU s", "x ours"], *([name, f"{t:,.2f}", f"{t / seconds:,.0f}"] for name, t in times.items())],
        {
            f"{FACTOR}x as fast as each block in each pass": direct >= FACTOR * seconds,
            f"the same {len(expected)} blocks kept, of a part with {len(part_blocks):,}": kept == expected,
        },
    )


def _go_sets() -> list[np.ndarray]:
    """GO-CC among the 1,000 most variable genes of the bundled cohort."""
    genes = ps.read_expression(ps.example_paths()[0]).var().nlargest(1000).index
    return ps.read_gene_sets("go-cc").index(list(genes), "drop").members


def _our_screen(X: np.ndarray, sets: list[np.ndarray], candidates: np.ndarray, outcomes: np.ndarray) -> Screen:
    null = logistic_null(outcomes[0], np.empty((len(X), 0)))
    return screen_blocks(X, sets, candidates, null, outcomes[1:] - null.mean, 0.5, np.random.default_rng(0))


def _blocks(sets: list[np.ndarray], candidates: np.ndarray) -> list[tuple[int, int]]:
    return [
        (int(own), partner)
        for rank, own in enumerate(candidates)
        for partner in range(len(sets))
        if partner not in candidates[:rank] and len(np.union1d(sets[own], sets[partner])) > 1
    ]


def _per_block(
    X: np.ndarray, sets: list[np.ndarray], blocks: list[tuple[int, int]], outcomes: np.ndarray
) -> np.ndarray:
    return np.array([p_values(weighted_products(X, sets[a], sets[b]), outcomes) for a, b in blocks])
