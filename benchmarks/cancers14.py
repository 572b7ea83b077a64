"""HomoNet and HeteNet beside their baselines on the 14-cancer cohort, and edge recovery on simulated graphs."""

from typing import Any, get_args

import numpy as np
import pandas as pd

import pathsieve as ps
from benchmarks.cohorts import parser_with_data, read_cohort
from benchmarks.tables import markdown, measured
from pathsieve.estimators.baselines import Model
from pathsieve.numerics.neighbourhoods import select_edges

PUBLISHED_RECIPE = {"n_genes": "published", "main_effects": False, "lambdas": 1e-6}
# The paper's own table could not be read. It ranks HeteNet first, then HomoNet, then every baseline.
PUBLISHED = {
    "hetenet, published recipe": "first",
    "homonet, published recipe": "second",
    "svm": "0.78 (Ramaswamy 2001)",
}


def estimators() -> dict[str, Any]:
    """`compare` adds the tuned elastic net."""
    return {
        "hetenet": ps.HeteNetClassifier(),
        "homonet": ps.HomoNetClassifier(),
        "hetenet, published gene counts": ps.HeteNetClassifier(n_genes="published"),
        "homonet, published gene count": ps.HomoNetClassifier(n_genes="published"),
        "hetenet, published recipe": ps.HeteNetClassifier(**PUBLISHED_RECIPE),
        "homonet, published recipe": ps.HomoNetClassifier(**PUBLISHED_RECIPE, ordered=True),
        "sis-group-lasso": ps.SISGroupLassoClassifier(),
        **{model: ps.BaselineClassifier(model=model) for model in get_args(Model)},
        "sieve": ps.SieveClassifier(),
    }


def edge_recovery(n_genes: int = 30, n_draws: int = 50) -> pd.DataFrame:
    """Gaussian graphs whose precision matrix has 1 on the diagonal and, on the edges, 0.8 of the most it can bear."""
    rng, genes, rows = np.random.default_rng(0), np.arange(n_genes), []
    graphs = {
        "chain": np.column_stack([genes[:-1], genes[1:]]),
        "hubs": np.array([(gene - gene % 6, gene) for gene in genes if gene % 6]),
        "lattice": np.array([(a, b) for a in genes for b in genes if b == a + 6 or (b == a + 1 and b % 6)]),
    }
    for name, edges in graphs.items():
        is_edge = np.zeros((n_genes, n_genes))
        is_edge[*edges.T] = is_edge[*edges.T[::-1]] = 1
        covariance = np.linalg.inv(np.eye(n_genes) - 0.8 * is_edge / np.linalg.eigvalsh(is_edge)[-1])
        for n_samples in (8, 24, 144, 500):
            draws = (rng.multivariate_normal(np.zeros(n_genes), covariance, n_samples) for _ in range(n_draws))
            is_true = is_edge[*np.vstack([select_edges(X) for X in draws]).T]
            rows.append((name, n_samples, f"{is_true.sum() / n_draws / len(edges):.2f}", f"{is_true.mean():.2f}"))
    return pd.DataFrame(rows, columns=["graph", "samples", "recall", "precision"])


def main() -> None:
    arguments = parser_with_data(__doc__).parse_args()
    X, samples = read_cohort(arguments.data, "gcm_14cancer")
    comparison = ps.compare(estimators(), X, samples["class"], n_jobs=arguments.jobs)
    table = measured(comparison, ["accuracy", "macro_f"])
    print(markdown(table.assign(published=table["method"].map(PUBLISHED))), markdown(edge_recovery()), sep="\n\n")


if __name__ == "__main__":
    main()
