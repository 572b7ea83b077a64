import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import SETS, classes, genes, signal

import pathsieve as ps
from pathsieve.domain.links import Classes

STORED = Path(__file__).parent / "version_1"

X = genes(n_genes=60)
y = classes(signal(X))
COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(2**X), X.index, X.columns)


def fitted(table, **parameters):
    return ps.PenalizedClassifier(cv=3, **parameters).fit(table, y).signature_


@pytest.mark.parametrize("name", ["classes", "survival"])
def test_version_1_files_open_whole_and_predict_as_they_did(name):
    signature = ps.load(STORED / f"{name}.json")
    samples = pd.read_csv(STORED / "samples.tsv", sep="\t", index_col=0)
    expected = pd.read_csv(STORED / f"{name}.tsv", sep="\t", index_col=0)
    pd.testing.assert_frame_equal(signature.predict_frame(samples), expected, rtol=1e-12, check_dtype=False)
    assert json.loads(signature.to_json()) == json.loads((STORED / f"{name}.json").read_text())


def test_genes_are_matched_by_name_and_the_panel_is_enough():
    signature = fitted(X)
    expected = signature.predict_proba(X)
    assert signature.required_genes == signature.genes
    np.testing.assert_array_equal(signature.predict_proba(X[signature.genes[::-1]]), expected)
    np.testing.assert_array_equal(signature.predict_proba(X.assign(extra=1.0)), expected)


@pytest.mark.parametrize("normalize", ["auto", "rank", "quantile"])
def test_a_within_sample_step_needs_more_than_the_panel(normalize):
    signature = fitted(COUNTS, normalize=normalize)
    expected = signature.predict_proba(COUNTS)
    assert signature.required_genes == sorted(X.columns)
    np.testing.assert_array_equal(signature.predict_proba(COUNTS.assign(extra=10**6)), expected)
    np.testing.assert_array_equal(signature.predict_proba(COUNTS.iloc[3]), expected[3:4])
    with pytest.raises(ps.InputError, match="not only the panel"):
        signature.predict_proba(COUNTS[signature.genes])


def test_counts_become_voom_log_cpm():
    signature = fitted(COUNTS)
    expected = np.log2((COUNTS + 0.5).div(COUNTS.sum(axis=1) + 1, axis=0) * 1e6)
    np.testing.assert_allclose(signature.preprocessing.expression(COUNTS).T, expected[signature.genes])


def test_quantile_normalisation_maps_ranks_to_the_mean_sorted_sample_and_averages_ties():
    preprocessing = fitted(X, normalize="quantile", l1_ratio=0).preprocessing
    target = np.sort(X, axis=1).mean(axis=0)
    sample = pd.DataFrame([np.r_[0, 0, np.arange(2, 60)]], columns=preprocessing.genes.names)
    np.testing.assert_allclose(preprocessing.expression(sample)[:, 0], np.r_[[target[:2].mean()] * 2, target[2:]])


def test_a_rank_model_ignores_the_units():
    signature = fitted(X, normalize="rank")
    np.testing.assert_array_equal(signature.predict_proba(3 * 2**X), signature.predict_proba(X))


@pytest.mark.parametrize("other", [2**X, X - 8, X * np.log10(2), X + 4], ids=["unlogged", "z", "log10", "shifted"])
@pytest.mark.parametrize("n_samples", [1, 50])
def test_another_scale_is_refused(other, n_samples):
    with pytest.raises(ps.InputError, match="another scale"):
        fitted(X).predict(other[:n_samples])


@pytest.mark.parametrize("other", [X + 1.5, 8 + (X - 8) / 10], ids=["shifted", "squeezed"])
def test_a_doubtful_scale_is_never_silent(other):
    with pytest.warns(ps.PathsieveWarning, match="another scale"):
        fitted(X).predict(other)


def test_absent_genes_are_weighed():
    signature = fitted(X)
    weakest = signature.to_frame()["gene"].iloc[-1]
    with pytest.warns(ps.PathsieveWarning, match="lack 1 of"):
        signature.predict(X.drop(columns=weakest))
    with pytest.raises(ps.InputError, match="At most 25% may be missing"):
        signature.predict(X.drop(columns=["G00", "G01"]))


def test_contributions_add_up_to_the_linear_predictor():
    table = genes(300).assign(age=np.arange(300.0))
    outcome = classes((table[SETS["set0"]] - 8).sum(axis=1) + 2 * (table["G00"] - 8) * (table["G01"] - 8))
    signature = ps.SieveClassifier(gene_sets=SETS, covariates=["age"], cv=3).fit(table, outcome).signature_
    parts = signature.explain(table[:3])
    totals = parts[parts["kind"] != "pathway"].groupby("sample")["contribution"].sum()
    np.testing.assert_allclose(totals, signature.linear_predictor(table[:3])[:, 0])
    assert set(parts["kind"]) == {"intercept", "gene", "pair", "covariate", "pathway"}
    in_pathways = set().union(*signature.pathways.values())
    shares = parts["name"].map(lambda name: np.mean([gene in in_pathways for gene in name.split(" x ")]))
    assert parts["contribution"][parts["kind"] == "pathway"].sum() == pytest.approx(shares @ parts["contribution"])


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "model.json").write_text('{"format": "pathsieve-signature", "version": 2}')
    with pytest.raises(ps.InputError, match="Upgrade"):
        ps.load(tmp_path / "model.json")


@pytest.mark.parametrize("rounding", [-1e-12, 0, 1e-12])
def test_the_larger_of_two_tied_balanced_classes_is_called(rounding):
    outcome = Classes(["a", "b", "c"], [0.2, 0.5, 0.3], balanced=True)
    eta = np.log(outcome.shares) + np.array([[rounding, 0, -1], [0.001, 0, -1]])
    assert outcome.call(outcome.probabilities(eta)).tolist() == ["b", "a"]
