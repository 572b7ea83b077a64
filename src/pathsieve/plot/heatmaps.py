"""Heat maps of expression, and of correlation within modules."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from pathsieve.plot.style import INK, MUTED, SLANTED, axes, row_axes, shorten, spread_out, styled

_WIDTH, _MODULE_SIDE = 8.0, 3.4
_DARKEST = 2.5  # standard deviations


def heatmap_table(X: pd.DataFrame, groups: ArrayLike) -> pd.DataFrame:
    """X (samples x genes) as z-scores. Samples are sorted by group, and genes by the group that has most of them."""
    scores = ((X - X.mean()) / X.std().replace(0, 1)).fillna(0).round(3)
    scores.index = pd.MultiIndex.from_arrays([X.index, np.asarray(groups).astype(str)], names=["sample", "group"])
    means = scores.groupby(level="group").mean().to_numpy()
    samples = np.argsort(scores.index.get_level_values("group"), kind="stable")
    return scores.iloc[samples, np.lexsort((-means.max(axis=0), means.argmax(axis=0)))]


@styled
def heatmap(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Genes in rows and samples in columns, from `heatmap_table`."""
    ax = row_axes(ax, table.columns, _WIDTH, float(np.clip(1.2 / table.shape[1], 0.155, 0.6)), 24)
    _shade(ax, table.to_numpy().T, _DARKEST, "z-score")
    ax.set_xticks([])
    names, starts, middles = _runs(table.index.get_level_values("group"), 22)
    for start in starts[1:]:
        ax.axvline(start, color=INK, linewidth=0.7)
    level_width = 0.075 * max(map(len, names)) + 0.1
    is_slanted = level_width * len(names) > _WIDTH
    gap = len(table) / _WIDTH * (0.2 if is_slanted else level_width)
    style = SLANTED if is_slanted else {"ha": "center"}
    for name, middle, x in zip(names, middles, spread_out(middles, gap, 0, len(table)), strict=True):
        ax.plot([middle, x], [0, -0.07 / ax.bbox.height * ax.figure.dpi], **_leader(ax.get_xaxis_transform()))
        ax.annotate(
            name, (x, 0), (0, -8), ("data", "axes fraction"), "offset points", va="top", annotation_clip=False, **style
        )
    return ax


def module_table(X: pd.DataFrame, members: pd.DataFrame) -> pd.DataFrame:
    """The correlations in X among the genes of `members`, whose columns are `module` and `gene`."""
    ordered = members.sort_values("module", kind="stable")
    correlations = X[ordered["gene"]].corr().fillna(0).round(3)
    return correlations.set_index(pd.MultiIndex.from_frame(ordered[["module", "gene"]]))


@styled
def modules(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Correlations with the modules marked off, from `module_table`."""
    ax = axes(ax, _MODULE_SIDE, _MODULE_SIDE)
    _shade(ax, table.to_numpy(), 1.0, "Correlation")
    names, starts, middles = _runs(table.index.get_level_values("module"), 26)
    ax.set_yticks(spread_out(middles, 0.16 * len(table) / _MODULE_SIDE, 0, len(table) - 1), names)
    ax.set(xticks=[], xlabel="Genes, in the same order")
    ax.tick_params(length=0)
    for start in starts[1:]:
        ax.axvline(start, color=INK, linewidth=0.5)
        ax.axhline(start, color=INK, linewidth=0.5)
    return ax


def _shade(ax: Axes, values: np.ndarray, darkest: float, label: str) -> None:
    # Unresampled cells stay sharp at any size, but thousands of columns would make a large file.
    interpolation = "none" if values.shape[1] <= 1000 else "nearest"
    image = ax.imshow(values, cmap="RdBu_r", vmin=-darkest, vmax=darkest, aspect="auto", interpolation=interpolation)
    ax.set(xlim=(-0.5, values.shape[1] - 0.5), ylim=(len(values) - 0.5, -0.5))
    ax.spines[:].set_visible(False)
    width, height = ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi
    share = min(1.0, 1.3 / height)
    scale = ax.inset_axes((1 + 0.12 / width, 1 - share, 0.11 / width, share))
    ax.figure.colorbar(image, scale, label=label, ticks=[-int(darkest), 0, int(darkest)]).outline.set_visible(False)


def _runs(labels: pd.Index, limit: int) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The name, first edge and middle of each run of equal labels."""
    starts = np.flatnonzero(np.r_[True, labels[1:] != labels[:-1]])
    middles = (starts + np.r_[starts[1:], len(labels)] - 1) / 2
    return [shorten(name, limit) for name in labels[starts]], starts - 0.5, middles


def _leader(transform: object) -> dict:
    return {"transform": transform, "color": MUTED, "linewidth": 0.6, "clip_on": False}
