"""Subtype-specific prognostic genes in TCGA lung cancer (Tian, Wang and An 2015; Tian 2017)."""

import warnings

import numpy as np
import pandas as pd

import pathsieve as ps
from benchmarks.cohorts import parser_with_data, read_cohort
from benchmarks.tables import markdown, measured

GENE_SETS, N_SHUFFLES = "reactome", 100


def filters() -> dict[str, ps.CoxFilterSurvival]:
    return {
        "cox-filter": ps.CoxFilterSurvival(subtype="histology"),
        "cox-forward": ps.CoxFilterSurvival(subtype="histology", order="forward", gene_sets=GENE_SETS),
        "cox-backward": ps.CoxFilterSurvival(subtype="histology", order="backward", gene_sets=GENE_SETS),
    }


def selected_genes(X: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    rows = [{"method": "Tian, Wang and An 2015, other cohorts", "AC": 32, "SCC": 12, "both": 12}]
    for name, model in filters().items():
        kept = model.fit(X, y).tables_["gene_effects"].query("selected")
        counts = {subtype: sum(kept["subtype"] == subtype) for subtype in ("AC", "SCC")}
        both, differ = (kept.query(rule)["gene"].nunique() for rule in ("label == 'shared'", "q_differ <= 0.05"))
        rows.append({"method": name, **counts, "both": both, "subtypes differ at q 0.05": str(differ)})
    return pd.DataFrame(rows)


def shuffled(X: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    """Real genes are skewed and correlated, which simulated ones are not."""
    rng, runs = np.random.default_rng(0), []
    for _ in range(N_SHUFFLES):
        with warnings.catch_warnings(action="ignore", category=ps.PathsieveWarning):
            effects = filters()["cox-filter"].fit(X, rng.permutation(y)).tables_["gene_effects"]
        shares = {f"p <= {level:g}": effects["p"] <= level for level in (0.05, 1e-3, 1e-5)}
        by_subtype = effects.assign(**shares).groupby("subtype")
        runs.append(by_subtype[list(shares)].mean().assign(**{"runs with a gene": by_subtype["selected"].any()}))
    return pd.concat(runs).groupby("subtype").mean().map("{:.2g}".format).reset_index()


def prediction(X: pd.DataFrame, y: np.ndarray, jobs: int) -> pd.DataFrame:
    """Concordance is taken within each histology."""
    methods = filters() | {
        "cox-tgdr": ps.CoxTGDRSurvival(subtype="histology"),
        "subtype-lasso": ps.SubtypeLassoSurvival(subtype="histology"),
        "ogs": ps.OGSSurvival(gene_sets="hallmark", covariates=["histology"], top_genes=1000),
        "sieve": ps.SieveSurvival(gene_sets=GENE_SETS, subtype="histology"),
    }
    return measured(ps.compare(methods, X, y, n_jobs=jobs), ["c_index", "uno_c"])


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--only", choices=["genes", "shuffled", "prediction"])
    arguments = parser.parse_args()
    X, samples = read_cohort(arguments.data, "tcga_nsclc")
    known = samples["os_days"].notna().to_numpy()
    X, y = X.assign(histology=samples["histology"])[known], ps.survival(samples["os_days"], samples["os_event"])[known]
    tables = {
        "genes": lambda: selected_genes(X, y),
        "shuffled": lambda: shuffled(X, y),
        "prediction": lambda: prediction(X, y, arguments.jobs),
    }
    for name in [arguments.only] if arguments.only else tables:
        print(markdown(tables[name]()), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
