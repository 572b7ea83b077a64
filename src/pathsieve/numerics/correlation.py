"""Columns scaled so that their dot products are correlations."""

import numpy as np


def unit_columns(X: np.ndarray) -> np.ndarray:
    """Each column centred and of length 1. A constant one becomes zeros."""
    centred = X - X.mean(axis=0)
    return centred / np.where(np.ptp(X, axis=0) > 0, np.linalg.norm(centred, axis=0), np.inf)
