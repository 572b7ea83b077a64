"""Censored survival outcomes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pathsieve.messages import InputError, examples

SURVIVAL_DTYPE = np.dtype([("event", bool), ("time", np.float64)])

_EVENT_CODES = {"1": 1.0, "1.0": 1.0, "true": 1.0, "0": 0.0, "0.0": 0.0, "false": 0.0}


def survival(time: ArrayLike, event: ArrayLike) -> np.ndarray:
    """The structured array of `event` and `time` that survival estimators take, here and in scikit-survival.

    Events are 1 or True, and censored times 0 or False. A sample that lacks either value gets the time NaN,
    and is left out of a fit. A time of zero is kept, as the earliest time.
    """
    given, codes = pd.Series(time), pd.Series(event)
    if len(given) != len(codes):
        raise InputError(f"There are {len(given)} times but {len(codes)} events.")
    times = pd.to_numeric(given, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    for wrong, problem in [
        (~np.isfinite(times) & given.notna().to_numpy(), "not a number"),
        (times < 0, "negative"),
    ]:
        if wrong.any():
            raise InputError(f"The time is {problem} for {examples(given.index[wrong])}: {examples(given[wrong])}.")
    events = codes.astype(str).str.lower().map(_EVENT_CODES).to_numpy(dtype=float, na_value=np.nan)
    if (np.isnan(events) & codes.notna().to_numpy()).any():
        found = sorted(codes.dropna().astype(str).unique())
        raise InputError(f"Events must be 1 (event) or 0 (censored), but the values are {examples(found)}.")
    outcome = np.empty(len(times), dtype=SURVIVAL_DTYPE)
    outcome["event"], outcome["time"] = events == 1, np.where(np.isnan(events), np.nan, times)
    return outcome


def is_survival(y: object) -> bool:
    return isinstance(y, np.ndarray) and len(y.dtype.names or ()) == 2


def as_survival(y: object, samples: Sequence[object] | None = None) -> np.ndarray:
    """Check an array of (event, time) records, whatever its fields are called."""
    if not (isinstance(y, np.ndarray) and y.dtype.names and is_survival(y)):
        raise InputError("A survival model needs y = pathsieve.survival(time=..., event=...).")
    event, time = sorted(y.dtype.names, key=lambda name: y.dtype[name].kind != "b")
    return survival(pd.Series(y[time], index=samples), y[event])
