import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import chi2, false_discovery_control, norm

from pathsieve.numerics.cox_models import cox_null, fit_each_gene
from pathsieve.numerics.losses import cox_loss
from pathsieve.numerics.membership import membership_matrix
from pathsieve.numerics.sign_average import GeneScores, sign_averages


@pytest.fixture
def data(reference):
    return {name: np.array(reference[name]) for name in ("genes", "subtype", "age", "site", "time", "event")}


@pytest.mark.parametrize(("case", "strata"), [("shared", None), ("adjusted", "site"), ("stratified", "subtype")])
def test_estimates_and_covariances_equal_coxph(reference, data, case, strata):
    loss, covariates = cox_loss(data["time"], data["event"], data.get(strata)), np.eye(3)[data["subtype"]]
    if case == "adjusted":
        covariates = np.column_stack([covariates, data["age"]])
    effects = fit_each_gene(data["genes"], loss, cox_null(loss, covariates), data["subtype"])
    slopes, covariance = (np.array(reference[case][name]) for name in ("slopes", "covariance"))
    np.testing.assert_allclose(effects.slopes, slopes, atol=1e-7)
    np.testing.assert_allclose(effects.covariance, covariance, rtol=1e-4, atol=1e-6)
    contrasts = np.array([[1, -1, 0], [1, 0, -1]])
    wald = [
        b @ np.linalg.solve(contrasts @ V @ contrasts.T, b)
        for b, V in zip(slopes @ contrasts.T, covariance, strict=True)
    ]
    np.testing.assert_allclose(effects.p_differ, chi2.sf(wald, 2), rtol=1e-3)


def test_the_null_model_equals_coxph(reference, data):
    null = cox_null(cox_loss(data["time"], data["event"], data["site"]), np.column_stack([data["age"], data["site"]]))
    np.testing.assert_allclose(null.coefficients, [reference["null"]["coefficient"], 0], atol=1e-8)
    np.testing.assert_allclose(null.residual, reference["null"]["residual"], atol=1e-7)


def one_subtype(X, loss):
    return fit_each_gene(X, loss, cox_null(loss, np.empty((len(X), 0))), np.zeros(len(X), dtype=int))


def test_skewed_genes_reach_the_maximum():
    rng = np.random.default_rng(0)
    X = np.exp(1.5 * rng.standard_normal((80, 12)))
    loss = cox_loss(rng.exponential(1 / X[:, :6].prod(axis=1)), np.ones(80))
    effects = one_subtype(X, loss)
    best = [
        minimize_scalar(lambda b, x=x: loss.value(b * x[None]), bounds=(-1, 1), options={"xatol": 1e-9}).x for x in X.T
    ]
    np.testing.assert_allclose(effects.slopes[:, 0], best, atol=1e-6)


def test_infinite_and_constant_genes():
    time = np.arange(100.0)
    effects = one_subtype(np.column_stack([time < 30, time == 0, np.ones(100)]), cox_loss(time, np.ones(100)))
    assert effects.is_unbounded.tolist() == [True, True, False]
    assert effects.p[0, 0] < 1e-15  # Wald's test would give nearly 1.
    assert 0.001 < effects.p[1, 0] < 0.02  # One carrier dies first once in 100; the score test would give 1e-23.
    assert effects.p[2, 0] == pytest.approx(1)


def test_sign_averages_skip_genes_without_a_sign():
    sets = membership_matrix([np.array([0, 1, 2]), np.array([2])], 3)
    assert sign_averages(np.array([[5.0, 1.0, 9.0]]), np.array([1, -1, 0]), sets).tolist() == [[2.0, 0.0]]


def test_scores_are_selected_as_benjamini_hochberg_would():
    rng = np.random.default_rng(0)
    residual = rng.standard_normal(80)
    X = rng.standard_normal((80, 200)) + np.outer(residual, np.linspace(0, 0.4, 200))
    every, kept = (GeneScores(X, residual, np.empty((80, 0)), np.zeros(80), q).observed() for q in (None, 0.1))
    np.testing.assert_allclose(every, np.sqrt(79) * np.corrcoef(residual, X.T)[0, 1:])
    np.testing.assert_array_equal(kept, every * (false_discovery_control(2 * norm.sf(np.abs(every))) <= 0.1))
    assert 0 < np.count_nonzero(kept) < 200


def test_many_strong_sets_need_fewer_permutations_than_a_lone_one():
    rng = np.random.default_rng(0)
    residual = rng.standard_normal(100)
    scores = GeneScores(
        rng.standard_normal((100, 50)) + residual[:, None], residual, np.empty((100, 0)), np.zeros(100), None
    )
    sets = membership_matrix(list(np.arange(50)[:, None]), 50)
    assert scores.set_p_values(sets[:1], 500, 5000, rng).tolist() == [1 / 5001]
    assert set(scores.set_p_values(sets, 500, 5000, rng)) == {1 / 1001}
