import io
import shlex
import tomllib

import anndata
import numpy as np
import pandas as pd
import pytest

import pathsieve as ps
from pathsieve.cli.study import read_study
from pathsieve.cli.study_options import OutcomeOptions

anndata.settings.allow_write_nullable_strings = True  # As pandas 3 has them.

GENES = {"TP53": 7157, "MYC": 4609, "EGFR": 1956, "KRAS": 3845, "BPIFA1": 51297, "SEPT2": 4735}
PATIENTS = [f"TCGA-AA-{number:04}" for number in range(40)]
_rng = np.random.default_rng(0)
X = pd.DataFrame(_rng.normal(8, 1, (40, 6)).round(3), [f"{patient}-01A" for patient in PATIENTS], list(GENES))
IS_ILL = (X["TP53"] + X["SEPT2"] - X["BPIFA1"] + _rng.normal(0, 0.5, 40)).to_numpy() > 8
CLINICAL = pd.DataFrame(
    {
        "status": np.where(IS_ILL, "ill", "well"),
        "stage": ["I", "II", "III", "IV"] * 10,
        "vital_status": np.where(IS_ILL, "Dead", "Alive"),
        "tumor_status": ["WITH TUMOR", "TUMOR FREE"] * 20,
        "days_to_death": np.where(IS_ILL, np.arange(10, 50), np.nan),
        "days_to_last_followup": np.where(IS_ILL, np.nan, np.arange(10, 50)),
    },
    pd.Index(PATIENTS, name="patient"),
)
QUICK = ("--method", "lasso", "--param", "cv=3", "--no-report")


@pytest.fixture
def files(tmp_path):
    X.T.to_csv(expression := tmp_path / "x.csv")
    CLINICAL.to_csv(samples := tmp_path / "samples.csv")
    return expression, samples


def save_with_normals(path):
    others = [(X + 1).rename(lambda name, code=code: name[:13] + code)[:9] for code in ("11A", "01B")]
    pd.concat([*others, X]).T.to_csv(path)


def as_workbook(path, samples):
    with pd.ExcelWriter(path, engine="openpyxl") as workbook:
        CLINICAL.to_excel(workbook, sheet_name="clinical")
        X.T.rename({"SEPT2": pd.Timestamp("2020-09-02")}).to_excel(workbook, sheet_name="values")
    return path, path, "--sheet", "clinical", "--expression-sheet", "values"


def as_gct_and_cls(path, samples):
    table = X.T.rename("p_{}".format).assign(Description="na")[["Description", *X.index]]
    path.write_text("#1.2\n6\t40\n" + table.to_csv(sep="\t", index_label="NAME"))
    samples.write_text(f"40 2 1\n# ill well\n{' '.join(CLINICAL['status'])}\n")
    (chip := path.with_name("a.chip")).write_text("probe\tsymbol\n" + "".join(f"p_{gene}\t{gene}\n" for gene in GENES))
    return path, samples, "--probes", chip, "--outcome", "class"


def as_h5ad(path, samples):
    anndata.AnnData(X.to_numpy(), CLINICAL.set_axis(X.index), pd.DataFrame(index=X.columns)).write_h5ad(path)
    return path, path


def as_gdc_folder(path, samples):
    path.mkdir()
    for sample, values in X.iterrows():
        (path / f"{sample}.htseq.counts").write_text(values.to_csv(sep="\t", header=False) + "__no_feature\t9\n")


WAYS = {
    "samples in rows": lambda path, samples: X.to_csv(path),
    "European": lambda path, samples: X.T.to_csv(path, sep=";", decimal=",", encoding="utf-16"),
    "R": lambda path, samples: X.rename(lambda name: name.replace("-", ".")).T.to_csv(path, sep=" ", index_label=False),
    "Parquet": lambda path, samples: X.T.to_parquet(path),
    "normals and repeats": lambda path, samples: save_with_normals(path),
    "xlsx": as_workbook,
    "GCT": as_gct_and_cls,
    "h5ad": as_h5ad,
    "folder": as_gdc_folder,
}


@pytest.mark.parametrize("way", WAYS)
def test_the_same_cohort_saved_in_each_way_gives_the_same_signature(run, files, tmp_path, monkeypatch, way):
    assert run("fit", *files, "--outcome", "status", *QUICK, "--out", tmp_path / "clean")[0] == 0
    expected = (tmp_path / "clean" / "signature.tsv").read_text()
    assert "SEPT2" in expected
    CLINICAL[::-1].to_csv(files[1])
    arguments = WAYS[way](tmp_path / "saved.xlsx", files[1]) or (tmp_path / "saved.xlsx", files[1])
    outcome = () if "--outcome" in arguments else ("--outcome", "status")
    monkeypatch.chdir(tmp_path)
    assert run("fit", *(getattr(token, "name", token) for token in arguments), *outcome, *QUICK, "--out", "a")[0] == 0
    monkeypatch.chdir(tmp_path / "clean")
    assert run("fit", "--config", tmp_path / "a" / "run.toml", "--out", tmp_path / "b")[0] == 0
    assert {(tmp_path / name / "signature.tsv").read_text() for name in "ab"} == {expected}


