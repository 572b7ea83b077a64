"""Kaplan-Meier curves for any grouping of samples."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from pathsieve.evaluation import survival_metrics
from pathsieve.plot.style import axes, legend, line_style, p_text, shorten, styled

_MOST_BANDS, _MOST_CENSOR_MARKS = 4, 200


def kaplan_meier_table(time: ArrayLike, event: ArrayLike, groups: ArrayLike) -> pd.DataFrame:
    """`group time survival low high at_risk events log_rank_p`. Samples that lack a value are left out.

    Groups are sorted, or keep the order of their categories.
    """
    known = pd.DataFrame(
        {"time": np.asarray(time), "event": np.asarray(event), "group": pd.Categorical(groups)}
    ).dropna()
    if known.empty:
        return pd.DataFrame()
    curves = {
        str(group): survival_metrics.kaplan_meier(own["time"].to_numpy(), own["event"].to_numpy())
        for group, own in known.groupby("group", observed=True)
    }
    test = survival_metrics.log_rank(*(column.to_numpy() for _, column in known.items()))
    return pd.concat(curves, names=["group"]).reset_index("group").reset_index(drop=True).assign(log_rank_p=test.p)


@styled
def kaplan_meier(table: pd.DataFrame, time_unit: str | None = None, ax: Axes | None = None) -> Axes:
    """Curves from `kaplan_meier_table`, with 95% bands, the log-rank test and the numbers at risk."""
    ax, groups, entries = axes(ax, 3.6, 2.4), table.groupby("group", sort=False), []
    end = table["time"].max() or 1.0
    ticks = np.array([tick for tick in MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, end) if tick <= end])
    ax.set(xlim=(0, 1.02 * end), ylim=(0, 1.03), xticks=ticks, ylabel="Share without an event")
    ax.set_xlabel("Time" if time_unit is None else f"Time ({time_unit})")

    def below(text: str, x: float, line: int, shift: float = 0, **style: object) -> None:
        offset = (shift, -44 - 12 * line)
        ax.annotate(text, (x, 0), offset, ("data", "axes fraction"), "offset points", size=8.5, **style)  # type: ignore[arg-type]

    below("At risk", 0, 0, -18, ha="right", weight="bold")
    for number, (name, own) in enumerate(groups):
        style, time, at_risk = line_style(number), own["time"].to_numpy(), np.r_[own["at_risk"], 0]
        survival, low, high = (np.r_[1, own[column]] for column in ("survival", "low", "high"))
        steps = np.r_[True, own["events"].to_numpy()[:-1] > 0, True]
        corners = np.r_[0, time][steps]
        entries.append((ax.step(corners, survival[steps], where="post", **style)[0], name))
        if len(groups) <= _MOST_BANDS:
            band = {"color": style["color"], "alpha": 0.13, "linewidth": 0, "rasterized": bool(len(corners) > 300)}
            ax.fill_between(corners, low[steps], high[steps], step="post", **band)
        censored = -np.diff(at_risk) > own["events"].to_numpy()
        if censored.sum() <= _MOST_CENSOR_MARKS:
            ax.plot(time[censored], survival[1:][censored], "|", color=style["color"], markersize=4, mew=0.6)
        below(shorten(name, 18), 0, number + 1, -18, ha="right", color=style["color"])
        for tick, count in zip(ticks, at_risk[np.searchsorted(time, ticks)], strict=True):
            below(f"{count:,}", tick, number + 1, ha="center")
    p = table["log_rank_p"].iloc[0]
    if len(entries) > 1:
        legend(ax, entries, None if np.isnan(p) else f"Log-rank {p_text(p)}", 18)
    return ax
