"""The concordance of a risk score with censored times."""

import numpy as np

from pathsieve.numerics.compiled import kernel


def concordance(time: np.ndarray, event: np.ndarray, risk: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Harrell's C, or Uno's given the weight of each event. NaN where no pair can be compared.

    An event is compared with everyone followed for longer, and with those censored at the same time.
    """
    weights = np.ones(len(time)) if weights is None else weights
    order, ranks = np.lexsort((event, -time)), np.unique(risk, return_inverse=True)[1]
    agreeing, compared = _count_pairs(
        time[order].astype(float), event[order] > 0, ranks[order], weights[order].astype(float)
    )
    return agreeing / compared if compared else np.nan


@kernel
def _count_pairs(time: np.ndarray, event: np.ndarray, ranks: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Rows come latest first, the censored before the events of their time. A Fenwick tree counts earlier rows."""
    tree, tied = np.zeros(len(time) + 1), np.zeros(len(time))
    agreeing, compared, n_counted = 0.0, 0.0, 0
    for row in range(len(time)):
        if not event[row]:
            continue
        while time[n_counted] > time[row] or not event[n_counted]:
            tied[ranks[n_counted]] += 1
            node = ranks[n_counted] + 1
            while node < len(tree):
                tree[node] += 1
                node += node & -node
            n_counted += 1
        lower, node = tied[ranks[row]] / 2, ranks[row]
        while node > 0:
            lower += tree[node]
            node -= node & -node
        agreeing += weights[row] * lower
        compared += weights[row] * n_counted
    return agreeing, compared
