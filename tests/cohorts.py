"""Small cohorts whose answer is known."""

import numpy as np
import pandas as pd

import pathsieve as ps

SETS = {f"set{start // 4}": [f"G{number:02}" for number in range(start, start + 6)] for start in range(0, 24, 4)}


def genes(n_samples=120, n_genes=30, seed=0):
    values = np.random.default_rng(seed).normal(8, 1, (n_samples, n_genes))
    return pd.DataFrame(
        values, [f"s{seed}_{number:03}" for number in range(n_samples)], [f"G{number:02}" for number in range(n_genes)]
    )


def signal(X):
    return 1.5 * (X["G00"] + X["G01"] - X["G02"] - 8)


def classes(eta, seed=0):
    is_case = np.random.default_rng([seed, 1]).logistic(size=len(eta)) < eta
    return pd.Series(np.where(is_case, "tumour", "normal"), eta.index, name="status")


def times(eta, seed=0):
    rng = np.random.default_rng([seed, 2])
    death, censoring = rng.exponential(1000 * np.exp(-np.asarray(eta) / 2)), rng.uniform(200, 4000, len(eta))
    return ps.survival(np.ceil(np.minimum(death, censoring)), death <= censoring)


def write_study(folder, X, name="study", **columns):
    """An expression file with genes in rows, and a sample table with both outcomes of `signal`."""
    y = times(signal(X))
    samples = pd.DataFrame({"status": classes(signal(X)), "days": y["time"], "dead": y["event"].astype(int), **columns})
    paths = folder / f"{name}_expression.tsv", folder / f"{name}_samples.tsv"
    X.T.to_csv(paths[0], sep="\t", index_label="gene")
    samples.to_csv(paths[1], sep="\t", index_label="sample")
    return paths
