"""Simulated error rates: every reported p-value under its null, and the power and FDR of the three Cox filters."""

import argparse
import warnings
from collections import defaultdict

import numpy as np
import pandas as pd

import pathsieve as ps
from benchmarks.tables import markdown

N_RUNS, N_SAMPLES, SET_SIZE = 200, 180, 20
LEVELS = (0.01, 0.05, 0.2)


def study(n_samples: int, n_sets: int, rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Independent genes in disjoint sets, two subtypes and an age."""
    X = pd.DataFrame(rng.standard_normal((n_samples, n_sets * SET_SIZE))).add_prefix("g")
    sets = {f"s{number}": list(X.columns[number * SET_SIZE :][:SET_SIZE]) for number in range(n_sets)}
    return X.assign(type=rng.choice(["A", "B"], n_samples), age=rng.standard_normal(n_samples)), sets


def follow_up(risk: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    death, censoring = rng.exponential(np.exp(-risk)), rng.exponential(size=len(risk))
    return ps.survival(np.minimum(death, censoring), death < censoring)


def null_p_values(rng: np.random.Generator) -> dict[str, pd.Series]:
    X, sets = study(N_SAMPLES, 25, rng)
    names = list(X.columns[:-2])
    # Every gene follows the age, and so does the hazard; the subtypes differ in hazard too.
    y = follow_up((0.5 * X["age"] + 0.5 * (X["type"] == "B") - 0.25).to_numpy(), rng)
    X[names] += 0.5 * X[["age"]].to_numpy()
    genes, classes = X[names][:40], np.arange(40) < 15
    sam = ps.SAMGSRClassifier(gene_sets=sets, alpha=0.01, core_cutoff=0.1, cv=2).fit(genes, classes)
    limma = ps.ModeratedTSVMClassifier(q=0.05, cv=2).fit(genes, classes)
    forward, backward, published = (
        ps.CoxFilterSurvival(order=order, set_test=test, gene_sets=sets, subtype="type", covariates=["age"])
        .fit(X, y)
        .tables_
        for order, test in [("forward", "permutation"), ("backward", "permutation"), ("forward", "wald")]
    )
    first, second = (rng.choice(names, 50, replace=False) for _ in range(2))
    return {
        "SAM-GS set": sam.pathways_["p"],
        "moderated t": limma.tables_["gene_statistics"]["p"],
        "Cox gene": forward["gene_effects"]["p"],
        "Cox gene, subtypes differ": forward["gene_effects"]["p_differ"],
        "Cox set, forward": forward["set_effects"]["p"],
        "Cox set, backward": backward["set_effects"]["p"],
        "Cox set, subtypes differ": forward["set_effects"]["p_differ"],
        "over-representation": ps.over_representation(first, sets, names)["p"],
        "gene overlap": ps.signature_overlap(first, second, background=names)["p"][:1],
        "Cox set, published Wald test": published["set_effects"]["p"],
    }


def null_table() -> pd.DataFrame:
    shares = defaultdict(list)
    for run in range(N_RUNS):
        for name, p in null_p_values(np.random.default_rng([1, run])).items():
            shares[name].append([np.mean(p <= level) for level in LEVELS])
    rows = [
        [
            name,
            *(
                f"{mean:.4f} ({sd / N_RUNS**0.5:.4f})"
                for mean, sd in zip(np.mean(runs, 0), np.std(runs, 0), strict=True)
            ),
        ]
        for name, runs in shares.items()
    ]
    return pd.DataFrame(rows, columns=["test", *(f"p <= {level}" for level in LEVELS)])


def planted_table(n_runs: int = 50) -> pd.DataFrame:
    """Five genes act in A alone and five in B alone, either in one set for each subtype or in ten different sets."""
    rows = []
    for layout, step in {"in two sets": 1, "scattered": SET_SIZE}.items():
        genes = {kind: [f"g{first + step * at}" for at in range(5)] for kind, first in (("A", 0), ("B", 5 * SET_SIZE))}
        truth = {(gene, kind) for kind, own in genes.items() for gene in own}
        for run in range(n_runs):
            rng = np.random.default_rng([2, run])
            X, sets = study(400, 50, rng)
            y = follow_up(0.5 * np.where(X["type"] == "A", X[genes["A"]].sum(axis=1), X[genes["B"]].sum(axis=1)), rng)
            for order in ("plain", "forward", "backward"):
                model = ps.CoxFilterSurvival(order=order, gene_sets=None if order == "plain" else sets, subtype="type")
                kept = model.fit(X.drop(columns="age"), y).tables_["gene_effects"].query("selected")
                found = set(zip(kept["gene"], kept["subtype"], strict=True))
                rows.append((layout, order, len(found & truth) / len(truth), len(found - truth) / max(len(found), 1)))
    runs = pd.DataFrame(rows, columns=["planted genes", "order", "power", "FDR"]).groupby(
        ["planted genes", "order"], sort=False
    )
    return (runs.mean().map("{:.3f}".format) + runs.sem().map(" ({:.3f})".format)).reset_index()


def main() -> None:
    tables = {"null": null_table, "planted": planted_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(tables))
    only = parser.parse_args().only
    warnings.simplefilter("ignore", ps.PathsieveWarning)
    for name in [only] if only else tables:
        print(markdown(tables[name]()), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
