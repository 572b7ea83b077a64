"""Say in plain words what the intervals do and do not show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pathsieve.evaluation.contenders import CLINICAL_ONLY, ELASTIC_NET, MAJORITY
from pathsieve.evaluation.intervals import Estimate, Replicates
from pathsieve.evaluation.scoring import Headline, Scorer

LEVEL = 0.05

_MAIN_METRICS = (
    *("accuracy", "balanced_accuracy", "macro_f", "auc", "log_loss"),
    *("c_index", "uno_c", "auc_at_horizon", "brier_at_horizon", "genes"),
)
_BASELINES = {ELASTIC_NET: "the elastic net", CLINICAL_ONLY: "the clinical variables alone"}
_CONTROLS = {
    "shuffled-sets": "random pathways",
    "random-genes": "random genes",
    "permuted-outcome": "permuted outcomes",
}


def choose_headline(replicates: Replicates, scorer: Scorer) -> Headline:
    """The first that every method has."""
    for headline in scorer.headlines:
        if not any(np.isnan(replicates.metric(method, headline.metric).mean) for method in replicates.scores):
            return headline
    return scorer.headlines[-1]


def with_interval(estimate: Estimate, style: str = ".2f") -> str:
    mean, low, high = (format(value, style) for value in estimate[:3])
    return mean if np.isnan(estimate.low) else f"{mean}, 95% interval {low} to {high}"


def comparison_verdict(replicates: Replicates, headline: Headline, requested: Sequence[str]) -> tuple[str | None, str]:
    """The best requested method, and a sentence on it. Having picked the best of m, it tests at LEVEL / m."""
    means = {name: replicates.metric(name, headline.metric).mean for name in replicates.scores if name != MAJORITY}
    means = {name: mean for name, mean in means.items() if not np.isnan(mean)}
    candidates = [name for name in requested if name in means] or list(means)
    if not candidates or MAJORITY not in replicates.scores:
        return None, f"No method has a {headline.title} on these splits."
    best, level = max(candidates, key=means.__getitem__), LEVEL / len(candidates)
    figure = f"{headline.title} {with_interval(replicates.metric(best, headline.metric))}"
    over_chance = replicates.difference(best, MAJORITY, headline.metric)
    if not (over_chance.mean > 0 and over_chance.p < level):
        others = f", the best of {len(candidates)} methods," if len(candidates) > 1 else ""
        return best, f"No gain is shown: {best}{others} cannot be told from chance ({figure})."
    clauses = [
        against(replicates.difference(best, name, headline.metric), title, level)
        for name, title in _BASELINES.items()
        if name in means and name != best
    ]
    return best, f"{best} predicts better than chance ({figure})" + "".join(f"; it {one}" for one in clauses) + "."


def against(difference: Estimate, rival: str, level: float = LEVEL) -> str:
    if difference.low == difference.high == 0:
        return f"ties with {rival}"
    relation = "is not shown to beat" if not difference.p < level else "beats" if difference.mean > 0 else "is behind"
    return f"{relation} {rival} ({with_interval(difference, '+.3f')})"


def null_verdict(nulls: pd.DataFrame) -> str:
    clauses = [
        f"{'beats' if p <= LEVEL else 'is not shown to beat'} {_CONTROLS[kind]} (p = {p:.2g})"
        for kind, p in zip(nulls["null"], nulls["p"], strict=True)
    ]
    return f" In the null controls it {', and '.join(clauses)}." if clauses else ""


def overview(metrics: pd.DataFrame) -> pd.DataFrame:
    """Methods x main metrics, as text."""

    def cell(metric: str, mean: float, low: float, high: float) -> str:
        if np.isnan(mean):
            return "missing"
        if metric == "genes":
            return f"{mean:,.0f}"
        return f"{mean:.3f}" if np.isnan(low) else f"{mean:.3f} ({low:.2f}-{high:.2f})"

    cells: dict[str, dict[str, str]] = {}
    for method, metric, *figures in metrics[metrics["metric"].isin(_MAIN_METRICS)].itertuples(index=False):
        cells.setdefault(method, {})[metric] = cell(metric, *figures)
    table = pd.DataFrame.from_dict(cells, orient="index")
    return table.reindex(index=list(cells), columns=[name for name in _MAIN_METRICS if name in table]).fillna("")
