"""Negative log-likelihoods as functions of the linear predictor `eta`, of shape (targets, samples)."""

import math
from typing import NamedTuple

import numpy as np

from pathsieve.numerics.compiled import kernel

BINOMIAL, MULTINOMIAL, COX = range(3)


class Loss(NamedTuple):
    """A weighted mean negative log-likelihood. A row of weight 0 is held out."""

    kind: int
    n_targets: int
    outcome: np.ndarray  # class numbers, or 1 for an event
    weights: np.ndarray  # sum to 1
    order: np.ndarray  # Cox: rows by stratum, latest time first
    tie_start: np.ndarray  # Cox: where each run of equal times starts in `order`
    stratum_start: np.ndarray  # Cox: where each stratum starts in `tie_start`

    @property
    def targets(self) -> range:
        return range(self.n_targets)

    def reweighted(self, weights: np.ndarray) -> "Loss":
        return self._replace(weights=weights / weights.sum())

    def value(self, eta: np.ndarray) -> float:
        return value_and_residual(self, eta, np.empty_like(eta))

    def residual(self, eta: np.ndarray) -> np.ndarray:
        """The derivative of the loss in `eta`."""
        residual = np.empty_like(eta)
        value_and_residual(self, eta, residual)
        return residual


def class_loss(classes: np.ndarray, n_classes: int, weights: np.ndarray | None = None) -> Loss:
    """Binomial with one target for two classes; otherwise multinomial, with no reference class."""
    kind, n_targets = (BINOMIAL, 1) if n_classes == 2 else (MULTINOMIAL, n_classes)
    unused = np.empty(0, dtype=np.int64)
    return Loss(kind, n_targets, classes.astype(np.int64), _shares(weights, len(classes)), unused, unused, unused)


def cox_loss(
    time: np.ndarray, event: np.ndarray, strata: np.ndarray | None = None, weights: np.ndarray | None = None
) -> Loss:
    """The partial likelihood with Efron's ties, and a separate risk set for each stratum."""
    strata = np.zeros(len(time)) if strata is None else strata
    order = np.lexsort((-time, strata))
    new_stratum = np.r_[True, np.diff(strata[order]) != 0, True]
    tie_start = np.flatnonzero(new_stratum | np.r_[True, np.diff(time[order]) != 0, True])
    stratum_start = np.flatnonzero(new_stratum[tie_start])
    return Loss(COX, 1, event.astype(np.int64), _shares(weights, len(time)), order, tie_start, stratum_start)


def _shares(weights: np.ndarray | None, n_samples: int) -> np.ndarray:
    return np.full(n_samples, 1 / n_samples) if weights is None else weights / weights.sum()


@kernel
def value_and_residual(loss: Loss, eta: np.ndarray, residual: np.ndarray) -> float:
    """Return the loss, and write its derivative in `eta` to `residual`."""
    if loss.kind == BINOMIAL:
        return _binomial(loss.outcome, loss.weights, eta[0], residual[0])
    if loss.kind == MULTINOMIAL:
        return _multinomial(loss.outcome, loss.weights, eta, residual)
    return _cox(loss, eta[0], residual[0])


@kernel
def _binomial(classes: np.ndarray, weights: np.ndarray, eta: np.ndarray, residual: np.ndarray) -> float:
    total = 0.0
    for i in range(len(eta)):
        sign = 1.0 - 2.0 * classes[i]
        wrongness = sign * eta[i]
        odds = math.exp(-abs(wrongness))
        total += weights[i] * (math.log(1.0 + odds) + (wrongness if wrongness > 0 else 0.0))
        residual[i] = weights[i] * sign * (1.0 if wrongness > 0 else odds) / (1.0 + odds)
    return total


@kernel
def _multinomial(classes: np.ndarray, weights: np.ndarray, eta: np.ndarray, residual: np.ndarray) -> float:
    n_classes, n_samples = eta.shape
    total = 0.0
    for i in range(n_samples):
        largest = eta[0, i]
        for k in range(1, n_classes):
            largest = max(largest, eta[k, i])
        normaliser = 0.0
        for k in range(n_classes):
            residual[k, i] = math.exp(eta[k, i] - largest)
            normaliser += residual[k, i]
        share = weights[i] / normaliser
        for k in range(n_classes):
            residual[k, i] *= share
        residual[classes[i], i] -= weights[i]
        total += weights[i] * (math.log(normaliser) + (largest - eta[classes[i], i]))
    return total


@kernel
def _cox(loss: Loss, eta: np.ndarray, residual: np.ndarray) -> float:
    event, weights, order, tie_start = loss.outcome, loss.weights, loss.order, loss.tie_start
    largest = -math.inf
    for i in range(len(eta)):
        if weights[i] > 0:
            largest = max(largest, eta[i])
    hazard = np.zeros(len(tie_start))
    efron_relief = np.zeros(len(tie_start))  # the part of a tie's hazard that its own events are spared
    total = 0.0
    for stratum in range(len(loss.stratum_start) - 1):
        first_tie, end_tie = loss.stratum_start[stratum], loss.stratum_start[stratum + 1]
        at_risk = 0.0
        for tie in range(first_tie, end_tie):
            n_events, event_weight, event_risk = 0, 0.0, 0.0
            for position in range(tie_start[tie], tie_start[tie + 1]):
                i = order[position]
                residual[i] = weights[i] * math.exp(eta[i] - largest) if weights[i] > 0 else 0.0
                at_risk += residual[i]
                if event[i] and weights[i] > 0:
                    n_events += 1
                    event_weight += weights[i]
                    event_risk += residual[i]
                    total -= weights[i] * (eta[i] - largest)
            for earlier in range(n_events):
                gone = earlier / n_events
                remaining = at_risk - gone * event_risk
                if remaining < 1e-290:  # The risks underflowed: a step that went much too far.
                    return math.inf
                total += event_weight / n_events * math.log(remaining)
                hazard[tie] += event_weight / n_events / remaining
                efron_relief[tie] += gone * event_weight / n_events / remaining
        cumulative = 0.0
        for tie in range(end_tie - 1, first_tie - 1, -1):
            cumulative += hazard[tie]
            for position in range(tie_start[tie], tie_start[tie + 1]):
                i = order[position]
                residual[i] = residual[i] * (cumulative - event[i] * efron_relief[tie]) - event[i] * weights[i]
    return total
