from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from cohorts import classes, genes, signal, times
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

import pathsieve as ps
from pathsieve import plot
from pathsieve.evaluation.scoring import ClassScorer
from pathsieve.plot.style import FittedFigure

X = genes()


def own_axes():
    return FittedFigure().add_axes((0, 0, 1, 1))


def overlapping(texts):
    boxes = [text.get_window_extent() for text in texts]
    return sum(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_a_callers_axes_is_returned_and_keeps_its_size():
    ax = Figure(figsize=(3, 2)).add_subplot()
    terms = pd.DataFrame({"target": "t", "gene": list("abcde"), "partner": None, "coefficient": [1, -3, 2, 0.1, -1]})
    assert plot.coefficients(terms, n_each=2, ax=ax) is ax
    assert [label.get_text() for label in ax.get_yticklabels()] == list("caeb")
    assert ax.figure.get_size_inches().tolist() == [3, 2]
    with pytest.raises(ps.InputError, match="nothing"):
        plot.coefficients(terms[:0], ax=ax)


def test_the_area_under_the_drawn_curve_is_the_auc():
    y, chance = classes(signal(X)), 1 / (1 + np.exp(8 - X["G00"].round(1)))
    predictions = pd.DataFrame({"truth": y, "p_normal": 1 - chance, "p_tumour": chance})
    curve = plot.curve_table(predictions, ClassScorer(["normal", "tumour"]))
    assert np.trapezoid(curve["sensitivity"], curve["x"]) == pytest.approx(roc_auc_score(y, chance), abs=0.005)


def test_the_numbers_at_risk_count_those_still_followed():
    y = times(signal(X))
    ax = plot.kaplan_meier(plot.kaplan_meier_table(y["time"], y["event"], ["all"] * len(y)), ax=own_axes())
    shown = [int(text.get_text()) for text in ax.texts if text.get_text().isdigit()]
    assert shown == [(y["time"] >= tick).sum() for tick in ax.get_xticks()]


def test_the_heat_map_sorts_samples_and_genes_whatever_they_are_called():
    table = plot.heatmap_table(pd.DataFrame({"group": [1, 0, 1, 0], "sample": [0, 1, 0, 1]}), list("baba"))
    assert table.index.tolist() == [(1, "a"), (3, "a"), (0, "b"), (2, "b")]
    assert list(table) == ["sample", "group"]


def test_the_venn_diagram_counts_each_region():
    ax = plot.venn(plot.venn_table({"A": "abcd", "B": "cdefg", "C": "dh"}), ax=own_axes())
    assert [text.get_text() for text in ax.texts] == ["A (4)", "B (5)", "C (2)", *"2311001"]


@pytest.mark.parametrize("outcome", [classes, times])
def test_the_volcano_finds_the_planted_genes_and_keeps_its_names_apart(outcome):
    table = plot.volcano_table(X, outcome(signal(X)), X.columns)
    strongest = table.nsmallest(3, "p").set_index("gene")["effect"]
    assert np.sign(strongest).to_dict() == {"G00": 1, "G01": 1, "G02": -1}
    assert overlapping(plot.volcano(table, ax=own_axes()).texts) == 0


def test_no_names_overlap_in_a_crowded_network():
    ends = np.random.default_rng(0).integers(0, 70, (400, 2))
    edges = pd.DataFrame([("t", f"ENSG{a:011}", f"ENSG{b:011}", a - b) for a, b in ends if a < b])
    ax = plot.network(edges.set_axis(["target", "gene_a", "gene_b", "coefficient"], axis=1), ax=own_axes())
    assert len(ax.texts) > 50
    assert overlapping(ax.texts) == 0
