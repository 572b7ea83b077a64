"""The concordance of a risk score with censored times."""

import numpy as np

_CELLS_AT_ONCE = 4_000_000


def concordance(time: np.ndarray, event: np.ndarray, risk: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Harrell's C, or Uno's given the weight of each event. NaN where no pair can be compared.

    An event is compared with everyone followed for longer, and with those censored at the same time.
    """
    weights = np.ones(len(time)) if weights is None else weights
    events = np.flatnonzero(event & (weights > 0))
    agreeing = compared = 0.0
    for rows in np.array_split(events, 1 + len(events) * len(time) // _CELLS_AT_ONCE):
        outlived = (time > time[rows, None]) | ((time == time[rows, None]) & ~event)
        lower, tied = outlived & (risk < risk[rows, None]), outlived & (risk == risk[rows, None])
        agreeing += weights[rows] @ (lower.sum(axis=1) + tied.sum(axis=1) / 2)
        compared += weights[rows] @ outlived.sum(axis=1)
    return float(agreeing / compared) if compared else np.nan
