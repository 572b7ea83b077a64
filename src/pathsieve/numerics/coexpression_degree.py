"""How many genes each gene is co-expressed with."""

import numpy as np

_TILE = 1024


def coexpression_degrees(X: np.ndarray, cutoff: float) -> np.ndarray:
    """For each standardised column, the number of others whose absolute correlation with it exceeds `cutoff`."""
    genes = np.array(X.T, dtype=np.float32, order="C")
    genes /= np.maximum(np.linalg.norm(genes, axis=1, keepdims=True), 1e-30)
    degrees = np.zeros(len(genes), dtype=np.int64)
    for first in range(0, len(genes), _TILE):
        is_linked = np.triu(np.abs(genes[first : first + _TILE] @ genes[first:].T) > cutoff, k=1)
        degrees[first : first + _TILE] += is_linked.sum(axis=1)
        degrees[first:] += is_linked.sum(axis=0)
    return degrees
