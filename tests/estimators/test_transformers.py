import numpy as np
import pandas as pd
import pytest

import pathsieve as ps


def test_robust_pca_removes_gross_errors_from_a_new_sample_alone():
    rng = np.random.default_rng(0)
    clean = rng.normal(size=(50, 2)) @ rng.normal(size=(2, 150))
    X = clean + 30 * (rng.random(clean.shape) < 0.03)
    model = ps.RobustPCA().fit(X[:40])
    np.testing.assert_allclose(model.transform(X[40:]), clean[40:], atol=0.02)
    np.testing.assert_array_equal(model.transform(X[[43]]), model.transform(X)[[43]])


def test_robust_pca_gives_training_rows_their_low_rank_part():
    X = np.random.default_rng(1).normal(5, 1, size=(20, 200))
    model = ps.RobustPCA().fit(X)
    np.testing.assert_allclose(model.transform(X), model.low_rank_, atol=0.01)


@pytest.mark.parametrize("selector", [ps.VarianceFilter(n_genes=9), ps.XiFilter(n_genes=9)])
def test_filters_never_keep_a_constant_gene_and_break_ties_by_name(selector):
    y = np.repeat([0, 1], 6)
    X = pd.DataFrame({"flat": 0.1, "twin_b": 5.0 * y, "twin_a": 5.0 * y, "weak": np.arange(12) % 2})
    assert selector.fit(X, y).get_feature_names_out().tolist() == ["twin_b", "twin_a", "weak"]
    assert selector.set_params(n_genes=1).fit(X, y).get_feature_names_out().tolist() == ["twin_a"]


def test_xi_finds_a_dependence_that_is_not_monotone():
    X = np.random.default_rng(2).normal(size=(144, 300))
    selector = ps.XiFilter(ordered=True).fit(X, X[:, 7] ** 2)
    assert selector.scores_.argmax() == 7
    assert selector.transform(X).shape == (144, 29)


@pytest.mark.parametrize(("y", "message"), [(np.linspace(0, 1, 5), "continuous"), (np.ones(5, int), "one class")])
def test_xi_refuses_an_outcome_that_is_not_classes(y, message):
    with pytest.raises(ps.InputError, match=message):
        ps.XiFilter().fit(np.eye(5), y)
