import re

import numpy as np
import pytest
from cohorts import SETS, genes, write_study

import pathsieve as ps
from pathsieve.cli.methods import METHODS
from pathsieve.plot.style import FittedFigure
from pathsieve.report import page as page_module
from pathsieve.report.descriptions import describe
from pathsieve.report.svg import draw_svg

OUTCOMES = {False: ("--outcome", "status"), True: ("--time", "days", "--event", "dead")}
FITS = [
    (name, for_survival)
    for name, method in METHODS.items()
    for for_survival in OUTCOMES
    if method.can_be_saved and method.estimator_name(for_survival)
]
OWN_FIGURES = {"radviz-svm": "radviz", "ramrsgl": "modules", "homonet": "network", "subtype-lasso": "overlap"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, X = tmp_path_factory.mktemp("study"), genes(100, 24)
    X["G01"] += X["G00"] - 8
    (folder / "sets.gmt").write_text("".join("\t".join([name, "", *SETS[name]]) + "\n" for name in SETS))
    (folder / "edges.tsv").write_text("gene_a\tgene_b\nG00\tG01\nG01\tG02\nG04\tG05\n")
    paths = write_study(folder, X, kind=np.resize(["a", "b"], len(X)))
    return paths, {"gene_sets": folder / "sets.gmt", "network": folder / "edges.tsv", "subtype": "kind"}


@pytest.fixture
def unsaved_figures(monkeypatch):
    """Every figure is drawn, but saving them all would take most of the time."""
    blank = draw_svg(lambda ax: ax)
    monkeypatch.setattr(page_module, "draw_svg", lambda draw: draw(ax=FittedFigure().add_subplot()) and blank)


@pytest.mark.parametrize(("method", "for_survival"), FITS)
def test_every_method_has_a_whole_report(run, study, tmp_path, read_report, unsaved_figures, method, for_survival):
    paths, shared = study
    options = [word for name in METHODS[method].needs for word in (f"--{name.replace('_', '-')}", shared[name])]
    options += ["--method", method, "--param", "cv=3", "--jobs", 1, "--out", tmp_path]
    assert run("fit", *paths, *OUTCOMES[for_survival], *options)[0] == 0
    page, figures = read_report(tmp_path), {path.stem.split("-")[0] for path in tmp_path.glob("figures/*.svg")}
    signature = ps.load(tmp_path / "model.json")
    assert f"The signature has {len(signature.genes)} gene" in page
    assert {"volcano", OWN_FIGURES.get(method, "outcomes")} <= figures
    assert ("heatmap" in figures) == bool(signature.genes)
    assert 'id="performance"' not in page


@pytest.mark.parametrize("name", METHODS)
def test_every_method_is_described_with_a_source(name):
    for class_name in filter(None, [METHODS[name].classifier, METHODS[name].survival]):
        parameters = getattr(ps, class_name)(**METHODS[name].settings).get_params()
        assert re.search(r"\([A-Z][^()]+ \d{4}[;)]", describe(class_name, parameters))


def test_the_parameters_decide_what_is_cited():
    assert "Hoerl" in describe("PenalizedClassifier", {"l1_ratio": 0.0})
    assert "Zou and Hastie" in describe("PenalizedClassifier", {"l1_ratio": 0.5})
    assert "Yuan and Lin" in describe("PenalizedSurvival", {"gene_sets": SETS, "group_ratio": 1.0})
    assert "Tian, Chang and Wang 2016" not in describe("SAMGSRClassifier", {"network": None})
    assert "Tian, Chang and Wang 2016" in describe("SAMGSRClassifier", {"network": "edges.tsv"})
