from itertools import permutations

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from pathsieve.numerics.xi import XiScreen


def xi_in_order(y, ordered):
    n = len(y)
    if not ordered:
        return 1 - np.count_nonzero(np.diff(y)) / (n * (1 - np.sum((np.bincount(y) / n) ** 2)))
    below, above = (y <= y[:, None]).sum(axis=1), (y >= y[:, None]).sum(axis=1)
    return 1 - n * np.abs(np.diff(below)).sum() / (2 * np.sum(above * (n - above)))


@pytest.mark.skipif(not hasattr(scipy.stats, "chatterjeexi"), reason="SciPy has xi from 1.15")
@pytest.mark.parametrize("n_levels", [2, 5, 10**9])
def test_equals_scipy_without_ties(n_levels):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 30)), rng.integers(n_levels, size=50)
    expected = scipy.stats.chatterjeexi(X, y[:, None], axis=0).statistic
    np.testing.assert_allclose(XiScreen(X).scores(y, ordered=True), expected, atol=1e-12)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=4), st.booleans())
def test_ties_count_as_the_mean_over_all_orders(rows, ordered):
    x, y = np.array([(1, 0), (2, 1), *rows]).T
    orders = [list(order) for order in permutations(range(len(x))) if (np.diff(x[list(order)]) >= 0).all()]
    expected = np.mean([xi_in_order(y[order], ordered) for order in orders])
    assert XiScreen(x[:, None]).scores(y, ordered)[0] == pytest.approx(expected, abs=1e-12)


def test_the_names_of_classes_and_the_order_of_rows_do_not_matter():
    rng = np.random.default_rng(1)
    X, y, order = rng.poisson(3, size=(40, 200)), np.arange(40) % 5, rng.permutation(40)
    np.testing.assert_array_equal(XiScreen(X[order]).ranking(rng.permutation(5)[y][order]), XiScreen(X).ranking(y))


@pytest.mark.parametrize("ordered", [False, True])
def test_a_mask_is_the_same_as_leaving_rows_out(ordered):
    rng = np.random.default_rng(2)
    X, y, rows = rng.poisson(9, size=(40, 50)), np.arange(40) % 3, rng.random(40) < 0.7
    np.testing.assert_array_equal(XiScreen(X).ranking(y, ordered, rows), XiScreen(X[rows]).ranking(y[rows], ordered))


@pytest.mark.parametrize("ordered", [False, True])
def test_constant_and_zero_heavy_genes_do_not_rank_high_when_rows_are_stored_by_class(ordered):
    rng = np.random.default_rng(3)
    y = np.repeat(np.arange(6), 15)
    zero_heavy = rng.exponential(size=(90, 200)) * (rng.random((90, 200)) < 0.1)
    X = np.column_stack([np.zeros(90), zero_heavy, rng.normal(size=(90, 200))])
    screen = XiScreen(X)
    assert screen.scores(y, ordered)[0] == pytest.approx(0, abs=1e-12)
    assert 0 not in screen.ranking(y, ordered)
    assert screen.ranking(y, ordered)[:10].min() > 200  # Even pure noise comes first.


def test_equal_xi_is_decided_by_the_variance_explained():
    y = np.repeat([0, 1], 4)
    assert XiScreen(np.column_stack([np.arange(8), np.arange(8) + 50 * y])).ranking(y).tolist() == [1, 0]
