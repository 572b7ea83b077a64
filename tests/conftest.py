import os
from pathlib import Path

import pytest
from hypothesis import settings

import pathsieve as ps

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """Real cohorts and format samples, which are not part of the repository."""
    folder = Path(os.environ.get("PATHSIEVE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real cohorts are absent; set PATHSIEVE_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def read_cohort(data_folder):
    def read(name, matrix="expression.tsv.gz"):
        X = ps.read_expression(data_folder / name / matrix)
        return X, ps.read_samples(data_folder / name / "samples.tsv").loc[X.index]

    return read


@pytest.fixture
def run(capsys):
    """Run a command in this process, and return its exit code, standard output and standard error."""
    from pathsieve.cli.app import main

    def run_command(*tokens):
        code = main([str(token) for token in tokens])
        return code, *capsys.readouterr()

    return run_command
