import numpy as np
import pandas as pd
import pytest

import pathsieve as ps

pytestmark = pytest.mark.filterwarnings("ignore:No gene was selected")

PLANTED = {
    ("g00", "type=A"),
    ("g01", "type=A"),
    ("g06", "type=B"),
    ("g07", "type=B"),
    ("g12", "type=A"),
    ("g12", "type=B"),
}
CLINICAL = {"subtype": "type", "covariates": ["age"]}


@pytest.fixture(params=["plain", "forward", "backward", "tgdr", "lasso"])
def model(request, sets):
    if request.param in ("tgdr", "lasso"):
        return (
            ps.CoxTGDRSurvival(tau=(0.5, 1.0), step=0.05) if request.param == "tgdr" else ps.SubtypeLassoSurvival()
        ).set_params(cv=3, **CLINICAL)
    return ps.CoxFilterSurvival(order=request.param, gene_sets=None if request.param == "plain" else sets, **CLINICAL)


def test_planted_effects_lead_the_signature(model, draw_survival, tmp_path):
    terms = model.fit(*draw_survival(500)).signature_.to_frame().dropna()
    assert set(terms[["gene", "partner"]][:6].itertuples(index=False, name=None)) == PLANTED
    X, y = draw_survival(1000, seed=1)
    assert model.score(X, y) > 0.77
    model.signature_.save(tmp_path / "model.json")
    np.testing.assert_array_equal(ps.load(tmp_path / "model.json").predict(X), model.predict(X))


def test_shuffled_outcomes_score_chance(model, draw_survival):
    X, y = draw_survival()
    model.fit(X, np.random.default_rng(0).permutation(y))
    assert model.score(*draw_survival(2000, seed=1)) == pytest.approx(0.5, abs=0.06)


def test_threads_and_gene_order_change_nothing(model, draw_survival):
    X, y = draw_survival(150)
    terms = model.fit(X, y).signature_.terms
    assert model.set_params(n_jobs=2).fit(X.iloc[:, ::-1], y).signature_.terms == terms


def test_covariates_and_subtype_levels_are_unshrunk(model, draw_survival):
    X, y = draw_survival(1500, risk=lambda X: 0.05 * (X["age"] - 60) + (X["type"] == "B") + 0.3 * X["g00"])
    terms = model.fit(X, y).signature_.to_frame().set_index("gene")["coefficient"]
    assert terms["age"] == pytest.approx(0.05, abs=0.008)
    assert terms["type=B"] - terms["type=A"] == pytest.approx(1, abs=0.15)


def test_a_subtype_without_events_is_named(model, draw_survival):
    X, y = draw_survival()
    y["event"] &= X["type"] != "B"
    with pytest.raises(ps.InputError, match="Subtype 'B' of 'type' has no events"):
        model.fit(X, y)


def test_without_a_subtype_all_samples_are_one(model, draw_survival):
    X, y = draw_survival(risk=lambda X: X["g00"])
    terms = model.set_params(subtype=None).fit(X.drop(columns="type"), y).signature_.to_frame()
    assert terms["gene"][0] == "g00"
    assert terms["partner"].isna().all()


def test_labels_and_the_test_of_difference(draw_survival, sets):
    model = ps.CoxFilterSurvival(order="forward", gene_sets=sets, strata="type", **CLINICAL).fit(*draw_survival(600))
    for table, names in (("gene_effects", ["g00", "g06", "g12"]), ("set_effects", ["s0", "s1", "s2"])):
        effects = model.tables_[table].set_index([model.tables_[table].columns[0], "subtype"]).loc[names]
        assert effects["label"].tolist() == ["specific"] * 4 + ["shared"] * 2
        assert effects["selected"].tolist() == [True, False, False, True, True, True]
        assert (effects["q_differ"] < 0.01).tolist() == [True] * 4 + [False] * 2
        assert (effects["effect"] > 2 * effects["standard_error"])[effects["selected"]].all()
    assert set(model.signature_.pathways) == {"s0", "s1", "s2"}


def test_only_the_published_set_test_passes_noise():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.standard_normal((180, 4000))).add_prefix("g").assign(type=rng.choice(["A", "B"], 180))
    y = ps.survival(rng.exponential(size=180), rng.random(180) < 0.5)
    sets = {f"s{first}": X.columns[first : first + 20] for first in range(0, 4000, 20)}
    model = ps.CoxFilterSurvival(order="forward", gene_sets=sets, subtype="type")
    with pytest.warns(ps.PathsieveWarning, match="none is significant"):
        effects = model.fit(X, y).tables_["set_effects"]
    assert model.signature_.genes == []
    assert 0.02 < (effects["p"] <= 0.05).mean() < 0.08
    assert abs((effects["effect"] / effects["standard_error"]).mean()) < 0.3
    with pytest.warns(ps.PathsieveWarning, match="circular"):
        assert (model.set_params(set_test="wald").fit(X, y).tables_["set_effects"]["p"] <= 0.05).mean() > 0.9


def test_a_patient_counts_once(draw_survival):
    X, y = draw_survival(100)
    X["age"] = X["age"].round()
    patients = np.r_[0:100, 0:100]
    once = ps.CoxFilterSurvival(**CLINICAL).fit(X, y).tables_["gene_effects"]
    twice = ps.CoxFilterSurvival(**CLINICAL).fit(X.iloc[patients], y[patients], groups=patients).tables_["gene_effects"]
    pd.testing.assert_frame_equal(once, twice)


def test_tuning_passes_over_cutoffs_that_keep_nothing_or_everything(draw_survival, sets):
    model = ps.CoxFilterSurvival(order="backward", gene_sets=sets, gene_q=(1e-40, 0.05, 1.0), set_q=1.0, **CLINICAL)
    assert model.fit(*draw_survival()).chosen_["gene_q"] == 0.05
    assert model.tables_["cutoffs"]["c_index"][0] == 0.5


def test_tau_runs_from_dense_to_sparse(draw_survival):
    X, y = draw_survival()
    with pytest.warns(ps.PathsieveWarning, match="still rising"):
        dense, sparse = (ps.CoxTGDRSurvival(tau=tau, max_steps=1, **CLINICAL).fit(X, y) for tau in (0, 1))
    assert len(dense.signature_.genes) == 60
    assert sparse.signature_.to_frame().dropna()["partner"].sort_values().tolist() == ["type=A", "type=B"]


@pytest.mark.parametrize("settings", [{"order": "forward"}, {"gene_sets": "hallmark"}])
def test_order_and_sets_must_agree(draw_survival, settings):
    with pytest.raises(ps.InputError, match="gene_sets"):
        ps.CoxFilterSurvival(**settings, **CLINICAL).fit(*draw_survival(50))
