"""Bar charts and histograms."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from pathsieve.evaluation.stability import KEY_SHARE
from pathsieve.messages import InputError
from pathsieve.plot.forests import metric_title
from pathsieve.plot.style import DOWN, FAINT, MUTED, UP, axes, legend, p_text, row_axes, shorten, styled

MOST_FREQUENCIES = 20


def largest_terms(terms: pd.DataFrame, n_each: int = 10) -> pd.DataFrame:
    """The top and the bottom rows of `Signature.to_frame()`, by falling coefficient."""
    ordered = terms.sort_values("coefficient", ascending=False, kind="stable")
    is_positive = ordered["coefficient"] > 0
    return pd.concat([ordered[is_positive].head(n_each), ordered[~is_positive].tail(n_each)])


@styled
def coefficients(
    terms: pd.DataFrame, target: str | None = None, n_each: int = 10, ends: Sequence[str] = (), ax: Axes | None = None
) -> Axes:
    """The top and bottom coefficients of one target, from `Signature.to_frame()`.

    `ends` names what a negative and a positive coefficient point to.
    """
    targets = terms["target"].astype(str)
    wanted = set(targets) if target is None else set(targets) & {str(target)}
    if len(wanted) != 1:
        raise InputError(f"Choose a target among {', '.join(targets.unique())}.")
    shown = largest_terms(terms[targets.isin(wanted)], n_each)
    labels = (
        gene if pd.isna(partner) else f"{shorten(gene, 16)} \N{MULTIPLICATION SIGN} {shorten(partner, 17)}"
        for gene, partner in zip(shown["gene"], shown["partner"], strict=True)
    )
    ax, values = row_axes(ax, labels, 3.2), shown["coefficient"].to_numpy()
    ax.barh(range(len(shown)), values, 0.68, color=np.where(values > 0, UP, DOWN))
    ax.axvline(0, color=MUTED, linewidth=0.8)
    ax.set_xlabel("Coefficient" if ends else f"Coefficient for {shorten(wanted.pop(), 30)}")
    keys = [(Patch(color=colour), end) for colour, end in zip((DOWN, UP), ends, strict=False)]
    if keys:
        legend(ax, keys[::-1], "Points to", 18)
    return ax


@styled
def counts(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The size of each group, from the columns `group` and `samples`."""
    ax = row_axes(ax, table["group"], row=0.24)
    bars = ax.barh(range(len(table)), table["samples"], 0.68, color=DOWN)
    ax.bar_label(bars, [f"{count:,}" for count in table["samples"]], padding=3)
    ax.spines["bottom"].set_visible(False)
    ax.set_xticks([])
    return ax


@styled
def coverage(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """How much of each gene set is in the data, from the columns `listed` and `measured`."""
    ax = axes(ax, 3.8, 1.6)
    ax.hist(100 * table["measured"] / table["listed"].clip(lower=1), 20, range=(0, 100), color=DOWN, rwidth=0.9)
    ax.set(xlabel="Share of the set's genes (%)", ylabel="Gene sets", xlim=(0, 100))
    ax.locator_params(axis="y", integer=True, nbins=4)
    return ax


@styled
def stability(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The most frequent choices, from the rows of `Comparison.stability` for one method and kind."""
    shown = table.nlargest(MOST_FREQUENCIES, "frequency")
    ax = row_axes(ax, shown["name"])
    ax.barh(range(len(shown)), 100 * shown["frequency"], 0.68, color=np.where(shown["key"], DOWN, FAINT))
    ax.axvline(100 * KEY_SHARE, color=MUTED, linewidth=0.8, linestyle=":")
    ax.set(xlabel=f"Selected in this share of {shown['fits'].iloc[0]} fits (%)", xlim=(0, 100))
    return ax


@styled
def null_distribution(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A null control, from the columns `score` (one for each refit), `observed`, `metric` and `p`."""
    ax, first = axes(ax, 3.2, 1.9), table.iloc[0]
    scores = table["score"].dropna()
    limits = np.r_[scores, first["observed"]]
    ax.hist(scores, 25, range=(limits.min() - 0.01, limits.max() + 0.01), color=FAINT, rwidth=0.9)
    observed = ax.axvline(first["observed"], color=UP)
    legend(ax, [(ax.patches[-1], "Null refits"), (observed, f"Observed, {p_text(first['p'])}")])
    ax.set(xlabel=f"Held-out {metric_title(first['metric'])}", ylabel="Refits")
    ax.locator_params(axis="y", integer=True, nbins=4)
    ax.locator_params(axis="x", nbins=5)
    return ax
