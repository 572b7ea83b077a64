from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cohorts import SETS, classes, genes, signal, times

import pathsieve as ps
from pathsieve.numerics import sieve_search, sieve_terms
from pathsieve.numerics.global_test import global_test
from pathsieve.numerics.sieve_search import Search
from pathsieve.numerics.sieve_terms import Structure, TermSpace


def sieve(**parameters):
    return ps.SieveClassifier(cv=5, **parameters)


def test_it_finds_the_pathways_and_pairs_of_the_published_design():
    cohort = ps.simulate_ogs(2, 1500, random_state=0)
    model = sieve(gene_sets=cohort.gene_sets).fit(cohort.X[:500], cohort.y[:500])
    true_pairs = {(gene, partner) for gene, partner in cohort.effects[["gene", "partner"]].to_numpy() if partner}
    assert model.score(cohort.X[500:], cohort.y[500:]) > 0.88
    assert true_pairs <= set(model.signature_.pairs)
    assert set(model.pathways_["pathway"][:4]) == {"set01", "set04", "set13", "set18"}


def test_useless_sets_lose_no_gene_outside_them():
    X = genes(300)
    model = sieve(gene_sets=SETS).fit(X, classes(3 * (X["G28"] - X["G29"])))
    assert {"G28", "G29"} <= set(model.signature_.genes)
    assert len(model.signature_.genes) <= 8
    assert not model.chosen_["pathways"]


def test_ridge_is_not_tried_where_broader_nets_clearly_lose(monkeypatch):
    X = genes(1000, 150)
    y = classes(3 * (X["G28"] - X["G29"]))
    quick = sieve(pairs=False).fit(X, y)
    monkeypatch.setattr("pathsieve.estimators.sieve.DECISIVE_DEVIANCE", np.inf)
    thorough = sieve(pairs=False).fit(X, y)
    assert set(thorough.tables_["tuning"]["candidate"]) - set(quick.tables_["tuning"]["candidate"]) == {"ridge"}
    assert quick.signature_.terms == thorough.signature_.terms


def test_a_diffuse_signal_gets_a_broad_signature_unless_it_is_capped():
    X = genes(200, 150)
    X += np.random.default_rng(1).normal(size=(200, 15))[:, np.arange(150) % 15] * 0.3
    y = classes((X - 8).sum(axis=1) / 6)
    assert sieve().fit(X, y).chosen_["ridge_share"] > 0
    assert 0 < len(sieve(max_genes=12).fit(X, y).signature_.genes) <= 12


@pytest.mark.filterwarnings("ignore::pathsieve.PathsieveWarning")
@pytest.mark.parametrize("seed", range(4))
def test_noise_gives_a_nearly_empty_signature(seed):
    X = genes(100, 600, seed)
    assert len(sieve().fit(X, classes(0 * X["G00"], seed)).signature_.genes) <= 10


def test_among_many_genes_it_pairs_the_active_ones_and_the_edges_of_the_network(monkeypatch):
    monkeypatch.setattr(sieve_terms, "PAIRED_GENES", 12)
    X = genes(400, 520) - 8
    y = classes(2 * (X["G00"] + X["G01"] + X["G00"] * X["G01"] + X["G300"] * X["G400"]))
    assert ("G00", "G01") in sieve().fit(X, y).signature_.pairs
    with_network = sieve(network=[("G400", "G300"), ("G07", "G08")]).fit(X, y)
    assert {("G00", "G01"), ("G300", "G400")} <= set(with_network.signature_.pairs)


def test_an_effect_in_one_subtype_is_kept_to_it():
    X = genes(400).assign(histology=np.resize(["AC", "SCC"], 400))
    y = times(2 * (X["G00"] - 8) + 3 * (X["G01"] - 8) * (X["histology"] == "SCC"))
    model = ps.SieveSurvival(subtype="histology", gene_sets=SETS, cv=5).fit(X, y)
    change = pd.Series(model.predict(X.assign(G01=9.0)) - model.predict(X.assign(G01=8.0)), X["histology"])
    assert change["SCC"].mean() > 1
    assert abs(change["AC"].mean()) < 0.2
    assert ("G01", "histology=SCC") in {(term.gene, term.partner) for term in model.signature_.terms}


def test_a_diffuse_signal_may_differ_between_subtypes():
    X, sign = genes(900, 150), np.resize([1, -1], 900)
    X += np.random.default_rng(1).normal(size=(900, 1)) * 0.2
    y = classes(sign * (X - 8).sum(axis=1) / 12)
    X["histology"] = np.where(sign > 0, "AC", "SCC")
    model = sieve(subtype="histology").fit(X[:300], y[:300])
    assert "ridge with subtype-specific effects" in model.chosen_["model"]
    assert model.score(X[300:], y[300:]) > 0.75


def test_covariates_are_not_penalised():
    X = genes(200).assign(age=np.random.default_rng(5).normal(60, 10, 200))
    terms = sieve(covariates=["age"], max_genes=3).fit(X, classes(signal(X))).signature_.to_frame()
    assert "age" in set(terms["gene"])


def test_a_fold_learns_no_weight_or_pair_from_its_held_out_outcomes(monkeypatch):
    monkeypatch.setattr(sieve_terms, "ALL_PAIRS_UP_TO", 0)
    monkeypatch.setattr(sieve_terms, "PAIRED_GENES", 12)
    # The folds share only lambda, so it is fixed here.
    monkeypatch.setattr(sieve_search, "_lambdas", lambda *_: np.array([0.05]))
    X = genes()
    training = sieve()._prepare(X, classes(signal(X)), None, None).training
    flipped = np.where(training.folds[0].test, 1 - training.loss.outcome, training.loss.outcome)

    def learned(outcome, fold):
        search = Search(TermSpace(replace(training, loss=training.loss._replace(outcome=outcome)), []))
        paired = search.tune(Structure(pairs=True), search.tune(Structure()))
        state = search.tune(paired.structure, paired, scale=0.3).folds[fold]
        return state.products.columns.tolist(), state.sizes.tolist()

    assert learned(flipped, 0) == learned(training.loss.outcome, 0)
    assert learned(flipped, 1) != learned(training.loss.outcome, 1)


def test_the_global_test_holds_its_level_and_finds_a_diffuse_signal():
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(80, 60)) + rng.normal(size=60)).astype(np.float32)
    X -= X.mean(axis=1, keepdims=True)

    def p_value(outcome):
        return global_test(X, (outcome - outcome.mean())[None], None, rng)

    assert np.mean([p_value(rng.normal(size=60)) <= 0.1 for _ in range(300)]) == pytest.approx(0.1, abs=0.05)
    assert p_value(X.mean(axis=0) + rng.normal(size=60)) < 0.01
