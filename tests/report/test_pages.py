import html
import re
import shlex
import subprocess
import tomllib
from contextlib import suppress
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohorts import classes, genes, signal, write_study

import pathsieve as ps
from pathsieve.cli.app import main
from pathsieve.evaluation import intervals
from pathsieve.evaluation.comparison import NullControl
from pathsieve.report import pages
from pathsieve.report.page import MOST_PANELS, MOST_ROWS, Page, Panel, Summary
from pathsieve.report.run import Run

X = genes()
CLASSES, SURVIVAL = ("--outcome", "status"), ("--time", "days", "--event", "dead", "--time-unit", "days")
QUICK = ("--param", "cv=3", "--jobs", 1)
LASSO = ("--method", "lasso", *QUICK)


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path, X, site=np.resize(["a", "b", "c"], len(X)), age=np.linspace(40, 80, len(X)))


def figure(folder, name):
    return pd.read_csv(folder / "figures" / f"{name}.tsv", sep="\t")


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def test_the_flow_accounts_for_every_sample_and_gene(run, study, tmp_path, read_report):
    run("fit", *study, *CLASSES, *LASSO, "--where", "site=a,b", "--top-genes", 20, "--out", tmp_path)
    text, n_genes = words(read_report(tmp_path)), len(ps.load(tmp_path / "model.json").genes)
    assert "120 named in the files \N{MINUS SIGN}40 left out (by --where) 80 used to fit" in text
    assert re.search(f"30 in the matrix .10 left out .* 20 open to the method {n_genes} in the signature", text)
    assert "We analysed 80 samples" in text
    assert "the lasso (Tibshirani 1996). Stratified 3-fold inner" in text
    assert "Not measured yet" in text
    assert "AUC" not in text


def test_the_command_on_the_page_runs(run, odd_fit, read_report):
    folder = odd_fit / "group-lasso"
    command = html.unescape(re.search('<pre class="command">(.*?)</pre>', read_report(folder), re.DOTALL)[1])
    shell = subprocess.run(["sh", "-c", f"printf '%s\\0' {command}"], capture_output=True, text=True, check=True)
    program, *tokens = shell.stdout.split("\0")[:-1]
    assert program == "pathsieve"
    assert run(*tokens, "--folds", 2, "--jobs", 1)[0] == 0
    fitted, compared = (tomllib.loads((one / "run.toml").read_text()) for one in (folder, folder / "compare"))
    assert compared["methods"] == fitted["method"]
    assert {name for name in fitted if fitted[name] != compared.get(name)} == {"method", "out"}
    assert "ROC curves by class" in read_report(folder / "compare")


def test_a_value_that_starts_with_a_hyphen_stays_a_value():
    options = {
        "expression": "x",
        "samples": "s",
        "method": "m",
        "out": "o",
        "outcome": "-y",
        "integrative-filter": True,
    }
    command = Run("fit", options, *[None] * 7).compare_command()
    assert shlex.split(command)[6:8] == ["--outcome=-y", "--integrative-filter"]


def test_each_figure_is_saved_with_its_numbers(odd_fit):
    folder = odd_fit / "hetenet"
    figures = list(folder.glob("figures/*.svg"))
    assert {path.stem for path in figures} == {path.stem for path in folder.glob("figures/*.tsv")}
    texts = {element.text for path in figures for element in ElementTree.parse(path).iter()}
    assert {"$x^$ & $y$", "_c 'q'", "<b>a</b>"} <= texts
    assert "'=1+1" in set(figure(folder, "volcano")["gene"])
    graph, signature = nx.read_graphml(folder / "network.graphml"), ps.load(folder / "model.json")
    assert signature.pairs
    assert all(graph.has_edge(*pair) for pair in signature.pairs)


def test_survival_is_compared_once_for_each_sample_and_subtype(run, study, tmp_path, read_report):
    options = ("--methods", "cox-filter", "--subtype", "site", "--horizon", 500, "--folds", 2, "--repeats", 2)
    assert run("compare", *study, *SURVIVAL, *options, *QUICK, "--out", tmp_path)[0] == 0
    assert "Nadeau and Bengio 2003" in read_report(tmp_path)
    assert figure(tmp_path, "risk-groups-a").groupby("group")["at_risk"].max().sum() == 40
    assert "cox-filter" in set(figure(tmp_path, "calibration")["curve"])


def test_null_controls_and_methods_without_genes_are_drawn():
    y = classes(signal(X))
    methods = {"ridge": ps.PenalizedClassifier(l1_ratio=0, lambdas=1), "knn": ps.BaselineClassifier(model="knn")}
    comparison = ps.compare(methods, X.iloc[:, :4], y, folds=2)
    comparison.null_controls.append(NullControl("knn", "permuted-outcome", np.r_[0.4, 0.5]))
    excluded = pd.DataFrame(columns=["kind", "name", "reason"])
    run = Run("compare", {"outcome": "status", "seed": 0}, X, y, None, excluded, methods, (), None)
    files = pages.compare_files(run, comparison)
    assert files["figures/null-knn-permuted-outcome.tsv"]["score"].tolist() == [0.4, 0.5]
    assert files["figures/confusion-knn.tsv"][["normal", "tumour"]].to_numpy().sum() == 120


