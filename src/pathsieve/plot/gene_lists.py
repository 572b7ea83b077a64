"""What lists of genes share with gene sets, and with each other."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from pathsieve.evaluation.enrichment import ENRICHED_Q
from pathsieve.plot.bars import counts
from pathsieve.plot.style import COLOURS, DOWN, FAINT, MUTED, axes, legend, row_axes, shorten, styled

MOST_SETS = 15

_Point = tuple[float, float]

# For two and three unit circles: their centres, and a point inside each region, by the bits of its members.
_CENTRES: dict[int, list[_Point]] = {2: [(-0.55, 0), (0.55, 0)], 3: [(-0.55, 0.32), (0.55, 0.32), (0, -0.63)]}
_REGIONS: dict[int, list[_Point]] = {
    2: [(-1, 0), (1, 0), (0, 0)],
    3: [(-0.95, 0.55), (0.95, 0.55), (0, 0.7), (0, -1.1), (-0.6, -0.35), (0.6, -0.35), (0, 0)],
}


@styled
def enrichment(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The first sets of `over_representation`, as bubbles whose area is the number of shared genes."""
    shown = table.head(MOST_SETS)
    ax, largest = row_axes(ax, shown["pathway"], 3.4, 0.25, 64), max(shown["n_overlap"].max(), 1)
    ax.grid(axis="y", color="#eef1f4")
    ax.set_axisbelow(True)
    evidence, colours = -np.log10(shown["p"].clip(lower=1e-300)), np.where(shown["q"] <= ENRICHED_Q, DOWN, FAINT)
    ax.scatter(evidence, range(len(shown)), 200 * shown["n_overlap"] / largest, colours, edgecolors=MUTED, lw=0.5)
    ax.set(xlabel="\N{MINUS SIGN}log10 p", xlim=(0, 1.12 * max(evidence.max(), 1)))

    def bubble(colour: str, area: float) -> Line2D:
        return Line2D([], [], linestyle="", marker="o", markersize=area**0.5, color=colour, mec=MUTED, mew=0.5)

    entries = [(bubble(DOWN, 50), f"q ≤ {ENRICHED_Q}"), (bubble(FAINT, 50), f"q > {ENRICHED_Q}")]
    for size in sorted({max(shown["n_overlap"].min(), 1), largest}):
        entries.append((bubble("white", 200 * size / largest), f"{size} shared"))
    legend(ax, entries)
    return ax


def venn_table(lists: Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """For each gene, whether each list holds it."""
    members = {name: set(genes) for name, genes in lists.items()}
    genes = pd.Index(sorted(set().union(*members.values())), name="gene")
    return pd.DataFrame({name: genes.isin(own) for name, own in members.items()}, index=genes)


@styled
def venn(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A Venn diagram of two or three lists, from `venn_table`. More cannot be circles: their overlaps are bars."""
    n_lists = table.shape[1]
    if n_lists not in _CENTRES:
        holders = (table.columns[row] for row in table.to_numpy(dtype=bool))
        overlaps = pd.Series(
            ["all" if len(names) == n_lists else f"only {' & '.join(names)}" for names in holders]
        ).value_counts()
        return counts(pd.DataFrame({"group": overlaps.index, "samples": overlaps}).head(MOST_SETS), ax=ax)
    bottom, top = (-1.05, 1.3) if n_lists == 2 else (-1.95, 1.65)
    ax = axes(ax, 3.6, top - bottom)
    ax.set(xlim=(-1.8, 1.8), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    for (x, y), colour, (name, column) in zip(_CENTRES[n_lists], COLOURS, table.items(), strict=False):
        ax.add_patch(Circle((x, y), 1, facecolor=(colour, 0.18), edgecolor=colour))
        side = "center" if x == 0 else "right" if x < 0 else "left"
        ax.text(
            x / 2,
            y + (1.1 if x else -1.2),
            f"{shorten(name, 22)} ({column.sum():,})",
            ha=side,
            color=colour,
            weight="bold",
        )
    sizes = np.bincount(table.to_numpy(dtype=int) @ 2 ** np.arange(n_lists), minlength=2**n_lists)[1:]
    for place, size in zip(_REGIONS[n_lists], sizes, strict=True):
        ax.text(*place, f"{size:,}", ha="center", va="center", size=12)
    return ax
