"""The methods paragraph, from the counts and settings of the run."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pathsieve.domain.signature import Signature
from pathsieve.estimators.folds import count_units, survival_strata
from pathsieve.estimators.inputs import Rows
from pathsieve.estimators.parameters import plain_value
from pathsieve.estimators.priors import MODULES
from pathsieve.evaluation.comparison import Comparison
from pathsieve.evaluation.contenders import CLINICAL_ONLY, ELASTIC_NET
from pathsieve.evaluation.intervals import N_BOOTSTRAP
from pathsieve.evaluation.validation import Validation
from pathsieve.messages import counted
from pathsieve.report import descriptions
from pathsieve.report.data_section import outcome_counts
from pathsieve.report.page import Page, chosen_text, in_words, settings_text
from pathsieve.report.run import Run
from pathsieve.version import __version__

_NORMALISED = {
    "none": "used as given",
    "log2": "transformed to log2(x + 1)",
    "log-cpm": "transformed to log2 counts per million (Law et al. 2014)",
    "quantile": "quantile-normalised to the training samples (Bolstad et al. 2003)",
    "rank": "ranked within each sample",
    "auto": "log-transformed if they were not on a log scale",
}
_COLLECTIONS = {
    "hallmark": "the hallmark collection (Liberzon et al. 2015)",
    "reactome": "Reactome (Gillespie et al. 2022)",
    "go-bp": "the Gene Ontology's biological processes (Ashburner et al. 2000)",
    "go-cc": "the Gene Ontology's cellular components (Ashburner et al. 2000)",
}
_BALANCED = {
    "weights": "Classes were weighted equally in training.",
    "rose": "Training classes were balanced by ROSE (Menardi and Torelli 2014).",
}
_LIBRARIES = ("NumPy", "SciPy", "pandas", "scikit-learn", "Numba")


def fit_text(run: Run, estimator: Any, rows: Rows) -> list[str]:
    signature, chosen = estimator.signature_, estimator.chosen_
    normalised = signature.preprocessing.normalization.method if signature.genes else estimator.normalize
    sentences = [
        _cohort(run, rows),
        *_preparation(run, estimator, normalised),
        f"The signature was learned from {counted(len(estimator.eligible_genes_), 'gene')} by {_described(estimator)}.",
    ]
    if {"tuning", "cutoffs"} & set(estimator.tables_) and isinstance(estimator.cv, int):
        strata = survival_strata(rows.y, rows.groups) if run.is_survival else pd.factorize(rows.y)[0]
        n_folds = min(estimator.cv, count_units(strata, rows.groups).min())
        sentences.append(
            f"Stratified {n_folds}-fold inner cross-validation chose the settings ({chosen_text(chosen)})."
        )
    return [*sentences, f"The signature has {size_text(signature)}."]


def compare_text(run: Run, comparison: Comparison, rows: Rows) -> list[str]:
    first = next(iter(run.estimators.values()))
    used = {
        one.preprocessing.normalization.method for own in comparison.signatures.values() for one in own if one.genes
    }
    return [
        _cohort(run, rows),
        *_preparation(run, first, used.pop() if len(used) == 1 else first.normalize),
        *(f"The method “{name}” was {_described(estimator)}." for name, estimator in run.estimators.items()),
    ]


def resampling_text(run: Run, comparison: Comparison) -> list[str]:
    baselines = ["a model that ignores the data"]
    baselines += [descriptions.ELASTIC_NET] * (ELASTIC_NET in set(comparison.methods) - set(comparison.requested))
    baselines += ["the clinical variables alone"] * (CLINICAL_ONLY in comparison.methods)
    intervals = "are corrected for the overlap of training sets (Nadeau and Bengio 2003)"
    if len(comparison.splits) == 1:
        intervals = f"come from {N_BOOTSTRAP} bootstrap samples of the held-out samples"
    return [
        f"Performance was measured on held-out samples by {comparison.design}, with filtering, scaling, selection and "
        f"tuning repeated in each training set, beside {in_words(baselines)}.",
        f"The main metric was the {_headline(run, comparison)}; its 95% intervals and paired differences {intervals}.",
        *(
            f"The {null} control of {method} had {counted(refits, 'refit')}."
            for method, null, refits in comparison.nulls[["method", "null", "refits"]].itertuples(index=False)
        ),
    ]


def validate_text(run: Run, signature: Signature, validation: Validation, rows: Rows) -> list[str]:
    origin, scored = signature.provenance, validation.predictions["scored"].sum()
    sentences = [_cohort(run, rows), f"A signature of {size_text(signature)} was applied with nothing refitted."]
    if {"estimator", "parameters", "n_samples"} <= set(origin):
        method = descriptions.describe(origin["estimator"], origin["parameters"])
        sentences.append(f"It had been learned from {origin['n_samples']} samples by {method}.")
    if run.options.get("rescale") == "cohort":
        sentences.append("Each gene was standardised within the new cohort.")
    if not validation.is_independent:
        return [*sentences, "All the samples had been used in training, so performance was not measured."]
    regression = "Cox regression (Cox 1972)" if run.is_survival else "logistic regression"
    return [
        *sentences,
        f"The {_headline(run, validation)} was measured on {counted(scored, 'sample')}, with a 95% interval from "
        f"{N_BOOTSTRAP} bootstrap samples.",
        f"The gene score was related to the outcome by {regression}, with any clinical variables.",
    ]


def add_methods(run: Run, sentences: list[str], page: Page) -> None:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    software = (
        f"The analysis used pathsieve {__version__} (Python {platform.python_version()}, {libraries}) with seed "
        f"{run.options['seed']}."
    )
    caption = "Written from this run. run.toml repeats it."
    page.add("methods", "For your methods section", caption, " ".join([*sentences, software]))
    settings = [(name, _settings(estimator)) for name, estimator in run.estimators.items()]
    if settings:
        page.add("settings", "Settings", "Every parameter that has a value.", settings)


def size_text(signature: Signature) -> str:
    genes = counted(len(signature.genes), "gene")
    return f"{genes} and {counted(len(signature.pairs), 'gene pair')}" if signature.pairs else genes


def _cohort(run: Run, rows: Rows) -> str:
    if run.is_survival:
        unit = f" {run.options['time-unit']}" if "time-unit" in run.options else ""
        longest = np.max(rows.y["time"])
        outcome = f"{counted(rows.y['event'].sum(), 'event')} in follow-up of up to {longest:g}{unit}"
    else:
        sizes = (f"{size:,} {name}" for name, size in outcome_counts(rows).itertuples(index=False))
        outcome = f"{run.outcome}: {in_words(sizes, 30)}"
    sentence = f"We analysed {counted(len(rows.y), 'sample')} ({outcome})"
    if n_lost := len(set(run.left_out("sample")["name"]).difference(rows.table.index)):
        sentence += f", after leaving out {n_lost:,}"
    if rows.groups is not None:
        unit = run.options.get("group", "patient")  # Without --group, the sample table shows the patients.
        sentence += f"; those with the same {unit} ({len(set(rows.groups)):,} in all) were never split up"
    return f"{sentence}."


def _preparation(run: Run, estimator: Any, normalised: str) -> list[str]:
    options, n_genes = run.options, len(run.genes)
    sentences = [
        f"The values of {counted(n_genes, 'gene')} were {_NORMALISED[normalised]}, then clipped at extreme outliers "
        "and standardised on the training samples."
    ]
    if estimator.platform is not None:
        sentences.append("Only genes measured on a second platform were used.")
    if estimator.integrative_filter:
        sentences.append("Genes below the median integrative correlation (Parmigiani et al. 2004) were dropped.")
    if estimator.top_genes is not None:
        sentences.append(f"At most {estimator.top_genes:,} genes, the most variable in training, were kept.")
    given = [getattr(one, "gene_sets", None) for one in run.estimators.values()]
    if MODULES in given:
        sentences.append(f"Gene sets were co-expression modules of the training samples, by {descriptions.WGCNA}.")
    elif sets := next(filter(None, given), None):
        name = options.get("gene-sets", "")
        source = f"{_COLLECTIONS[name]}, as in MSigDB (Subramanian et al. 2005)" if name in _COLLECTIONS else None
        sentences.append(f"The {counted(len(sets), 'gene set')} came from {source or Path(name).name or 'a file'}.")
    if "network" in options and any(getattr(one, "network", None) is not None for one in run.estimators.values()):
        sentences.append(f"Known interactions came from {Path(options['network']).name}.")
    if estimator.covariates:
        sentences.append(f"Models also included {in_words(estimator.covariates, 30)}.")
    if (subtype := run.subtype) is not None:
        sentences.append(f"A gene's effect could differ by {subtype}.")
    if (balance := getattr(estimator, "balance", None)) in _BALANCED:
        sentences.append(_BALANCED[balance])
    if run.is_survival:
        sentences.append("Survival was modelled by proportional hazards (Cox 1972), with Efron's ties (Efron 1977).")
    return sentences


def _described(estimator: Any) -> str:
    return descriptions.describe(type(estimator).__name__, estimator.get_params())


def _headline(run: Run, result: Comparison | Validation) -> str:
    return result.headline.title + " (Harrell et al. 1982)" * run.is_survival


def _settings(estimator: Any) -> str:
    parameters = estimator.get_params().items()
    return settings_text({name: plain_value(one) for name, one in parameters if one is not None and name != "n_jobs"})