def test_classes_made_from_a_vital_status_get_survival_curves(run, tmp_path, read_report):
    study = write_study(tmp_path, X, tumour=np.resize(["WITH TUMOR", "TUMOR FREE"], len(X)))
    outcome = ("--vital-status", "dead", "--tumor-status", "tumour", "--time", "days")
    assert run("fit", *study, *outcome, *LASSO, "--out", tmp_path)[0] == 0
    assert "Survival by class" in read_report(tmp_path)
    curves, sizes = figure(tmp_path, "survival").groupby("group"), figure(tmp_path, "outcomes").set_index("group")
    assert curves["at_risk"].max().to_dict() == sizes["samples"].to_dict()
    assert curves["events"].sum().to_dict() == sizes["samples"].to_dict() | {"alive": 0}


def test_patients_that_the_barcodes_show_are_counted(run, tmp_path, read_report):
    barcodes = [f"TCGA-AA-{number // 2:04}-{'11' if number % 2 else '01'}A" for number in range(len(X))]
    study = write_study(tmp_path, X.set_axis(barcodes))
    assert run("fit", *study, *CLASSES, *LASSO, "--all-samples", "--out", tmp_path)[0] == 0
    assert "the same patient (60 in all)" in read_report(tmp_path)


@pytest.mark.parametrize("outcome", [CLASSES, SURVIVAL])
def test_validation_shows_performance_only_on_new_samples(run, study, tmp_path, read_report, monkeypatch, outcome):
    run("fit", *study, *outcome, *LASSO, "--no-report", "--out", tmp_path)
    assert not (tmp_path / "report.html").exists()
    assert not (tmp_path / "figures").exists()
    monkeypatch.setattr(intervals, "N_BOOTSTRAP", 20)
    new = write_study(tmp_path, genes(60, seed=1), "new", site=np.resize(["a", "b"], 60))
    for name, paths in {"new": new, "same": study}.items():
        options = ("--covariates", "site", "--rescale", "cohort", "--out", tmp_path / name)
        assert run("validate", tmp_path / "model.json", *paths, *outcome, *options)[0] == 0
    assert 'id="performance"' in read_report(tmp_path / "new")
    assert len(figure(tmp_path / "new", "forest")) == 2
    assert 'id="performance"' not in read_report(tmp_path / "same")


def test_an_empty_signature_says_so_and_repeats_the_warning(run, study, tmp_path, read_report):
    run("fit", *study, *CLASSES, *LASSO, "--param", "lambdas=100", "--out", tmp_path)
    text = words(read_report(tmp_path))
    assert "lasso selected no gene" in text
    assert "none improved on the model without genes" in text
    assert {path.stem for path in tmp_path.glob("figures/*.svg")} == {"outcomes", "volcano"}


def test_a_figure_that_fails_costs_only_itself(run, study, tmp_path, monkeypatch):
    monkeypatch.setattr(ps.plot, "volcano", lambda *table, **options: 1 / 0)
    code, _, messages = run("fit", *study, *CLASSES, *LASSO, "--out", tmp_path)
    assert code == 0
    assert "ZeroDivisionError" in messages
    assert "could not be drawn" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (tmp_path / "figures" / "tuning.svg").exists()


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_a_report_that_fails_keeps_the_model(study, tmp_path, monkeypatch, error):
    def fail(*arguments):
        raise error

    command = list(map(str, ["fit", *study, *CLASSES, *LASSO, "--out", tmp_path]))
    main(command)
    (tmp_path / "model.json").unlink()
    monkeypatch.setattr(pages, "fit_files", fail)
    with suppress(SystemExit):
        main(command)
    assert not (tmp_path / "report.html").exists()  # It would pass for the new model's.
    assert ps.load(tmp_path / "model.json").genes


def test_a_page_is_bounded_and_its_file_names_are_distinct():
    page, names = Page(), [f"ENSG{number:011}" for number in range(10 * MOST_ROWS)]
    terms = pd.DataFrame({"gene": names, "partner": names, "class": "adenocarcinoma", "coefficient": 0.123456})
    panels = [Panel(lambda table, ax: ax.set_axis_off() or ax, terms, label) for label in ["A", "a", "../a"] * 15]
    page.section("All", lambda page: page.table("Terms", "", terms, limit=MOST_ROWS))
    page.section("All", lambda page: page.figure("blank", "Blank", "", panels))
    files = page.render(Summary("", "", "", False, []))
    assert len(files["report.html"]) < 1_000_000
    assert sum(bool(re.fullmatch(r"figures/[a-z0-9-]+\.svg", name)) for name in files) == MOST_PANELS
    assert b"first 5,000 of 50,000 rows" in files["report.html"]


def test_a_notebook_shows_names_as_text(odd_fit):
    shown = ps.load(odd_fit / "hetenet" / "model.json")._repr_html_()
    assert "&lt;script&gt;" in shown
    assert "<script>" not in shown
    assert "mathjax_ignore" in shown
