"""Real cohorts for the benchmarks, from the folder that `--data` names."""

import argparse
from pathlib import Path

import pandas as pd

import pathsieve as ps


def parser_with_data(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of cohorts; see docs/reproduction.md")
    parser.add_argument("--jobs", type=int, default=-1)
    return parser


def read_cohort(data: Path, name: str, matrix: str = "expression.tsv.gz") -> tuple[pd.DataFrame, pd.DataFrame]:
    X = ps.read_expression(data / name / matrix)
    return X, ps.read_samples(data / name / "samples.tsv").loc[X.index]
