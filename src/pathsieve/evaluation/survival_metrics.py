"""Scores for predicted risks of censored times, Kaplan-Meier curves and the log-rank test."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri
from scipy.stats import rankdata

from pathsieve.evaluation.class_metrics import Scores, ValueOrReason
from pathsieve.numerics.concordance import concordance

LOWER_IS_BETTER = frozenset({"brier_at_horizon", "calibration_error_at_horizon"})

_AT_HORIZON = ("auc_at_horizon", "brier_at_horizon", "calibration_at_horizon", "calibration_error_at_horizon")
_MOST_RISK_GROUPS = 5
_SAMPLES_PER_RISK_GROUP = 20


class LogRank(NamedTuple):
    statistic: float
    degrees_of_freedom: int
    p: float


def survival_scores(
    time: np.ndarray,
    event: np.ndarray,
    risk: np.ndarray,
    *,
    horizon: float | None = None,
    survival: np.ndarray | None = None,
    reference: tuple[np.ndarray, np.ndarray] | None = None,
    strata: np.ndarray | None = None,
) -> Scores:
    """Every survival metric; those at a horizon only if one is given.

    `survival` is each sample's predicted probability of outliving the horizon. `reference` holds the times
    and events from which censoring is estimated, by default those scored. With `strata`, both C indices
    and the AUC compare only pairs within a stratum.
    """
    time, event = _follow_up(time, event)
    risk = _one_each(risk, time, "risks")
    reference = (time, event) if reference is None else _follow_up(*reference)
    strata = np.zeros(len(time), dtype=int) if strata is None else _group_codes(strata, time, "strata")

    uncensored = _chance_uncensored(*reference, time)
    weights = np.divide(1, uncensored, out=np.zeros(len(time)), where=uncensored > 0)
    early = event if horizon is None else event & (time < horizon)
    scores = {"c_index": _concordance_within(strata, time, event, risk, np.ones(len(time)))}
    if event.any() and not early.any():
        scores["uno_c"] = "there are no events before the horizon"
    elif event.any() and not weights[early].any():
        scores["uno_c"] = "the censoring distribution ends before the first event"
    else:
        scores["uno_c"] = _concordance_within(strata, time, event, risk, early * weights**2)
    if horizon is None:
        return Scores.of(scores)

    survivors, cases = time > horizon, event & (time <= horizon)
    if not survivors.any():
        return Scores.of(scores | dict.fromkeys(_AT_HORIZON, "no sample is followed beyond the horizon"))

    uncensored_at_horizon = _chance_uncensored(*reference, np.array([horizon]))[0]
    unweighable = "" if uncensored_at_horizon else "the reference's follow-up ends by the horizon"
    if cases.any():
        # The AUC is a concordance with two times: by the horizon, and after it.
        known = cases | survivors
        scores["auc_at_horizon"] = unweighable or _concordance_within(
            strata[known], survivors[known].astype(float), cases[known], risk[known], weights[known]
        )
    else:
        scores["auc_at_horizon"] = "there are no events by the horizon"

    if survival is None:
        return Scores.of(scores | dict.fromkeys(_AT_HORIZON[1:], "the method gives no survival probabilities"))
    survival = _one_each(survival, time, "survival probabilities")
    if not np.isfinite(survival).all():
        return Scores.of(scores | dict.fromkeys(_AT_HORIZON[1:], "some probabilities are not finite"))
    scores["brier_at_horizon"] = unweighable or np.mean(
        cases * weights * survival**2 + survivors * (1 - survival) ** 2 / uncensored_at_horizon
    )
    scores["calibration_at_horizon"] = _observed_risk(time, event, horizon) - np.mean(1 - survival)
    scores["calibration_error_at_horizon"] = _calibration_error(time, event, survival, horizon)
    return Scores.of(scores)


def kaplan_meier(time: np.ndarray, event: np.ndarray) -> pd.DataFrame:
    """The survival curve at each distinct time, with its 95% log-log Greenwood interval.

    As in R, the interval has no width while the curve is at 1, and is NaN once it is at 0.
    """
    times, at_risk, events, _ = _life_table(*_follow_up(time, event))
    survival = np.cumprod(1 - events / at_risk)
    inner = np.where((survival > 0) & (survival < 1), survival, np.nan)
    log_variance = np.cumsum(events / at_risk / np.maximum(at_risk - events, 1))
    margin = ndtri(0.975) * np.sqrt(log_variance) / -np.log(inner)
    return pd.DataFrame(
        {
            "time": times,
            "survival": survival,
            "low": np.where(survival == 1, 1.0, inner ** np.exp(margin)),
            "high": np.where(survival == 1, 1.0, inner ** np.exp(-margin)),
            "at_risk": at_risk,
            "events": events,
        }
    )


def log_rank(time: np.ndarray, event: np.ndarray, groups: np.ndarray) -> LogRank:
    """Test that groups share one survival curve. (NaN, 0, NaN) unless two are at risk at some event."""
    time, event = _follow_up(time, event)
    codes = _group_codes(groups, time, "groups")
    times, step = np.unique(time, return_inverse=True)
    leaving = np.zeros((len(times), codes.max(initial=0) + 1))
    np.add.at(leaving, (step, codes), 1)
    at_risk = leaving[::-1].cumsum(axis=0)[::-1]
    total, events = at_risk.sum(axis=1), np.bincount(step[event], minlength=len(times))
    shares = at_risk / total[:, None]

    excess = np.bincount(codes[event], minlength=leaving.shape[1]) - events @ shares
    spread = events * (total - events) / np.maximum(total - 1, 1)
    covariance = np.diag(spread @ shares) - shares.T * spread @ shares
    # The excesses sum to zero, so one group is redundant. So is any that was at risk at no event.
    free = np.flatnonzero(spread @ shares > 0)[1:]
    if not len(free):
        return LogRank(np.nan, 0, np.nan)
    statistic = float(excess[free] @ np.linalg.solve(covariance[np.ix_(free, free)], excess[free]))
    return LogRank(statistic, len(free), float(chdtrc(len(free), statistic)))


def survival_calibration_table(
    time: np.ndarray, event: np.ndarray, survival: np.ndarray, horizon: float
) -> pd.DataFrame:
    """The predicted and the observed risk of an event by the horizon, in groups of rising risk.

    The observed risk is NaN for a group whose follow-up ends too early to tell.
    """
    time, event = _follow_up(time, event)
    rows = _risk_groups(time, event, _one_each(survival, time, "survival probabilities"), horizon)
    return pd.DataFrame(rows, columns=["predicted", "observed", "n"])


def _follow_up(time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    time = np.asarray(time, dtype=float)
    event = _one_each(event, time, "events")
    if not (np.isfinite(time) & ((event == 0) | (event == 1))).all():
        raise ValueError("Every time must be finite and every event 0 or 1.")
    return time, event == 1


def _one_each(values: np.ndarray, time: np.ndarray, name: str) -> np.ndarray:
    if np.shape(values) != time.shape:
        raise ValueError(f"The {name} have shape {np.shape(values)} but the times {time.shape}.")
    return np.asarray(values, dtype=float)


def _group_codes(groups: np.ndarray, time: np.ndarray, name: str) -> np.ndarray:
    codes, _ = pd.factorize(pd.Series(groups))
    if (_one_each(codes, time, name) < 0).any():
        raise ValueError(f"The {name} have missing values.")
    return codes


def _life_table(time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct times, and how many samples are at risk, have an event and are censored at each."""
    times, step, leaving = np.unique(time, return_inverse=True, return_counts=True)
    events = np.bincount(step[event], minlength=len(times))
    return times, leaving[::-1].cumsum()[::-1], events, leaving - events


