"""Breslow's estimate of the baseline hazard."""

import numpy as np


def breslow(
    time: np.ndarray, event: np.ndarray, risk: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct event times, and the cumulative hazard at risk 0 at each."""
    times, step = np.unique(time, return_inverse=True)
    at_risk = np.bincount(step, weights * np.exp(risk))[::-1].cumsum()[::-1]
    events = np.bincount(step, weights * event)
    return times[events > 0], np.cumsum(events / at_risk)[events > 0]
