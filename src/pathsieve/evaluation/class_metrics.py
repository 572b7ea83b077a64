"""Scores for predicted classes and their probabilities."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import rankdata
from sklearn.metrics import precision_recall_curve

from pathsieve.numerics.losses import class_loss
from pathsieve.numerics.regression import fit_regression

LOWER_IS_BETTER = frozenset({"brier", "log_loss", "calibration_error"})

_OF_LABELS = (
    "accuracy",
    "balanced_accuracy",
    "macro_precision",
    "macro_recall",
    "macro_f",
    "micro_precision",
    "micro_recall",
    "micro_f",
    "ari",
)
_OF_PROBABILITIES = (
    "auc",
    "aupr",
    "average_precision",
    "bcm",
    "brier",
    "log_loss",
    "calibration_error",
    "calibration_slope",
)
_BIN_EDGES = np.linspace(0, 1, 11)[1:-1]
_EPSILON = np.finfo(float).eps

# A metric's value, or the reason why it has none.
ValueOrReason = float | str


class Scores(NamedTuple):
    """Every metric by name, and the reason for each one that is NaN."""

    values: dict[str, float]
    reasons: dict[str, str]

    @classmethod
    def of(cls, results: Mapping[str, ValueOrReason]) -> "Scores":
        return cls(
            {name: np.nan if isinstance(result, str) else float(result) for name, result in results.items()},
            {name: result for name, result in results.items() if isinstance(result, str)},
        )


def class_scores(
    truth: np.ndarray, called: np.ndarray, probabilities: np.ndarray | None, labels: Sequence[str]
) -> Scores:
    """Every class metric. `truth` and `called` are positions in `labels`, as are the probability columns."""
    truth, called = _positions(truth, labels), _positions(called, labels)
    if len(truth) != len(called):
        raise ValueError(f"There are {len(truth)} true classes but {len(called)} calls.")
    n_classes = len(labels)
    confusion = np.bincount(truth * n_classes + called, minlength=n_classes**2).reshape(n_classes, -1)
    if len(truth):
        overall = _label_scores(confusion) | _probability_scores(truth, probabilities, labels)
    else:
        overall = dict.fromkeys(_OF_LABELS + _OF_PROBABILITIES, "there are no samples")
    return Scores.of(overall | _per_class_scores(confusion, labels))


def calibration_table(truth: np.ndarray, probabilities: np.ndarray, labels: Sequence[str]) -> pd.DataFrame:
    """For each class, its mean probability and observed share in the occupied bins of ten equal ones."""
    truth = _positions(truth, labels)
    probabilities = _probability_matrix(probabilities, len(truth), labels)
    rows = [
        (label, *row)
        for position, label in enumerate(labels)
        for row in zip(*_calibration_bins(truth == position, probabilities[:, position]), strict=True)
    ]
    return pd.DataFrame(rows, columns=["target", "predicted", "observed", "n"])


def _positions(classes: np.ndarray, labels: Sequence[str]) -> np.ndarray:
    if not np.isin(classes, np.arange(len(labels))).all():
        raise ValueError(f"Classes must be positions in the labels, from 0 to {len(labels) - 1}.")
    return np.asarray(classes, dtype=np.intp)


def _probability_matrix(probabilities: np.ndarray, n_samples: int, labels: Sequence[str]) -> np.ndarray:
    expected = (n_samples, len(labels))
    if np.shape(probabilities) != expected:
        raise ValueError(f"The probabilities have shape {np.shape(probabilities)}, not {expected}.")
    return np.asarray(probabilities, dtype=float)


def _label_scores(confusion: np.ndarray) -> dict[str, ValueOrReason]:
    hits, members, calls = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    present = members > 0
    accuracy = hits.sum() / members.sum()
    precision = np.mean(hits[present] / np.maximum(calls[present], 1))
    recall = np.mean(hits[present] / members[present])
    return {
        "accuracy": accuracy,
        "balanced_accuracy": recall,
        "macro_precision": precision,
        "macro_recall": recall,
        "macro_f": 2 * precision * recall / (precision + recall) if hits.any() else 0.0,
        # With one call for each sample, every false positive is another class's false negative.
        "micro_precision": accuracy,
        "micro_recall": accuracy,
        "micro_f": accuracy,
        "ari": _adjusted_rand_index(confusion),
    }


def _adjusted_rand_index(confusion: np.ndarray) -> ValueOrReason:
    in_both, in_truth, in_calls, in_all = (
        int(np.sum(counts * (counts - 1) // 2))
        for counts in (confusion, confusion.sum(axis=1), confusion.sum(axis=0), confusion.sum())
    )
    # Scaled by the number of pairs to stay in whole numbers, where the test for zero is exact.
    by_chance = 2 * in_truth * in_calls
    attainable = (in_truth + in_calls) * in_all - by_chance
    if not attainable:
        return "the truth and the calls both put the samples all together or all apart"
    return (2 * in_both * in_all - by_chance) / attainable


def _per_class_scores(confusion: np.ndarray, labels: Sequence[str]) -> dict[str, ValueOrReason]:
    scores: dict[str, ValueOrReason] = {}
    counts = zip(labels, confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0), strict=True)
    for label, hits, members, calls in counts:
        absent = f"no sample is of class {label}"
        scores[f"precision[{label}]"] = hits / calls if calls else f"no sample is called {label}"
        scores[f"recall[{label}]"] = hits / members if members else absent
        scores[f"f[{label}]"] = 2 * hits / (members + calls) if members else absent
    return scores


def _probability_scores(
    truth: np.ndarray, probabilities: np.ndarray | None, labels: Sequence[str]
) -> dict[str, ValueOrReason]:
    if probabilities is None:
        return dict.fromkeys(_OF_PROBABILITIES, "the method gives no probabilities")
    probabilities = _probability_matrix(probabilities, len(truth), labels)
    if not np.isfinite(probabilities).all():
        return dict.fromkeys(_OF_PROBABILITIES, "some probabilities are not finite")

    membership = truth[:, None] == np.arange(len(labels))
    against_rest = list(zip(membership.T, probabilities.T, strict=True))
    present = [(member, probability) for member, probability in against_rest if member.any()]
    scores: dict[str, ValueOrReason] = dict.fromkeys(_OF_PROBABILITIES, "all samples are of one class")
    scores["bcm"] = np.mean([probability[member].mean() for member, probability in present])
    scores["brier"] = np.sum((membership - probabilities) ** 2) / (2 * len(truth))
    scores["log_loss"] = -np.log(probabilities[membership].clip(_EPSILON, 1 - _EPSILON)).mean()
    scores["calibration_error"] = float(np.mean([_calibration_error(*pair) for pair in against_rest]))
    if len(present) > 1:
        scores["auc"] = float(np.mean([_roc_area(*pair) for pair in present]))
        areas = [_precision_recall_areas(*pair) for pair in present]
        scores["aupr"], scores["average_precision"] = np.mean(areas, axis=0)
        # Two classes mirror each other, so one fit serves both.
        scores["calibration_slope"] = _mean_calibration_slope(present[1:] if len(labels) == 2 else present)
    return scores


def _roc_area(member: np.ndarray, probability: np.ndarray) -> float:
    n_members = member.sum()
    return (rankdata(probability)[member].mean() - (n_members + 1) / 2) / (len(member) - n_members)


def _precision_recall_areas(member: np.ndarray, probability: np.ndarray) -> tuple[float, float]:
    """The area by trapezoids, and by steps."""
    precision, recall, _ = precision_recall_curve(member, probability)
    # scikit-learn ends the curve at precision 1, which would reward tied scores. Extend it flat instead.
    precision[-1] = precision[-2]
    widths = -np.diff(recall)
    return widths @ (precision[:-1] + precision[1:]) / 2, widths @ precision[:-1]


def _calibration_bins(member: np.ndarray, probability: np.ndarray) -> tuple[np.ndarray, ...]:
    bins = np.searchsorted(_BIN_EDGES, probability)
    sizes = np.bincount(bins)
    occupied = sizes > 0
    sizes = sizes[occupied]
    return (
        np.bincount(bins, probability)[occupied] / sizes,
        np.bincount(bins, member)[occupied] / sizes,
        sizes,
    )


def _calibration_error(member: np.ndarray, probability: np.ndarray) -> float:
    predicted, observed, sizes = _calibration_bins(member, probability)
    return np.abs(observed - predicted) @ sizes / len(member)


def _mean_calibration_slope(against_rest: list[tuple[np.ndarray, np.ndarray]]) -> ValueOrReason:
    slopes = []
    for member, probability in against_rest:
        log_odds = logit(probability.clip(_EPSILON, 1 - _EPSILON))
        inside, outside = log_odds[member], log_odds[~member]
        if np.ptp(log_odds) < 1e-9:
            return "a class has the same probability in every sample"
        if inside.min() >= outside.max() or inside.max() <= outside.min():
            return "the probabilities separate a class from the rest, so the slope is infinite"
        slopes.append(fit_regression(class_loss(member, 2), log_odds[None]).coefficients[0])
    return "the samples are too few to determine the slope" if np.isnan(slopes).any() else float(np.mean(slopes))
