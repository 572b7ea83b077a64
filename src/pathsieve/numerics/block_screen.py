"""Keep the blocks of gene pairs whose SKAT p-value beats a threshold set by null draws of the outcome."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pathsieve.messages import note_progress
from pathsieve.numerics.block_moments import MomentSketch
from pathsieve.numerics.chi_square_mixture import equal_eigenvalues_log_tail, one_eigenvalue_log_tail
from pathsieve.numerics.skat import BlockTest, NullModel, block_pairs, skat_block
from pathsieve.numerics.threads import map_on_threads

# Room for the error of the estimated second moment, on either side.
_SQUARE_TRACE_LOW, _SQUARE_TRACE_HIGH = 0.7, 2.5
_LOG_P_SLACK = 0.2  # For float32 statistics, and tails that are not yet far.
_FAR_TAIL = np.log(0.05)


class Screen(NamedTuple):
    kept: np.ndarray  # (blocks, 2): a candidate and its partner
    log_threshold: float
    n_blocks: int


class _Bounds(NamedTuple):
    blocks: np.ndarray
    floors: np.ndarray  # (blocks, draws): at most log p. Draw 0 is the real outcome.
    ceilings: np.ndarray  # at least the real outcome's log p


def screen_blocks(
    X: np.ndarray,
    sets: Sequence[np.ndarray],
    candidates: np.ndarray,
    null: NullModel,
    null_draws: np.ndarray,
    quantile: float,
    rng: np.random.Generator,
    n_jobs: int | None = None,
    stage: str = "Screening gene pairs",
    within: bool = True,
) -> Screen:
    """Test the blocks between each candidate set and every other set and, unless `within` is False, inside it.

    The threshold is the `quantile`, over the rows of `null_draws`, of the smallest p-value of any block.
    Every block is bounded from its moments; eigenvalues are taken only where they could change the answer.
    """
    genes = np.ascontiguousarray(X.T)
    residuals = np.vstack([null.residual, null_draws])
    sketch = MomentSketch(genes, sets, null, residuals, rng)

    def bound(rank: int) -> _Bounds:
        note_progress(stage, rank, len(candidates) + 1)
        partners = np.setdiff1d(np.arange(len(sets)), candidates[: rank if within else rank + 1])
        return _bound_blocks(sketch, candidates[rank], partners)

    parts = map_on_threads(bound, range(len(candidates)), n_jobs)
    blocks, floors, ceilings = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    tests: dict[int, BlockTest] = {}

    def exact(block: int) -> BlockTest:
        if block not in tests:
            tests[block] = skat_block(genes, block_pairs(*(sets[s] for s in blocks[block])), null, residuals)
        return tests[block]

    def run_tests(chosen: np.ndarray) -> list[BlockTest]:
        return map_on_threads(exact, chosen, n_jobs)

    log_threshold = _threshold(floors, quantile, run_tests)
    kept = ceilings < log_threshold
    doubtful = np.flatnonzero(~kept & (floors[:, 0] < log_threshold))
    kept[doubtful] = [test.log_p(0) < log_threshold for test in run_tests(doubtful)]
    note_progress(stage, len(candidates) + 1, len(candidates) + 1)
    return Screen(blocks[kept], log_threshold, len(blocks))


def _threshold(floors: np.ndarray, quantile: float, run_tests: Callable[[np.ndarray], list[BlockTest]]) -> float:
    """The quantile of the null draws' smallest log p. A draw is pursued only while it could be a middle one."""
    untested, floors = np.arange(len(floors)), floors[:, 1:]
    minima = np.zeros(floors.shape[1])
    while len(untested):
        lowest = np.minimum(minima, floors.min(axis=0))
        bottom, top = (
            np.quantile(lowest, quantile, method="lower"),
            np.quantile(minima, quantile, method="higher"),
        )
        open_draws = np.flatnonzero((lowest < minima) & (minima >= bottom) & (lowest <= top))
        if len(open_draws) == 0:
            break
        chosen = np.unique(floors[:, open_draws].argmin(axis=0))
        for row, test in zip(chosen, run_tests(untested[chosen]), strict=True):
            for draw in open_draws[floors[row, open_draws] < np.minimum(minima[open_draws], top)]:
                minima[draw] = min(minima[draw], test.log_p(draw + 1))
        remaining = np.asarray((floors < np.minimum(minima, top)).any(axis=1))
        remaining[chosen] = False
        untested, floors = untested[remaining], floors[remaining]
    return log_quantile(minima, quantile)


def log_quantile(log_values: np.ndarray, quantile: float) -> float:
    """The logarithm of `np.quantile` of the values, safe from underflow."""
    largest = np.quantile(log_values, quantile, method="higher")
    return float(largest + np.log(np.quantile(np.exp(np.minimum(log_values - largest, 0)), quantile)))


def _bound_blocks(sketch: MomentSketch, candidate: int, partners: np.ndarray) -> _Bounds:
    moments = sketch.moments(candidate, partners)
    testable = moments.n_products > 0
    n_products, statistics, trace, square_trace = (values[testable] for values in moments)
    most, least = trace * trace, trace * trace / n_products
    low, high = (np.clip(factor * square_trace, least, most) for factor in (_SQUARE_TRACE_LOW, _SQUARE_TRACE_HIGH))
    with np.errstate(invalid="ignore", divide="ignore"):
        floors = equal_eigenvalues_log_tail(statistics, trace[:, None], low[:, None])
        ceilings = one_eigenvalue_log_tail(statistics[:, 0], trace, high)
    # Near the centre the moments bound nothing, except that the p-value is not small.
    floors = np.nan_to_num(np.minimum(floors, _FAR_TAIL), nan=-np.inf) - _LOG_P_SLACK
    blocks = np.column_stack([np.full(len(trace), candidate), partners[testable]])
    return _Bounds(blocks, floors, np.where(ceilings < _FAR_TAIL, ceilings + _LOG_P_SLACK, 0.0))
