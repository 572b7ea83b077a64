"""The search for a method's settings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathsieve.plot.forests import metric_title
from pathsieve.plot.style import MUTED, axes, legend, line_style, log_x, styled

_MOST_CURVES = 6


@styled
def tuning(table: pd.DataFrame, chosen: Mapping[str, Any] | None = None, ax: Axes | None = None) -> Axes:
    """The inner score along `lambda`, or else the last setting that varies, for the best few of the other settings.

    The table is `tables_["tuning"]` or `tables_["cutoffs"]` of a fitted estimator, and `chosen` its `chosen_`.
    """
    *settings, score = table.columns
    table, sign = table[np.isfinite(table[score])], 1 if score == "deviance" else -1
    varied = [name for name in settings if table[name].nunique() > 1] or settings
    along = "lambda" if "lambda" in varied else varied[-1]
    others = table[[name for name in varied if name != along]]
    names = [", ".join(map(_setting, others.columns, row)) for row in others.to_numpy(dtype=object)]
    curves = sorted(table.groupby(np.array(names), sort=False), key=lambda curve: (sign * curve[1][score]).min())
    # Sieve may prefer a simpler model to the one that scores best.
    curves.sort(key=lambda curve: not (chosen or {}).get("model", "").endswith(curve[0]))
    ax, entries = axes(ax, 3.8, 2.6), []
    for number, (name, own) in enumerate(curves[:_MOST_CURVES]):
        marker = "o" if len(own) < 15 else ""
        (line,) = ax.plot(own[along], own[score], marker=marker, markersize=3, **line_style(number))
        entries += [(line, name)] if name else []
    if chosen and (place := chosen.get(along)) is not None and np.isfinite(place):
        entries.append((ax.axvline(place, color=MUTED, linewidth=1, linestyle=":"), "chosen"))
    low, high = ax.dataLim.intervalx
    if low > 0 and high > 10 * low:
        log_x(ax, low / 1.2, high * 1.2)
    if entries:
        legend(ax, entries, f"{_MOST_CURVES} of {len(curves)} curves" if len(curves) > _MOST_CURVES else None, 70)
    ax.set(xlabel=along.replace("_", " "), ylabel=f"Inner {metric_title(score)}")
    return ax


def _setting(name: str, value: object) -> str:
    return value if isinstance(value, str) else f"{name} {value:g}"
