"""A prior network of genes, and the one place where its names become column indices."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from pathsieve.domain.gene_ids import match_genes
from pathsieve.messages import InputError, counted, examples, logger

Edges: TypeAlias = pd.DataFrame | Mapping[str, Iterable[object]] | Iterable[Sequence[object]]


class Network:
    """Immutable undirected edges, each once and with no loops.

    It is built from pairs of genes, the first two columns of a table, or a mapping from gene to neighbours.
    """

    def __init__(self, edges: Edges) -> None:
        if isinstance(edges, Mapping):
            if any(isinstance(neighbours, str) for neighbours in edges.values()):
                raise InputError("A network given as a mapping needs a list of neighbours for each gene.")
            edges = [(gene, other) for gene, neighbours in edges.items() for other in neighbours]
        table = edges if isinstance(edges, pd.DataFrame) else pd.DataFrame(list(edges))
        if table.shape[1] < 2:
            raise InputError("A network needs at least one edge, with a gene at each end.")
        codes, genes = pd.factorize(table.iloc[:, :2].dropna().astype(str).to_numpy().ravel(), sort=True)
        self._genes, self._edges = pd.Index(genes), _distinct_edges(codes.reshape(-1, 2), len(genes))

    def __len__(self) -> int:
        return len(self._edges)

    def __repr__(self) -> str:
        return f"<Network: {counted(len(self), 'edge')} among {counted(len(self._genes), 'gene')}>"

    def __deepcopy__(self, memo: object) -> Self:
        # scikit-learn deep-copies parameters at every clone.
        return self

    @property
    def genes(self) -> list[str]:
        return self._genes.tolist()

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self._genes.to_numpy()[self._edges], columns=["gene_a", "gene_b"])

    def index(self, genes: Sequence[str]) -> np.ndarray:
        """The edges between two of `genes`, as sorted pairs of positions."""
        ends = self._positions(genes)[self._edges]
        return _distinct_edges(ends[(ends >= 0).all(axis=1)], len(genes))

    def degrees(self, genes: Sequence[str]) -> np.ndarray:
        """How many neighbours each of `genes` has in the whole network."""
        ends = self._positions(genes)[self._edges]
        return np.bincount(ends[ends >= 0], minlength=len(genes))

    def _positions(self, genes: Sequence[str]) -> np.ndarray:
        matches = match_genes(self.genes, genes)
        # A gene measured under several ids is represented by one, whatever the order of the columns.
        chosen = {gene: min(columns, key=genes.__getitem__) for gene, columns in matches.items()}
        positions = np.array([chosen.get(gene, -1) for gene in self._genes], dtype=np.int64)
        if (positions < 0).all():
            raise InputError(
                f"The network matches none of the {counted(len(genes), 'gene')} in use. The expression data name "
                f"{examples(genes, 3)}; the network names {examples(self._genes, 3)}."
            )
        logger.info("The network covers %s of %s", f"{(positions >= 0).sum():,}", counted(len(genes), "gene"))
        return positions


def _distinct_edges(ends: np.ndarray, n_genes: int) -> np.ndarray:
    ends = np.sort(ends[ends[:, 0] != ends[:, 1]], axis=1).astype(np.int64)
    return np.column_stack(np.divmod(np.unique(ends[:, 0] * n_genes + ends[:, 1]), max(n_genes, 1)))
