"""New samples that would get a wrong answer in silence."""

import numpy as np
import pytest
from cohorts import classes, genes, signal

import pathsieve as ps

X = genes().assign(age=np.random.default_rng(3).uniform(40, 80, 120), sex=np.resize(["MALE", "FEMALE"], 120))
y = classes(signal(X))


def fitted(table=X, **parameters):
    return ps.PenalizedClassifier(covariates=["age", "sex"], cv=3, **parameters).fit(table, y.to_numpy())


@pytest.mark.parametrize("n_samples", [1, 120])
def test_a_covariate_in_another_unit_is_refused(n_samples):
    in_days = X.assign(age=365 * X["age"])
    for train, new in [(X, in_days), (in_days, X)]:
        with pytest.raises(ps.InputError, match="'age' seems to be in another unit"):
            fitted(train).predict(new[:n_samples])


def test_a_missing_covariate_is_counted_and_refused_for_a_whole_cohort():
    with pytest.warns(ps.PathsieveWarning, match="'age' is missing for 1 sample"):
        fitted().predict(X[:1].assign(age=np.nan))
    with pytest.raises(ps.InputError, match="no sample has a value"):
        fitted().predict(X.assign(age=np.nan))


def test_levels_match_in_any_case():
    model = fitted()
    np.testing.assert_array_equal(model.predict_proba(X.assign(sex=X["sex"].str.lower())), model.predict_proba(X))


def test_a_small_panel_refuses_one_unlogged_patient():
    with pytest.raises(ps.InputError, match="another scale"):
        fitted(candidate_genes=["G00", "G01"]).predict(X[:1].assign(G00=2**8, G01=2**8))


@pytest.mark.filterwarnings("ignore::pathsieve.PathsieveWarning")
def test_training_patients_are_recognised_by_a_longer_barcode_or_by_two_genes():
    barcodes = [f"TCGA-AA-{number:04}-01" for number in range(120)]
    requantified = X.assign(G00=X["G00"] + 0.1).set_axis([f"{code}A-11R" for code in barcodes])
    assert not ps.validate(fitted(X.set_axis(barcodes)), requantified, y.to_numpy()).is_independent
    panel = fitted(candidate_genes=["G00", "G01"])
    assert not ps.validate(panel, X, y).is_independent
    assert ps.validate(panel, X.assign(G00=X["G00"] + 0.1), y, covariates="age").is_independent
