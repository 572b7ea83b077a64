import numpy as np
import pytest

import pathsieve as ps
from pathsieve.numerics.cox_models import cox_null
from pathsieve.numerics.losses import cox_loss
from pathsieve.numerics.skat import survival_null

pytestmark = pytest.mark.filterwarnings("ignore:No gene was selected")

QUICK = {"cv": 3, "pair_weight": 1.0}


def products(model):
    return list(model.signature_.to_frame().dropna()[["gene", "partner"]].itertuples(index=False, name=None))


def with_age(X):
    return X["g00"] + X["g01"] + X["g30"] * (X["age"] - 60) / 10


@pytest.mark.parametrize("null", ["adjusted", "intercept"])
def test_survival_finds_a_gene_pair(draw_survival, sets, null):
    def draw(seed):
        X, y = draw_survival(400, seed, lambda X: X["g00"] + X["g01"] + X["g02"] * X["g20"])
        return X.drop(columns=["type", "age"]), y

    model = ps.OGSSurvival(gene_sets=sets, null=null, **QUICK).fit(*draw(0))
    assert products(model)[0] == ("g02", "g20")
    assert model.score(*draw(1)) > 0.77


@pytest.mark.parametrize("is_survival", [True, False])
def test_a_gene_by_covariate_term_is_found_and_scores_chance_when_shuffled(draw_survival, sets, is_survival):
    def draw(n_samples, seed):
        X, y = draw_survival(n_samples, seed, with_age)
        return X, y if is_survival else y["time"] < np.median(y["time"])

    (X, y), new = draw(500, 0), draw(2000, 1)
    model = (ps.OGSSurvival if is_survival else ps.OGSClassifier)(gene_sets=sets, covariates=["age", "type"], **QUICK)
    score = model.fit(X, y).score(*new)
    assert ("g30", "age") in products(model)
    assert model.pathways_.set_index("pathway")["kept_with_covariates"]["s5"]
    assert model.fit(X, np.random.default_rng(0).permutation(y)).score(*new) == pytest.approx(0.5, abs=0.06)
    assert model.set_params(interactions="genes").fit(X, y).score(*new) < score - 0.02
    assert not {partner for _, partner in products(model)} - set(X.columns[:60])


def test_a_constant_covariate_has_no_interactions(draw_classes, sets):
    X, y = draw_classes()
    model = ps.OGSClassifier(gene_sets=sets, covariates=["dose"], interactions="environment", null="intercept", **QUICK)
    assert products(model.fit(X.assign(dose=0.1), y)) == []


def test_environment_needs_covariates(draw_classes):
    with pytest.raises(ps.InputError, match="needs covariates"):
        ps.OGSClassifier(interactions="environment").fit(*draw_classes())


def test_the_null_variance_is_just_above_coxs_information():
    rng = np.random.default_rng(0)
    covariate, x = rng.standard_normal((2, 300))
    loss = cox_loss(rng.exponential(np.exp(-covariate)), rng.random(300) < 0.7)
    null = survival_null(loss, covariate[:, None])
    eta, columns = cox_null(loss, covariate[:, None]).eta, np.array([x + covariate, covariate])
    information = [
        columns @ (loss.residual((eta + 1e-6 * c)[None]) - loss.residual(eta[None]))[0] * 300e6 for c in columns
    ]
    exact = 1 / np.linalg.inv(information)[0, 0]
    assert exact <= np.square(null.whiten(columns[:1])).sum() < 1.03 * exact
    assert (null.draw_residuals(4000, rng) @ columns[0]).var() == pytest.approx(exact, rel=0.1)
