"""The look that all figures share, and the placing of their labels."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator
from scipy.optimize import isotonic_regression

from pathsieve.messages import InputError

# Okabe and Ito's palette for colour-blind readers, with grey for its yellow, which is faint on white.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888")
DOWN, UP = COLOURS[:2]
INK, MUTED, FAINT = "#1f2933", "#66727f", "#cbd2d9"
ROW = 0.2  # the height of a labelled row, in inches
SLANTED: dict[str, Any] = {"rotation": 50, "rotation_mode": "anchor", "ha": "right"}

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A name may hold dollar signs.
    "text.usetex": False,
    "font.size": 9,
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.6,
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
}

_DASHES, _MARKERS = ("-", "--", "-."), "os^Dv"
_P = ParamSpec("_P")


class FittedFigure(Figure):
    """A figure that takes its size from what is drawn on it. Any other is the caller's, and is left alone."""


def styled(draw: Callable[_P, Axes]) -> Callable[_P, Axes]:
    @wraps(draw)
    def draw_in_style(*arguments: _P.args, **options: _P.kwargs) -> Axes:
        if any(isinstance(table, pd.DataFrame | pd.Series) and table.empty for table in arguments[:1]):
            raise InputError(f"There is nothing for {draw.__name__} to draw: its table is empty.")
        with mpl.rc_context(STYLE):
            return draw(*arguments, **options)

    return draw_in_style


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    """The Axes to draw on. The size, in inches, is that of the area inside it."""
    if ax is None:
        from matplotlib import pyplot  # Reports do without it, and so without a backend.

        ax = pyplot.figure(figsize=(width + 2.2, height + 1.2), layout="constrained").add_subplot()
    elif isinstance(ax.figure, FittedFigure):
        ax.figure.set_size_inches(width, height)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def row_axes(ax: Axes | None, labels: Iterable[object], width: float = 3.2, row: float = ROW, limit: int = 36) -> Axes:
    """An Axes with a labelled row at each of 0, 1, ..., from the top down."""
    names = [shorten(label, limit) for label in labels]
    ax = axes(ax, width, row * (len(names) + 0.4))
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.3, -0.7)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.locator_params(axis="x", nbins=5)
    return ax


def line_style(number: int) -> dict[str, Any]:
    lap, colour = divmod(number, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": _DASHES[lap % len(_DASHES)]}


def point_style(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}


def legend(ax: Axes, entries: Sequence[tuple[Artist, object]], title: str | None = None, limit: int = 26) -> None:
    """Beside the Axes, where it hides nothing."""
    handles, labels = [handle for handle, _ in entries], [shorten(label, limit) for _, label in entries]
    ax.legend(handles, labels, title=title, loc="upper left", bbox_to_anchor=(1.02, 1), alignment="left", borderpad=0)


def log_x(ax: Axes, low: float, high: float) -> None:
    """A log axis with plain numbers."""
    decades = np.log10(high / low)
    ax.set_xscale("log")
    ax.set_xlim(low, high)
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2.2 else (1,), numticks=7))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_locator(NullLocator())


def printable(name: object) -> str:
    """XML cannot hold control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in str(name))


def shorten(name: object, limit: int) -> str:
    """Both ends are kept, as long names often differ only in the last few letters."""
    text, tail = printable(name), limit // 3
    return text if len(text) <= limit else f"{text[: limit - tail - 1]}…{text[-tail:]}"


def spread_out(positions: np.ndarray, gap: float, low: float, high: float) -> np.ndarray:
    """The nearest positions to the rising `positions` that lie `gap` apart, and as far as can be within the limits."""
    steps = gap * np.arange(len(positions))
    return np.clip(isotonic_regression(positions - steps).x, low, high - steps[-1]) + steps


def p_text(p: float) -> str:
    return "p < 1e-16" if p < 1e-16 else f"p = {p:.2g}"
