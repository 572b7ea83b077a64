"""Awkward training data, through the base that all estimators share."""

import numpy as np
import pandas as pd
import pytest
from cohorts import classes, genes, signal, times

import pathsieve as ps

X = genes()
y = classes(signal(X))


def lasso(**parameters):
    return ps.PenalizedClassifier(cv=3, **parameters)


def test_outcomes_are_joined_by_sample_id():
    assert lasso().fit(X, y[::-1]).signature_ == lasso().fit(X, y).signature_
    with pytest.raises(ps.InputError, match="do not match"):
        lasso().fit(X, y.rename(str.upper))


def test_samples_without_an_outcome_are_left_out():
    assert lasso().fit(X, y.mask(np.arange(120) >= 100)).signature_ == lasso().fit(X[:100], y[:100]).signature_


def test_a_constant_gene_gets_no_coefficient_even_from_ridge():
    assert "G05" not in lasso(l1_ratio=0).fit(X.assign(G05=3.0), y).signature_.genes


def test_a_gene_of_a_few_stray_reads_is_left_out_of_counts():
    counts = np.rint(2 ** (X + 10)).assign(STRAY=np.arange(120) % 3, RARE=1000 * (np.arange(120) < 3))
    eligible = lasso(l1_ratio=0).fit(counts, y).eligible_genes_
    assert "STRAY" not in eligible
    assert "RARE" in eligible


def test_one_wild_cell_decides_neither_the_model_nor_a_prediction():
    wild = X.copy()
    wild.iloc[0, 0] = 17_036.0
    clean, model = lasso().fit(X, y), lasso().fit(wild, y)
    assert np.mean(model.predict(X[1:]) == clean.predict(X[1:])) > 0.9
    assert "G00" in model.signature_.genes
    assert np.abs(clean.signature_.linear_predictor(wild[:1])).max() < 15


def test_missing_cells_take_the_training_mean_and_infinite_ones_are_refused():
    model = lasso().fit(X.mask(np.eye(*X.shape, dtype=bool)), y)
    with pytest.warns(ps.PathsieveWarning, match="training mean"):
        imputed = model.predict_proba(X[:1].assign(G00=np.nan))
    np.testing.assert_allclose(imputed, model.predict_proba(X[:1].assign(G00=X["G00"][1:].mean())))
    with pytest.raises(ps.InputError, match=r"'G03' of sample 's0_000'"):
        lasso().fit(X.assign(G03=np.inf), y)


def test_a_small_class_is_named():
    with pytest.raises(ps.InputError, match="'rare' has 2 samples"):
        lasso().fit(X, y.mask(np.arange(120) < 2, "rare"))


def test_the_outcome_is_refused_as_a_covariate_under_any_name():
    with pytest.raises(ps.InputError, match="outcome itself"):
        lasso(covariates=["flag"]).fit(X.assign(flag=(y == "tumour") * 7), y)


def test_a_category_that_lacks_a_class_gives_no_certain_probability():
    site = np.where((y == "tumour") & (np.arange(120) < 12), "rare", "usual")
    model = lasso(covariates=["site"]).fit(X.assign(site=site), y)
    assert 1e-4 < model.signature_.clinical_only.predict_proba(pd.DataFrame({"site": ["rare"]}))[0, 0] < 0.1
    assert model.predict_proba(X.assign(site="rare")).min() > 1e-9


def test_without_a_signal_the_model_predicts_the_class_shares():
    with pytest.warns(ps.PathsieveWarning, match="No gene was selected"):
        model = lasso(lambdas=10.0).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X[:1])[0], y.value_counts(normalize=True).sort_index(), atol=1e-6)


@pytest.mark.parametrize("balance", ["weights", "rose"])
def test_balancing_moves_the_calls_but_keeps_the_probabilities_real(balance):
    train, new = genes(400), genes(2000, seed=1)
    rare, truth = classes(signal(train) / 2 - 2.5), classes(signal(new) / 2 - 2.5, seed=1) == "tumour"
    plain, balanced = lasso().fit(train, rare), lasso(balance=balance).fit(train, rare)
    assert balanced.predict_proba(new)[:, 1].mean() == pytest.approx(truth.mean(), abs=0.04)
    assert (balanced.predict(new)[truth] == "tumour").mean() > (plain.predict(new)[truth] == "tumour").mean() + 0.25


