"""Average the samples of one patient, so that a test counts the patient once."""

import numpy as np
from scipy.sparse import csr_array


def average_replicates(X: np.ndarray, groups: np.ndarray | None, *labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each set of rows that share a group and all `labels`, and the position of its first row."""
    if groups is None:
        return X, np.arange(len(X))
    keys = np.column_stack([groups, *labels])
    _, first, unit, counts = np.unique(keys, axis=0, return_index=True, return_inverse=True, return_counts=True)
    unit = unit.ravel()
    return csr_array((1 / counts[unit], (unit, np.arange(len(X))))) @ X, first
