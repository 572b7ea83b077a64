import numpy as np
import pytest
from cohorts import genes, write_study

from pathsieve.cli.app import main

ODD_GENES = ["<script>alert(1)</script>", "$x^$ & $y$", 'it\'s "q"', "=1+1"]
ODD_CLASSES = ["<b>a</b>", "$../x$", "_c 'q'"]
ODD_SET = "</table><img src=x>"


@pytest.fixture(scope="session")
def odd_names():
    return [*ODD_GENES, *ODD_CLASSES, ODD_SET]


@pytest.fixture(scope="session")
def odd_fit(tmp_path_factory):
    """The folder of a fit with three classes, gene pairs, and names that mean something to HTML, TeX or a shell."""
    folder = tmp_path_factory.mktemp("it's $HOME")
    X = genes(150)
    X["G01"] += X["G00"] - 8
    X["G03"] += X["G02"] - 8
    label = np.where(X["G00"] > 8.4, ODD_CLASSES[0], np.where(X["G02"] > 8, *ODD_CLASSES[1:]))
    paths = write_study(folder, X, label=label, site=np.resize(["a b", "a b", "c"], len(X)))
    X.rename(columns=dict(zip(X.columns, ODD_GENES, strict=False))).T.to_csv(paths[0], sep="\t", index_label="gene")
    options = ["--outcome", "label", "--param", "cv=3", "--jobs", "1"]
    (gmt := folder / "sets.gmt").write_text("\t".join([ODD_SET, "", *ODD_GENES[:2], "G09"]) + "\nb\t\tG10\tG11\n")
    for method, *more in [
        ("hetenet", "--param", "n_genes=6"),
        ("group-lasso", "--gene-sets", gmt, "--where", "site=a b"),
    ]:
        assert main(list(map(str, ["fit", *paths, *options, "--method", method, *more, "--out", folder / method]))) == 0
    return folder


@pytest.fixture
def read_report():
    def read(folder):
        page = (folder / "report.html").read_text(encoding="utf-8")
        assert "could not be drawn" not in page
        return page

    return read