def test_a_group_never_straddles_an_inner_fold():
    patients = np.arange(120) // 3
    for train, test in lasso()._prepare(X, y, None, patients).training.folds:
        assert not set(patients[train]) & set(patients[test])


def test_only_the_genes_of_the_target_platform_are_used():
    signature = lasso(platform=["G00", "G02", "G07", "elsewhere"], l1_ratio=0).fit(X, y).signature_
    assert signature.required_genes == ["G00", "G02", "G07"]


def test_the_integrative_filter_drops_genes_whose_correlations_do_not_carry_over():
    def cohort(seed, scrambled):
        rng, table = np.random.default_rng(seed), genes(200, seed=seed)
        table += rng.normal(size=(200, 3))[:, np.arange(30) % 3] * 2
        table.iloc[:, 30 - scrambled :] = rng.permuted(table.iloc[:, 30 - scrambled :], axis=0)
        return table

    train = cohort(3, scrambled=0)
    model = lasso(platform=cohort(4, scrambled=15), integrative_filter=True).fit(train, classes(signal(train)))
    assert len(model.eligible_genes_) == 15
    assert len(set(model.eligible_genes_) & set(X.columns[:15])) >= 13


def test_survival_probabilities_equal_those_of_scikit_survival():
    from sksurv.linear_model.coxph import BreslowEstimator

    outcome = times(signal(X))
    model = ps.PenalizedSurvival(cv=3).fit(X, outcome)
    risk = model.predict(X)
    curves = BreslowEstimator().fit(risk, outcome["event"], outcome["time"]).get_survival_function(risk)
    np.testing.assert_allclose(model.predict_survival(X, 900), [curve(900) for curve in curves])
    assert (model.signature_.predict_frame(X)["risk_group"] == "high").sum() == 60
    with pytest.raises(ps.InputError, match="outside the training follow-up"):
        model.predict_survival(X, 5000)


def test_a_tcga_patients_samples_stay_in_one_fold_unasked():
    barcodes = [f"TCGA-AA-{number // 2:04}-{'01' if number % 2 else '11'}" for number in range(len(X))]
    predictions = ps.compare({}, X.set_axis(barcodes), y.to_numpy(), folds=2).predictions
    assert predictions.groupby(predictions["sample"].str[:12])["split"].nunique().max() == 1


def test_another_record_of_follow_up_is_no_covariate_of_survival():
    table = X.assign(tumor_status=np.resize(["WITH TUMOR", "TUMOR FREE"], len(X)))
    with pytest.raises(ps.InputError, match="recorded at follow-up"):
        ps.PenalizedSurvival(covariates=["tumor_status"]).fit(table, times(signal(X)))


def test_an_anndata_object_gives_its_genes_and_covariates():
    table = X.assign(age=np.arange(len(X)) % 40)
    data = pytest.importorskip("anndata").AnnData(X, obs=table[["age"]])
    model, expected = (lasso(covariates=["age"]).fit(given, y) for given in (data, table))
    assert model.signature_ == expected.signature_
    np.testing.assert_array_equal(model.predict_proba(data), expected.predict_proba(table))
    assert "clinical-only" in ps.compare({"lasso": model}, data, y, folds=2).methods


def test_names_and_labels_that_are_numpy_strings_can_be_saved(tmp_path):
    def numpy_strings(values):
        return pd.Index(list(np.array(values, dtype=str)), dtype=object)

    table, labels = X.set_axis(numpy_strings(X.columns), axis=1), pd.Series(numpy_strings(y))
    model = lasso(covariates=[table.columns[-1]]).fit(table, labels)
    model.signature_.save(tmp_path / "model.json")
    assert ps.load(tmp_path / "model.json") == model.signature_
    assert not ps.compare({"lasso": model}, table, labels, folds=2, cache=tmp_path).failures
