"""The network of a signature's gene pairs."""

from io import BytesIO

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from pathsieve.domain.signature import Signature
from pathsieve.plot.style import DOWN, FAINT, MUTED, UP, axes, printable, shorten, styled

MOST_EDGES, MOST_GENES = 80, 60

_CELL = np.array([1.12, 0.36])  # inches: room for one name
_COLUMNS = 9
_ENDS = ["gene_a", "gene_b"]


def edge_table(signature: Signature, learned: pd.DataFrame | None = None) -> pd.DataFrame:
    """`target gene_a gene_b coefficient`, largest first. Edges that are only in the `learned` network have 0."""
    terms, targets = signature.to_frame(), signature.outcome.targets
    edges = terms[terms["partner"].isin(signature.genes)].rename(columns={"gene": "gene_a", "partner": "gene_b"})
    if learned is not None and len(learned):
        # A network that was not learned for one class belongs to all.
        owners = [[target] if target in targets else targets for target in learned["target"]]
        unweighted = learned.assign(target=owners, coefficient=0.0).explode("target")
        edges = pd.concat([edges, unweighted], ignore_index=True) if len(edges) else unweighted
    edges = edges.assign(**dict(zip(_ENDS, np.sort(edges[_ENDS].to_numpy(), axis=1).T, strict=True)))
    edges = edges.drop_duplicates(["target", *_ENDS])
    return edges.sort_values("coefficient", key=abs, ascending=False, kind="stable", ignore_index=True)


def graphml(edges: pd.DataFrame) -> bytes:
    """`edge_table` for Cytoscape, with an edge for each class of a pair."""
    graph, file = nx.MultiGraph(), BytesIO()
    names = {gene: printable(gene) for gene in pd.unique(edges[_ENDS].to_numpy().ravel())}
    graph.add_nodes_from((name, {"name": name}) for name in names.values())
    # Keys become the ids of the edges, which must be unique. "target" is GraphML's word for an edge's end.
    for key, (target, a, b, coefficient) in enumerate(edges[["target", *_ENDS, "coefficient"]].itertuples(index=False)):
        graph.add_edge(names[a], names[b], f"e{key}", outcome=printable(target), coefficient=float(coefficient))
    nx.write_graphml(graph, file)
    return file.getvalue()


def drawn_edges(edges: pd.DataFrame) -> pd.DataFrame:
    """As many of the largest edges as can be read, each pair once."""
    largest = edges.sort_values("coefficient", key=abs, ascending=False, kind="stable").drop_duplicates(_ENDS)
    codes = pd.factorize(largest[_ENDS].head(MOST_EDGES).to_numpy().ravel())[0]
    return largest.head(int((np.maximum.accumulate(codes)[1::2] < MOST_GENES).sum()))


def drawn_genes(edges: pd.DataFrame) -> list[str]:
    return list(pd.unique(drawn_edges(edges)[_ENDS].to_numpy().ravel()))


@styled
def network(edges: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The largest edges of `edge_table`. Width shows a coefficient's size and, for one target, colour its sign.

    The artists have the ids `edge-N` and `gene-N`, in the order of `drawn_edges` and `drawn_genes`.
    """
    shown, genes, is_signed = drawn_edges(edges), drawn_genes(edges), edges["target"].nunique() == 1
    ends = pd.Index(genes).get_indexer(shown[_ENDS].to_numpy().ravel()).reshape(-1, 2)
    places = _places(ends, len(genes))
    low, high = places.min(axis=0) - _CELL * (0.55, 1), places.max(axis=0) + _CELL * (0.55, 1)
    ax, largest = axes(ax, *(high - low)), shown["coefficient"].abs().max() or 1.0
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[])
    ax.set_axis_off()
    for number, ((a, b), coefficient) in enumerate(zip(places[ends], shown["coefficient"], strict=True)):
        # A straight edge would seem to end at any gene that lies on it.
        across = np.array([a[1] - b[1], b[0] - a[0]])
        bend = (a + b) / 2 + across * min(0.12, 0.55 / np.hypot(*across))
        colour = FAINT if coefficient == 0 else MUTED if not is_signed else UP if coefficient > 0 else DOWN
        curve = Path([a, bend, b], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        width = 0.8 + 2.7 * abs(coefficient) / largest
        edge = PathPatch(curve, fill=False, edgecolor=colour, linewidth=width, alpha=0.8, gid=f"edge-{number}")
        ax.add_artist(edge).set(clip_on=False, in_layout=False)
    box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": MUTED, "linewidth": 0.6}
    for number, (gene, (x, y)) in enumerate(zip(genes, places, strict=True)):
        name = ax.text(x, y, shorten(gene, 13), ha="center", va="center", size=8, bbox=box, gid=f"gene-{number}")
        name.set_in_layout(False)
    return ax


def _places(ends: np.ndarray, n_genes: int) -> np.ndarray:
    """A layout by graph distance, moved to the cells of a brick wall so that no two names overlap."""
    graph = nx.empty_graph(n_genes)
    graph.add_edges_from(ends.tolist())
    steps = nx.floyd_warshall_numpy(graph)
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 1
    layout = nx.kamada_kawai_layout(graph, dist={gene: dict(enumerate(row)) for gene, row in enumerate(steps)})
    free = np.array([layout[gene] for gene in range(n_genes)])
    n_columns = min(_COLUMNS, int(np.ceil(1.2 * np.sqrt(n_genes))))
    row, column = np.divmod(np.arange(n_columns * int(np.ceil(2.4 * n_genes / n_columns))), n_columns)
    cells = np.column_stack([column + row % 2 / 2, row]) * _CELL
    wanted = (free - free.min(axis=0)) / np.maximum(np.ptp(free, axis=0), 1e-9) * cells.max(axis=0)
    return cells[linear_sum_assignment(cdist(wanted, cells, "sqeuclidean"))[1]]
