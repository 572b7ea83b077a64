"""Estimates with their 95% intervals, one to a row."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathsieve.messages import InputError
from pathsieve.plot.style import DOWN, MUTED, log_x, p_text, row_axes, shorten, styled

_WIDEST_RATIO = 100.0


@styled
def metrics(table: pd.DataFrame, metric: str, chance: float | None = None, ax: Axes | None = None) -> Axes:
    """Methods side by side, from the `metrics` of a Comparison or a Validation."""
    shown = _of_metric(table, metric)
    ax = _intervals(shown, "mean", shown["method"], chance, ".2f", ax)
    ax.set_xlabel(metric_title(metric))
    return ax


@styled
def differences(table: pd.DataFrame, metric: str, ax: Axes | None = None) -> Axes:
    """Paired differences, from the `differences` of a Comparison or a Validation."""
    shown = _of_metric(table, metric)
    labels = (
        f"{shorten(method, 16)} \N{MINUS SIGN} {shorten(baseline, 16)}"
        for method, baseline in zip(shown["method"], shown["baseline"], strict=True)
    )
    ax = _intervals(shown, "difference", labels, 0.0, "+.3f", ax)
    ax.set_xlabel(f"Difference in {metric_title(metric)}")
    return ax


@styled
def forest(table: pd.DataFrame, ratio: str = "Ratio", ax: Axes | None = None) -> Axes:
    """Hazard or odds ratios, from the rows of `Validation.association` for one target."""
    ax = _intervals(table, "ratio", table["variable"], 1.0, ".3g", ax, (1 / _WIDEST_RATIO, _WIDEST_RATIO))
    drawn = table[["ratio", "low", "high"]].clip(1 / _WIDEST_RATIO, _WIDEST_RATIO).fillna(1.0).to_numpy()
    log_x(ax, min(drawn.min() / 1.15, 0.48), max(drawn.max() * 1.15, 2.1))
    ax.set_xlabel(ratio)
    return ax


def metric_title(metric: str) -> str:
    known = {"c_index": "C-index", "uno_c": "Uno's C", "macro_f": "macro F"}
    return known.get(metric, metric.replace("_", " ").replace("auc", "AUC").replace("brier", "Brier score"))


def _of_metric(table: pd.DataFrame, metric: str) -> pd.DataFrame:
    if not (wanted := table["metric"] == metric).any():
        raise InputError(f"There is no metric {metric!r}. Choose from {', '.join(table['metric'].unique())}.")
    return table[wanted]


def _intervals(
    table: pd.DataFrame,
    estimate: str,
    labels: Iterable[object],
    reference: float | None,
    style: str,
    ax: Axes | None,
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> Axes:
    ax, rows = row_axes(ax, labels, 2.3, 0.3), np.arange(len(table))
    figures = table[[estimate, "low", "high"]].to_numpy(dtype=float)
    middle, low, high = figures.clip(*limits).T
    if reference is not None:
        ax.axvline(reference, color=MUTED, linewidth=0.8, linestyle=":")
    ax.hlines(rows, low, high, color=DOWN)
    ax.plot(middle, rows, "o", color=DOWN, markersize=5.5)
    ax.locator_params(axis="x", nbins=4)
    for row, (value, lower, upper), p in zip(rows, figures, table.get("p", rows * np.nan), strict=True):
        text = "missing" if np.isnan(value) else format(value, style)
        text += "" if np.isnan(lower) else f" ({lower:{style}} to {upper:{style}})"
        text += "" if np.isnan(p) else f", {p_text(p)}"
        ax.text(1.04, float(row), text, transform=ax.get_yaxis_transform(), va="center", size=8.5)
    return ax
