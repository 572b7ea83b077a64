"""How well models predict samples that they were not fitted to."""

from functools import partial

import pandas as pd

from pathsieve import plot
from pathsieve.evaluation.association import SCORE
from pathsieve.evaluation.comparison import Comparison
from pathsieve.evaluation.contenders import CLINICAL_ONLY, MAJORITY
from pathsieve.evaluation.intervals import N_BOOTSTRAP
from pathsieve.evaluation.scoring import ClassScorer, Scorer
from pathsieve.evaluation.stability import KEY_SHARE
from pathsieve.evaluation.validation import MODEL, Validation
from pathsieve.plot.forests import metric_title
from pathsieve.report.page import Page, Panel
from pathsieve.report.run import Run

_TITLE = "Performance"
_RISK_GROUPS = pd.CategoricalDtype(["low", "high"])
_ROC = "A curve along the diagonal is chance."
_PRECISION = "The share of the calls that are right, against the share of the class that is found."


def add_comparison(page: Page, run: Run, comparison: Comparison) -> None:
    predictions = comparison.predictions[comparison.predictions["method"] != MAJORITY]
    training = comparison.training_predictions
    source = f"On held-out samples, by {comparison.design}, with 95% intervals."
    page.section(
        _TITLE,
        partial(_metrics, comparison, source),
        partial(_curves, predictions, comparison.scorer, training[training["method"] != MAJORITY]),
        partial(_class_curves, predictions, comparison.scorer, best_method(comparison)),
        partial(_confusion, predictions, comparison.scorer),
        partial(_calibration, predictions, comparison.scorer),
        partial(_risk_groups, run, predictions[predictions["method"] == best_method(comparison)]),
        partial(_stability, comparison),
        partial(_nulls, comparison),
        partial(_notes, comparison.notes[comparison.notes["method"] != MAJORITY]),
    )


def add_validation(page: Page, run: Run, validation: Validation) -> None:
    predictions = validation.predictions[validation.predictions["scored"]].assign(method=MODEL)
    source = f"In this cohort, with 95% intervals from {N_BOOTSTRAP} bootstrap samples."
    page.section(
        _TITLE,
        partial(_metrics, validation, source),
        partial(_curves, predictions, validation.scorer, None),
        partial(_class_curves, predictions, validation.scorer, MODEL),
        partial(_confusion, predictions, validation.scorer),
        partial(_calibration, predictions, validation.scorer),
        partial(_risk_groups, run, predictions),
        partial(_association, run, validation.association),
        partial(_notes, validation.notes),
    )


def headline_rows(result: Comparison | Validation) -> pd.DataFrame:
    """Each method's row of `metrics` for the metric on which the verdict rests."""
    return result.metrics[result.metrics["metric"] == result.headline.metric].dropna(subset="mean")


def best_method(comparison: Comparison) -> str:
    means = headline_rows(comparison).set_index("method")["mean"]
    working = [name for name in comparison.requested if name in comparison.methods] or comparison.methods
    return max(working, key=lambda name: means.get(name, 0.0))


def _metrics(result: Comparison | Validation, source: str, page: Page) -> None:
    metric, title, chance = result.headline
    baseline = f" “{MAJORITY}” ignores the data, and stands for chance." if isinstance(result, Comparison) else ""
    page.table("Metrics", source + baseline, result.summary.rename(columns=metric_title).reset_index(names="method"))
    draw = partial(plot.metrics, metric=metric, chance=chance)
    caption = f"{source} The dotted line is chance."
    page.figure("metrics", f"{title[0].upper()}{title[1:]}", caption, [Panel(draw, headline_rows(result))])
    differences = result.differences[result.differences["metric"] == metric].dropna(subset="difference")
    differences = differences[differences["method"].isin(getattr(result, "requested", [MODEL]))]
    panels = [
        Panel(partial(plot.differences, metric=metric), own, method)
        for method, own in differences.groupby("method", sort=False)
    ]
    caption = (
        "Both methods are scored on the same samples. Where the 95% interval crosses 0, neither is shown to be "
        "better. The p-values are not adjusted for the number of comparisons."
    )
    page.figure("differences", "Paired differences", caption, panels)


def _curves(predictions: pd.DataFrame, scorer: Scorer, training: pd.DataFrame | None, page: Page) -> None:
    if not isinstance(scorer, ClassScorer):
        return
    table = plot.curve_table(predictions, scorer, training)
    note = f" The class to find is “{scorer.labels[1]}”." if len(scorer.labels) == 2 else " Classes are averaged."
    if training is not None:
        note += " Solid: held-out samples, averaged over splits. Dotted: training samples, which only show overfitting."
    page.figure("roc", "ROC curves", _ROC + note, [Panel(plot.roc, table)])
    page.figure("precision-recall", "Precision and recall", _PRECISION + note, [Panel(plot.precision_recall, table)])


