from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from cohorts import SETS, classes, genes, signal, times
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC

import pathsieve as ps
from pathsieve.evaluation.intervals import corrected_estimate
from pathsieve.evaluation.nulls import empirical_p, permute_outcomes, shuffled_sets
from pathsieve.evaluation.stability import jaccard_stability

X = genes(80, 12)
y = classes(signal(X))


def lasso(**parameters):
    return ps.PenalizedClassifier(lambdas=0.05, **parameters)


def mean_of(result, method, metric):
    return result.metrics.set_index(["method", "metric"]).loc[(method, metric), "mean"]


class Spy(ClassifierMixin, BaseEstimator):
    seen: ClassVar[list] = []

    def fit(self, X, y, groups=None):
        self.classes_, self.rows_ = np.unique(y), set(X.index)
        Spy.seen.append(groups)
        return self

    def predict(self, X):
        return self.classes_[X.index.isin(self.rows_).astype(int)]


class Broken(Spy):
    def fit(self, X, y):
        if "s0_000" not in X.index:
            raise RuntimeError("out of luck")
        return super().fit(X, y)


@pytest.fixture(scope="module")
def result():
    return ps.compare({"lasso": lasso(), "mine": LogisticRegression()}, X, y, folds=4, repeats=2)


def test_a_users_estimator_scores_as_in_scikit_learn(result):
    for metric, scoring in [("accuracy", "accuracy"), ("auc", "roc_auc")]:
        expected = cross_val_score(LogisticRegression(), X, y.to_numpy(), cv=result.splits, scoring=scoring).mean()
        assert mean_of(result, "mine", metric) == pytest.approx(expected)


def test_baselines_share_the_folds(result):
    assert result.methods == ["lasso", "mine", "elastic-net", "majority"]
    assert result.predictions.groupby("method")["sample"].agg(tuple).nunique() == 1
    assert (result.predictions.groupby(["method", "sample"]).size() == 2).all()
    assert "predicts better than chance" in result.verdict


def test_stability_counts_the_signatures_of_the_folds(result):
    lists = [set(signature.genes) for signature in result.signatures["lasso"]]
    assert set(result.key_genes("lasso")) == set.intersection(*lists) >= {"G00", "G01", "G02"}
    assert mean_of(result, "lasso", "genes") == np.mean([len(chosen) for chosen in lists])
    assert jaccard_stability([{"a", "b"}, {"b", "c"}, {"b"}]) == pytest.approx((1 / 3 + 1 / 2 + 1 / 2) / 3)
    assert np.isnan(jaccard_stability([set(), set()]))


@pytest.mark.parametrize("resampling", [{"folds": 3}, {"holdout": 0.4, "repeats": 3}])
def test_no_patient_is_both_trained_on_and_scored(resampling):
    patients = np.arange(80) // 4
    result = ps.compare({"spy": Spy()}, X, y, groups=patients, **resampling)
    assert set(result.predictions.query("method == 'spy'")["predicted"]) == {"normal"}
    for (train, test), given in zip(result.splits, Spy.seen[-3:], strict=True):
        assert not set(patients[train]) & set(patients[test])
        np.testing.assert_array_equal(given, patients[train])