def test_a_model_scores_other_kinds_of_id_and_keeps_a_formula_as_text(run, files, tmp_path):
    run("fit", *files, "--outcome", "status", *QUICK, "--out", tmp_path)
    expected = ps.load(tmp_path / "model.json").predict_proba(X)[0, 0]
    for names in (GENES, {"BPIFA1": "PLUNC", "SEPT2": "SEPTIN2", "TP53": "ENSG00000141510.16"}):
        X[:1].rename(columns=names).set_axis(["=SUM(A1)"]).T.to_csv(files[0])
        scores = pd.read_csv(io.StringIO(run("predict", tmp_path / "model.json", files[0])[1]), sep="\t")
        assert scores[["sample", "p_ill"]].to_numpy().tolist() == [["'=SUM(A1)", pytest.approx(expected)]]


def test_predict_asks_for_the_strata(run, files, tmp_path):
    y = ps.survival(np.arange(1, 41), IS_ILL)
    model = ps.PenalizedSurvival(strata="stage", cv=3).fit(X.assign(stage=CLINICAL["stage"].to_numpy()), y)
    model.signature_.save(path := tmp_path / "model.json")
    assert "needs 'stage'" in run("predict", path, files[0])[2]
    assert run("predict", path, *files, "--horizon", 20)[0] == 0


def test_a_patients_samples_stay_together_where_the_outcome_is_of_the_sample(files):
    save_with_normals(files[0])
    kept = read_study(*files, OutcomeOptions(outcome="status", all_samples=True), [])
    assert (len(kept.X), kept.groups.nunique()) == (58, 40)
    ids = kept.X.index
    pd.DataFrame({"tissue": np.where(ids.str.endswith("11A"), "normal", "tumour")}, ids).to_csv(files[1])
    tissues = read_study(*files, OutcomeOptions(outcome="tissue"), [])
    assert tissues.groups.tolist() == [name[:12] for name in ids]


def test_merged_and_derived_classes(files):
    merged = read_study(*files, OutcomeOptions(outcome="stage", merge=("early=I,ii", "late=III,IV")), [])
    assert merged.y.tolist() == ["early", "early", "late", "late"] * 10
    statuses = {"vital_status": "vital_status", "tumor_status": "tumor_status"}
    derived = read_study(*files, OutcomeOptions(**statuses, time="days_to_death,days_to_last_followup", horizon=30), [])
    assert (derived.y == "alive").sum() == 19 + (not IS_ILL[20])
    assert (derived.y != "alive").sum() == IS_ILL[:21].sum()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--vital-status vital_status --tumor-status tumor_status --covariates tumor_status", "outcome itself"),
        ("--vital-status vital_status --tumor-status tumor_status --covariates days_to_death", "at follow-up"),
        ("--vital-status vital_status --tumor-status tumor_status --horizon 9", "needs the follow-up times"),
        ("--vital-status vital_status --tumor-status stage", "WITH TUMOR or TUMOR FREE"),
        ("--vital-status vital_status", "Name the outcome"),
        ("--time days_to_death --event status", "--event-value"),
        ("--outcome stage --merge early=I,V", "no value 'V'"),
        ("--outcome stage --merge a=I,II --merge b=II,III", "'II' into two classes"),
        ("--outcome stage --sheet one", "no sheets"),
    ],
)
def test_an_unclear_or_leaking_outcome_is_refused(run, files, tmp_path, options, cause):
    code, _, messages = run("fit", *files, *options.split(), *QUICK, "--out", tmp_path)
    assert code == 2
    assert cause in messages.splitlines()[-1]


def test_an_outcome_among_the_genes_is_refused(run, tmp_path):
    X.assign(ill=IS_ILL.astype(int)).to_csv(path := tmp_path / "all.csv")
    assert "outcome 'ill' among its genes" in run("fit", path, path, "--outcome", "ill", "--out", tmp_path)[2]


def test_inspect_describes_the_files(run, files):
    (2**X).round().rename(columns=GENES).assign(Total=1).to_csv(files[0])
    CLINICAL[1:].to_csv(files[1])
    code, output, _ = run("inspect", *files)
    assert code == 0
    for fact in [
        "6 genes in columns, 40 samples in rows",
        "6 Entrez ids",
        "Likely units: counts",
        "Matched: 39 of",
        "1 column left out",
        "1 sample left out (not in the sample table): 'TCGA-AA-0000-01A'",
        "--outcome stage: 'II' 10, 'III' 10, 'IV' 10, 'I' 9",
        "--time days_to_death,days_to_last_followup --event vital_status --time-unit days",
        "--vital-status vital_status --tumor-status tumor_status",
        "of 50 sets have a measured gene",
    ]:
        assert fact in output
    assert run("inspect", files[0])[1].splitlines()[-1].startswith("pathsieve fit ")


def test_the_command_that_inspect_suggests_is_quoted_and_runs(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results").mkdir()
    column, name = "-it's $(a) class", "-my data; v2.csv"
    X.T.to_csv(name)
    pd.DataFrame({column: ["rare one", *CLINICAL["status"][1:] + " & $x"]}, PATIENTS).to_csv("s.csv")
    program, *tokens = shlex.split(run("inspect", f"./{name}", "s.csv")[1].splitlines()[-1])
    assert program == "pathsieve"
    assert run(*tokens, *QUICK)[0] == 0
    options = tomllib.loads((tmp_path / "results-2" / "run.toml").read_text())
    assert (options["outcome"], options["where"]) == (column, [f"{column}=ill & $x,well & $x"])
