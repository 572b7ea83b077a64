"""KKT conditions on all columns, for random problems and for awkward ones."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numerics.obvious import (
    FAMILIES,
    Outcome,
    assert_optimal,
    draw_genes,
    draw_outcome,
    linear_predictor,
    standardise,
    with_products,
)

from pathsieve.numerics.design import NO_PAIRS, make_design
from pathsieve.numerics.path import Path
from pathsieve.numerics.penalty import grouped, joined, separable
from pathsieve.numerics.ridge import open_path

KINDS = ["lasso", "elastic net", "group", "sparse group", "orthonormalised"]
every_family = pytest.mark.parametrize("family", FAMILIES)


def make_penalty(kind, sets, targets):
    if kind in ("lasso", "elastic net"):
        return separable(np.unique(np.concatenate(sets)), targets, l1=1.0, ridge=kind == "elastic net")
    if kind == "orthonormalised":
        return joined(*(grouped(sets, [target], orthonormal=True) for target in targets))
    return grouped(sets, targets, l1=kind == "sparse group")


def follow(X, outcome, penalty, pairs=NO_PAIRS, ratio=0.05, n_lambdas=12):
    """A whole path, checked at every lambda."""
    path = Path(make_design(X, pairs), outcome.loss, penalty)
    path.extend(path.largest_lambda * np.geomspace(1, ratio, n_lambdas))
    assert len(path.solutions) == n_lambdas
    for solution in path.solutions:
        assert_optimal(path, solution, with_products(X, pairs))
    return path


def study(family, n_samples, n_genes, seed=0):
    rng = np.random.default_rng(seed)
    X = draw_genes(n_samples, n_genes, rng)
    return X, draw_outcome(family, X, rng)


@every_family
@given(
    kind=st.sampled_from(KINDS),
    n_samples=st.integers(20, 60),
    n_genes=st.integers(4, 80),
    n_free=st.integers(0, 1),
    n_lambdas=st.sampled_from([2, 5, 12]),
    seed=st.integers(0, 10_000),
)
def test_random_problems_meet_the_kkt_conditions(family, kind, n_samples, n_genes, n_free, n_lambdas, seed):
    rng = np.random.default_rng(seed)
    X, pairs = draw_genes(n_samples, n_genes, rng), np.unique(rng.integers(n_genes, size=(n_genes, 2)), axis=0)
    outcome = draw_outcome(family, X, rng, rng.uniform(0.2, 2, n_samples) * (np.arange(n_samples) % 7 > 0))
    penalised, targets = np.arange(n_free, n_genes + len(pairs)), outcome.loss.targets
    sets = [np.unique(rng.choice(penalised, rng.integers(1, 15))) for _ in range(12)]
    penalty = joined(make_penalty(kind, sets, targets), separable(np.arange(n_free), targets))
    assume(not Path(make_design(X, pairs), outcome.loss, penalty).is_separated)
    follow(X, outcome, penalty, pairs, n_lambdas=n_lambdas)


@every_family
@pytest.mark.parametrize("kind", KINDS)
def test_degenerate_columns_and_groups(family, kind):
    X, outcome = study(family, 25, 50)
    X[:, 3], X[:, 4], X[:, 5], X[:, 6] = 0.0, 2.5, X[:, 0], -2 * X[:, 1]
    constant, rank_deficient, nested, larger_than_n = [3, 4], [0, 1, 4, 5, 6], [0, 1], range(50)
    sets = [np.array(members) for members in (constant, rank_deficient, nested, nested, [0], [4], larger_than_n)]
    path = follow(X, outcome, make_penalty(kind, sets, outcome.loss.targets))
    coefficients = path.coefficients(path.solutions[-1])
    assert coefficients[:, :-1].any()
    assert not coefficients[:, constant].any()


@every_family
@pytest.mark.parametrize("kind", KINDS)
def test_the_largest_lambda_is_where_the_first_term_enters(family, kind):
    X, outcome = study(family, 40, 12)
    penalty = make_penalty(kind, np.split(np.arange(12), 4), outcome.loss.targets)
    path = follow(X, outcome, penalty, ratio=0.99, n_lambdas=2)
    assert [path.group_norms(solution).any() for solution in path.solutions] == [False, True]


@every_family
@pytest.mark.parametrize("kind", [*KINDS, "ridge"])
def test_held_out_rows_change_nothing(family, kind):
    X, outcome = study(family, 48, 60)
    train, targets = np.arange(48) % 4 != 1, outcome.loss.targets
    X[~train] *= 8
    sets = np.split(np.arange(60), 12)
    penalty = separable(np.arange(60), targets, ridge=1.0) if kind == "ridge" else make_penalty(kind, sets, targets)
    masked = open_path(make_design(X), outcome._replace(weights=1.0 * train).loss, penalty)
    smaller = open_path(make_design(X[train]), outcome.of_rows(train).loss, penalty)
    ours, expected = (path.coefficients(path.settle_at(0.05, 1e-7)) for path in (masked, smaller))
    np.testing.assert_allclose(ours, expected, atol=1e-4)


@every_family
@pytest.mark.parametrize("n_genes", [10, 90])
def test_ridge_on_components_solves_the_full_problem(family, n_genes):
    X, outcome = study(family, 30, n_genes)
    X[:, 3], X[:, 4] = 1.0, X[:, 5]
    pairs, ridge = np.array([[0, 1], [2, 3]]), np.r_[0, np.linspace(0.5, 3, n_genes + 1)]
    path = open_path(
        make_design(X, pairs), outcome.loss, separable(np.arange(len(ridge)), outcome.loss.targets, 0, ridge)
    )
    solution, columns = path.settle_at(0.3, 1e-7), with_products(X, pairs)
    gradient = outcome.loss.residual(linear_predictor(path, solution, columns)) @ standardise(columns, None)
    np.testing.assert_allclose(-gradient, 0.3 * ridge * path.coefficients(solution)[:, :-1] * columns.std(0), atol=1e-6)


@every_family
@pytest.mark.parametrize("n_genes", [10, 90])
def test_a_ridge_fold_on_borrowed_components_is_ridge_on_its_own_rows(family, n_genes):
    X, outcome = study(family, 40, n_genes)
    train, columns, targets = np.arange(40) % 4 != 1, np.arange(n_genes), outcome.loss.targets
    loss, ridge = outcome._replace(weights=1.0 * train).loss, 1.0 * (columns > 0)
    borrowed = open_path(make_design(X), outcome.loss, separable(columns, targets, ridge=ridge)).on_rows(loss, 1e-3)
    own = open_path(make_design(X), loss, separable(columns, targets, ridge=ridge * X.var(0) / X[train].var(0)))
    ours, expected = (path.settle_at(0.3, 1e-7).eta for path in (borrowed, own))
    np.testing.assert_allclose(ours - ours[:, :1], expected - expected[:, :1], atol=1e-4)


@every_family
@pytest.mark.parametrize("weights", [{"l1": 1.0}, {"ridge": 1.0}])
def test_only_constant_columns_give_the_null_model(family, weights):
    _, outcome = study(family, 20, 3)
    path = open_path(
        make_design(np.ones((20, 3))), outcome.loss, separable(np.arange(3), outcome.loss.targets, **weights)
    )
    assert path.largest_lambda == 0
    assert not path.coefficients(path.settle_at(1.0, 1e-7))[:, :-1].any()


@every_family
def test_lambda_zero_gives_the_unpenalised_fit(family):
    X, outcome = study(family, 80, 4)
    targets = outcome.loss.targets
    free = Path(make_design(X), outcome.loss, separable(np.arange(4), targets))
    assert_optimal(free, free.null, X)
    for kind in KINDS:
        path = Path(make_design(X), outcome.loss, make_penalty(kind, [np.arange(3), np.arange(2, 4)], targets))
        assert outcome.value(path.settle_at(0.0, 1e-3).eta) == pytest.approx(outcome.value(free.null.eta), abs=1e-9)


def test_separated_classes_are_followed_to_small_lambdas():
    X, _ = study("binomial", 40, 6)
    outcome = Outcome("binomial", (X[:, 0] > 0).astype(int), np.ones(40))
    path = follow(X, outcome, separable(np.arange(6), [0], l1=1.0), ratio=1e-4, n_lambdas=40)
    assert np.array_equal(path.solutions[-1].eta[0] > 0, outcome.y)


def test_a_free_covariate_that_separates_the_classes_stays_finite():
    X, _ = study("binomial", 40, 6)
    outcome = Outcome("binomial", (X[:, 0] > 0).astype(int), np.ones(40))
    path = Path(make_design(X), outcome.loss, separable(np.arange(6), [0], l1=np.arange(6) > 0))
    solution = path.settle_at(0.01, 1e-7)
    assert np.isfinite(path.coefficients(solution)).all()
    assert np.array_equal(solution.eta[0] > 0, outcome.y)


def test_a_diverging_cox_path_is_cut_and_keeps_its_valid_part():
    X, _ = study("cox", 60, 5)
    outcome = Outcome("cox", np.ones(60, int), np.ones(60), -X[:, 0], np.zeros(60))
    path = Path(make_design(X), outcome.loss, separable(np.arange(5), [0], l1=1.0))
    lambdas = path.largest_lambda * np.geomspace(1, 1e-6, 40)
    path.extend(lambdas)
    assert path.is_cut
    assert 10 < len(path.solutions) < 40
    assert [solution.strength for solution in path.solutions] == list(lambdas[: len(path.solutions)])
    for solution in path.solutions:
        assert_optimal(path, solution, X)
    assert path.settle_at(lambdas[-1], 1e-7) is path.solutions[-1]


def test_a_gene_that_only_matters_beside_another_is_found():
    # Its gradient starts at 0 and then rises faster than lambda falls, so screening rules miss it.
    rng = np.random.default_rng(0)
    X, signal = draw_genes(200, 300, rng), rng.standard_normal(200)
    X[:, 1] = rng.standard_normal(200).astype(np.float32)
    X[:, 0] = (X[:, 1] + 0.4 * signal).astype(np.float32)
    path = follow(X, Outcome("binomial", (signal > 0).astype(int), np.ones(200)), separable(np.arange(300), [0], 1.0))
    assert path.coefficients(path.solutions[-1])[0, 1] < 0


def test_resting_between_steps_changes_nothing(monkeypatch):
    monkeypatch.setattr("pathsieve.numerics.path._KEPT_BYTES", 0)
    X, outcome = study("multinomial", 30, 20)
    penalty = make_penalty("orthonormalised", np.split(np.arange(20), 5), outcome.loss.targets)
    rested, awake = (Path(make_design(X), outcome.loss, penalty) for _ in range(2))
    for strength in (0.1, 0.05):
        rested.rest()
        np.testing.assert_array_equal(rested.settle_at(strength, 1e-5).eta, awake.settle_at(strength, 1e-5).eta)


@given(n_genes=st.integers(2, 90), share=st.floats(0.01, 1), is_sorted=st.booleans(), seed=st.integers(0, 10_000))
def test_rough_gradients_are_those_of_the_stored_products(n_genes, share, is_sorted, seed):
    rng = np.random.default_rng(seed)
    X, pairs = draw_genes(15, n_genes, rng), np.argwhere(np.triu(rng.random((n_genes, n_genes)) < share))
    pairs = pairs if is_sorted else rng.permutation(pairs)[:50]
    weights, residuals = rng.dirichlet(np.ones(15)), rng.standard_normal((3, 15))
    residuals -= residuals.mean(axis=1, keepdims=True)
    gradients = make_design(X, pairs).standardised(weights).rough_gradients(residuals)
    np.testing.assert_allclose(gradients[:, :-1], residuals @ standardise(with_products(X, pairs), weights), atol=1e-4)
