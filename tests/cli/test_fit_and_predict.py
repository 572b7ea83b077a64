import io
import logging
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from cohorts import SETS, classes, genes, signal, write_study

import pathsieve as ps
from pathsieve.cli import app
from pathsieve.cli.methods import METHODS

X = genes()
LASSO = ("--method", "lasso", "--param", "cv=3", "--no-report")


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path, X, site=np.resize(["a", "b", "c"], len(X)))


def table(text):
    return pd.read_csv(io.StringIO(text), sep="\t", float_precision="round_trip")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_files_give_the_model_of_the_python_interface(run, study, tmp_path):
    (gmt := tmp_path / "sets.gmt").write_text("".join(f"{name}\t\t" + "\t".join(SETS[name]) + "\n" for name in SETS))
    code, _, _ = run("fit", *study, "--outcome", "status", "--gene-sets", gmt, "--no-report", "--out", tmp_path / "run")
    assert code == 0
    assert {"model.json", "signature.tsv", "pathways.tsv", "excluded.tsv", "run.toml"} <= set(
        contents(tmp_path / "run")
    )
    predictions = table(run("predict", tmp_path / "run" / "model.json", study[0])[1])
    expected = ps.SieveClassifier(gene_sets=SETS).fit(X, classes(signal(X))).predict_proba(X)
    assert list(predictions) == ["sample", "predicted", "p_normal", "p_tumour"]
    np.testing.assert_allclose(predictions[["p_normal", "p_tumour"]], expected, atol=1e-6)


def test_a_survival_model_gives_risk_groups_probabilities_and_explanations(run, study, tmp_path):
    run("fit", *study, "--time", "days", "--event", "dead", "--covariates", "site", *LASSO, "--out", tmp_path)
    predict = ("predict", tmp_path / "model.json", *study)
    predictions, parts = table(run(*predict, "--horizon", 500)[1]), table(run(*predict, "--explain")[1])
    assert list(predictions) == ["sample", "risk", "risk_group", "survival"]
    np.testing.assert_allclose(parts.groupby("sample")["contribution"].sum(), predictions["risk"], atol=1e-12)
    assert run(*predict[:-1])[0] == 2


def test_where_is_counted_and_run_toml_replays(run, study, tmp_path):
    run("fit", *study, "--outcome", "status", "--where", "site=a,b", "--seed", 3, *LASSO, "--out", tmp_path / "first")
    assert run("fit", "--config", tmp_path / "first" / "run.toml", "--out", tmp_path / "second")[0] == 0
    first, second = contents(tmp_path / "first"), contents(tmp_path / "second")
    assert first["model.json"] == second["model.json"]
    assert first["excluded.tsv"].count(b"--where") == 40


@pytest.mark.parametrize(
    ("file", "old", "new", "options", "cause"),
    [
        (1, "s0_", "other_", (), "other_000"),
        (1, "s0_000\t", "s0_000\tvery ", (), "has 1 sample"),
        (0, "\nG07\t", "\nG07\toops", (), "oops"),
        (1, "status", "state", (), "no column 'status'"),
        (1, "", "", ("--covariates", "status"), "outcome itself"),
        (1, "", "", ("--param", "l1_ratio=2"), "l1_ratio cannot be 2"),
        (1, "", "", ("--param", "colour=red"), "'colour' is no parameter"),
    ],
)
def test_bad_input_names_its_cause_and_loses_no_earlier_result(run, study, tmp_path, file, old, new, options, cause):
    command = ("fit", *study, "--outcome", "status", *LASSO, "--out", tmp_path / "run")
    run(*command)
    earlier = contents(tmp_path / "run")
    study[file].write_text(study[file].read_text().replace(old, new))
    code, output, messages = run(*command, *options)
    assert (code, output) == (2, "")
    assert cause in messages.splitlines()[-1]
    assert contents(tmp_path / "run") == earlier


