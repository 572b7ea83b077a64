"""The options that say how to read a study. Importing this must stay cheap, for --help."""

from dataclasses import dataclass
from typing import Literal

from cyclopts import Parameter

from pathsieve.cli.options import Repeatable


@Parameter(name="*", group="Outcome")
@dataclass(frozen=True, kw_only=True)
class OutcomeOptions:
    """The outcome, and the samples to use.

    Parameters
    ----------
    outcome
        The column of SAMPLES that holds the classes.
    time
        For survival, the column of follow-up times.
    event
        For survival, the column that is 1 for an event and 0 for a censored time.
    time_unit
        That of --time. A model stores it, so that it can be validated on a cohort in another unit.
    horizon
        The time, in the unit of --time, at which survival is predicted and scored.
    where
        COL=A,B keeps the samples with one of these values. May be repeated.
    group
        A column, such as the patient, whose samples must never be split between folds.
    """

    outcome: str | None = None
    time: str | None = None
    event: str | None = None
    time_unit: Literal["days", "months", "years"] | None = None
    horizon: float | None = None
    where: Repeatable = ()
    group: str | None = None
