import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numerics.obvious import FAMILIES, Outcome, draw_genes, draw_outcome

pytestmark = pytest.mark.parametrize("family", FAMILIES)
seeds = st.integers(0, 10_000)


def draw(family, seed):
    rng = np.random.default_rng(seed)
    weights = rng.uniform(0.2, 3, 24) * (np.arange(24) % 5 > 0)
    outcome = draw_outcome(family, draw_genes(24, 3, rng), rng, weights)
    return outcome, 2 * rng.standard_normal((outcome.loss.n_targets, 24))


@given(seed=seeds)
def test_value_matches_the_definition(family, seed):
    outcome, eta = draw(family, seed)
    assert outcome.loss.value(eta) == pytest.approx(outcome.value(eta), abs=1e-12)


@given(seed=seeds)
def test_residual_is_the_derivative(family, seed):
    outcome, eta = draw(family, seed)
    loss, steps = outcome.loss, 1e-5 * np.eye(eta.size).reshape(-1, *eta.shape)
    differences = [(loss.value(eta + step) - loss.value(eta - step)) / 2e-5 for step in steps]
    np.testing.assert_allclose(loss.residual(eta).ravel(), differences, atol=1e-8)


@given(seed=seeds)
def test_a_row_of_weight_zero_is_absent(family, seed):
    outcome, eta = draw(family, seed)
    used = outcome.weights > 0
    eta[:, ~used] *= 1e4
    smaller, kept = outcome.of_rows(used).loss, np.ascontiguousarray(eta[:, used])
    assert outcome.loss.value(eta) == pytest.approx(smaller.value(kept), abs=1e-12)
    np.testing.assert_allclose(outcome.loss.residual(eta)[:, used], smaller.residual(kept), atol=1e-12)
    assert not outcome.loss.residual(eta)[:, ~used].any()


def test_large_predictors_do_not_overflow(family):
    outcome, eta = draw(family, 0)
    eta = 1000 + (10 if family == "cox" else 500) * eta
    assert outcome.loss.value(eta) == pytest.approx(outcome.value(eta))
    assert np.isfinite(outcome.loss.residual(eta)).all()


def test_one_outcome_for_all_rows_gives_a_finite_loss(family):
    outcome = Outcome(family, np.zeros(5, int), np.ones(5), np.arange(5.0), np.zeros(5))
    eta = np.zeros((outcome.loss.n_targets, 5))
    assert outcome.loss.value(eta) == pytest.approx({"binomial": np.log(2), "multinomial": np.log(3), "cox": 0}[family])
