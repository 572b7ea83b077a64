"""The columns of a sample table that could be fitted as an outcome, likeliest first."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from pathsieve.cli.study import take_outcome
from pathsieve.cli.study_options import OutcomeOptions
from pathsieve.domain.covariates import level_names
from pathsieve.domain.sample_ids import patients
from pathsieve.io.cells import simplified
from pathsieve.messages import InputError, counted, quietly

_MOST_CLASSES, _FEWEST_IN_CLASS = 20, 3

# These match simplified names.
_EVENT_WORDS = re.compile(r"event|status|indicator|ind$|dead|death|died|vital")
_TIME_WORDS = re.compile(r"(time)?(in)?(days?|months?|years?)|time")
_GENERAL_WORDS = re.compile(r"overall|survival|surv|followup|^fu$|^os$")
_OUTCOME_WORDS = re.compile(
    r"outcome|class|label|group|condition|status|response|phenotype|diagnosis|disease|histology|type|tissue|fusion"
)
_TUMOUR_STATUS = re.compile(r"tumou?rstatus|personneoplasmcancerstatus")


class Candidate(NamedTuple):
    options: OutcomeOptions
    counts: str
    n_samples: int


def candidate_outcomes(table: pd.DataFrame, path: Path) -> list[Candidate]:
    """Each is tried as a fit would take it, so its counts are those of the samples that a fit uses."""
    with quietly():
        tried = (_try(table, options, path) for options in [*_follow_up_options(table), *_class_options(table)])
        candidates = [candidate for candidate in tried if candidate is not None]

    def rank(candidate: Candidate) -> tuple[bool, bool, bool]:
        options = candidate.options
        is_telling = options.outcome is None or _OUTCOME_WORDS.search(simplified(options.outcome))
        return 2 * candidate.n_samples < len(table), not is_telling, bool(options.vital_status)

    return sorted(candidates, key=rank)


def _class_options(table: pd.DataFrame) -> Iterator[OutcomeOptions]:
    for name, column in table.items():
        if 1 < column.nunique() <= _MOST_CLASSES and not is_float_dtype(column):
            yield OutcomeOptions(outcome=str(name))


def _follow_up_options(table: pd.DataFrame) -> Iterator[OutcomeOptions]:
    names = {str(name): simplified(str(name)) for name in table}
    times = {
        name: _GENERAL_WORDS.sub("", _TIME_WORDS.sub("", words))
        for name, words in names.items()
        if is_numeric_dtype(table[name]) and table[name].nunique() > 2
    }
    in_two_columns = [name for name in times if re.fullmatch(r"daysto(death|lastfollowup)", names[name])]
    if len(in_two_columns) == 2:
        times[",".join(sorted(in_two_columns, key=names.__getitem__))] = ""
    pairs = []
    for event, words in names.items():
        endpoint = _GENERAL_WORDS.sub("", _EVENT_WORDS.sub("", words))
        if table[event].nunique() == 2 and (time := next((t for t, own in times.items() if own == endpoint), None)):
            unit: Any = next((unit for unit in ("days", "months", "years") if unit[:-1] in time.lower()), None)
            pairs.append(OutcomeOptions(time=time, event=event, time_unit=unit))
    yield from pairs
    vital = next((name for name, words in names.items() if words == "vitalstatus"), None)
    if vital and (tumour := next((name for name, words in names.items() if _TUMOUR_STATUS.fullmatch(words)), None)):
        time = next((pair.time for pair in pairs if pair.event == vital), None)
        yield OutcomeOptions(vital_status=vital, tumor_status=tumour, time=time)


def _try(table: pd.DataFrame, options: OutcomeOptions, path: Path) -> Candidate | None:
    try:
        y, kept = take_outcome(table, options, path)
    except InputError:
        return None
    y, n_kept = y[kept], int(kept.sum())
    unused = f"; {len(table) - n_kept:,} left out" if n_kept < len(table) else ""
    if isinstance(y, np.ndarray):
        n_events, median = int(y["event"].sum()), np.median(y["time"])
        counts = f"{counted(n_events, 'event')} in {counted(n_kept, 'sample')}, median time {median:g}{unused}"
        return Candidate(options, counts, n_kept) if n_events >= _FEWEST_IN_CLASS else None
    labels = pd.Series(level_names(y), dtype=object)
    sizes = pd.Series(patients(y.index)).groupby(labels).nunique()
    large = sizes.index[sizes >= _FEWEST_IN_CLASS].tolist()
    if len(large) < 2:
        return None
    if len(large) < len(sizes):
        if options.outcome is None or "=" in options.outcome or any("," in label for label in large):
            return None  # --where cannot name these.
        options = replace(options, where=(f"{options.outcome}={','.join(large)}",))
    return Candidate(
        options, ", ".join(f"{label!r} {n:,}" for label, n in labels.value_counts().items()) + unused, n_kept
    )
