"""The volcano plot of genes, and the Radviz projection of samples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from pathsieve.domain.outcomes import as_survival, is_survival
from pathsieve.numerics.cox_models import cox_null, fit_each_gene
from pathsieve.numerics.differential import difference, moderated_t
from pathsieve.numerics.losses import cox_loss
from pathsieve.numerics.radviz import project
from pathsieve.plot.style import DOWN, FAINT, INK, MUTED, UP, axes, legend, point_style, shorten, spread_out, styled

_LABELLED = 12
_MOST_VECTOR_POINTS = 500


def volcano_table(
    X: pd.DataFrame, y: ArrayLike, marked: Sequence[str], subtypes: ArrayLike | None = None
) -> pd.DataFrame:
    """`gene contrast effect p rank`: each gene of X on its own, in the contrast where its p is least.

    For classes that is the moderated t of a class against the rest, and the effect a difference of means. For
    survival it is Cox's model within a subtype, and the effect a log hazard ratio. `rank` is the place in `marked`.
    """
    values = X.to_numpy(dtype=float)
    if is_survival(y):
        outcome = as_survival(y)
        groups = np.full(len(X), "all") if subtypes is None else np.asarray(subtypes).astype(str)
        contrasts, codes = np.unique(groups, return_inverse=True)
        loss = cox_loss(outcome["time"], outcome["event"].astype(np.int64), codes)
        fits = fit_each_gene(values, loss, cox_null(loss, np.empty((len(X), 0))), codes, n_jobs=1)
        effects, p = fits.slopes, fits.p
    else:
        contrasts, codes = np.unique(np.asarray(y), return_inverse=True)
        tested = np.arange(len(contrasts) == 2, len(contrasts))
        effects = np.column_stack([difference(values, codes == code).mean for code in tested])
        p, contrasts = np.column_stack([moderated_t(values, codes == code)[1] for code in tested]), contrasts[tested]
    best = np.arange(len(p)), np.nan_to_num(p, nan=1.0).argmin(axis=1)
    rank = pd.Index(marked).get_indexer(X.columns) + 1
    columns = {"gene": X.columns, "contrast": contrasts[best[1]], "effect": effects[best], "p": p[best]}
    return pd.DataFrame(columns).assign(rank=pd.Series(rank, dtype="Int64").where(rank > 0))


@styled
def volcano(table: pd.DataFrame, effect: str = "Effect", ax: Axes | None = None) -> Axes:
    """Evidence against effect, from `volcano_table`. Marked genes are coloured, and the first few named."""
    table = table.dropna(subset=["effect", "p"])
    ax, x, y = axes(ax, 4.6, 3.2), table["effect"].to_numpy(), -np.log10(table["p"].to_numpy().clip(1e-300))
    rank, reach, top = table["rank"].to_numpy(float, na_value=np.inf), np.abs(x).max() or 1.0, 1.06 * max(y.max(), 1)
    is_marked = np.isfinite(rank)
    size = 4.5 if is_marked.sum() <= _MOST_VECTOR_POINTS else 2.5
    for rows, colour, size_of in [
        (~is_marked, *((FAINT, 2.5) if is_marked.any() else (MUTED, 3))),
        (is_marked & (x < 0), DOWN, size),
        (is_marked & (x >= 0), UP, size),
    ]:
        is_many = bool(rows.sum() > _MOST_VECTOR_POINTS)
        ax.plot(x[rows], y[rows], "o", color=colour, markersize=size_of, mew=0, rasterized=is_many)
    named = np.argsort(rank)[: min(_LABELLED, is_marked.sum())]
    # The names stand in a column on either side, clear of every point.
    for side in (-1, 1):
        own = sorted((at for at in named if (x[at] >= 0) == (side > 0)), key=y.__getitem__)
        for at, height in zip(own, spread_out(y[own], top / 20, top / 20, top) if own else (), strict=True):
            ax.plot([x[at], 1.1 * side * reach], [y[at], height], color=MUTED, linewidth=0.4)
            name = shorten(table["gene"].iloc[at], 12)
            ax.text(1.12 * side * reach, height, name, ha="left" if side > 0 else "right", va="center", size=7.5)
    limit = reach * (1.75 if len(named) else 1.1)
    ax.set(xlabel=effect, ylabel="\N{MINUS SIGN}log10 p", xlim=(-limit, limit), ylim=(0, top))
    ax.locator_params(nbins=6)
    return ax


def radviz_table(anchors: pd.DataFrame, X: pd.DataFrame, y: ArrayLike) -> pd.DataFrame:
    """`kind name group x y` of the `anchors`, which are `tables_["radviz"]`, and of the samples of the normalised X."""
    low, high, angle = anchors[["low", "high", "angle"]].to_numpy(dtype=float).T
    unit = np.nan_to_num((X[anchors["gene"]].to_numpy() - low) / np.maximum(high - low, 1e-100), nan=0.5).clip(0, 1)
    genes = pd.DataFrame({"kind": "gene", "name": list(anchors["gene"]), "group": None})
    samples = pd.DataFrame({"kind": "sample", "name": X.index, "group": np.asarray(y).astype(str)})
    x, height = project(np.vstack([np.eye(len(angle)), unit]), angle).T
    return pd.concat([genes, samples], ignore_index=True).assign(x=x, y=height)


@styled
def radviz(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each sample, pulled towards the genes that it expresses most, from `radviz_table`."""
    ax, is_gene, entries = axes(ax, 3.8, 2.6), table["kind"] == "gene", []
    ax.set(xlim=(-1.9, 1.9), ylim=(-1.3, 1.3), aspect="equal")
    ax.set_axis_off()
    ax.add_patch(Circle((0, 0), 1, fill=False, edgecolor=FAINT))
    ax.plot(table["x"][is_gene], table["y"][is_gene], "o", color=INK, markersize=4)
    for name, x, y in table.loc[is_gene, ["name", "x", "y"]].itertuples(index=False):
        side = "center" if abs(x) < 0.1 else "left" if x > 0 else "right"
        ax.text(1.07 * x, 1.13 * y, shorten(name, 13), ha=side, va="center", size=8)
    for number, (name, own) in enumerate(table[~is_gene].groupby("group")):
        style: dict[str, Any] = point_style(number) | {
            "markersize": 4,
            "mew": 0,
            "alpha": 0.8,
            "rasterized": len(table) > _MOST_VECTOR_POINTS,
        }
        entries.append((ax.plot(own["x"], own["y"], linestyle="", **style)[0], name))
    legend(ax, entries)
    return ax
