import numpy as np
import pytest
from cohorts import SETS, classes, genes

import pathsieve as ps


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "adaptive"])
def test_a_planted_pathway_and_pair_are_found(penalty):
    X = genes(400) - 8
    y = classes(X[SETS["set0"]].sum(axis=1) + 2 * X["G00"] * X["G02"])
    model = ps.OGSClassifier(gene_sets=SETS, penalty=penalty, cv=5).fit(X, y)
    strongest_pair = model.signature_.to_frame().dropna(subset="partner").iloc[0]
    assert model.pathways_["pathway"][0] == "set0"
    assert (strongest_pair["gene"], strongest_pair["partner"]) == ("G00", "G02")


@pytest.mark.filterwarnings("ignore::pathsieve.PathsieveWarning")
@pytest.mark.parametrize(("policy", "is_found"), [("drop", False), ("singletons", True), ("group", True)])
def test_the_policy_for_genes_in_no_set(policy, is_found):
    X = genes(200) - 8
    model = ps.OGSClassifier(gene_sets=SETS, ungrouped=policy, cv=5).fit(X, classes(3 * X["G29"]))
    assert ("G29" in model.signature_.genes) == is_found


def test_the_literal_recipe_leaves_the_reference_class_at_zero():
    cohort = ps.simulate_ogs(2, 300, random_state=0)
    literal = {"refine": False, "pair_weight": 1.0, "null": "intercept", "multiclass": "reference", "reference": 0}
    model = ps.OGSClassifier(gene_sets=cohort.gene_sets, cv=3, **literal).fit(cohort.X, cohort.y)
    eta = model.signature_.linear_predictor(cohort.X)
    assert not eta[:, 0].any()
    assert np.ptp(eta[:, 1:], axis=0).all()
