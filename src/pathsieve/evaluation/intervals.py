"""Estimates of metrics and of their paired differences, with 95% intervals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from pathsieve.evaluation.class_metrics import Scores
from pathsieve.evaluation.scoring import Scorer

N_BOOTSTRAP = 500
SIZES = ("genes", "pairs", "pathways")

_RANGES = {
    "ari": (-1, 1),
    "calibration_at_horizon": (-1, 1),
    "calibration_slope": (-np.inf, np.inf),
    **dict.fromkeys(["log_loss", *SIZES], (0, np.inf)),
}
_SHARES_CORRECT = ("accuracy", "micro_precision", "micro_recall", "micro_f")


class Estimate(NamedTuple):
    mean: float
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan  # two-sided, against 0


def corrected_estimate(values: np.ndarray, test_over_train: float) -> Estimate:
    """The mean over splits. Their training rows overlap, so the variance is widened (Nadeau and Bengio 2003)."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return Estimate(values[0] if len(values) else np.nan)
    mean, freedom = values.mean(), len(values) - 1
    error = np.sqrt((1 / len(values) + test_over_train) * values.var(ddof=1))
    margin = stdtrit(freedom, 0.975) * error
    p = 2 * stdtr(freedom, -abs(mean) / error) if error > 0 else float(mean == 0)
    return Estimate(mean, mean - margin, mean + margin, p)


def bootstrap_estimate(values: np.ndarray) -> Estimate:
    """The first value is that of the samples themselves, and the others give a percentile interval."""
    resampled = values[1:][~np.isnan(values[1:])]
    if np.isnan(values[0]) or len(resampled) < len(values) / 2:
        return Estimate(values[0])
    fewer = min((resampled <= 0).sum(), (resampled >= 0).sum())
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Estimate(values[0], low, high, min(2 * (fewer + 1) / (len(resampled) + 1), 1.0))


@dataclass(frozen=True)
class Replicates:
    """For each method, its scores in each split or, if `test_over_train` is None, in each bootstrap sample."""

    scores: Mapping[str, Sequence[Scores]]
    test_over_train: float | None
    n_scored: int  # independent samples

    @classmethod
    def of_bootstrap(
        cls, predictions: Mapping[str, pd.DataFrame], scorer: Scorer, units: np.ndarray, seed: int
    ) -> Self:
        """Every method is scored on the same resamples, in which the rows of a unit stay together."""
        rng, (names, unit) = np.random.default_rng(seed), np.unique(units, return_inverse=True)
        counts = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), N_BOOTSTRAP)
        resamples = [np.arange(len(unit)), *(np.repeat(np.arange(len(unit)), count[unit]) for count in counts)]
        scores = {name: [scorer.score(frame.take(rows)) for rows in resamples] for name, frame in predictions.items()}
        return cls(scores, None, len(names))

    def values(self, method: str, metric: str) -> np.ndarray:
        return np.array([scores.values.get(metric, np.nan) for scores in self.scores[method]])

    def estimate(self, values: np.ndarray) -> Estimate:
        if self.test_over_train is None:
            return bootstrap_estimate(values)
        return corrected_estimate(values, self.test_over_train)

    def metric(self, method: str, metric: str) -> Estimate:
        mean, low, high, _ = self.estimate(self.values(method, metric))
        if metric in _SHARES_CORRECT:  # Splits that all happen to agree would leave no width at all.
            least, most = _wilson_interval(mean, self.n_scored)
            low, high = np.minimum(low, least), np.maximum(high, most)
        return Estimate(mean, *np.clip([low, high], *_RANGES.get(metric, (0, 1))))

    def difference(self, method: str, baseline: str, metric: str) -> Estimate:
        return self.estimate(self.values(method, metric) - self.values(baseline, metric))

    def metric_table(self) -> pd.DataFrame:
        rows = [
            (method, metric, *self.metric(method, metric)[:3])
            for method, scores in self.scores.items()
            for metric in scores[0].values
        ]
        return pd.DataFrame(rows, columns=["method", "metric", "mean", "low", "high"])

    def difference_table(self, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
        rows = [
            (method, baseline, metric, *self.difference(method, baseline, metric))
            for method, baseline in pairs
            for metric in self.scores[method][0].values
            if metric in self.scores[baseline][0].values
        ]
        return pd.DataFrame(rows, columns=["method", "baseline", "metric", "difference", "low", "high", "p"])

    def reasons(self) -> list[tuple[str, str, str]]:
        """(method, metric, why it is missing)."""
        rows = []
        for method, scores in self.scores.items():
            scores = scores[:1] if self.test_over_train is None else scores
            for metric in scores[0].values:
                if why := [one.reasons[metric] for one in scores if metric in one.reasons]:
                    where = "" if len(why) == len(scores) else f" in {len(why)} of {len(scores)} splits"
                    rows.append((method, metric, f"Missing{where}: {why[0]}."))
        return rows


def _wilson_interval(share: float, count: int) -> tuple[float, float]:
    z = 1.959964
    centre = (share + z * z / (2 * count)) / (1 + z * z / count)
    margin = z * np.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2) / (1 + z * z / count)
    return centre - margin, centre + margin
