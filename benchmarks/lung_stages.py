"""Stage II against I in lung cancer: SAMGSR and its comparators (Zhang et al. 2016), and the weighted methods."""

from itertools import product
from typing import Any

import pandas as pd
from sklearn.base import clone

import pathsieve as ps
from benchmarks.cohorts import parser_with_data, read_cohort
from benchmarks.tables import markdown, measured
from pathsieve.estimators.penalized import ELASTIC_NET_RATIOS

GENE_SETS, TOP_GENES = "reactome", 2000

# Zhang et al. 2016, Table 2: genes, error, GBS, BCM and AUPR in adenocarcinoma, trained on GSE50081 with the filter.
PUBLISHED = {
    "samgsr": "119, 0.429, 0.350, 0.609, 0.630",
    "lasso": "81, 0.357, 0.357, 0.500, 0.624",
    "scad-svm": "528, 0.371, 0.318, 0.524, 0.615",
    "moderated-t-svm": "145, 0.519, 0.465, 0.562, 0.638",
    "radviz-svm": "9, 0.371, 0.363, 0.493, 0.541",
}


def early_stages(X: pd.DataFrame, samples: pd.DataFrame, *histologies: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = samples["stage"].isin(["I", "II"]) & samples["histology"].isin(histologies)
    return X[rows], samples[rows]


def across_platforms(
    train: tuple[pd.DataFrame, ...], test: tuple[pd.DataFrame, ...], is_filtered: bool, jobs: int
) -> pd.DataFrame:
    """Each gene is standardised within its own cohort. No outcome of the test cohort reaches a model."""
    methods: dict[str, Any] = {
        "samgsr": ps.SAMGSRClassifier(gene_sets=GENE_SETS),
        "lasso": ps.PenalizedClassifier(),
        "scad-svm": ps.SCADSVMClassifier(),
        "moderated-t-svm": ps.ModeratedTSVMClassifier(),
        "radviz-svm": ps.RadvizSVMClassifier(),
        "sieve": ps.SieveClassifier(gene_sets=GENE_SETS),
        "elastic-net": ps.PenalizedClassifier(l1_ratio=ELASTIC_NET_RATIOS),
    }
    fitted = {
        name: clone(model)
        .set_params(platform=test[0], integrative_filter=is_filtered, n_jobs=jobs)
        .fit(train[0], train[1]["stage"])
        for name, model in methods.items()
    }
    fitted["majority"] = ps.PenalizedClassifier().fit(train[0].iloc[:, :0], train[1]["stage"])
    rows = []
    for name, model in fitted.items():
        rescale = "cohort" if model.signature_.genes else "none"
        metrics = ps.validate(model, test[0], test[1]["stage"], rescale=rescale).metrics.set_index("metric")
        mean, (low, high) = metrics["mean"], metrics.loc["auc", ["low", "high"]]
        rows.append(
            {
                "method": name,
                "genes": len(model.signature_.genes),
                "error": f"{1 - mean['accuracy']:.3f}",
                **{metric: f"{mean[metric]:.3f}" for metric in ("brier", "bcm", "aupr")},
                "auc": f"{mean['auc']:.2f} ({low:.2f} to {high:.2f})",
            }
        )
    return pd.DataFrame(rows)


def weighted_against_plain(X: pd.DataFrame, y: pd.Series, network: ps.Network, jobs: int) -> pd.DataFrame:
    methods: dict[str, Any] = {
        "samgsr": ps.SAMGSRClassifier(gene_sets=GENE_SETS),
        "weighted-samgsr": ps.SAMGSRClassifier(gene_sets=GENE_SETS, network=network),
        "lasso": ps.PenalizedClassifier(),
        "lasso, set weights": ps.PenalizedClassifier(gene_weights="sets", gene_sets=GENE_SETS),
        "lasso, network weights": ps.PenalizedClassifier(gene_weights="network", network=network),
        "lasso, co-expression weights": ps.PenalizedClassifier(gene_weights="coexpression"),
        "sieve": ps.SieveClassifier(gene_sets=GENE_SETS),
    }
    methods = {name: model.set_params(top_genes=TOP_GENES) for name, model in methods.items()}
    return measured(ps.compare(methods, X, y, n_jobs=jobs), ["auc", "accuracy", "brier"])


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--only", choices=["platforms", "weights"])
    arguments = parser.parse_args()
    tcga = read_cohort(arguments.data, "tcga_nsclc")
    if arguments.only != "weights":
        cohorts = {
            "GSE50081": early_stages(*read_cohort(arguments.data, "gse50081_luad"), "AC"),
            "TCGA": early_stages(*tcga, "AC"),
        }
        for (source, target), is_filtered in product([("GSE50081", "TCGA"), ("TCGA", "GSE50081")], [True, False]):
            table = across_platforms(cohorts[source], cohorts[target], is_filtered, arguments.jobs)
            if source == "GSE50081" and is_filtered:
                table["published genes, error, brier, bcm, aupr"] = table["method"].map(PUBLISHED)
            title = f"{source} to {target}, {'with' if is_filtered else 'without'} the integrative correlation filter"
            print(title, markdown(table), sep="\n\n", end="\n\n", flush=True)
    if arguments.only != "platforms":
        network = ps.read_network(arguments.data / "networks" / "string.tsv.gz")
        for title, histologies in {"Stage in TCGA AC": ["AC"], "Histology x stage in TCGA": ["AC", "SCC"]}.items():
            X, samples = early_stages(*tcga, *histologies)
            table = weighted_against_plain(X, samples["histology"] + " " + samples["stage"], network, arguments.jobs)
            print(title, markdown(table), sep="\n\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
