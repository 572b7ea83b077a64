import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathsieve.numerics.integrative_correlation import integrative_correlation

pytestmark = pytest.mark.filterwarnings("error")


def cohorts(n_first, n_second, n_genes, seed=0):
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(3, n_genes))
    return [8 + rng.normal(size=(n, 3)) @ loadings + rng.normal(size=(n, n_genes)) for n in (n_first, n_second)]


def by_definition(first, second):
    rows = zip(np.corrcoef(first.T), np.corrcoef(second.T), strict=True)
    return [np.corrcoef(np.delete(pair, gene, axis=1))[0, 1] for gene, pair in enumerate(rows)]


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(st.integers(4, 30), st.integers(4, 30), st.integers(4, 40), st.integers(0, 1000))
def test_it_equals_the_definition(n_first, n_second, n_genes, seed):
    first, second = cohorts(n_first, n_second, n_genes, seed)
    np.testing.assert_allclose(integrative_correlation(first, second), by_definition(first, second), atol=1e-8)


@pytest.mark.parametrize("value", [0.1, np.nan, np.inf])
def test_unusable_genes_are_nan_and_leave_the_rest_alone(value):
    first, second = cohorts(15, 12, 10)
    first[:, 0] = second[:, 1] = value
    result = integrative_correlation(first, second)
    assert np.isnan(result[:2]).all()
    np.testing.assert_allclose(result[2:], by_definition(first[:, 2:], second[:, 2:]))


def test_it_is_nan_without_differing_correlations_to_compare():
    first, second = cohorts(15, 12, 6)
    assert np.isnan(integrative_correlation(first[:, :2], second[:, :2])).all()
    assert np.isnan(integrative_correlation(first[:1], second)).all()
    assert np.isnan(integrative_correlation(first[:, :1] * np.arange(1, 7), second)).all()


def test_cohorts_with_different_genes_are_refused():
    with pytest.raises(ValueError, match="share their genes"):
        integrative_correlation(np.ones((4, 5)), np.ones((4, 6)))


def test_memory_follows_the_input_not_the_square_of_the_genes():
    first, second = cohorts(20, 20, 5000)
    tracemalloc.start()
    try:
        integrative_correlation(first, second)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10 * first.nbytes
