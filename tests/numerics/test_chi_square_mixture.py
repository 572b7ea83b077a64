import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2

from pathsieve.numerics.chi_square_mixture import equal_eigenvalues_log_tail, log_tail, one_eigenvalue_log_tail


@pytest.mark.parametrize("n_equal", [1, 2, 5, 300])
@pytest.mark.parametrize("p", [0.999, 0.5, 1e-3, 1e-5, 1e-9, 1e-200])
def test_equal_eigenvalues_give_the_chi_square_tail(n_equal, p):
    found = log_tail(3e-20 * chi2.isf(p, n_equal), np.full(n_equal, 3e-20))
    assert found == pytest.approx(np.log(p), abs=1e-8)


@pytest.mark.parametrize("statistic", [1e-4, 1, 2.59, 2.6, 10, 1000])
def test_doubled_eigenvalues_give_a_sum_of_exponentials(statistic):
    expected = np.log((np.exp(-statistic / 2) - 0.3 * np.exp(-statistic / 0.6)) / 0.7)
    assert log_tail(statistic, np.array([1, 1, 0.3, 0.3])) == pytest.approx(expected, abs=1e-8)


def test_tails_too_small_for_a_float_stay_ordered():
    tails = [log_tail(statistic, np.array([1.0, 0.5, 0.1])) for statistic in (2e3, 2e4, 2e6)]
    np.testing.assert_allclose(tails, [-1e3, -1e4, -1e6], rtol=0.01)


def test_nothing_to_test_gives_a_p_value_of_one():
    assert log_tail(0.0, np.ones(3)) == log_tail(1.0, np.array([0.0, -1e-17])) == 0


@given(n=st.integers(2, 60), skew=st.floats(0, 6), distance=st.floats(3, 40), seed=st.integers(0, 10_000))
def test_two_moments_bound_the_far_tail(n, skew, distance, seed):
    eigenvalues = np.random.default_rng(seed).exponential(size=n) ** skew
    trace, square_trace = eigenvalues.sum(), eigenvalues @ eigenvalues
    statistic = trace + distance * np.sqrt(2 * square_trace)
    floor, ceiling = (
        bound(statistic, trace, square_trace) for bound in (equal_eigenvalues_log_tail, one_eigenvalue_log_tail)
    )
    assert floor - 0.01 <= log_tail(statistic, eigenvalues) <= ceiling + 0.01
