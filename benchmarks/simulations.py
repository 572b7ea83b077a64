"""Accuracy on simulated cohorts: the published OGS tables, Sieve's ablation, and designs of our own."""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone

import pathsieve as ps
from benchmarks.designs import DESIGNS, simulate
from benchmarks.tables import markdown
from pathsieve.estimators.penalized import ELASTIC_NET_RATIOS
from pathsieve.evaluation.class_metrics import class_scores

N_TRAIN, N_TEST = 500, 300
N_SCREENED = 40  # n / (2 ln n)

PUBLISHED = {
    "OGS ridge": (0.707, 0.678),
    "OGS lasso": (0.703, 0.707),
    "OGS adaptive": (0.692, 0.712),
    "SIS group lasso": (0.427, 0.541),
    "svm": (0.476, 0.581),
    "lda": (0.479, 0.589),
    "random-forest": (0.472, 0.556),
    "knn": (0.466, 0.533),
}
LITERAL = {"refine": False, "pair_weight": 1.0, "null": "intercept", "multiclass": "reference", "reference": 0}


def paper_methods(sets: Any) -> dict[str, Any]:
    penalties = ("ridge", "lasso", "adaptive")
    return {
        "Sieve": ps.SieveClassifier(gene_sets=sets),
        "elastic net": ps.PenalizedClassifier(l1_ratio=ELASTIC_NET_RATIOS),
        **{f"OGS {name}": ps.OGSClassifier(gene_sets=sets, penalty=name) for name in penalties},
        **{f"OGS {name}, literal": ps.OGSClassifier(gene_sets=sets, penalty=name, **LITERAL) for name in penalties},
        "SIS group lasso": ps.SISGroupLassoClassifier(),
        **{
            name: ps.BaselineClassifier(model=name, top_genes=N_SCREENED, cv=5)
            for name in ("svm", "lda", "random-forest", "knn")
        },
    }


def ablations(sets: Any) -> dict[str, Any]:
    return {
        "Sieve": ps.SieveClassifier(gene_sets=sets),
        "without pathways": ps.SieveClassifier(),
        "without pairs": ps.SieveClassifier(gene_sets=sets, pairs=False),
        "without reweighting": ps.SieveClassifier(gene_sets=sets, rounds=0),
        "with one round": ps.SieveClassifier(gene_sets=sets, rounds=1),
        "OGS lasso": ps.OGSClassifier(gene_sets=sets),
        "OGS lasso, intercept-only null": ps.OGSClassifier(gene_sets=sets, null="intercept"),
    }


def published_replicate(methods: Callable[[Any], dict[str, Any]], design: Any, seed: int) -> list[dict[str, Any]]:
    warnings.simplefilter("ignore", ps.PathsieveWarning)
    cohort, rows = ps.simulate_ogs(design, N_TRAIN + N_TEST, seed), []
    true_pairs = {frozenset(pair) for pair in cohort.effects[["gene", "partner"]].to_numpy().tolist() if pair[1]}
    for name, model in methods(cohort.gene_sets).items():
        model.fit(cohort.X[:N_TRAIN], cohort.y[:N_TRAIN])
        scores = class_scores(cohort.y[N_TRAIN:], model.predict(cohort.X[N_TRAIN:]), None, list("012")).values
        rows.append({"method": name, "design": design, "accuracy": scores["accuracy"], "macro F": scores["macro_f"]})
        if hasattr(model, "signature_"):
            pairs = set(map(frozenset, model.signature_.pairs))
            rows[-1]["genes"] = len(model.signature_.genes)
            rows[-1]["pair precision"] = len(pairs & true_pairs) / len(pairs) if pairs else np.nan
            rows[-1]["pair recall"] = len(pairs & true_pairs) / len(true_pairs)
    return rows


def published_table(methods: Callable[[Any], dict[str, Any]], n_replicates: int, n_jobs: int) -> pd.DataFrame:
    jobs = (delayed(published_replicate)(methods, design, seed) for design in (1, 2) for seed in range(n_replicates))
    runs = pd.DataFrame([row for rows in Parallel(n_jobs)(jobs) for row in rows]).groupby(
        ["design", "method"], sort=False
    )
    means, errors = runs.mean(), runs.sem()
    table = means.map("{:.2f}".format, na_action="ignore")
    table["accuracy"] = [
        f"{mean:.3f} ± {error:.3f}" for mean, error in zip(means["accuracy"], errors["accuracy"], strict=True)
    ]
    table["genes"] = means["genes"].map("{:.0f}".format, na_action="ignore")
    figures = [PUBLISHED.get(name.removesuffix(", literal"), ("", ""))[design - 1] for design, name in table.index]
    return (table.assign(published=figures) if methods is paper_methods else table).reset_index()


def own_replicate(name: str, seed: int) -> dict[str, Any]:
    warnings.simplefilter("ignore", ps.PathsieveWarning)
    X, y, sets = simulate(DESIGNS[name], 1300, seed)
    sieve, net = (
        (ps.SieveSurvival, ps.PenalizedSurvival) if y.dtype.names else (ps.SieveClassifier, ps.PenalizedClassifier)
    )
    row: dict[str, Any] = {"design": name}
    for label, model in {"Sieve": sieve(gene_sets=sets), "elastic net": net(l1_ratio=ELASTIC_NET_RATIOS)}.items():
        fitted = clone(model).fit(X[:300], y[:300])
        row |= {label: fitted.score(X[300:], y[300:]), f"{label} genes": len(fitted.signature_.genes)}
    return row | {"difference": row["Sieve"] - row["elastic net"]}


def own_table(n_replicates: int, n_jobs: int) -> pd.DataFrame:
    rows = Parallel(n_jobs)(delayed(own_replicate)(name, seed) for name in DESIGNS for seed in range(n_replicates))
    runs = pd.DataFrame(rows).groupby("design", sort=False)
    table = runs.mean()[["Sieve", "elastic net"]].map("{:.3f}".format)
    table["difference"] = runs["difference"].apply(lambda values: f"{values.mean():+.3f} ± {values.sem():.3f}")
    return table.join(runs.median().filter(like="genes").map("{:.0f}".format)).reset_index()


def noise_replicate(seed: int) -> int:
    warnings.simplefilter("ignore", ps.PathsieveWarning)
    X, y, sets = simulate(list(DESIGNS.values())[seed % len(DESIGNS)], 200, seed)
    model = (ps.SieveSurvival if y.dtype.names else ps.SieveClassifier)(gene_sets=sets)
    return len(model.fit(X, np.random.default_rng(seed).permutation(y)).signature_.genes)


def noise_table(n_replicates: int, n_jobs: int) -> pd.DataFrame:
    sizes = Parallel(n_jobs)(delayed(noise_replicate)(seed) for seed in range(5 * n_replicates))
    bins = pd.cut(pd.Series(sizes, name="genes"), [-1, 0, 10, np.inf], labels=["0", "1 to 10", "more"])
    return bins.value_counts(sort=False).rename("fits").reset_index()


TABLES = {
    "published": (partial(published_table, paper_methods), 50),
    "ablation": (partial(published_table, ablations), 20),
    "own": (own_table, 20),
    "noise": (noise_table, 20),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--replicates", type=int)
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    for name in arguments.tables:
        make, usual = TABLES[name]
        n_replicates = arguments.replicates or usual
        print(f"## {name}, {n_replicates} replicates\n\n{markdown(make(n_replicates, arguments.jobs))}\n", flush=True)


if __name__ == "__main__":
    main()
