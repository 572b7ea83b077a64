"""The methods that learn modules or networks from the training rows, and their baselines."""

import warnings
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import pathsieve as ps
from pathsieve.estimators import modules, ramrsgl
from pathsieve.estimators.baselines import Model
from pathsieve.numerics.denoised import learning_from
from pathsieve.numerics.design import make_design
from pathsieve.numerics.elastic_net import elastic_net
from pathsieve.numerics.losses import class_loss
from pathsieve.numerics.training import Fold, Training

SIGNATURE_METHODS = [
    ps.RAMRSGLClassifier(cv=3, alpha=0.8),
    ps.RAMRSGLClassifier(cv=3, alpha=0.8, fit_on="denoised", noise_weights="absolute"),
    *(ps.ModuleLassoClassifier(cv=3, alpha=0.8, variant=variant) for variant in ("l1-mr", "mrgl", "mrsgl", "amrsgl")),
    ps.HomoNetClassifier(cv=3, n_genes=10),
    ps.HeteNetClassifier(cv=3, n_genes=10),
    ps.SISGroupLassoClassifier(cv=3),
]
BASELINES = [ps.BaselineClassifier(model=model, cv=2) for model in get_args(Model)]


def short(model):
    return getattr(model, "variant", getattr(model, "model", type(model).__name__))


def cohort(n_samples=60, n_classes=3, seed=0):
    """Three modules of 25 genes, and 15 genes of noise. Each class raises one module."""
    rng, y = np.random.default_rng(seed), np.arange(n_samples) % n_classes
    activity = rng.normal(size=(n_samples, 3)) + 4 * np.eye(3)[y]
    X = (
        8
        + np.hstack([np.repeat(activity, 25, axis=1), np.zeros((n_samples, 15))])
        + rng.normal(0, 0.6, (n_samples, 90))
    )
    return pd.DataFrame(X, columns=[f"g{at:02}" for at in range(90)]), np.array(["a", "b", "c"])[y]


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("method", SIGNATURE_METHODS, ids=short)
def test_a_saved_signature_predicts_new_samples_one_at_a_time(method, n_classes, tmp_path):
    model, (X, y) = clone(method).fit(*cohort(n_classes=n_classes)), cohort(n_classes=n_classes, seed=1)
    assert model.score(X, y) > 0.85
    model.signature_.save(tmp_path / "model.json")
    alone = ps.load(tmp_path / "model.json").predict_proba(X.iloc[[4]][model.signature_.genes])
    np.testing.assert_array_equal(alone[0], model.predict_proba(X)[4])
    assert list(model.tables_["tuning"])[-2:] == ["lambda", "deviance"]


@pytest.mark.parametrize("method", SIGNATURE_METHODS, ids=short)
def test_threads_and_the_order_of_genes_change_nothing(method):
    X, y = cohort()
    first, second = clone(method).fit(X, y), clone(method).set_params(n_jobs=2).fit(X.iloc[:, ::-1], y)
    pd.testing.assert_frame_equal(first.signature_.to_frame(), second.signature_.to_frame())


@pytest.mark.parametrize("balance", ["weights", "rose"])
@pytest.mark.parametrize("method", [*SIGNATURE_METHODS, BASELINES[0], BASELINES[1]], ids=short)
def test_covariates_and_balancing(method, balance):
    X, y = cohort(90)
    kept = (y != "c") | (np.arange(90) < 30)
    X = X.assign(age=np.random.default_rng(0).normal(60, 9, 90), sex=["f", "m"] * 45)
    model = clone(method).set_params(covariates=["age", "sex"], balance=balance).fit(X[kept], y[kept])
    assert np.mean(model.predict(X[~kept]) == "c") > 0.7
    assert not np.allclose(model.predict_proba(X), model.predict_proba(X.assign(age=60.0)), rtol=1e-7, atol=0)


@pytest.mark.filterwarnings("ignore::pathsieve.PathsieveWarning")
@pytest.mark.parametrize("method", [*SIGNATURE_METHODS, *BASELINES], ids=short)
def test_shuffled_labels_give_chance(method):
    X, y = cohort(120)
    shuffled = np.random.default_rng(0).permutation(y)
    assert (
        abs(cross_val_score(method, X, shuffled, cv=2, error_score="raise").mean() - 1 / 3) < 0.13
    )  # 3 standard errors


