"""Slow, obvious versions of what the solver computes. They share no code with it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from pathsieve.numerics.losses import class_loss, cox_loss

FAMILIES = ["binomial", "multinomial", "cox"]


class Outcome(NamedTuple):
    family: str
    y: np.ndarray  # classes or events
    weights: np.ndarray
    time: np.ndarray = None
    strata: np.ndarray = None

    @property
    def loss(self):
        if self.family == "cox":
            return cox_loss(self.time, self.y, self.strata, self.weights)
        return class_loss(self.y, 2 if self.family == "binomial" else 3, self.weights)

    def of_rows(self, rows):
        return Outcome(self.family, *(None if values is None else values[rows] for values in self[1:]))

    def risk_sets(self):
        """For each event: the weight of its term, and the weight of each row in its denominator, after Efron."""
        weights = self.weights / self.weights.sum()
        is_event = (self.y == 1) & (weights > 0)
        for stratum, time in set(zip(self.strata[is_event], self.time[is_event], strict=True)):
            at_risk = (self.strata == stratum) & (self.time >= time)
            tied = at_risk & is_event & (self.time == time)
            for earlier in range(tied.sum()):
                yield weights[tied].mean(), weights * (at_risk - tied * earlier / tied.sum())

    def value(self, eta):
        weights = self.weights / self.weights.sum()
        if self.family == "cox":
            return sum(w * logsumexp(eta[0], b=risk) for w, risk in self.risk_sets()) - weights * self.y @ eta[0]
        scores = np.vstack([0 * eta, eta]) if self.family == "binomial" else eta
        return weights @ (logsumexp(scores, axis=0) - scores[self.y, np.arange(len(self.y))])


def draw_outcome(family, X, rng, weights=None):
    """An outcome that depends on the first three columns. Survival has two strata and many ties."""
    n = len(X)
    weights = np.ones(n) if weights is None else weights
    if family == "cox":
        time = np.ceil(4 * rng.exponential(np.exp(X[:, 1] / 2 - X[:, 0] / 2)))
        return Outcome(family, (np.arange(n) % 4 < 3).astype(int), weights, time, rng.integers(2, size=n))
    n_classes = 2 if family == "binomial" else 3
    y = np.argmax(X[:, :n_classes] + rng.gumbel(size=(n, n_classes)), axis=1)
    y[np.flatnonzero(weights)[: 2 * n_classes]] = np.tile(np.arange(n_classes), 2)
    return Outcome(family, y, weights)


def draw_genes(n_samples, n_genes, rng):
    """Correlated genes on different scales, exact in float32."""
    X = rng.standard_normal((n_samples, n_genes)) + 0.7 * rng.standard_normal((n_samples, 1))
    return (X * rng.uniform(0.5, 2, n_genes) + 0.3).astype(np.float32).astype(float)


def with_products(X, pairs):
    return np.column_stack([X, *(X[:, a] * X[:, b] for a, b in pairs)])


def standardise(columns, weights):
    centred = columns - np.average(columns, axis=0, weights=weights)
    spread = np.sqrt(np.average(centred**2, axis=0, weights=weights))
    return centred / np.where(spread > 1e-9, spread, np.inf)


def group_slices(penalty):
    return [slice(*ends) for ends in pairwise(penalty.group_start)]


def linear_predictor(path, solution, columns):
    coefficients = path.coefficients(solution)
    return coefficients[:, :-1] @ columns.T + coefficients[:, -1:]


def assert_optimal(path, solution, columns):
    """Check the KKT conditions of every column, to the tolerance that the path promises."""
    penalty, weights, strength = path.penalty, path.loss.weights, solution.strength
    eta = linear_predictor(path, solution, columns)
    np.testing.assert_allclose(eta, solution.eta, rtol=1e-6, atol=1e-6)
    residual, standardised = path.loss.residual(eta), standardise(columns, weights)
    gradient = (residual @ standardised)[penalty.target, penalty.column]
    theta = np.zeros(len(gradient) + len(residual))
    theta[solution.latents] = solution.values
    violations, sizes = [*np.abs(residual.sum(axis=1))], [1e-4]
    for at, weight, orthonormal in zip(group_slices(penalty), penalty.group_weight, penalty.orthonormal, strict=True):
        pull, norm = strength * weight, np.linalg.norm(theta[at])
        if orthonormal:  # The basis is the solver's choice, so only norms can be compared.
            root = np.sqrt(weights)
            scaled = np.divide(residual[penalty.target[at][0]], root, out=0 * root, where=root > 0)
            block = standardised[:, penalty.column[at]] * root[:, None]
            size = np.linalg.norm(block @ np.linalg.lstsq(block, scaled, rcond=1e-6)[0])
            violations.append((abs(size - pull) if norm else size - pull) / np.sqrt(block.shape[1]))
            sizes.append(size)
            continue
        smooth = gradient[at] + strength * penalty.ridge[at] * theta[at] + (pull * theta[at] / norm if norm else 0)
        threshold = strength * penalty.l1[at]
        excess = np.where(
            theta[at], abs(smooth + threshold * np.sign(theta[at])), np.maximum(abs(smooth) - threshold, 0)
        )
        violations.append(excess.max() if norm else (np.linalg.norm(excess) - pull) / np.sqrt(len(excess)))
        sizes.append(np.abs(gradient[at]).max())
    assert max(violations) <= 1.01 * path.tolerance * max(sizes) + 1e-9
