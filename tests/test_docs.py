"""The examples of the README and the tutorial run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_python_example_of_the_readme(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = code_blocks("README.md", "python")
    exec(example, {})
    output = capsys.readouterr().out
    assert "sieve predicts better than chance" in output
    assert re.search(r"01005 +B ", output)


def test_the_tutorial_on_the_bundled_cohort(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    script = ["bash", "-euo", "pipefail", "-c", code_blocks("docs/tutorial.md", "sh")[-1]]
    steps = subprocess.run(script, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert steps.returncode == 0, steps.stderr
    assert steps.stdout.splitlines()[-1].startswith("01005\tBCR/ABL\t")
    metrics = pd.read_csv(tmp_path / "validation" / "metrics.tsv", sep="\t", index_col="metric")["mean"]
    assert metrics["auc"] > 0.8
    assert metrics["training_overlap"] == 0
    assert all((tmp_path / folder / "report.html").is_file() for folder in ("comparison", "model", "validation"))
