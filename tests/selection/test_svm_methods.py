import cvxpy as cp
import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.svm import SVC

import pathsieve as ps
from pathsieve.numerics.calibrated_svm import Part
from pathsieve.numerics.radviz import anchor_angles, neighbour_agreement, project
from pathsieve.numerics.scad_svm import CONCAVITY, scad_svm

pytestmark = pytest.mark.filterwarnings("ignore:No gene was selected")


@pytest.fixture(params=["samgsr", "weighted", "moderated-t", "scad", "radviz"])
def model(request, sets):
    return {
        "samgsr": ps.SAMGSRClassifier(gene_sets=sets, n_permutations=200, core_cutoff=0.1),
        "weighted": ps.SAMGSRClassifier(gene_sets=sets, network=[("g00", "g30")], n_permutations=200, core_cutoff=0.1),
        "moderated-t": ps.ModeratedTSVMClassifier(),
        "scad": ps.SCADSVMClassifier(lambdas=(0.1, 0.25)),
        "radviz": ps.RadvizSVMClassifier(n_genes=(4, 6), n_projections=20),
    }[request.param].set_params(cv=3)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_planted_genes_are_found(model, draw_classes, n_classes):
    model.fit(*draw_classes(150, n_classes))
    assert set(["g00", "g01", "g06", "g07"][: 2 * n_classes - 2]) <= set(model.signature_.genes)
    assert model.score(*draw_classes(500, n_classes, seed=1)) > 0.78


def test_shuffled_outcomes_score_chance_without_confidence(model, draw_classes):
    (X, y), (new_X, new_y) = draw_classes(), draw_classes(2000, seed=1)
    model.fit(X, np.random.default_rng(0).permutation(y))
    new_y = np.random.default_rng(1).permutation(new_y)
    assert balanced_accuracy_score(new_y, model.predict(new_X)) == pytest.approx(0.5, abs=0.04)
    assert log_loss(new_y, model.predict_proba(new_X)) < 0.78
    assert model.score(*draw_classes(2000, seed=1)) < 0.7


def test_threads_and_gene_order_change_nothing(model, draw_classes):
    X, y = draw_classes()
    terms = model.fit(X, y).signature_.terms
    assert model.set_params(n_jobs=2).fit(X.iloc[:, ::-1], y).signature_.terms == terms


@pytest.mark.parametrize("balance", ["none", "weights", "rose"])
def test_probabilities_keep_the_real_shares(draw_classes, balance):
    model = ps.ModeratedTSVMClassifier(balance=balance).fit(*draw_classes(400, shares=[0.85, 0.15]))
    X, y = draw_classes(4000, seed=1, shares=[0.85, 0.15])
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.15, abs=0.03)
    assert (model.predict(X)[y == 1].mean() > 0.85) == (balance != "none")


def test_a_covariate_enters_unshrunk(draw_classes):
    X, y = draw_classes(1500)
    X["age"] = 60 + 10 * (np.random.default_rng(5).standard_normal(len(y)) + y)
    terms = ps.ModeratedTSVMClassifier(covariates=["age"], q=0.01).fit(X, y).signature_.to_frame().set_index("gene")
    assert terms["coefficient"]["age"] == pytest.approx(0.1, abs=0.025)


@pytest.mark.parametrize(
    "model", [ps.SAMGSRClassifier(gene_sets={"s": ["g20", "g21"]}, alpha=0.001), ps.ModeratedTSVMClassifier(q=1e-30)]
)
def test_nothing_significant_predicts_the_shares(model, draw_classes):
    X, y = draw_classes(shares=[0.7, 0.3])
    with pytest.warns(ps.PathsieveWarning, match="No gene was selected"):
        model.fit(X, y)
    assert model.signature_.genes == []
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], y.mean())


@pytest.mark.parametrize("n_genes", [10, 80])
def test_scad_ends_at_a_minimum_of_its_own_linearisation(n_genes):
    rng = np.random.default_rng(0)
    X, strength = rng.standard_normal((50, n_genes)), 0.1
    y, start = np.sign(X[:, 0] - X[:, 1] + rng.standard_normal(50)), np.full(n_genes, 0.1)
    slopes, intercept = scad_svm(X, y, np.ones(50), strength, start)
    kept = np.flatnonzero(slopes)
    assert {0, 1} <= set(kept)
    assert len(kept) < n_genes
    derivative = np.clip((CONCAVITY * strength - np.abs(slopes[kept])) / (CONCAVITY - 1), 0, strength)
    w, b = cp.Variable(len(kept)), cp.Variable()
    objective = cp.sum(cp.pos(1 - cp.multiply(y, X[:, kept] @ w + b))) / 50 + derivative @ cp.abs(w)
    least = cp.Problem(cp.Minimize(objective)).solve()
    w.value, b.value = slopes[kept], intercept
    assert objective.value == pytest.approx(least, abs=3e-3)


def test_amended_kernels_give_the_slopes_of_fresh_ones():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 12))
    part = Part(np.ones(60, dtype=bool), rng, X, (X[:, :3].sum(axis=1) > rng.normal(size=60))[None], np.ones(60))
    selections = [np.array(genes, dtype=int) for genes in ([0, 1, 2, 7], [], [0, 1], [1, 5, 6], [0, 1], range(12))]
    for genes, slopes in zip(selections, part.svm_slopes(selections, 1.0), strict=True):
        expected = np.zeros((1, 12))
        if len(genes):
            expected[:, genes] = SVC(kernel="linear", tol=1e-6).fit(X[:, genes], part.is_member[0]).coef_
        np.testing.assert_allclose(slopes, expected, atol=0.05)


def test_radviz_geometry():
    np.testing.assert_allclose(
        project(np.array([[0, 0.3, 0, 0], [1, 1, 0, 0], [0, 0, 0, 0]]), anchor_angles(4)),
        [[0, 1], [0.5, 0.5], [0, 0]],
        atol=1e-12,
    )
    line = np.column_stack([[0, 1, 10, 11], np.zeros(4)])
    assert neighbour_agreement(line, np.array([0, 0, 1, 1])) == 0.5


def test_the_radviz_table_spans_the_training_values(draw_classes):
    X, y = draw_classes()
    model = ps.RadvizSVMClassifier(n_genes=4, n_projections=10).fit(X, y)
    table = model.tables_["radviz"].set_index("gene")
    assert sorted(table.index) == model.signature_.genes
    np.testing.assert_allclose(table["angle"], np.pi / 2 * np.arange(4))
    np.testing.assert_allclose(table[["low", "high"]].T, X[table.index].agg(["min", "max"]))


def test_a_fold_may_hold_out_nothing(draw_classes):
    X, y = draw_classes(100)
    rows = np.arange(100)
    splits = [(rows[rows % 3 != k], rows[rows % 3 == k]) for k in range(4)]
    with_empty, without = (ps.ModeratedTSVMClassifier(cv=cv).fit(X, y) for cv in (splits, splits[:3]))
    assert with_empty.signature_.terms == without.signature_.terms != []
