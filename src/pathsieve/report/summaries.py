"""The first screen: what was found, and how far to trust it."""

from typing import Any

import numpy as np

from pathsieve.domain.signature import Signature
from pathsieve.estimators.inputs import Rows
from pathsieve.evaluation.comparison import Comparison
from pathsieve.evaluation.contenders import MAJORITY
from pathsieve.evaluation.stability import KEY_SHARE
from pathsieve.evaluation.validation import MODEL, Validation
from pathsieve.messages import counted
from pathsieve.report.data_section import outcome_counts
from pathsieve.report.methods_section import size_text
from pathsieve.report.page import Summary, in_words
from pathsieve.report.performance_section import best_method, headline_rows
from pathsieve.report.run import Run
from pathsieve.report.signature_section import genes_by_group, ranked_genes

_FEW_SAMPLES, _FEW_EVENTS = 10, 20

_SCALES = {
    "auc": "An AUC of 0.5 is chance, and 1 is perfect.",
    "c_index": "A C-index of 0.5 is chance, and 1 is perfect.",
}
_RESAMPLED = "All samples come from one cohort: only an independent one can show that the result carries over."


def fit_summary(run: Run, estimator: Any, rows: Rows, comparison: Comparison | None) -> Summary:
    signature, method = estimator.signature_, run.options["method"]
    n_genes, n_eligible = len(signature.genes), len(estimator.eligible_genes_)
    facts = [*_cohort_facts(run, rows), (f"{n_genes:,}", f"of {counted(n_eligible, 'gene')} in the signature")]
    facts += [(f"{len(signature.pairs):,}", "gene pairs")] * bool(signature.pairs)
    facts += [(f"{len(signature.pathways):,}", "gene sets selected")] * bool(signature.pathways)
    cautions = _cautions(run, rows)
    if n_genes > n_eligible / 2 and n_genes > len(rows.y):
        cautions.append("The model spreads its weight over most genes, so being in it says little about a gene.")
    if comparison is None or method in comparison.failures:
        trust = (
            "Not measured yet. The model was fitted to all these samples, so nothing on this page says how well it "
            "predicts. This command measures that on held-out samples:"
        )
        is_measured, command = False, run.compare_command()
    else:
        trust, is_measured, command = f"On held-out samples, {_verdict(comparison)}", True, None
        facts += _headline_facts(comparison, method, "held-out ")
        if n_genes and len(comparison.splits) > 1:
            n_key = len(set(comparison.key_genes(method)).intersection(signature.genes))
            mean_size = np.mean([len(refit.genes) for refit in comparison.signatures[method]])
            cautions.append(
                f"Of its {counted(n_genes, 'gene')}, {n_key:,} came back in at least {KEY_SHARE:.0%} of the "
                f"{len(comparison.splits)} refits, which chose {mean_size:,.0f} genes on average."
            )
        cautions.append(_RESAMPLED)
    title = f"{_name(signature)} for {run.outcome}"
    if not run.is_survival and len(labels := signature.outcome.labels) == 2:
        title += f": {labels[0]} or {labels[1]}"
    featured = ["coefficients", "roc", "risk-groups", "volcano"]
    return Summary(title, _finding(signature, method, rows), trust, is_measured, facts, cautions, command, featured)


def compare_summary(run: Run, comparison: Comparison, rows: Rows) -> Summary:
    best = best_method(comparison)
    facts = [*_cohort_facts(run, rows), *_headline_facts(comparison, best, f"{best}'s held-out ")]
    trust = (
        f"Every score comes from samples that the model had not seen ({comparison.design}). Genes were selected, "
        "and settings tuned, anew in each training set."
    )
    cautions = _cautions(run, rows)
    if len(set(comparison.requested) - {MAJORITY}) > 1:
        cautions.append("The best of several methods owes some of its lead to luck.")
    title = f"How well can {run.outcome} be predicted?"
    featured = ["metrics", "roc", "risk-groups"]
    return Summary(title, _verdict(comparison), trust, True, facts, [*cautions, _RESAMPLED], None, featured)


def validate_summary(run: Run, signature: Signature, validation: Validation, rows: Rows) -> Summary:
    title = f"{_name(signature)} for {run.outcome}, in a new cohort"
    facts, cautions = _cohort_facts(run, rows), _cautions(run, rows)
    if not validation.is_independent:
        trust = "Not measured. Scores on training samples are no measure of performance, so this page shows none."
        return Summary("These are the model's training samples", validation.verdict, trust, False, facts)
    trust = "The model was fixed before it met these samples: nothing was refitted, and no outcome reached it."
    if n_seen := (~validation.predictions["scored"]).sum():
        cautions.append(f"{counted(n_seen, 'sample')} had been used in training, and no metric counts them.")
    if missing := signature.missing_weight(rows.table):
        cautions.append(f"The cohort lacks genes that carry {missing:.1%} of the model's weight.")
    if run.options.get("rescale") == "cohort":
        cautions.append("Genes were standardised within this cohort, which assumes a mix of patients as in training.")
    facts += _headline_facts(validation, MODEL, "")
    return Summary(title, _verdict(validation), trust, True, facts, cautions, None, ["roc", "risk-groups", "forest"])


def _name(signature: Signature) -> str:
    return f"A signature of {counted(len(signature.genes), 'gene')}" if signature.genes else "No gene was selected"


def _finding(signature: Signature, method: str, rows: Rows) -> str:
    samples = counted(len(rows.y), "sample")
    if not signature.genes:
        rest = f"uses only {in_words(signature.covariates)}" if signature.terms else "predicts the same for everyone"
        return f"From {samples}, {method} selected no gene: the model {rest}. A weak effect could still be missed."
    finding = f"From {samples}, {method} chose {size_text(signature)}."
    if len(signature.genes) > 1:
        finding += f" {in_words(ranked_genes(signature)[:5])} weigh most."
    if subtype := signature.subtype:
        sizes = (f"{len(genes):,} in {name}" for name, genes in genes_by_group(signature).items())
        finding += f" By {subtype}, genes with an effect number {in_words(sizes)}."
    if signature.pathways:
        finding += f" The strongest gene set is {next(iter(signature.pathways))}."
    return finding


def _verdict(result: Comparison | Validation) -> str:
    return f"{result.verdict} {_SCALES.get(result.headline.metric, '')}"


def _cohort_facts(run: Run, rows: Rows) -> list[tuple[str, str]]:
    outcome = (rows.y["event"].sum(), "events") if run.is_survival else (len(set(rows.y)), "classes")
    return [(f"{len(rows.y):,}", "samples"), (f"{outcome[0]:,}", outcome[1])]


def _headline_facts(result: Comparison | Validation, method: str, whose: str) -> list[tuple[str, str]]:
    rows = headline_rows(result)
    return [
        (f"{mean:.2f}", whose + result.headline.title + ("" if np.isnan(low) else f" ({low:.2f} to {high:.2f})"))
        for mean, low, high in rows.loc[rows["method"] == method, ["mean", "low", "high"]].to_numpy()
    ]


def _cautions(run: Run, rows: Rows) -> list[str]:
    cautions, sizes = list(run.warnings), outcome_counts(rows)
    if run.is_survival and (n_events := rows.y["event"].sum()) < _FEW_EVENTS:
        cautions.append(f"With only {counted(n_events, 'event')}, any result is uncertain.")
    if not run.is_survival and len(small := sizes["group"][sizes["samples"] < _FEW_SAMPLES]):
        cautions.append(f"Results for {in_words(small, 4)} rest on fewer than {_FEW_SAMPLES} samples.")
    return cautions
