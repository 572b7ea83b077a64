import numpy as np
import pytest

import pathsieve as ps
from pathsieve.numerics.coexpression_degree import coexpression_degrees

SETS = {"a": ["g00", "g01"], "b": ["g00", "g01"], "c": ["g00", "g05"]}
NETWORK = [("g01", "g02"), ("g01", "unmeasured")]


def test_coexpression_degrees_equal_those_of_the_whole_matrix():
    X = np.random.default_rng(0).standard_normal((20, 1100))
    expected = (np.abs(np.corrcoef(X.T)) > 0.6).sum(axis=0) - 1
    np.testing.assert_array_equal(coexpression_degrees((X - X.mean(axis=0)) / X.std(axis=0), 0.6), expected)


@pytest.mark.parametrize(
    ("priors", "kind", "counts"),
    [
        ({"gene_sets": SETS}, "sets", {"g00": 3, "g01": 2, "g05": 1}),
        ({"gene_sets": SETS, "network": NETWORK}, "network", {"g01": 2, "g02": 1}),
        ({}, "coexpression", {"g00": 1, "g01": 1}),
    ],
)
def test_weights_are_penalty_factors_that_standardising_keeps(draw_classes, priors, kind, counts):
    X, y = draw_classes(200)
    X["g01"] += X["g00"] / 2
    weighted = ps.PenalizedClassifier(gene_weights="auto", lambdas=0.05, **priors).fit(X, y)
    factors = {gene: (1 + count) ** -0.2 for gene, count in counts.items()}
    same, plain = (ps.PenalizedClassifier(penalty_factor=own, lambdas=0.05).fit(X, y) for own in (factors, None))
    assert weighted.chosen_["gene_weights"] == kind
    assert weighted.pathways_.empty
    np.testing.assert_allclose(weighted.predict_proba(X), same.predict_proba(X), atol=1e-6)
    assert np.abs(weighted.predict_proba(X) - plain.predict_proba(X)).max() > 0.01


def test_the_weighted_lasso_finds_planted_genes_and_nothing_when_shuffled(draw_survival):
    (X, y), new = draw_survival(), draw_survival(2000, seed=1)
    model = ps.PenalizedSurvival(gene_weights="network", network=NETWORK, covariates=["age", "type"], cv=3)
    assert {"g00", "g01", "g06", "g07", "g12"} <= set(model.fit(X, y).signature_.genes)
    assert model.fit(X, np.random.default_rng(0).permutation(y)).score(*new) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ps.PenalizedClassifier(gene_weights="sets"), "needs gene_sets"),
        (ps.PenalizedClassifier(gene_weights="network"), "needs a network"),
        (ps.PenalizedClassifier(network=NETWORK), "only gives weights"),
        (ps.PenalizedClassifier(gene_weights="auto", network=[("x", "y")]), "network matches none.*'x'"),
        (ps.SAMGSRClassifier(gene_sets=SETS, network=[("x", "y")]), "network matches none.*'x'"),
    ],
)
def test_missing_priors_are_refused(draw_classes, model, message):
    with pytest.raises(ps.InputError, match=message):
        model.fit(*draw_classes())
