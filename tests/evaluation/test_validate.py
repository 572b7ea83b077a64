import numpy as np
import pytest
from cohorts import classes, genes, signal, times
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored

import pathsieve as ps
from pathsieve.evaluation import intervals


def with_age(table):
    return table.assign(age=np.random.default_rng(len(table)).normal(60, 10, len(table)))


TRAIN, NEW = with_age(genes(150)), with_age(genes(100, seed=1))
Y_TRAIN, Y_NEW = times(signal(TRAIN)), times(signal(NEW), seed=1)


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "N_BOOTSTRAP", 60)


@pytest.fixture(scope="module")
def model():
    return ps.PenalizedSurvival(covariates=["age"], time_unit="days", cv=3).fit(TRAIN, Y_TRAIN)


def figures(result):
    return result.metrics.query("method == 'model'").set_index("metric")["mean"]


def test_the_locked_model_is_scored_beside_its_clinical_one(model):
    result = ps.validate(model, NEW, Y_NEW)
    expected = concordance_index_censored(Y_NEW["event"], Y_NEW["time"], model.predict(NEW))[0]
    assert figures(result)["c_index"] == pytest.approx(expected)
    assert figures(result)[["missing_weight", "training_overlap"]].tolist() == [0, 0]
    assert "it beats the clinical variables alone" in result.verdict


def test_hazard_ratios_equal_those_of_scikit_survival(model):
    score = model.predict(NEW.assign(age=60.0))
    peer = CoxPHSurvivalAnalysis(ties="efron").fit(np.column_stack([score / score.std(), NEW["age"]]), Y_NEW)
    np.testing.assert_allclose(ps.validate(model, NEW, Y_NEW).association["ratio"], np.exp(peer.coef_), rtol=1e-4)


def test_a_score_that_points_the_wrong_way_stays_below_one_half(model):
    result = ps.validate(model, NEW, times(-signal(NEW)))
    assert figures(result)["c_index"] < 0.35
    assert "wrong way" in result.verdict


def test_times_are_converted_and_an_unknown_unit_refuses_a_horizon(model):
    in_years = ps.survival(Y_NEW["time"] / 365.25, Y_NEW["event"])
    days = ps.validate(model, NEW, Y_NEW, time_unit="days", horizon=730.5)
    years = ps.validate(model, NEW, in_years, time_unit="years", horizon=2)
    np.testing.assert_allclose(figures(years), figures(days))
    assert figures(days)["brier_at_horizon"] < 0.2
    with pytest.raises(ps.InputError, match="both units of time"):
        ps.validate(model, NEW, in_years, horizon=2)


def test_training_samples_are_recognised_under_new_names_and_not_scored(model):
    mixed = NEW.copy()
    mixed.iloc[:10] = TRAIN.iloc[:10]
    result = ps.validate(model, mixed, Y_NEW)
    assert figures(result)["training_overlap"] == 10
    assert figures(result)["c_index"] == figures(ps.validate(model, NEW[10:], Y_NEW[10:]))["c_index"]
    with pytest.warns(ps.PathsieveWarning, match="no measure of performance"):
        assert ps.validate(model, TRAIN, Y_TRAIN).verdict.startswith("This is no validation")


def test_another_platform_is_refused_until_the_cohort_is_rescaled(model):
    other = NEW.copy()
    other.iloc[:, :30] = NEW.iloc[:, :30] * 0.3 - np.arange(30)
    with pytest.raises(ps.InputError, match="--rescale cohort"):
        ps.validate(model, other, Y_NEW)
    rescaled = figures(ps.validate(model, other, Y_NEW, rescale="cohort"))["c_index"]
    assert rescaled == pytest.approx(figures(ps.validate(model, NEW, Y_NEW))["c_index"], abs=0.01)


def test_a_cohort_without_events_has_no_c_index_and_says_why(model):
    result = ps.validate(model, NEW, ps.survival(Y_NEW["time"], np.zeros(100)))
    assert np.isnan(figures(result)["c_index"])
    assert "no events" in result.verdict


def test_classes_are_matched_by_name():
    classifier = ps.PenalizedClassifier(cv=3).fit(TRAIN.drop(columns="age"), classes(signal(TRAIN)))
    truth = classes(signal(NEW), seed=1)
    result = ps.validate(classifier, NEW, truth.str.upper(), covariates=["age"])
    assert figures(result)["accuracy"] == classifier.score(NEW, truth)
    assert "adds to the clinical variables" in result.verdict
    with pytest.raises(ps.InputError, match="but not 'other'"):
        ps.validate(classifier, NEW, truth.replace("normal", "other"))


def test_a_negative_seed_is_refused(model):
    with pytest.raises(ps.InputError, match="The seed must be"):
        ps.validate(model, NEW, Y_NEW, random_state=-1)


def test_classes_may_differ_from_the_models_in_case_and_padding():
    model = ps.PenalizedClassifier(cv=3).fit(TRAIN, classes(signal(TRAIN)))
    y = classes(signal(NEW))
    assert ps.validate(model, NEW, y.str.upper() + " ").metrics.equals(ps.validate(model, NEW, y).metrics)