def test_a_damaged_model_is_refused(run, study, tmp_path):
    run("fit", *study, "--outcome", "status", *LASSO, "--out", tmp_path)
    (model := tmp_path / "model.json").write_bytes(model.read_bytes()[:-200])
    code, _, messages = run("predict", model, study[0])
    assert code == 2
    assert "damaged" in messages


def test_results_never_replace_an_input(run, study, tmp_path):
    samples = study[1].rename(tmp_path / "signature.tsv")
    before = samples.read_bytes()
    assert run("fit", study[0], samples, "--outcome", "status", *LASSO, "--out", tmp_path)[0] == 2
    assert samples.read_bytes() == before


def test_a_terminal_gets_progress_that_runs_to_its_end(run, study, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    caplog.handler.setLevel(logging.DEBUG)
    run("fit", *study, "--outcome", "status", *LASSO, "--out", tmp_path)
    steps = [record.progress[1:] for record in caplog.records if hasattr(record, "progress")]
    assert (steps[0], steps[-1]) == ((0, 100), (100, 100))


def test_predict_needs_neither_the_compiler_nor_scikit_learn(run, study, tmp_path):
    run("fit", *study, "--outcome", "status", *LASSO, "--out", tmp_path)
    script = "import sys; from pathsieve.cli.app import main; assert main() == 0; print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", script, "predict", tmp_path / "model.json", study[0]]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert not {"numba", "sklearn", "matplotlib"} & set(imported)


def test_the_help_names_every_method():
    assert set(METHODS) <= set((app.fit.__doc__ + app.compare.__doc__).replace(",", " ").replace(".", " ").split())


def test_the_demo_finds_the_fused_gene(run, tmp_path):
    code, output, _ = run("demo", "--out", tmp_path)
    assert code == 0
    assert pd.read_csv(tmp_path / "signature.tsv", sep="\t")["gene"][0] == "ABL1"
    assert "predicts better than chance" in output
    assert (tmp_path / "report.html").is_file()


@pytest.mark.parametrize(
    ("cohort", "time", "unit", "horizon"),
    [("gse50081_luad", "os_years", "years", 3), ("beer_luad", "os_months", "months", 36)],
)
def test_a_lung_model_is_validated_on_another_platform(run, data_folder, tmp_path, cohort, time, unit, horizon):
    train, new = (
        [data_folder / name / file for file in ("expression.tsv.gz", "samples.tsv")] for name in ("tcga_nsclc", cohort)
    )
    days = ("--time", "os_days", "--event", "os_event", "--time-unit", "days", "--where", "histology=AC")
    options = ("--platform", new[0], "--method", "ridge", "--param", "cv=3", "--no-report")
    assert run("fit", *train, *days, *options, "--out", tmp_path)[0] == 0
    outcome = ("--time", time, "--event", "os_event", "--time-unit", unit, "--horizon", horizon)
    validate = ("validate", tmp_path / "model.json", *new, *outcome, "--no-report", "--out", tmp_path / "new")
    assert "another scale" in run(*validate)[2]
    assert run(*validate, "--rescale", "cohort")[0] == 0
    metrics = pd.read_csv(tmp_path / "new" / "metrics.tsv", sep="\t", index_col="metric")["mean"]
    assert metrics["c_index"] > 0.6
    assert metrics["brier_at_horizon"] < 0.25


def test_a_folder_holds_one_run_of_one_command(run, study, tmp_path):
    out, outcome = tmp_path / "run", ("--outcome", "status", "--no-report")
    assert run("fit", *study, *outcome, "--method", "homonet", "--param", "cv=3", "--out", out)[0] == 0
    (out / "notes.tsv").write_text("the user's own")
    assert (out / "network.tsv").exists()
    assert run("fit", *study, *outcome, "--method", "lasso", "--out", out)[0] == 0
    assert not (out / "network.tsv").exists()
    before = contents(out)
    assert before["notes.tsv"] == b"the user's own"
    code, _, message = run("compare", *study, *outcome, "--out", out)
    assert (code, contents(out)) == (2, before)
    assert "holds the results of fit" in message