@pytest.mark.filterwarnings("ignore::pathsieve.PathsieveWarning")
@pytest.mark.parametrize("method", SIGNATURE_METHODS[-3:], ids=short)
def test_tuning_is_not_flattered_by_the_screen(method):
    X, y = np.random.default_rng(0).normal(size=(60, 2000)), np.arange(60) % 2
    n_models = 2 if isinstance(method, ps.HeteNetClassifier) else 1
    assert clone(method).fit(X, y).tables_["tuning"]["deviance"].min() > 0.9 * n_models * 2 * np.log(2)


@pytest.mark.parametrize("method", BASELINES, ids=short)
def test_a_baseline_is_tuned_and_matches_genes_by_name(method):
    model, (X, y) = clone(method).fit(*cohort()), cohort(seed=1)
    assert model.chosen_ and not hasattr(model, "signature_")
    assert model.score(X.iloc[:, ::-1], y) > 0.85
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    with pytest.raises(ps.InputError):
        model.predict(X.iloc[:, :10])


@pytest.mark.parametrize("method", [SIGNATURE_METHODS[0], SIGNATURE_METHODS[4]], ids=short)
def test_each_class_has_modules_that_hold_every_gene_once(method):
    X, y = cohort()
    model = clone(method).fit(X, y)
    assert list(model.tables_["modules"]) == ["target", "module", "gene"]
    assert model.modules_.groupby("target")["gene"].agg(sorted).tolist() == [list(X)] * 3
    assert set(model.pathways_["pathway"]) <= set(model.modules_["module"])
    assert set(model.pathways_["signature_genes"].sum()) == set(model.signature_.genes)