def _class_curves(predictions: pd.DataFrame, scorer: Scorer, method: str, page: Page) -> None:
    if isinstance(scorer, ClassScorer) and len(scorer.labels) > 2:
        table = plot.curve_table(predictions[predictions["method"] == method], scorer, by_class=True)
        caption = f"Each class against the rest, for {_named(method)}. {_ROC}"
        page.figure("roc-by-class", "ROC curves by class", caption, [Panel(plot.roc, table)])


def _confusion(predictions: pd.DataFrame, scorer: Scorer, page: Page) -> None:
    if isinstance(scorer, ClassScorer):
        methods = predictions.groupby("method", sort=False)
        panels = (Panel(plot.confusion, plot.confusion_table(own, scorer), _label(name)) for name, own in methods)
        caption = "Counts of samples, shaded by their share of the true class. The diagonal is right."
        if predictions.duplicated(["method", "sample"]).any():
            caption += " A sample counts each time that it was held out."
        page.figure("confusion", "Confusion", caption, panels)


def _calibration(predictions: pd.DataFrame, scorer: Scorer, page: Page) -> None:
    what = "a class" if isinstance(scorer, ClassScorer) else f"an event by time {scorer.horizon or 0:g}"
    caption = (
        f"The predicted probability of {what}, against how often it came true. On the diagonal, probabilities can "
        "be taken at face value. Larger points hold more samples."
    )
    panel = Panel(plot.calibration, plot.calibration_table(predictions, scorer))
    page.figure("calibration", "Calibration", caption, [panel])


def _risk_groups(run: Run, predictions: pd.DataFrame, page: Page) -> None:
    if not run.is_survival:
        return
    caption = f"Kaplan-Meier curves for {_named(predictions['method'].iloc[0])}, with 95% bands. "
    caption += "A sample is high risk if its score is above the median of the training samples."
    if "split" in predictions:
        caption += " Each counts once, from the first split that held it out. Splits share training samples, so the"
        caption += " log-rank p is only a guide."
    once = predictions.drop_duplicates("sample").dropna(subset="risk_group")
    draw = partial(plot.kaplan_meier, time_unit=run.options.get("time-unit"))
    panels = (
        Panel(
            draw,
            plot.kaplan_meier_table(own["time"], own["event"], own["risk_group"].astype(_RISK_GROUPS)),
            str(stratum),
        )
        for stratum, own in once.groupby(once.get("stratum", pd.Series("", once.index)))
    )
    page.figure("risk-groups", "Survival by risk group", caption, panels)


def _association(run: Run, association: pd.DataFrame, page: Page) -> None:
    ratio, targets = "Hazard ratio" if run.is_survival else "Odds ratio", association.groupby("target", sort=False)
    panels = (
        Panel(partial(plot.forest, ratio=ratio), own, target if len(targets) > 1 else "")
        for target, own in targets
        if own["ratio"].notna().any()
    )
    caption = f"{ratio}s with 95% intervals, from one regression in this cohort, so each allows for the others."
    if (association["variable"] == SCORE).all():
        caption = f"The {ratio.lower()} in this cohort, with its 95% interval. --covariates adds clinical variables."
    page.figure("forest", "The gene score beside the clinical variables", caption, panels)


def _stability(comparison: Comparison, page: Page) -> None:
    table = comparison.stability
    table = table[(table["fits"] > 1) & (table["method"] != CLINICAL_ONLY)]
    for kind, of_kind in table.groupby("kind"):
        panels = (Panel(plot.stability, own, method) for method, own in of_kind.groupby("method", sort=False))
        caption = (
            f"The {kind}s that were selected most often when the method was refitted to other training samples. "
            f"Blue ones are in at least {KEY_SHARE:.0%} of the fits. Ties are in alphabetical order, and the TSV "
            "has them all."
        )
        page.figure(f"stability-{kind}s", f"Selection frequency of {kind}s", caption, panels)


def _nulls(comparison: Comparison, page: Page) -> None:
    panels = (
        Panel(plot.null_distribution, pd.DataFrame({**row, "score": control.scores}), f"{row['method']}, {row['null']}")
        for row, control in zip(comparison.nulls.to_dict("records"), comparison.null_controls, strict=True)
        if row["refits"]
    )
    caption = "The score of the real method, against refits with random pathways, random genes or permuted outcomes."
    page.figure("null", "Null controls", caption, panels)


def _notes(notes: pd.DataFrame, page: Page) -> None:
    merged = notes.groupby(["method", "note"], sort=False)["metric"].agg(tuple).reset_index()
    page.table("Notes", "Failures, warnings from the fits, and why a metric is missing.", merged)


def _label(method: str) -> str:
    return "" if method == MODEL else method


def _named(method: str) -> str:
    return _label(method) or "the model"
