"""What a signature's linear predictors mean: probabilities of classes, or survival."""

from typing import Annotated, Literal

import msgspec
import numpy as np
import pandas as pd

from pathsieve.domain.covariates import level_names, require_columns
from pathsieve.messages import InputError, examples

TimeUnit = Literal["days", "months", "years"]

DAYS_IN = {"days": 1.0, "months": 365.25 / 12, "years": 365.25}

_NotNegative = Annotated[float, msgspec.Meta(ge=0)]


class Classes(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag="classes", tag_field="kind"):
    """Two classes have one linear predictor, the log odds of the second. More have one each.

    Those go through a softmax or, with "one-vs-rest", each through its own logistic and then a division by the sum.
    """

    labels: Annotated[list[str | bool | int | float], msgspec.Meta(min_length=2)]
    shares: list[Annotated[float, msgspec.Meta(gt=0, le=1)]]
    balanced: bool = False  # Call the class as if all were equally common.
    link: Literal["softmax", "one-vs-rest"] = "softmax"

    def __post_init__(self) -> None:
        if not len(set(map(str, self.labels))) == len(self.labels) == len(self.shares):
            raise ValueError("there must be one share for each class, and no class twice")

    @property
    def targets(self) -> list[str]:
        return [str(label) for label in (self.labels[1:] if len(self.labels) == 2 else self.labels)]

    def probabilities(self, eta: np.ndarray) -> np.ndarray:
        if len(self.labels) == 2:
            logits = np.column_stack([np.zeros(len(eta)), eta])
        else:
            logits = eta if self.link == "softmax" else -np.logaddexp(0, -eta)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def call(self, probabilities: np.ndarray) -> np.ndarray:
        # Balanced classes without terms tie. A power just under 1 lets the larger win, rather than rounding.
        evidence = probabilities / np.power(self.shares, 1 - 1e-6) if self.balanced else probabilities
        return np.array(self.labels)[evidence.argmax(axis=1)]


class BaselineHazard(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The cumulative hazard at risk 0 from each of `times` on. It is unknown after `follow_up`."""

    times: list[_NotNegative]
    cumulative: list[_NotNegative]
    follow_up: _NotNegative

    def __post_init__(self) -> None:
        if len(self.times) != len(self.cumulative) or (np.diff([self.times, self.cumulative]) < 0).any():
            raise ValueError("a baseline hazard needs one rising value for each rising time")

    def at(self, time: float) -> float:
        if time > self.follow_up:
            return np.nan
        return [0.0, *self.cumulative][np.searchsorted(self.times, time, side="right")]


class Survival(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag="survival", tag_field="kind"):
    """One linear predictor, the risk: a log hazard ratio."""

    time_unit: TimeUnit | None = None
    horizon: Annotated[float, msgspec.Meta(gt=0)] | None = None
    strata: str | None = None
    baselines: dict[str, BaselineHazard] = {}  # by stratum; "" where there are none
    median_risk: float | None = None  # in training; None if all risks were equal

    @property
    def targets(self) -> list[str]:
        return ["risk"]

    @property
    def follow_up(self) -> float:
        return max((baseline.follow_up for baseline in self.baselines.values()), default=0.0)

    def risk_groups(self, risk: np.ndarray) -> np.ndarray:
        if self.median_risk is None:
            return np.full(len(risk), None)
        return np.where(risk > self.median_risk, "high", "low").astype(object)

    def survival(self, risk: np.ndarray, table: pd.DataFrame, horizon: float) -> np.ndarray:
        """The probability of outliving `horizon`. NaN where training had no one followed for so long."""
        strata = np.full(len(risk), "")
        if self.strata is not None:
            require_columns(table, [self.strata])
            strata = level_names(table[self.strata])
        if unseen := set(strata) - set(self.baselines):
            raise InputError(f"The model has no baseline hazard for {self.strata} {examples(sorted(unseen))}.")
        hazard = {stratum: baseline.at(horizon) for stratum, baseline in self.baselines.items()}
        return np.exp(-np.array([hazard[stratum] for stratum in strata]) * np.exp(risk))


def check_horizon(horizon: float | None, follow_up: float, unit: TimeUnit | None = None) -> None:
    if horizon is not None and not 0 < horizon <= follow_up:
        raise InputError(
            f"The horizon {horizon:g} is outside the training follow-up, which runs from 0 to "
            f"{follow_up:g} {unit or 'in its own unit'}."
        )
