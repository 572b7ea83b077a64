"""The fast screen against testing every block under every draw."""

from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from pathsieve.numerics.block_screen import screen_blocks
from pathsieve.numerics.skat import block_pairs, logistic_null, skat_block

GENES = {
    "normal": lambda noise, shared: noise,
    "correlated": lambda noise, shared: noise + 2 * shared,
    "skewed": lambda noise, shared: np.exp(noise + 0.5 * shared),
    "mostly zero": lambda noise, shared: 1.0 * (noise + shared > 1.5),
}


def study(genes, signal, is_adjusted, seed):
    rng = np.random.default_rng(seed)
    X = GENES[genes](rng.standard_normal((90, 40)), rng.standard_normal((90, 1)))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    sets = [np.sort(rng.choice(40, size, replace=False)) for size in (6, 1, 14, 2, 3, 4, 5, 8, 11)]
    sets.append(sets[0][:3])
    main, acting = X[:, sets[0]].mean(axis=1), X[:, sets[0][:3]] * X[:, sets[0][3:]]
    y = 1.0 * (rng.random(90) < expit(2 * main + signal * (acting - acting.mean(axis=0)).sum(axis=1) - 0.5))
    null = logistic_null(y, main[:, None] if is_adjusted else np.empty((90, 0)))
    return X, sets, np.array([0, 1, 2]), null, null.draw_residuals(7, rng)


def distinct_pairs(first, second):
    return sorted({(min(a, b), max(a, b)) for a, b in product(first, second) if a != b})


def slow_screen(X, sets, candidates, null, draws, quantile):
    residuals, log_p = np.vstack([null.residual, draws]), {}
    for block in {tuple(sorted(block)) for block in product(candidates, range(len(sets)))}:
        if pairs := distinct_pairs(*(sets[at] for at in block)):
            test = skat_block(np.ascontiguousarray(X.T), np.array(pairs), null, residuals)
            log_p[block] = [test.log_p(draw) for draw in range(len(residuals))]
    threshold = np.log(np.quantile(np.exp(np.min(list(log_p.values()), axis=0)[1:]), quantile))
    return {block for block, values in log_p.items() if values[0] < threshold}, threshold, len(log_p)


@pytest.mark.parametrize("genes", GENES)
@pytest.mark.parametrize("is_adjusted", [False, True])
@pytest.mark.parametrize(("signal", "quantile"), [(0, 0.9), (1, 0.5), (8, 0.25)])
def test_the_fast_screen_keeps_what_the_slow_one_keeps(genes, is_adjusted, signal, quantile):
    inputs = study(genes, signal, is_adjusted, seed=signal)
    kept, log_threshold, n_blocks = slow_screen(*inputs, quantile)
    screen = screen_blocks(*inputs, quantile, np.random.default_rng(0))
    assert screen.n_blocks == n_blocks
    assert screen.log_threshold == pytest.approx(log_threshold, abs=1e-5)
    assert {tuple(sorted(block)) for block in screen.kept.tolist()} == kept


def test_threads_and_random_probes_do_not_change_the_blocks():
    inputs = study("normal", 8, False, seed=3)
    first, second = (screen_blocks(*inputs, 0.5, np.random.default_rng(n_jobs), n_jobs) for n_jobs in (1, 3))
    assert [0, 0] in first.kept.tolist()
    assert len(first.kept) < first.n_blocks
    assert np.array_equal(first.kept, second.kept)


@pytest.mark.parametrize("second", [[0, 2, 5], [2, 5, 7], [1, 3], [2]])
def test_a_block_holds_each_pair_of_different_genes_once(second):
    pairs = block_pairs(np.array([0, 2, 5]), np.array(second))
    assert sorted(map(tuple, np.sort(pairs, axis=1))) == distinct_pairs([0, 2, 5], second)
