"""The search for a method's settings."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathsieve.plot.style import COLOURS, MUTED, axes, legend, line_style, log_x, styled


@styled
def tuning(table: pd.DataFrame, chosen: float | None = None, ax: Axes | None = None) -> Axes:
    """The `deviance` along `lambda`, or else the last setting, for the best few values of the other settings.

    The table is `tables_["tuning"]` of a fitted estimator, and `chosen` the place to mark on the x axis.
    """
    settings = [name for name in table.columns if name != "deviance"]
    along = "lambda" if "lambda" in settings else settings[-1]
    table = table[np.isfinite(table["deviance"])]
    others = table[[name for name in settings if name != along and table[name].nunique() > 1]]
    names = [", ".join(map(_setting, others.columns, row)) for row in others.to_numpy(dtype=object)]
    curves = sorted(table.groupby(np.array(names), sort=False), key=lambda curve: curve[1]["deviance"].min())
    ax, entries = axes(ax, 4.2, 2.5), []
    for number, (name, own) in enumerate(curves[: len(COLOURS)]):
        marker = "o" if len(own) < 15 else ""
        (line,) = ax.plot(own[along], own["deviance"], marker=marker, markersize=3, **line_style(number))
        entries += [(line, name)] if name else []
    if chosen is not None:
        entries.append((ax.axvline(chosen, color=MUTED, linewidth=1, linestyle=":"), "chosen"))
    low, high = ax.dataLim.intervalx
    if low > 0 and high > 10 * low:
        log_x(ax, low / 1.2, high * 1.2)
    if entries:
        legend(ax, entries, limit=70)
    ax.set(xlabel=along.replace("_", " "), ylabel="Deviance in the inner folds")
    return ax


def _setting(name: str, value: object) -> str:
    return value if isinstance(value, str) else f"{name} {value:g}"
