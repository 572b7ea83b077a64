"""ROC and precision-recall curves, calibration and confusion, from tables of predictions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pathsieve.evaluation import class_metrics
from pathsieve.evaluation.scoring import ClassScorer, Scorer
from pathsieve.evaluation.survival_metrics import survival_calibration_table
from pathsieve.plot.style import (
    FAINT,
    INK,
    MUTED,
    SLANTED,
    axes,
    legend,
    line_style,
    point_style,
    row_axes,
    shorten,
    styled,
)

_GRID = np.linspace(0, 1, 101)
_SIDE = 2.9
_TRAINING: dict[str, Any] = {"linestyle": ":", "linewidth": 1.1}
_MOST_NUMBERED_CLASSES = 20


def curve_table(
    predictions: pd.DataFrame, scorer: ClassScorer, training: pd.DataFrame | None = None, by_class: bool = False
) -> pd.DataFrame:
    """`curve rows x sensitivity precision`: the sensitivity at false positive rate x, and the precision at recall x.

    There is a curve for each method or, for one method `by_class`, for each class against the rest. It is the
    mean over splits and classes, as the AUC is: splits have different models, whose scores cannot be pooled.
    """
    frames = []
    for rows, table in {"held-out": predictions, "training": training}.items():
        curves: dict[str, list[np.ndarray]] = {}
        for method, label, member, probability in () if table is None else _against_rest(table, scorer):
            curves.setdefault(label if by_class else method, []).append(_curves(member, probability))
        for name, own in curves.items():
            sensitivity, precision = np.mean(own, axis=0)
            frames.append(
                pd.DataFrame(
                    {"curve": name, "rows": rows, "x": _GRID, "sensitivity": sensitivity, "precision": precision}
                )
            )
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


@styled
def roc(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """ROC curves, from `curve_table`."""
    ax = _unit_square(ax, "False positive rate", "Sensitivity", diagonal=True)
    return _draw_curves(table, "sensitivity", ax)


@styled
def precision_recall(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Precision-recall curves, from `curve_table`."""
    return _draw_curves(table, "precision", _unit_square(ax, "Recall", "Precision", diagonal=False))


def calibration_table(predictions: pd.DataFrame, scorer: Scorer) -> pd.DataFrame:
    """`curve predicted observed n` for each method: of the second class, all of several, or events by the horizon."""
    frames = []
    for method, own in _by_method(predictions):
        if not isinstance(scorer, ClassScorer):
            if scorer.horizon is not None and len(own := own[own.get("survival", own["risk"] * np.nan).notna()]):
                time, event, survival = (own[name].to_numpy() for name in ("time", "event", "survival"))
                frames.append(survival_calibration_table(time, event, survival, scorer.horizon).assign(curve=method))
        elif (probabilities := scorer.probabilities(own)) is not None:
            classes = _drawn_classes(scorer)
            member, chance = scorer.positions(own["truth"])[:, None] == classes, probabilities[:, classes].ravel()
            table = class_metrics.calibration_table(member.ravel(), np.c_[1 - chance, chance], ["rest", "class"])
            frames.append(table[table["target"] == "class"].assign(curve=method))
    return pd.concat(frames)[["curve", "predicted", "observed", "n"]].dropna() if frames else pd.DataFrame()


