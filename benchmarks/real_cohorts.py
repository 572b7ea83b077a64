"""Sieve beside the tuned elastic net on every real cohort, and the three TCGA tables of the OGS paper."""

import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import t as student

import pathsieve as ps
from benchmarks.cohorts import parser_with_data, read_cohort
from benchmarks.tables import markdown, measured
from pathsieve.estimators.penalized import ELASTIC_NET_RATIOS

SIXTY_FORTY = {"holdout": 0.4, "repeats": 10}
TWICE_FIVE_FOLDS = {"folds": 5, "repeats": 2}


class Task(NamedTuple):
    cohort: str
    outcome: str  # a column of classes, or of times
    metric: str
    resampling: dict[str, Any]
    settings: dict[str, Any] | None = None
    gene_sets: str | None = "reactome"
    group: str | None = None


TASKS = [
    Task("golub_leukemia", "class", "accuracy", {"holdout": 1 / 3, "repeats": 20}, gene_sets=None),
    Task("golub_leukemia", "class", "accuracy", {"holdout": 1 / 3, "repeats": 20}, {"max_genes": 50}, gene_sets=None),
    Task("gcm_14cancer", "class", "accuracy", TWICE_FIVE_FOLDS, gene_sets=None),
    Task("p53_cell_lines", "p53", "accuracy", {"folds": 5, "repeats": 4}),
    Task("tcga_nsclc", "histology", "accuracy", {"folds": 5}),
    Task("tcga_lusc_counts", "tissue", "accuracy", {"folds": 5}, group="patient"),
    *(
        Task(f"tcga_{name}", "outcome", "macro_f", SIXTY_FORTY, {"balance": "weights"})
        for name in ("kirp", "luad", "hnsc")
    ),
    *(Task(f"tcga_{name}", "os_days", "c_index", TWICE_FIVE_FOLDS) for name in ("kirp", "luad", "hnsc")),
    Task("gse50081_luad", "os_years", "c_index", {"folds": 5, "repeats": 4}),
    Task("beer_luad", "os_months", "c_index", {"folds": 5, "repeats": 4}),
]

# Accuracy / macro F on KIRP, LUAD and HNSCC
PUBLISHED = {
    "OGS ridge": ("0.614 / 0.468", "0.588 / 0.411", "0.492 / 0.367"),
    "OGS lasso": ("0.628 / 0.469", "0.562 / 0.399", "0.485 / 0.383"),
    "OGS adaptive": ("0.617 / 0.467", "0.515 / 0.386", "0.464 / 0.388"),
    "SIS group lasso": ("0.406 / 0.472", "0.387 / 0.350", "0.384 / 0.376"),
    "svm": ("0.678 / 0.391", "0.637 / 0.314", "0.576 / 0.343"),
    "lda": ("0.645 / 0.391", "0.475 / 0.332", "0.454 / 0.363"),
    "random-forest": ("0.648 / 0.405", "0.259 / 0.365", "0.314 / 0.352"),
    "knn": ("0.846 / 0.393", "0.658 / 0.347", "0.576 / 0.380"),
}


def against_elastic_net(task: Task, data: Path, n_jobs: int) -> dict[str, str]:
    X, samples = read_cohort(data, task.cohort)
    is_survival = task.metric == "c_index"
    y = ps.survival(samples[task.outcome], samples["os_event"]) if is_survival else samples[task.outcome]
    sieve = (ps.SieveSurvival if is_survival else ps.SieveClassifier)(gene_sets=task.gene_sets, **(task.settings or {}))
    groups = task.group and samples[task.group]
    result = ps.compare({"sieve": sieve}, X, y, groups=groups, n_jobs=n_jobs, **task.resampling)
    table = measured(result, [task.metric]).set_index("method")
    differences = result.differences.set_index(["method", "baseline", "metric"])
    difference, low, high, _ = differences.loc["sieve", "elastic-net", task.metric]
    error = (high - low) / 2 / student.ppf(0.975, len(result.splits) - 1)
    sizes = {name: np.median([len(fit.genes) for fit in fits]) for name, fits in result.signatures.items()}
    return {
        "cohort": " ".join([task.cohort, *(f"{name}={value}" for name, value in (task.settings or {}).items())]),
        "metric": task.metric,
        "Sieve": table.loc["sieve", task.metric],
        "elastic net": table.loc["elastic-net", task.metric],
        "difference": f"{difference:+.3f} ± {error:.3f}",
        "median genes": f"{sizes['sieve']:,.0f} / {sizes['elastic-net']:,.0f}",
    }


def across_platforms(data: Path, n_jobs: int) -> pd.DataFrame:
    X, samples = read_cohort(data, "tcga_nsclc")
    chosen = samples["histology"] == "AC"
    y, rows = ps.survival(samples["os_days"][chosen], samples["os_event"][chosen]), []
    for name, time in [("gse50081_luad", "os_years"), ("beer_luad", "os_months")]:
        other, truth = read_cohort(data, name)
        for normalize, rescale in [("auto", "cohort"), ("rank", "none")]:
            shared = {"platform": list(other.columns), "normalize": normalize, "n_jobs": n_jobs}
            row = {"validated on": name, "crossing": "--rescale cohort" if rescale == "cohort" else "--normalize rank"}
            for label, model in {
                "Sieve": ps.SieveSurvival(gene_sets="reactome", **shared),
                "elastic net": ps.PenalizedSurvival(l1_ratio=ELASTIC_NET_RATIOS, **shared),
            }.items():
                model.fit(X[chosen], y)
                result = ps.validate(model, other, ps.survival(truth[time], truth["os_event"]), rescale=rescale)
                row[label] = f"{result.summary.loc['model', 'c_index']}, {len(model.signature_.genes):,} genes"
            rows.append(row)
    return pd.DataFrame(rows)


def ogs_paper(data: Path, n_jobs: int) -> pd.DataFrame:
    tables = []
    for number, name in enumerate(["tcga_kirp", "tcga_luad", "tcga_hnsc"]):
        X, samples = read_cohort(data, name)
        n_train = 0.6 * samples["outcome"].notna().sum()
        shared = {"top_genes": 1000, "balance": "rose", "cv": 5}
        screened = shared | {"top_genes": round(n_train / (2 * np.log(n_train)))}
        methods = {
            "Sieve": ps.SieveClassifier(gene_sets="go-cc", **shared),
            **{
                f"OGS {one}": ps.OGSClassifier(gene_sets="go-cc", penalty=one, **shared)
                for one in ("ridge", "lasso", "adaptive")
            },
            "SIS group lasso": ps.SISGroupLassoClassifier(**shared),
            **{one: ps.BaselineClassifier(model=one, **screened) for one in ("svm", "lda", "random-forest", "knn")},
        }
        table = measured(
            ps.compare(methods, X, samples["outcome"], n_jobs=n_jobs, **SIXTY_FORTY), ["macro_f", "accuracy"]
        )
        published = [PUBLISHED.get(method, [""] * 3)[number] for method in table["method"]]
        tables.append(table.assign(cohort=name, **{"published accuracy / macro F": published}))
    return pd.concat(tables).set_index("cohort").reset_index()


def main() -> None:
    tables = {
        "sieve": lambda data, n_jobs: pd.DataFrame(against_elastic_net(task, data, n_jobs) for task in TASKS),
        "platforms": across_platforms,
        "ogs-paper": ogs_paper,
    }
    parser = parser_with_data(__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ps.PathsieveWarning)
    for name in arguments.tables:
        print(f"## {name}\n\n{markdown(tables[name](arguments.data, arguments.jobs))}\n", flush=True)


if __name__ == "__main__":
    main()
