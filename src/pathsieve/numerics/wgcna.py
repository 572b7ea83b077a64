"""Co-expression modules by WGCNA (Zhang and Horvath 2005), on an unsigned network."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import eigh

from pathsieve.numerics.coexpression_blocks import coexpression_blocks
from pathsieve.numerics.correlation import unit_columns
from pathsieve.numerics.tree_cut import cut_tree

POWERS = (*range(1, 11), *range(12, 21, 2))
LARGEST_BLOCK = 5000  # genes; the overlap's cost is cubic

_USUAL_POWER = 6
_SCALE_FREE_FIT = 0.85
_N_BINS = 10
_MIN_SIZE = 20
_CORE_CORRELATION, _STAYING_CORRELATION = 0.5, 0.3
_MERGE_HEIGHT = 0.15
_NEGLIGIBLE = 1e-15  # Products of smaller adjacencies would be subnormal numbers, which are very slow.
_TILE = 192  # genes; a few tiles fit in the cache


class Modules(NamedTuple):
    members: list[np.ndarray]  # Genes may be in none.
    power: int


def wgcna_modules(X: np.ndarray) -> Modules:
    """Modules of the columns of X. Memory peaks at about 12 bytes for each ordered pair of genes in a block."""
    unit = unit_columns(X)
    varying = np.flatnonzero(unit.any(axis=0))
    if len(varying) < 4:
        return Modules([], _USUAL_POWER)
    unit, min_size = unit[:, varying], min(_MIN_SIZE, len(varying) // 2)
    power = soft_threshold(unit)
    clusters = (
        block[genes]
        for block in coexpression_blocks(unit, LARGEST_BLOCK)
        if len(block) >= min_size
        for genes in cut_tree(topological_overlap(unit[:, block], power), min_size)
    )
    pruned = (_pruned(unit, genes, min_size) for genes in clusters)
    modules = _merged(unit, [genes for genes in pruned if len(genes) >= min_size])
    return Modules([varying[genes] for genes in modules], power)


def soft_threshold(unit: np.ndarray) -> int:
    """The lowest power at which the genes' connectivities are nearly scale-free."""
    connectivity, ones = np.zeros((len(POWERS), unit.shape[1])), np.ones(_TILE)
    for rows, columns, correlation in _correlation_tiles(unit):
        adjacency, factors = np.ones_like(correlation), {1: correlation, 2: correlation**2}
        for row, rise in zip(connectivity, np.diff(POWERS, prepend=0), strict=True):
            adjacency *= factors[rise]
            row[rows] += adjacency @ ones[: adjacency.shape[1]]
            if rows != columns:
                row[columns] += ones[: len(adjacency)] @ adjacency
    fitting = (power for power, row in zip(POWERS, connectivity, strict=True) if _scale_free_fit(row) > _SCALE_FREE_FIT)
    return next(fitting, _USUAL_POWER)


def _pieces(n_genes: int) -> list[slice]:
    return [slice(start, start + _TILE) for start in range(0, n_genes, _TILE)]


def _correlation_tiles(unit: np.ndarray) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """The absolute correlations on and above the diagonal, with 0 for a gene and itself."""
    genes = np.ascontiguousarray(unit.T)
    for rows, columns in combinations_with_replacement(_pieces(len(genes)), 2):
        tile = np.abs(genes[rows] @ genes[columns].T)
        if rows == columns:
            np.fill_diagonal(tile, 0.0)
        yield rows, columns, tile


def _scale_free_fit(connectivity: np.ndarray) -> float:
    """R^2 of log frequency on log connectivity, over bins of equal width."""
    if np.ptp(connectivity) <= 1e-9 * connectivity.max():
        return 0.0
    counts, edges = np.histogram(connectivity, _N_BINS)
    totals, _ = np.histogram(connectivity, edges, weights=connectivity)
    means = np.where(totals > 0, totals / np.maximum(counts, 1), (edges[:-1] + edges[1:]) / 2)
    logs = unit_columns(np.log(np.column_stack([means, counts / len(connectivity) + 1e-9])))
    return float(logs[:, 0] @ logs[:, 1]) ** 2


def topological_overlap(unit: np.ndarray, power: int) -> np.ndarray:
    """(sum_u a_iu a_uj + a_ij) / (min(k_i, k_j) + 1 - a_ij), where a = |correlation|^power and k = its row sums."""
    n_genes = unit.shape[1]
    adjacency = np.empty((n_genes, n_genes), dtype=np.float32)
    for rows, columns, correlation in _correlation_tiles(unit):
        powers = correlation**power
        adjacency[rows, columns] = powers * (powers > _NEGLIGIBLE)
        adjacency[columns, rows] = adjacency[rows, columns].T
    connectivity, overlap = adjacency.sum(axis=1), adjacency @ adjacency.T
    for rows in _pieces(n_genes):
        overlap[rows] += adjacency[rows]
        overlap[rows] /= np.minimum(connectivity[rows, None], connectivity) + 1 - adjacency[rows]
    np.fill_diagonal(overlap, 1.0)
    return np.minimum(overlap, 1.0, out=overlap)


def eigengene(unit: np.ndarray) -> np.ndarray:
    """The first principal component of these columns, signed to agree with their mean."""
    is_wide = unit.shape[1] > len(unit)
    gram = unit @ unit.T if is_wide else unit.T @ unit
    leading = eigh(gram, subset_by_index=[len(gram) - 1] * 2)[1][:, 0]
    component = leading if is_wide else unit @ leading / np.linalg.norm(unit @ leading)
    return component if component @ unit.sum(axis=1) >= 0 else -component


def _pruned(unit: np.ndarray, genes: np.ndarray, min_size: int) -> np.ndarray:
    """The genes that follow the module's eigengene; none if too few follow it closely."""
    membership = np.abs(eigengene(unit[:, genes]) @ unit[:, genes])
    has_core = np.count_nonzero(membership > _CORE_CORRELATION) >= min_size / 3
    return genes[has_core & (membership >= _STAYING_CORRELATION)]


def _merged(unit: np.ndarray, modules: list[np.ndarray]) -> list[np.ndarray]:
    while len(modules) > 1:
        tree = linkage([eigengene(unit[:, genes]) for genes in modules], "average", "correlation")
        labels = fcluster(tree, _MERGE_HEIGHT, "distance")
        if labels.max() == len(modules):
            break
        alike = (np.flatnonzero(labels == label) for label in np.unique(labels))
        modules = [np.sort(np.concatenate([modules[at] for at in same])) for same in alike]
    return modules
