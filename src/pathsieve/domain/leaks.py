"""Refuse clinical variables that give the outcome away."""

import re
from collections.abc import Sequence

import pandas as pd

from pathsieve.messages import InputError

# These match names and values in lower case, with single spaces between their words.
_FOLLOW_UP_NAME = re.compile(
    r"vital ?status|tumou?r ?status|neoplasm cancer status|death|dead|last (follow ?up|contact)|follow ?up (time|days)"
    r"|new tumou?r event|time to event|survival|^event$"
    r"|^(os|dss|pfi|pfs|dfi|dfs|rfs|efs)( ?(status|event|ind|time|days|months|years))?$"
)
_FOLLOW_UP_VALUE = re.compile(r"\b(alive|living|dead|deceased|tumou?r free|with tumou?r)\b")
_SAMPLES_PER_LEVEL, _ENOUGH_SAMPLES = 5, 20


def refuse_leaks(
    table: pd.DataFrame, covariates: Sequence[str], outcome_columns: Sequence[str], classes: pd.Series | None
) -> None:
    """`classes` is None for a survival outcome."""
    for name in covariates:
        if name in outcome_columns:
            raise InputError(f"{name!r} is the outcome itself, so it cannot be a covariate.")
        if classes is None or any(records_follow_up(table[column]) for column in outcome_columns):
            refuse_follow_up(table[name])
        if classes is not None and _determines(table[name], classes):
            raise InputError(f"{name!r} settles the class, as the outcome itself would, so it cannot be a covariate.")


def refuse_follow_up(covariate: pd.Series) -> None:
    """For an outcome that is itself recorded at follow-up."""
    if records_follow_up(covariate):
        raise InputError(
            f"{covariate.name!r} is recorded at follow-up, as the outcome is, so it cannot be a covariate. "
            "If it is known at baseline, rename the column or its values."
        )


def records_follow_up(column: pd.Series) -> bool:
    def words(text: object) -> str:
        return re.sub(r"[\W_]+", " ", str(text)).strip().lower()

    values = map(words, column.dropna().unique())
    return bool(_FOLLOW_UP_NAME.search(words(column.name)) or any(map(_FOLLOW_UP_VALUE.search, values)))


def _determines(column: pd.Series, classes: pd.Series) -> bool:
    """Whether each value has one class, among more samples than chance would allow."""
    known = classes[column.notna()]
    if len(known) < max(_ENOUGH_SAMPLES, _SAMPLES_PER_LEVEL * column.nunique()):
        return False
    has_two_classes = (known.value_counts() >= _SAMPLES_PER_LEVEL).sum() > 1
    return bool(has_two_classes and known.groupby(column.dropna().to_numpy()).nunique().max() == 1)
