"""Divide many genes into blocks that keep co-expressed ones together, as WGCNA's projective k-means does."""

import numpy as np
from scipy.cluster.hierarchy import ClusterNode, linkage, to_tree

_CENTRES_IN_A_BLOCK = 20
_ROUNDS = 10


def coexpression_blocks(unit: np.ndarray, largest: int) -> list[np.ndarray]:
    """Sorted positions of the columns, which have length 1. No block exceeds `largest`."""
    n_genes = unit.shape[1]
    n_blocks = -(-n_genes // largest)
    if n_blocks == 1:
        return [np.arange(n_genes)]
    centres = unit[:, np.linspace(0, n_genes - 1, _CENTRES_IN_A_BLOCK * n_blocks).astype(int)]
    for _ in range(_ROUNDS):
        correlation = unit.T @ centres
        nearest = np.abs(correlation).argmax(axis=1)
        # One step of the power method towards the eigengene of each cluster that has genes.
        centres = unit @ (correlation * (nearest[:, None] == np.arange(centres.shape[1])))
        centres /= np.maximum(np.linalg.norm(centres, axis=0), 1e-300)
    distances = (1 - np.abs(centres.T @ centres))[np.triu_indices(centres.shape[1], 1)].clip(min=0)
    blocks = [np.empty(0, dtype=np.int64)]
    for genes in _branches(to_tree(linkage(distances, "average")), nearest, largest):
        blocks.append(np.union1d(blocks.pop(), genes) if len(blocks[-1]) + len(genes) <= largest else genes)
    return blocks


def _branches(node: ClusterNode, nearest: np.ndarray, largest: int) -> list[np.ndarray]:
    """The genes of the largest branches of the centres' tree that fit in a block."""
    genes = np.flatnonzero(np.isin(nearest, node.pre_order()))
    if len(genes) <= largest or node.is_leaf():
        return np.array_split(genes, max(-(-len(genes) // largest), 1))
    return _branches(node.left, nearest, largest) + _branches(node.right, nearest, largest)
