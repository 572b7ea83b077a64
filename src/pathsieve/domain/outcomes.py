"""Censored survival outcomes, and the three classes that vital status and tumour status make."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pathsieve.domain.covariates import level_names
from pathsieve.messages import InputError, counted, examples, logger, note_excluded, warn

SURVIVAL_DTYPE = np.dtype([("event", bool), ("time", np.float64)])
ALIVE, DEAD_TUMOR_FREE, DEAD_WITH_TUMOR = "alive", "dead_tumor_free", "dead_with_tumor"

# These match whole values, in lower case. cBioPortal writes 1:DECEASED and 0:LIVING.
_YES, _NO = r"1|1\.0|1:.*|true|yes|y", r"0|0\.0|0:.*|false|no|n"
_EVENT = rf"{_YES}|dead|deceased|died|death|event|relapsed?|recurred|recurrence|progressed|progression"
_CENSORED = rf"{_NO}|alive|living|censored|(no|non)[ _-]?(event|relapse|recurrence|progression)|disease[ _-]?free"
_WITH_TUMOUR, _TUMOUR_FREE = rf"{_YES}|with[ _-]tumou?r", rf"{_NO}|tumou?r[ _-]free"
_UNKNOWN = r"|\[.*\]|'?--|n/?a|nan|unknown( tumou?r status)?|not (reported|available)"
# A 1 in such a column may well mean that there was no event.
_NAMED_FOR_NO_EVENT = re.compile(r"(?<![a-z])(cens|alive|living|survived)", re.IGNORECASE)


class SurvivalArray(np.ndarray):
    """It remembers its samples, so that it can be joined to X by id. Any part or copy of it is positional."""

    samples: pd.Index | None = None

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]


def survival(time: ArrayLike, event: ArrayLike, event_value: object = None) -> np.ndarray:
    """The structured array of `event` and `time` that survival estimators take, here and in scikit-survival.

    Events are 1, True, or words such as `Dead` and `1:DECEASED`. For any other coding, `event_value` names the value
    (or list of values) of an event. A sample that lacks a time or an event gets the time NaN, and is left out of a
    fit. A time of zero is kept, as the earliest time. Durations become days. If `time` is a Series, estimators
    join the array to X by its sample ids.
    """
    given, codes = _in_one_order(time, event)
    if len(given) != len(codes):
        raise InputError(f"There are {len(given)} times but {len(codes)} events.")
    if given.dtype.kind == "M":
        raise InputError("The times are dates. Give the time from the start of follow-up.")
    given = given / pd.Timedelta(days=1) if given.dtype.kind == "m" else given
    times = pd.to_numeric(given, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    for wrong, problem in [
        (~np.isfinite(times) & given.notna().to_numpy(), "not a number"),
        (times < 0, "negative"),
    ]:
        if wrong.any():
            raise InputError(f"The time is {problem} for {examples(given.index[wrong])}: {examples(given[wrong])}.")
    events = event_codes(codes, event_value)
    outcome = np.empty(len(times), dtype=SURVIVAL_DTYPE)
    outcome["event"], outcome["time"] = events == 1, np.where(np.isnan(events), np.nan, times)
    with_ids = outcome.view(SurvivalArray)
    with_ids.samples = given.index
    return with_ids


def event_codes(events: pd.Series, event_value: object = None) -> np.ndarray:
    """1 for an event, 0 for a censored time and NaN for a missing value."""
    words, where = _words(events), "The events" if events.name is None else f"The events in {events.name!r}"
    found = sorted(words.dropna().unique())
    if event_value is not None:
        wanted = _words(pd.Series(event_value, dtype=object)).tolist()
        if absent := [value for value in wanted if value not in found]:
            raise InputError(f"{where} have no value {examples(absent)}. They have {examples(found)}.")
        logger.info("Counting as censored: %s", examples(value for value in found if value not in wanted) or "none")
        return np.where(words.isna(), np.nan, words.isin(wanted))
    codes = _as_codes(words, _EVENT, _CENSORED)
    is_reversible = _NAMED_FOR_NO_EVENT.search(str(events.name)) and _has_bare_yes(words)
    if codes is None or is_reversible:
        raise InputError(
            f"{where} are {examples(found)}, and it is unclear which means an event. "
            "Name it with --event-value (event_value= in Python)."
        )
    return codes


def survival_classes(
    vital_status: ArrayLike,
    tumor_status: ArrayLike,
    time: ArrayLike | None = None,
    horizon: float | None = None,
    event_value: object = None,
) -> pd.Series:
    """`alive`, `dead_tumor_free` or `dead_with_tumor` for each patient; missing where that is unknown.

    With a `horizon`, in the unit of `time`, it is the state at that time: a patient who died later is alive, and one
    last seen alive before it is missing. `event_value` names the vital status of the dead, if it is unclear.
    """
    vital, tumour = _in_one_order(vital_status, tumor_status)
    if len(vital) != len(tumour):
        raise InputError(f"There are {len(vital)} vital statuses but {len(tumour)} tumour statuses.")
    dead, has_tumour = event_codes(vital, event_value), _as_codes(_words(tumour), _WITH_TUMOUR, _TUMOUR_FREE)
    if has_tumour is None or ("free" in str(tumour.name).lower() and _has_bare_yes(_words(tumour))):
        raise InputError(
            f"The tumour status must be WITH TUMOR or TUMOR FREE, not {examples(tumour.dropna().unique())}."
        )
    times = None if time is None else survival(_in_one_order(vital, time)[1], dead)["time"]
    if horizon is not None:
        if times is None or not horizon > 0:
            raise InputError("A horizon must be positive, and needs the follow-up times (--time).")
        too_short = (dead == 0) & (times < horizon)
        note_excluded("sample", vital.index[too_short], f"of unknown class (last seen alive before {horizon:g})")
        dead = np.where(too_short | np.isnan(times), np.nan, (dead == 1) & (times <= horizon))
    classes = pd.Series(np.nan, vital.index, dtype=object, name="outcome")
    classes[dead == 0] = ALIVE
    classes[(dead == 1) & (has_tumour == 0)] = DEAD_TUMOR_FREE
    classes[(dead == 1) & (has_tumour == 1)] = DEAD_WITH_TUMOR
    if times is not None and len(followed := times[(dead == 0) & ~np.isnan(times)]):
        quartiles = ", ".join(f"{value:g}" for value in np.percentile(followed, [0, 25, 50, 75, 100]))
        logger.info("Follow-up of %s alive (least, quartiles, most): %s", counted(len(followed), "patient"), quartiles)
    if horizon is None:
        warn("The class 'alive' holds patients however briefly they were followed. --time and --horizon fix a time.")
    return classes


def _in_one_order(first: ArrayLike, second: ArrayLike) -> tuple[pd.Series, pd.Series]:
    """Two columns that carry the same sample ids are joined by them. Integers are row numbers."""
    one, other = pd.Series(first), pd.Series(second)
    has_ids = one.index.dtype.kind == "O" and one.index.is_unique and len(one) == len(other)
    return one, other.loc[one.index] if has_ids and one.index.isin(other.index).all() else other


def _words(column: pd.Series) -> pd.Series:
    """The values in lower case, without those that say that there is none."""
    codes, distinct = pd.factorize(column)
    words = [name.strip().lower() for name in level_names(pd.Series(distinct, dtype=object))]
    known = [None if re.fullmatch(_UNKNOWN, word) else word for word in words]
    return pd.Series(np.array([*known, None], dtype=object)[codes], dtype=object)


def _has_bare_yes(words: pd.Series) -> bool:
    return any(re.fullmatch(_YES, word) and ":" not in word for word in words.dropna().unique())


def _as_codes(words: pd.Series, one: str, zero: str) -> np.ndarray | None:
    """None if a word is neither."""
    found = words.dropna().unique()
    codes = {word: code for code, pattern in enumerate([zero, one]) for word in found if re.fullmatch(pattern, word)}
    return words.map(codes).to_numpy(dtype=float, na_value=np.nan) if len(codes) == len(found) else None


def is_survival(y: object) -> bool:
    return isinstance(y, np.ndarray) and len(y.dtype.names or ()) == 2


def as_survival(y: object, samples: Sequence[object] | None = None) -> np.ndarray:
    """Check an array of (event, time) records, whatever its fields are called."""
    if not (isinstance(y, np.ndarray) and y.dtype.names and is_survival(y)):
        raise InputError("A survival model needs y = pathsieve.survival(time=..., event=...).")
    event, time = sorted(y.dtype.names, key=lambda name: y.dtype[name].kind != "b")
    return np.asarray(survival(pd.Series(y[time], index=samples), y[event]))
