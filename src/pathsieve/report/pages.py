"""The report of each command, as files by relative path."""

from functools import partial
from typing import Any

from pathsieve.domain.signature import Signature
from pathsieve.evaluation.comparison import Comparison
from pathsieve.evaluation.validation import Validation
from pathsieve.report import methods_section as methods
from pathsieve.report.data_section import Step, add_coverage, add_data, losses
from pathsieve.report.evidence_section import Evidence, gene_sets_of
from pathsieve.report.page import Files, Page
from pathsieve.report.performance_section import add_comparison, add_validation
from pathsieve.report.run import Run
from pathsieve.report.signature_section import add_signature
from pathsieve.report.summaries import compare_summary, fit_summary, validate_summary


def fit_files(run: Run, estimator: Any, comparison: Comparison | None) -> Files:
    page, signature, rows = Page(), estimator.signature_, run.rows(run.subtype)
    n_read, lost = len(run.genes), losses(run, "gene")
    genes = [
        Step(n_read, "in the matrix"),
        *lost,
        Step(n_read - sum(step.number for step in lost), "open to the method"),
        Step(len(signature.genes), "in the signature"),
    ]
    coverage = partial(add_coverage, gene_sets_of(estimator), estimator.eligible_genes_)
    add_data(page, run, rows, run.subtype, genes, (len(rows.y), "used to fit the model"), coverage)
    add_signature(page, signature, rows, estimator.tables_.get("network"))
    Evidence(run, estimator, rows).add_to(page)
    sentences = methods.fit_text(run, estimator, rows)
    if comparison is not None:
        add_comparison(page, run, comparison)
        sentences += methods.resampling_text(run, comparison)
        caption = "It repeats this comparison. Add other --methods, --repeats for closer intervals, or --null controls."
        page.add("command", "The compare command", caption, run.compare_command())
    page.section("Methods", partial(methods.add_methods, run, sentences))
    return page.render(fit_summary(run, estimator, rows, comparison))


def compare_files(run: Run, comparison: Comparison) -> Files:
    page, rows = Page(), run.rows(run.subtype)
    genes = [Step(len(run.genes), "in the matrix; any filter ran within each training set")]
    sets = next(filter(None, map(gene_sets_of, run.estimators.values())), None)
    used = len(rows.y), "split into training and held-out samples"
    add_data(page, run, rows, run.subtype, genes, used, partial(add_coverage, sets, run.genes))
    add_comparison(page, run, comparison)
    sentences = methods.compare_text(run, comparison, rows) + methods.resampling_text(run, comparison)
    page.section("Methods", partial(methods.add_methods, run, sentences))
    return page.render(compare_summary(run, comparison, rows))


def validate_files(run: Run, signature: Signature, validation: Validation) -> Files:
    page, subtype = Page(), signature.subtype
    rows = run.rows(subtype)
    rows = rows._replace(table=signature.table_of(rows.table))
    if not run.is_survival:  # as the model spells the classes
        rows = rows._replace(y=validation.predictions["truth"].to_numpy())
    n_absent = len(set(signature.genes).difference(rows.table.columns))
    genes = [
        Step(len(signature.genes), "in the signature"),
        *[Step(n_absent, "not in the matrix", is_loss=True)] * (n_absent > 0),
        Step(len(signature.genes) - n_absent, "measured in this cohort"),
    ]
    add_data(page, run, rows, subtype, genes, (validation.predictions["scored"].sum(), "scored"))
    if validation.is_independent:
        add_validation(page, run, validation)
    rescaled = signature.rescaled_to(run.X[run.genes]) if run.options["rescale"] == "cohort" else signature
    add_signature(page, rescaled, rows)
    page.section("Methods", partial(methods.add_methods, run, methods.validate_text(run, signature, validation, rows)))
    return page.render(validate_summary(run, signature, validation, rows))
