"""Against stored outputs of R. The scripts beside this file made them, and each file lists its versions."""

import json
import pathlib

import numpy as np
import pytest

from pathsieve.numerics.chi_square_mixture import log_tail
from pathsieve.numerics.design import make_design
from pathsieve.numerics.losses import class_loss, cox_loss
from pathsieve.numerics.path import Path
from pathsieve.numerics.penalty import grouped, separable
from pathsieve.numerics.ridge import open_path
from pathsieve.numerics.skat import block_pairs, logistic_null, skat_block
from pathsieve.numerics.training import Fold, Training
from pathsieve.numerics.tuning import cross_validate

R, GRPREG = (
    json.loads(pathlib.Path(__file__).with_name(f"{name}_reference.json").read_text()) for name in ("r", "grpreg")
)
DATA = {name: np.array(values) for name, values in R["data"].items()}
X, LAMBDAS = DATA["X"], np.array(R["lambdas"])
every_glmnet_path = pytest.mark.parametrize("case", R["glmnet"], ids=lambda case: f"{case['family']}-{case['alpha']}")


def glmnet_problem(case, time="time"):
    y, weights = DATA[case["family"]], DATA["weights"]
    loss = cox_loss(DATA[time], y, None, weights) if case["family"] == "cox" else class_loss(y, y.max() + 1, weights)
    return loss, separable(np.arange(8), loss.targets, l1=case["alpha"], ridge=1 - case["alpha"])


def coefficients(loss, penalty, lambdas):
    """(targets, columns, lambdas)"""
    path = open_path(make_design(X), loss, penalty)
    return np.dstack([path.coefficients(path.settle_at(strength, 1e-7)) for strength in lambdas])


def deviance(loss, penalty, lambdas):
    folds = [Fold(DATA["fold"] != number, DATA["fold"] == number) for number in range(5)]
    training = Training(X, 8, loss, folds, seed=0)
    return cross_validate(training, make_design(X), penalty, lambdas, lambda _: None, stop_early=False).deviance


@every_glmnet_path
def test_coefficients_match_glmnet(case):
    slopes = coefficients(*glmnet_problem(case), LAMBDAS)[:, :-1]
    np.testing.assert_allclose(slopes, case["slopes"], atol=2e-5)
    assert np.array_equal(slopes == 0, np.array(case["slopes"]) == 0)


@every_glmnet_path
def test_cross_validation_matches_cv_glmnet(case):
    ours, theirs = deviance(*glmnet_problem(case, "untied_time"), LAMBDAS), np.array(case["deviance"])
    if case["family"] == "cox":  # glmnet subtracts the saturated likelihood, a constant.
        ours, theirs = np.diff(ours), np.diff(theirs)
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_latent_group_lasso_matches_grpreg():
    loss, lambdas = class_loss(DATA["binomial"], 2), np.array(GRPREG["lambdas"])
    penalty = grouped([np.array(members) for members in GRPREG["sets"]], [0], orthonormal=True)
    assert Path(make_design(X), loss, penalty).largest_lambda == pytest.approx(lambdas[0], rel=1e-4)
    expected = np.vstack([GRPREG["slopes"], GRPREG["intercepts"]])
    np.testing.assert_allclose(coefficients(loss, penalty, lambdas)[0], expected, atol=2e-5)
    # grpreg takes its first lambda to give the null model in every fold.
    np.testing.assert_allclose(deviance(loss, penalty, lambdas)[1:], GRPREG["deviance"][1:], atol=1e-3)


def test_weighted_stratified_cox_model_matches_coxph():
    loss = cox_loss(DATA["time"], DATA["cox"], DATA["strata"], DATA["weights"])
    path = Path(make_design(X), loss, separable(np.arange(8), [0]))
    np.testing.assert_allclose(path.coefficients(path.null)[0, :-1], R["coxph"]["slopes"], atol=1e-5)
    gain = (loss.value(0 * path.null.eta) - loss.value(path.null.eta)) * DATA["weights"].sum()
    assert gain == pytest.approx(R["coxph"]["gain"], rel=1e-6)


@pytest.mark.parametrize("case", R["skat"], ids=lambda case: f"{len(case['genes'])}-{len(case['covariates'])}")
def test_p_value_matches_skat(case):
    null, genes = logistic_null(DATA["binomial"].astype(float), X[:, case["covariates"]]), np.array(case["genes"])
    test = skat_block(np.ascontiguousarray(X.T), block_pairs(genes, genes), null, null.residual[None])
    assert np.exp(test.log_p(0)) == pytest.approx(case["p"], rel=1e-4, abs=2e-6)


@pytest.mark.parametrize("case", R["tails"], ids=lambda case: f"{case['p']:.0e}")
def test_tail_matches_compquadform(case):
    p_value = np.exp(log_tail(case["statistic"], np.array(case["eigenvalues"])))
    assert p_value == pytest.approx(case["p"], rel=1e-7, abs=1e-13)
