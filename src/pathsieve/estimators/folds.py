"""Split training rows for inner cross-validation."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from pathsieve.messages import InputError


def count_units(labels: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """For each label 0, 1, ..., how many samples have it or, with groups, how many groups."""
    return np.bincount(labels if groups is None else np.unique(np.column_stack([labels, groups]), axis=0)[:, 0])


def survival_strata(y: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """The events as labels, unless so few samples are censored that they would allow fewer folds."""
    event = y["event"].astype(np.int64)
    n_censored, n_events = count_units(event, groups)
    return event if n_censored >= min(n_events, 10) else np.zeros_like(event)


def stratified_splits(
    labels: np.ndarray, groups: np.ndarray | None, n_folds: int, seed: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    return list(splitter(n_folds, shuffle=True, random_state=seed).split(labels, labels, groups))


def given_splits(cv: Any, labels: np.ndarray, groups: np.ndarray | None) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    """The splits of a scikit-learn splitter, or of a list of (train, test) indices."""
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"cv must be a number of folds, a splitter or a list of splits, not {cv!r}.")
    return cv.split(labels, labels, groups) if hasattr(cv, "split") else cv