@styled
def calibration(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Observed shares against predicted probabilities, from `calibration_table`. Larger points hold more samples."""
    ax, entries = _unit_square(ax, "Predicted probability", "Observed share", diagonal=True), []
    for number, (name, own) in enumerate(table.groupby("curve", sort=False)):
        style = point_style(number)
        ax.plot(own["predicted"], own["observed"], color=style["color"], linewidth=0.8, alpha=0.6)
        sizes = 8 + 42 * np.sqrt(own["n"] / table["n"].max())
        ax.scatter(own["predicted"], own["observed"], sizes, linewidths=0, clip_on=False, **style)
        entries.append((Line2D([], [], linewidth=0.8, markersize=5, **style), name))
    legend(ax, entries)
    return ax


def confusion_table(predictions: pd.DataFrame, scorer: ClassScorer) -> pd.DataFrame:
    """One method's counts, with the true classes in rows and the called ones in columns."""
    cells = np.zeros((len(scorer.labels),) * 2, dtype=int)
    np.add.at(cells, (scorer.positions(predictions["truth"]), scorer.positions(predictions["predicted"])), 1)
    return pd.DataFrame(cells, pd.Index(scorer.labels, name="truth"), scorer.labels)


@styled
def confusion(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Counts from `confusion_table`, shaded by their share of the true class."""
    cells, cell = table.to_numpy(), float(np.clip(3.6 / len(table), 0.22, 0.9))
    shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
    ax = row_axes(ax, table.index, cell * len(table), cell, 22)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    names = [shorten(name, 22) for name in table.columns]
    is_slanted = max(map(len, names)) * 0.08 > cell
    ax.set_xticks(range(len(names)), names, **(SLANTED if is_slanted else {}))
    ax.set(xlabel="Called class", ylabel="True class", ylim=(len(table) - 0.5, -0.5))
    ax.spines["bottom"].set_visible(False)
    ax.tick_params(length=0)
    size = min(10, 110 * cell / len(str(cells.max())))
    for row, column in np.argwhere(cells >= (len(table) > 4)) if len(table) <= _MOST_NUMBERED_CLASSES else ():
        colour = "white" if shares[row, column] > 0.55 else INK
        ax.text(column, row, str(cells[row, column]), ha="center", va="center", color=colour, size=size)
    return ax


def _by_method(predictions: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return list(predictions.groupby("method", sort=False)) if "method" in predictions else [("model", predictions)]


def _drawn_classes(scorer: ClassScorer) -> np.ndarray:
    return np.arange(len(scorer.labels) == 2, len(scorer.labels))


def _against_rest(predictions: pd.DataFrame, scorer: ClassScorer) -> Iterator[tuple[str, str, np.ndarray, np.ndarray]]:
    """For each method, class and split that has both members and others, the membership and its probability."""
    for method, own in _by_method(predictions):
        if (probabilities := scorer.probabilities(own)) is None:
            continue
        truth = scorer.positions(own["truth"])
        splits = list(own.groupby("split").indices.values()) if "split" in own else [np.arange(len(own))]
        for position in _drawn_classes(scorer):
            for rows in splits:
                if 0 < (member := truth[rows] == position).sum() < len(rows):
                    yield method, scorer.labels[position], member, probabilities[rows, position]


def _curves(member: np.ndarray, probability: np.ndarray) -> np.ndarray:
    # scikit-learn's functions spend most of their time on checks, and this runs for every class and split.
    _, threshold = np.unique(-probability, return_inverse=True)
    hits, calls = np.bincount(threshold, member).cumsum(), np.bincount(threshold).cumsum()
    recall, false_rate = hits / hits[-1], (calls - hits) / (calls[-1] - hits[-1])
    sensitivity = np.interp(_GRID, np.r_[0, false_rate], np.r_[0, recall])
    return np.array([sensitivity, (hits / calls)[np.searchsorted(recall, np.abs(_GRID - 1e-12))]])


def _unit_square(ax: Axes | None, xlabel: str, ylabel: str, diagonal: bool) -> Axes:
    ax = axes(ax, _SIDE, _SIDE)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=xlabel, ylabel=ylabel)
    if diagonal:
        ax.plot([0, 1], [0, 1], color=FAINT, linewidth=1)
    return ax


def _draw_curves(table: pd.DataFrame, column: str, ax: Axes) -> Axes:
    entries = []
    for number, (name, own) in enumerate(table.groupby("curve", sort=False)):
        for rows, curve in own.groupby("rows", sort=False):
            x, y = curve["x"].to_numpy(), curve[column].to_numpy()
            if column == "sensitivity":
                x, y = np.r_[0, x], np.r_[0, y]
            # Later curves lie on top, and must not hide the first where they agree.
            width = {"linewidth": 3.2 if number == 0 and table["curve"].nunique() < 5 else 1.4}
            (line,) = ax.plot(x, y, **line_style(number) | (_TRAINING if rows == "training" else width))
            entries += [] if rows == "training" else [(line, name)]
    if (table["rows"] == "training").any():
        entries.append((Line2D([], [], color=MUTED, linestyle=":"), "training"))
    legend(ax, entries)
    return ax
