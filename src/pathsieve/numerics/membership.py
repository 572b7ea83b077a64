"""Gene sets as a sparse matrix."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array


def membership_matrix(sets: Sequence[np.ndarray], n_genes: int) -> csr_array:
    """Sets x genes. There may be no sets."""
    members, start = np.concatenate([np.empty(0, dtype=np.int64), *sets]), np.cumsum([0, *map(len, sets)])
    return csr_array((np.ones(len(members)), members, start), shape=(len(sets), n_genes))