def test_any_method_takes_modules_as_gene_sets():
    model = ps.PenalizedClassifier(gene_sets="modules", ungrouped="drop", cv=3).fit(*cohort())
    found = {frozenset(int(gene[1:]) // 25 for gene in genes) - {3} for genes in model.pathways_["signature_genes"]}
    assert found == {frozenset([0]), frozenset([1]), frozenset([2])}
    assert model.pathways_["pathway"].str.fullmatch(r"module \d \(g\d\d\)").all()


def test_finding_no_module_is_reported():
    X, y = cohort()
    with pytest.warns(ps.PathsieveWarning, match="no co-expression module"):
        ps.PenalizedClassifier(gene_sets="modules", cv=3).fit(X[["g00", "g30", "g60"]], y)


@pytest.mark.parametrize(
    "method", [ps.RAMRSGLClassifier(), ps.ModuleLassoClassifier(), ps.OGSClassifier(gene_sets="modules")], ids=short
)
def test_too_many_genes_to_cluster_are_refused(method):
    X = np.random.default_rng(0).normal(size=(8, modules.MOST_CLUSTERED_GENES + 1))
    with pytest.raises(ps.InputError, match=r"at most 25,000 genes.*top_genes"):
        method.fit(X, np.arange(8) % 2)


def test_threads_do_not_multiply_the_memory_of_large_clusterings():
    assert [modules.clusterings_at_once(n_genes, 8) for n_genes in (3000, 12_000, 20_000)] == [8, 4, 1]


def test_clustering_that_does_not_converge_is_reported(monkeypatch):
    monkeypatch.setattr(ramrsgl, "MOST_ITERATIONS", 5)
    with pytest.warns(ps.PathsieveWarning, match="did not converge in 5 iterations"):
        clone(SIGNATURE_METHODS[0]).fit(*cohort())


@pytest.mark.parametrize(
    ("kind", "ratios"), [("absolute", [2, 5]), ("relative", [2, 5 / 4]), ("inverse", [1 / 2, 1]), ("none", [1, 1])]
)
def test_noise_weights(kind, ratios):
    weights = ramrsgl.noise_weights(np.array([[1.0, 3.0], [1.0, -2.0]]), np.array([1.0, 4.0]), kind)
    np.testing.assert_allclose(weights, np.array(ratios) / np.mean(ratios))


def test_a_fit_to_denoised_rows_predicts_the_measured_ones():
    denoised, measured = np.random.default_rng(0).normal(size=(2, 30, 4))
    is_test = np.arange(30) < 9
    loss, folds = class_loss(np.arange(30) % 2, 2), [Fold(~is_test, is_test)]
    fits = []
    for training in (
        learning_from(denoised, Training(measured, 4, loss, folds, 0)),
        Training(denoised, 4, loss, folds, 0),
    ):
        path = training.path(make_design(training.X), elastic_net(training, 1.0, np.ones(4)), 0)
        solution = path.settle_at(0.01, 1e-7)
        fits.append((path.coefficients(solution)[0], solution.eta[0, -30:]))
    np.testing.assert_allclose(fits[0][0], fits[1][0], atol=1e-5)
    np.testing.assert_allclose(fits[0][1], measured @ fits[0][0][:-1] + fits[0][0][-1], atol=1e-5)


def test_each_class_gets_the_network_of_its_own_samples():
    rng, y = np.random.default_rng(0), np.arange(600) % 3
    X = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("wxyz"))
    X.loc[y == 0, "x"] = 0.9 * X["w"] + 0.4 * X["x"]
    X.loc[y == 1, "z"] = 0.9 * X["y"] + 0.4 * X["z"]
    model = ps.HeteNetClassifier(cv=3).fit(X, y)
    assert model.tables_["network"].to_numpy().tolist() == [["0", "w", "x"], ["1", "y", "z"]]
    assert model.score(X, y) > 0.45  # The means are equal: only the edges can tell the classes apart.
    assert ps.HomoNetClassifier(cv=3).fit(X, y).network_.to_numpy().tolist() == [["", "w", "x"], ["", "y", "z"]]


@pytest.mark.parametrize(("method", "n_genes"), [(ps.HomoNetClassifier, 15), (ps.HeteNetClassifier, 7)])
def test_the_published_model_has_only_edges_and_stays_finite_under_separation(method, n_genes):
    X, y = cohort()
    with warnings.catch_warnings(action="error"):
        model = method(n_genes="published", main_effects=False, lambdas=1e-6).fit(X, y)
    terms = model.signature_.to_frame()
    assert {len(genes) for genes in model.screened_genes_.values()} == {n_genes}
    assert set(model.signature_.pairs) == set(zip(model.network_["gene_a"], model.network_["gene_b"], strict=True))
    assert terms["partner"].notna().all() and np.isfinite(terms["coefficient"]).all()


@pytest.mark.parametrize("method", SIGNATURE_METHODS[-3:], ids=short)
def test_the_screen_does_not_depend_on_the_names_of_classes(method):
    X, y = cohort()
    first, second = (clone(method).fit(X, labels).screened_genes_ for labels in (y, np.where(y == "a", "bb", y)))
    assert sorted(first.values() if isinstance(first, dict) else first) == sorted(
        second.values() if isinstance(second, dict) else second
    )


def test_the_sis_group_lasso_selects_a_term_for_all_classes_or_none():
    model = ps.SISGroupLassoClassifier(cv=3).fit(*cohort())
    assert len(model.screened_genes_) == 7
    assert np.all([term.coefficients for term in model.signature_.terms])


def test_fit_writes_the_modules_and_the_network(run, tmp_path):
    X, y = cohort()
    X.index = [f"s{at}" for at in X.index]
    X.T.to_csv(tmp_path / "x.tsv", sep="\t", index_label="gene")
    pd.DataFrame({"sample": X.index, "kind": y}).to_csv(tmp_path / "y.tsv", sep="\t", index=False)
    for method, table, columns in [("ramrsgl", "modules", "module\tgene"), ("hetenet", "network", "gene_a\tgene_b")]:
        options = ["--outcome", "kind", "--method", method, "--param", "cv=3", "--out", tmp_path / method]
        assert run("fit", tmp_path / "x.tsv", tmp_path / "y.tsv", *options)[0] == 0
        assert (tmp_path / method / f"{table}.tsv").read_text().startswith(f"target\t{columns}\n")
