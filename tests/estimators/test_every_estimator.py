"""The contract of every estimator that the package exports."""

import traceback

import numpy as np
import pytest
from cohorts import SETS, classes, genes, signal, times
from sklearn.base import clone, is_classifier
from sklearn.utils.estimator_checks import check_estimator

import pathsieve as ps
from pathsieve.cli.methods import METHODS
from pathsieve.estimators.base import SignatureEstimator

pytestmark = pytest.mark.filterwarnings("ignore::pathsieve.PathsieveWarning")

ESTIMATORS = [
    found
    for name in ps.__all__
    if isinstance(found := getattr(ps, name), type) and issubclass(found, SignatureEstimator)
]
SAVEABLE = [estimator for estimator in ESTIMATORS if estimator is not ps.BaselineClassifier]


def prepared(estimator_type, X):
    model = estimator_type(cv=3)
    if "gene_sets" in model.get_params():
        model.set_params(gene_sets=SETS)
    if estimator_type is ps.CoxFilterSurvival:
        model.set_params(order="forward")
    if "subtype" in model.get_params():
        model.set_params(subtype="kind")
        X = X.assign(kind=np.resize(["a", "b"], len(X)))
    return model, X, (classes if is_classifier(model) else times)(signal(X))


def test_every_estimator_is_a_method_of_the_command_line():
    named = {name for method in METHODS.values() for name in (method.classifier, method.survival) if name}
    assert named == {estimator.__name__ for estimator in ESTIMATORS}


@pytest.mark.parametrize("estimator_type", [one for one in ESTIMATORS if is_classifier(one())])
def test_classifiers_pass_the_checks_of_scikit_learn(estimator_type):
    check_estimator(estimator_type(cv=2), on_skip=None)


@pytest.mark.parametrize("estimator_type", [one for one in ESTIMATORS if not is_classifier(one())])
def test_survival_estimators_pass_the_checks_that_need_no_outcome(estimator_type):
    # The others make up a y of plain numbers, which is refused.
    results = check_estimator(estimator_type(cv=2), on_skip=None, on_fail=None)
    for result in (result for result in results if result["status"] == "failed"):
        assert "pathsieve.survival" in "".join(traceback.format_exception(result["exception"])), result["check_name"]
    assert sum(result["status"] == "passed" for result in results) > 10


@pytest.mark.parametrize("estimator_type", SAVEABLE)
def test_a_saved_model_scores_one_patient_exactly_as_in_a_batch(estimator_type, tmp_path):
    model, X, y = prepared(estimator_type, genes())
    model.fit(X, y).signature_.save(tmp_path / "model.json")
    loaded = ps.load(tmp_path / "model.json")
    _, new, truth = prepared(estimator_type, genes(seed=1))
    assert loaded == model.signature_
    assert model.score(new, truth) > 0.6
    alone = np.vstack([loaded.linear_predictor(new.iloc[row]) for row in range(5)])
    np.testing.assert_array_equal(alone, model.signature_.linear_predictor(new)[:5])


@pytest.mark.parametrize("estimator_type", SAVEABLE)
def test_jobs_and_the_order_of_genes_and_sets_change_nothing(estimator_type):
    model, X, y = prepared(estimator_type, genes())
    other = clone(model).set_params(n_jobs=2)
    if "gene_sets" in model.get_params():
        other.set_params(gene_sets={name: members[::-1] for name, members in reversed(SETS.items())})
    assert other.fit(X.iloc[:, ::-1], y).signature_ == model.fit(X, y).signature_


@pytest.mark.parametrize("estimator_type", ESTIMATORS)
def test_shuffled_outcomes_score_chance_on_held_out_rows(estimator_type):
    model, X, y = prepared(estimator_type, genes(n_samples=700))
    y = np.random.default_rng(0).permutation(np.asarray(y))
    assert model.fit(X[:100], y[:100]).score(X[100:], y[100:]) == pytest.approx(0.5, abs=0.07)
