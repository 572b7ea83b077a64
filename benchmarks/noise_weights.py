"""RAMRSGL's open choices on five cohorts: the noise weights, and whether to denoise for fitting and for scoring."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline

import pathsieve as ps
from benchmarks.cohorts import parser_with_data, read_cohort
from benchmarks.tables import markdown

WEIGHTS = ("none", "relative", "absolute", "inverse")


def cohorts(data: Path) -> Iterator[tuple[str, pd.DataFrame, pd.Series, int, int]]:
    """Each with its outcome, its number of training samples and its number of splits."""
    for name, outcome, n_train, n_splits in [
        ("golub_leukemia", "class", 48, 10),
        ("p53_cell_lines", "p53", 35, 10),
        ("tcga_nsclc", "histology", 80, 5),
        ("gcm_14cancer", "class", 144, 2),
    ]:
        X, samples = read_cohort(data, name)
        yield name, X, samples[outcome], n_train, n_splits
    expression, samples = ps.example_paths()
    y = ps.read_samples(samples)["fusion"]
    y = y[y.map(y.value_counts()) >= 5]
    yield "bundled", ps.read_expression(expression).loc[y.index], y, 84, 5


def variants(n_jobs: int) -> dict[str, Any]:
    base = ps.RAMRSGLClassifier(alpha=0.8, cv=5, noise_weights="none", fit_on="measured", n_jobs=n_jobs)
    denoiser = ps.RobustPCA().set_output(transform="pandas")
    models = {f"weights: {kind}": [clone(base).set_params(noise_weights=kind)] for kind in WEIGHTS}
    models["fitted on L, scored as measured"] = [clone(base).set_params(fit_on="denoised")]
    models["fitted on L, scored denoised"] = [denoiser, base]
    most_variable = ps.VarianceFilter(n_genes=1000).set_output(transform="pandas")
    return {name: make_pipeline(most_variable, *steps) for name, steps in models.items()}


def main() -> None:
    arguments, rows = parser_with_data(__doc__).parse_args(), []
    warnings.simplefilter("ignore", ps.PathsieveWarning)  # Some variants select no gene.
    for name, X, y, n_train, n_splits in cohorts(arguments.data):
        for train, test in StratifiedShuffleSplit(n_splits, train_size=n_train, random_state=1).split(X, y):
            for variant, model in variants(arguments.jobs).items():
                probabilities = model.fit(X.iloc[train], y.iloc[train]).predict_proba(X.iloc[test])
                accuracy = np.mean(model.classes_[probabilities.argmax(axis=1)] == y.iloc[test])
                loss = log_loss(y.iloc[test], probabilities, labels=model.classes_)
                rows.append((variant, name, accuracy, loss, len(model[-1].signature_.genes)))
    results = pd.DataFrame(rows, columns=["variant", "cohort", "accuracy", "log loss", "genes"])
    for metric in results.columns[2:]:
        table = results.pivot_table(metric, "variant", "cohort", sort=False)
        table = table.assign(mean=table.mean(axis=1)).map(("{:.0f}" if metric == "genes" else "{:.3f}").format)
        print(markdown(table.rename_axis(metric).reset_index()), end="\n\n")


if __name__ == "__main__":
    main()
