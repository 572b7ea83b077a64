"""Divide samples into training and held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit

from pathsieve.estimators.base import FEWEST_PER_CLASS
from pathsieve.estimators.folds import count_units, stratified_splits, survival_strata
from pathsieve.estimators.inputs import Rows, by_sample_id
from pathsieve.messages import InputError, counted, examples, logger

Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class SplitPlan:
    """Given splits, or else repeated stratified hold-outs, or else repeated stratified folds."""

    folds: int
    repeats: int
    holdout: float | None
    given: Sequence[Split] | None
    seed: int

    def __post_init__(self) -> None:
        if self.folds < 2 or self.repeats < 1:
            raise InputError(f"There must be at least 2 folds and 1 repeat, not {self.folds} and {self.repeats}.")
        if self.holdout is not None and not 0 < self.holdout < 1:
            raise InputError(f"holdout is the share of samples held out, between 0 and 1, not {self.holdout}.")
        if self.given is not None and (self.holdout is not None or self.repeats > 1):
            raise InputError("Folds that are given cannot be combined with holdout or repeats.")

    def describe(self, n_splits: int) -> str:
        if self.given is not None:
            return counted(n_splits, "given split")
        if self.holdout is not None:
            return f"{counted(n_splits, 'stratified split')} with {self.holdout:.0%} held out"
        repeated = f", repeated {self.repeats} times" if self.repeats > 1 else ""
        return f"stratified {n_splits // self.repeats}-fold cross-validation{repeated}"

    def split(self, y: np.ndarray, groups: np.ndarray | None) -> list[Split]:
        if self.given is not None:
            return list(self.given)
        labels = survival_strata(y, groups) if y.dtype.names else np.unique(y, return_inverse=True)[1]
        if self.holdout is not None:
            return self._hold_out(labels, np.arange(len(y)) if groups is None else groups)
        n_folds = min(self.folds, count_units(labels, groups).min())
        if n_folds < self.folds:
            logger.info("Using %d folds rather than %d, as one outcome has no more samples", n_folds, self.folds)
        seeds = np.random.SeedSequence(self.seed).generate_state(self.repeats)
        return [split for seed in seeds for split in stratified_splits(labels, groups, n_folds, int(seed))]

    def _hold_out(self, labels: np.ndarray, groups: np.ndarray) -> list[Split]:
        rarest_first = np.argsort(np.bincount(labels)[labels], kind="stable")
        units, first = np.unique(groups[rarest_first], return_index=True)
        splitter = StratifiedShuffleSplit(self.repeats, test_size=self.holdout, random_state=self.seed)
        try:
            parts = list(splitter.split(units, labels[rarest_first][first]))
        except ValueError as error:
            raise InputError(f"The samples cannot be split with {self.holdout:.0%} held out: {error}") from None
        return [_rows_of(np.isin(groups, units[test])) for _, test in parts]


def given_splits(rows: Rows, samples: pd.Index, fold_labels: Any, splits: Any) -> list[Split] | None:
    """Splits of the rows in use, from a fold label for each of `samples` or from positions among them."""
    if fold_labels is not None and splits is not None:
        raise InputError("Give either fold_labels or splits, not both.")
    if splits is not None:
        positions = np.flatnonzero(rows.used)
        return [
            (np.flatnonzero(np.isin(positions, train)), np.flatnonzero(np.isin(positions, test)))
            for train, test in (tuple(np.arange(len(samples))[part] for part in split) for split in splits)
        ]
    if fold_labels is None:
        return None
    labels = pd.Series(np.asarray(by_sample_id(fold_labels, samples), dtype=object)[rows.used])
    if labels.isna().any():
        raise InputError(f"The fold is missing for {examples(rows.table.index[labels.isna()])}.")
    names = labels.astype(str).str.casefold()
    if names.nunique() < 2:
        raise InputError(f"Every sample is in the fold {labels[0]!r}.")
    is_one_split = names.nunique() == 2 and names.isin(["train", "training"]).any()
    held_out = sorted(set(names) - ({"train", "training"} if is_one_split else set()))
    return [_rows_of((names == name).to_numpy()) for name in held_out]


def check_outcome(rows: Rows) -> None:
    """Before any split: there must be enough of each outcome to hold one out and still train."""
    counts = _outcome_counts(rows, slice(None))
    if not rows.y.dtype.names and len(counts) < 2:
        raise InputError(f"The outcome has only one class, {examples(rows.y[:1])}.")
    _require(counts, FEWEST_PER_CLASS + 1, "To compare methods, the data")


def check_splits(splits: Sequence[Split], rows: Rows, subtype: str | None) -> None:
    units = np.arange(len(rows.y)) if rows.groups is None else rows.groups
    if not splits or not all(len(test) for _, test in splits):
        raise InputError("Every split needs a held-out sample that has an outcome.")
    for train, test in splits:
        if (shared := np.isin(units[test], units[train])).any():
            also = "it" if rows.groups is None else "it, or another sample of its group,"
            raise InputError(f"{examples(rows.table.index[test[shared]], 1)} is held out, but {also} is in training.")
        _require(_outcome_counts(rows, train), FEWEST_PER_CLASS, "Each training split")
        if subtype is not None and (
            unseen := set(rows.table[subtype].iloc[test]) - set(rows.table[subtype].iloc[train])
        ):
            raise InputError(
                f"A split holds out every sample whose {subtype} is {examples(sorted(unseen))}. "
                "Leave out or merge small subtypes."
            )


def _rows_of(is_held_out: np.ndarray) -> Split:
    return np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)


def _outcome_counts(rows: Rows, chosen: np.ndarray | slice) -> dict[str, int]:
    units, y = (np.arange(len(rows.y)) if rows.groups is None else rows.groups)[chosen], rows.y[chosen]
    if y.dtype.names:
        return {"events": len(set(units[y["event"]]))}
    return {f"of class {str(label)!r}": len(set(units[y == label])) for label in np.unique(rows.y)}


def _require(counts: dict[str, int], fewest: int, subject: str) -> None:
    if short := [f"{count} {name}" for name, count in counts.items() if count < fewest]:
        raise InputError(
            f"{subject} must have at least {fewest} of each class, or {fewest} events, but there are only "
            f"{', '.join(short[:5])}. Leave out or merge small classes, or hold out fewer samples."
        )
