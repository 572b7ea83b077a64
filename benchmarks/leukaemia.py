"""RAMRSGL and its relatives on ten 48/24 splits of Golub's leukaemia cohort, beside the published figures."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

import pathsieve as ps
from benchmarks.cohorts import parser_with_data, read_cohort
from benchmarks.tables import markdown, measured

TRAINING_COUNTS = {"B-ALL": 25, "T-ALL": 6, "AML": 17}
VARIANTS = ("amrsgl", "mrsgl", "mrgl", "l1-mr")
PUBLISHED = {
    "ramrsgl": "0.958 (52 genes)",
    "amrsgl": "0.954",
    "mrsgl": "0.950",
    "mrgl": "0.954 (572 genes)",
    "l1-mr": "0.946 (22 genes)",
}


def splits(y: pd.Series) -> list[tuple[np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(0)
    trains = (
        np.concatenate(
            [rng.choice(np.flatnonzero(y == label), n, replace=False) for label, n in TRAINING_COUNTS.items()]
        )
        for _ in range(10)
    )
    return [(np.sort(train), np.setdiff1d(np.arange(len(y)), train)) for train in trains]


def relatives() -> dict[str, Any]:
    return {variant: ps.ModuleLassoClassifier(variant=variant) for variant in VARIANTS}


def estimators() -> dict[str, Any]:
    """`compare` adds the tuned elastic net."""
    return {
        "ramrsgl": ps.RAMRSGLClassifier(),
        "ramrsgl, alpha=0.99": ps.RAMRSGLClassifier(alpha=0.99),
        **relatives(),
        "sieve": ps.SieveClassifier(),
    }


def denoised_estimators() -> dict[str, Any]:
    """Robust PCA is learned from the training rows, and denoises each held-out sample alone."""
    denoiser = ps.RobustPCA().set_output(transform="pandas")
    models = {"ramrsgl": ps.RAMRSGLClassifier(), **relatives()}
    return {name: make_pipeline(denoiser, model) for name, model in models.items()}


def leaky_protocol(X: pd.DataFrame, y: pd.Series) -> tuple[dict[str, Any], pd.DataFrame]:
    """As published: denoise and cluster all 72 samples, with their classes, and only then split."""
    modules = ps.RAMRSGLClassifier(alpha=0.8, cv=2).fit(X, y).modules_
    print("Clusters in all 72 samples:", modules.groupby("target")["module"].nunique().to_dict(), end="\n\n")
    model = ps.PenalizedClassifier(gene_sets=modules.groupby("module")["gene"].agg(list).to_dict(), group_ratio=0.2)
    return {"ramrsgl": model}, pd.DataFrame(ps.RobustPCA().fit(X).low_rank_, X.index, X.columns)


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--only", choices=["raw", "denoised", "leaky"], help="run one protocol")
    arguments = parser.parse_args()
    X, samples = read_cohort(arguments.data, "golub_leukemia")
    y = samples["class"]
    protocols = {
        "raw": ("Values as measured; everything learned from the training rows", lambda: (estimators(), X)),
        "denoised": ("Denoised values; everything learned from the training rows", lambda: (denoised_estimators(), X)),
        "leaky": ("LEAKY: denoised and clustered before the split. Not an estimate", lambda: leaky_protocol(X, y)),
    }
    for name in [arguments.only] if arguments.only else protocols:
        title, prepare = protocols[name]
        table = measured(ps.compare(*prepare(), y, splits=splits(y), n_jobs=arguments.jobs), ["accuracy", "log_loss"])
        print(
            title, markdown(table.assign(published=table["method"].map(PUBLISHED))), sep="\n\n", end="\n\n", flush=True
        )


if __name__ == "__main__":
    main()
