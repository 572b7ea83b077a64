import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import pathsieve as ps
from pathsieve.numerics.differential import moderated_t
from pathsieve.numerics.permutation import draw_orders
from pathsieve.numerics.sam_gs import sam_gs

P53_SETS = ["p53Pathway", "p53hypoxiaPathway", "radiation_sensitivity", "P53_UP", "P53_DOWN"]


def slow_d(X, y, s0):
    squares = sum(((X[rows] - X[rows].mean(axis=0)) ** 2).sum(axis=0) for rows in (y, ~y))
    error = np.sqrt((1 / y.sum() + 1 / (~y).sum()) * squares / (len(y) - 2))
    return (X[y].mean(axis=0) - X[~y].mean(axis=0)) / (error + s0)


@pytest.mark.parametrize("n_samples", [6, 20])  # With 6, many permutations repeat the real labels.
def test_tests_and_cores_equal_the_obvious_loop(n_samples):
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((n_samples, 30)), np.arange(n_samples) < n_samples // 3
    X[y, :4] += 2
    sets = [np.sort(rng.choice(30, size, replace=False)) for size in (1, 2, 5, 9, 20, 30)]
    orders, weights = draw_orders(200, n_samples, None, rng), rng.uniform(1, 4, 30)
    tests = sam_gs(X, y, sets, orders, weights)
    real = weights * slow_d(X, y, tests.s0) ** 2
    permuted = np.array([weights * slow_d(X, y[order], tests.s0) ** 2 for order in orders])
    for number, members in enumerate(sets):
        ranked = members[np.argsort(-real[members])]
        p = [
            (1 + np.sum(permuted[:, ranked[k:]].sum(axis=1) >= real[ranked[k:]].sum() - 1e-9)) / 201
            for k in range(len(ranked))
        ]
        assert tests.p[number] == pytest.approx(p[0])
        assert tests.statistics[number] == pytest.approx(real[members].sum())
        for cutoff in (0.01, 0.3, 1.0):
            size = next((k for k in range(1, len(p)) if p[k] > cutoff), len(p))
            assert tests.core_genes(np.arange(len(sets)) == number, cutoff).tolist() == sorted(ranked[:size])


@pytest.mark.parametrize(
    ("is_logged", "s0", "d", "statistics"),
    [
        (True, 0.05561, {"BAX": 4.481, "ZNF44": 3.798, "CDKN1A": 3.552}, [53.540, 52.524, 68.544, 91.892, 14.179]),
        (False, 0.22106, {"CDKN1A": 5.944, "BAX": 5.826, "DDB2": 4.158}, [103.473, 102.268, 120.195, 165.488, 14.756]),
    ],
)
def test_p53_statistics(read_cohort, data_folder, is_logged, s0, d, statistics):
    X, samples = read_cohort("p53_cell_lines")
    model = ps.SAMGSRClassifier(gene_sets=data_folder / "p53_cell_lines" / "pathways.gmt", normalize="none", cv=2)
    model.fit(X if is_logged else 2**X, samples["p53"])
    top = model.tables_["gene_statistics"][:3].set_index("gene")
    assert top["s0"].iloc[0] == pytest.approx(s0, rel=2e-4)
    assert top["d"].abs().to_dict() == pytest.approx(d, abs=1e-3)
    assert model.pathways_.set_index("pathway")["statistic"][P53_SETS].tolist() == pytest.approx(statistics, rel=1e-4)
    assert set(P53_SETS[:4]) <= set(model.pathways_["pathway"][:5])


@pytest.mark.parametrize("case", ["unequal", "equal"])
def test_moderated_t_equals_limma(reference, case):
    expected = reference["moderated"][case]
    t, p = moderated_t(np.array(expected["values"]).T, np.arange(9) >= 5)
    np.testing.assert_allclose(t, expected["t"], rtol=1e-7, atol=1e-12)
    np.testing.assert_allclose(p, expected["p"], rtol=1e-7)


def test_orders_move_whole_groups():
    groups = np.array([5, 5, 1, 2, 1, 2, 7, 8, 9, 9, 9])
    orders = draw_orders(200, len(groups), groups, np.random.default_rng(0))
    assert (np.sort(orders, axis=1) == np.arange(len(groups))).all()
    assert ((groups[orders][:, :, None] == groups[orders][:, None, :]) == (groups[:, None] == groups)).all()
    assert set(orders[:, 0]) == set(range(6))


def test_replicates_do_not_make_noise_significant(draw_classes, sets):
    X, _ = draw_classes(20, n_classes=1)
    patients = np.repeat(np.arange(20), 5)
    X, y = X.iloc[patients], patients % 2
    assert ps.SAMGSRClassifier(gene_sets=sets).fit(X, y).pathways_["p"].median() < 0.01
    assert ps.SAMGSRClassifier(gene_sets=sets).fit(X, y, groups=patients).pathways_["p"].median() > 0.2
    assert ps.ModeratedTSVMClassifier().fit(X, y, groups=patients).tables_["gene_statistics"]["q"].min() > 0.05


def test_equal_weights_reproduce_samgsr(draw_classes, sets):
    X, y = draw_classes()
    ring = list(zip(X.columns, np.roll(X.columns, 1), strict=True))
    plain, weighted = (ps.SAMGSRClassifier(gene_sets=sets, network=network).fit(X, y) for network in (None, ring))
    assert weighted.signature_.terms == plain.signature_.terms
    assert weighted.pathways_.drop(columns="statistic").equals(plain.pathways_.drop(columns="statistic"))
    np.testing.assert_allclose(weighted.pathways_["statistic"], 3 * plain.pathways_["statistic"])


def test_a_hub_leads_its_core(draw_classes, sets):
    X, y = draw_classes()
    first, second = ps.SAMGSRClassifier(gene_sets=sets).fit(X, y).pathways_["core_genes"][0][:2]
    star = [(second, f"other{number}") for number in range(50)]
    assert ps.SAMGSRClassifier(gene_sets=sets, network=star).fit(X, y).pathways_["core_genes"][0][:2] == (second, first)


def test_it_selects_for_another_model(draw_classes, sets):
    X, y = draw_classes()
    pipeline = make_pipeline(ps.SAMGSRClassifier(gene_sets=sets, alpha=0.001), LogisticRegression()).fit(X, y)
    kept = pipeline[0].get_feature_names_out().tolist()
    assert {"g00", "g01"} <= set(kept) <= set(sets["s0"])
    np.testing.assert_array_equal(pipeline[0].transform(X.iloc[:, ::-1]), X[kept])
    assert pipeline.score(*draw_classes(seed=1)) > 0.85
    with pytest.raises(ps.InputError, match="g00"):
        pipeline[0].transform(X.drop(columns="g00"))


def test_too_few_permutations_are_reported(draw_classes, sets):
    with pytest.warns(ps.PathsieveWarning, match="n_permutations=199"):
        ps.SAMGSRClassifier(gene_sets=sets, alpha=0.05, significance="q", n_permutations=150).fit(
            *draw_classes(n_samples=40, seed=2)
        )