def _chance_uncensored(time: np.ndarray, event: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The Kaplan-Meier curve of censoring. It is 0 past the last time, where nothing is known."""
    times, at_risk, events, censored = _life_table(time, event)
    # An event comes before a censoring at the same time.
    curve = np.append(1, np.cumprod(1 - censored / np.maximum(at_risk - events, 1)))
    return np.where(at <= times.max(initial=-np.inf), curve[np.searchsorted(times, at, side="right")], 0)


def _concordance_within(
    strata: np.ndarray, time: np.ndarray, event: np.ndarray, risk: np.ndarray, weights: np.ndarray
) -> ValueOrReason:
    if not event.any():
        return "there are no events"
    if not np.isfinite(risk).all():
        return "some risks are not finite"
    agreeing = compared = 0.0
    for stratum in np.unique(strata[event]):
        rows = strata == stratum
        if pairs := _weighted_pairs(time[rows], event[rows], weights[rows]):
            agreeing += pairs * concordance(time[rows], event[rows], risk[rows], weights[rows])
            compared += pairs
    return agreeing / compared if compared else "no event has a sample that outlives it to be compared with"


def _weighted_pairs(time: np.ndarray, event: np.ndarray, weights: np.ndarray) -> float:
    times, at_risk, events, _ = _life_table(time, event)
    return weights[event] @ (at_risk - events)[np.searchsorted(times, time[event])]


def _observed_risk(time: np.ndarray, event: np.ndarray, horizon: float) -> float:
    times, at_risk, events, _ = _life_table(time, event)
    survival = np.prod(1 - events / at_risk, where=times <= horizon)
    return np.nan if survival > 0 and times[-1] < horizon else 1 - survival


def _risk_groups(
    time: np.ndarray, event: np.ndarray, survival: np.ndarray, horizon: float
) -> list[tuple[float, float, int]]:
    predicted = 1 - survival
    n_groups = np.clip(len(time) // _SAMPLES_PER_RISK_GROUP, 1, _MOST_RISK_GROUPS)
    # Equal predictions share their mean rank, so the order of the rows never decides a group.
    groups = (rankdata(predicted) - 0.5) * n_groups // max(len(time), 1)
    members = (groups == group for group in range(n_groups))
    return [
        (predicted[rows].mean(), _observed_risk(time[rows], event[rows], horizon), rows.sum())
        for rows in members
        if rows.any()
    ]


def _calibration_error(time: np.ndarray, event: np.ndarray, survival: np.ndarray, horizon: float) -> ValueOrReason:
    predicted, observed, sizes = np.transpose(_risk_groups(time, event, survival, horizon))
    if np.isnan(observed).any():
        return "the follow-up of a risk group ends before the horizon"
    return np.abs(observed - predicted) @ sizes / len(time)