def test_given_folds_that_split_a_patient_are_refused():
    with pytest.raises(ps.InputError, match="another sample of its group"):
        ps.compare({"lasso": lasso()}, X, y, groups=np.arange(80) // 2, fold_labels=np.arange(80) % 2)


def test_a_train_and_test_column_is_one_split_with_bootstrap_intervals():
    result = ps.compare({"svm": LinearSVC()}, X, y, fold_labels=np.repeat(["Train", "Test"], [50, 30]))
    row = result.metrics.set_index(["method", "metric"]).loc["svm", "balanced_accuracy"]
    assert [test.tolist() for _, test in result.splits] == [list(range(50, 80))]
    assert row["low"] < row["mean"] < row["high"]
    assert result.headline.metric == "balanced_accuracy"


def test_a_method_that_fails_in_one_fold_is_reported_and_not_scored():
    with pytest.warns(ps.PathsieveWarning, match="out of luck"):
        result = ps.compare({"broken": Broken(), "lasso": lasso()}, X, y, folds=3)
    assert result.failures == {"broken": "RuntimeError: out of luck"}
    assert np.isnan(mean_of(result, "broken", "auc"))
    assert mean_of(result, "lasso", "auc") > 0.8


def test_covariates_bring_a_clinical_baseline_and_a_rare_level_fails_nothing():
    table = X.assign(grade=np.where(signal(X) > 0, "high", "low"))
    table.iloc[0, -1] = "unheard of"
    result = ps.compare({"both": lasso(covariates=["grade"]), "genes": lasso()}, table, y, folds=3)
    assert not result.failures
    assert mean_of(result, "clinical-only", "genes") == 0
    assert mean_of(result, "clinical-only", "auc") > 0.7
    assert "clinical variables alone" in result.verdict


def test_survival_is_scored_within_subtypes():
    table = X.assign(kind=np.resize(["a", "b"], 80))
    outcome = times(8.0 * (table["kind"] == "a"))
    result = ps.compare({"sieve": ps.SieveSurvival(subtype="kind", cv=3)}, table, outcome, folds=3, horizon=100)
    assert mean_of(result, "clinical-only", "c_index") == 0.5
    assert mean_of(result, "clinical-only", "brier_at_horizon") < mean_of(result, "majority", "brier_at_horizon")


def test_a_class_too_small_to_hold_out_is_refused_before_any_fit():
    with pytest.raises(ps.InputError, match="only 3 of class 'rare'"):
        ps.compare({"broken": Broken()}, X, y.mask(np.arange(80) < 3, "rare"))


def test_the_cache_resumes_a_run_but_serves_no_other(tmp_path):
    def fits(table=X, **options):
        before = len(Spy.seen)
        ps.compare({"spy": Spy()}, table, y, folds=2, cache=tmp_path, **options)
        return len(Spy.seen) - before

    assert [fits(), fits()] == [2, 0]
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:40])
    assert [fits(), fits(random_state=1), fits(X.assign(G11=X["G11"] + 1e-9))] == [2, 2, 2]


def test_an_unseeded_estimator_gives_the_same_result_twice():
    first, second = (ps.compare({"forest": RandomForestClassifier(5)}, X, y, folds=2).predictions for _ in range(2))
    pd.testing.assert_frame_equal(first, second)


def test_null_controls_tell_true_sets_and_genes_from_random_ones():
    table = genes(100, 60)
    outcome = classes((table[SETS["set0"]] - 8).sum(axis=1) * 2)
    model = ps.PenalizedClassifier(gene_sets={"set0": SETS["set0"]}, ungrouped="drop", lambdas=0.02)
    kinds = ["shuffled-sets", "permuted-outcome"]
    nulls = ps.compare({"sets": model}, table, outcome, folds=2, null=kinds).nulls
    assert nulls[["null", "refits", "p"]].to_numpy().tolist() == [[kind, 99, 0.01] for kind in kinds]
    assert nulls["null_mean"].iloc[1] == pytest.approx(0.5, abs=0.03)
    assert ps.compare({"lasso": lasso()}, table, outcome, folds=2, null="random-genes").nulls["p"].item() <= 0.05


def test_shuffled_sets_keep_sizes_and_overlaps():
    first, second = shuffled_sets(list("abcdefgh"), [np.arange(4), np.arange(2, 7)], [0]).values()
    assert (len(first), len(second), len(set(first) & set(second))) == (4, 5, 2)


def test_permutations_respect_patients():
    patients, rng = np.arange(40) // 2, np.random.default_rng(0)
    of_patient, of_sample = patients % 2, np.arange(40) % 2
    permuted = of_patient[permute_outcomes(of_patient, patients, rng)]
    assert (permuted[::2] == permuted[1::2]).all() and (permuted != of_patient).any()
    permuted = of_sample[permute_outcomes(of_sample, patients, rng)]
    assert (permuted[::2] != permuted[1::2]).all() and (permuted != of_sample).any()


def test_ties_and_failed_refits_count_against_the_real_score():
    assert empirical_p(0.7, np.array([0.5, 0.7, np.nan])) == 3 / 4


def test_the_corrected_interval_of_nadeau_and_bengio():
    estimate = corrected_estimate(np.array([0.1, 0.2, 0.3, 0.4, 0.5]), test_over_train=0.25)
    assert estimate.high - estimate.mean == pytest.approx(2.776445 * np.sqrt((1 / 5 + 0.25) * 0.025))


def test_permuted_lung_labels_claim_no_gain(read_cohort):
    table, samples = read_cohort("tcga_luad")
    labels = np.random.default_rng(0).permutation(samples["outcome"].to_numpy())
    methods = {
        "sieve": ps.SieveClassifier(top_genes=600, cv=3),
        "ogs": ps.OGSClassifier(gene_sets="hallmark", top_genes=600, cv=3),
    }
    result = ps.compare(methods, table, labels)
    assert result.verdict.startswith("No gain is shown")
    assert [mean_of(result, method, "auc") for method in result.methods] == pytest.approx([0.5] * 4, abs=0.07)
