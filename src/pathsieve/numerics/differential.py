"""Statistics of each gene's difference between two classes: SAM's d, and the moderated t."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, polygamma, stdtr

_FEWEST_GENES_TO_SEARCH = 500


class Difference(NamedTuple):
    """The mean of the members minus that of the others, and its standard error from the pooled variance."""

    mean: np.ndarray
    error: np.ndarray


def difference(X: np.ndarray, is_member: np.ndarray) -> Difference:
    (mean, squares), (other_mean, other_squares) = _moments(X[is_member]), _moments(X[~is_member])
    variance = (1 / is_member.sum() + 1 / (~is_member).sum()) * (squares + other_squares) / max(len(X) - 2, 1)
    return Difference(mean - other_mean, np.sqrt(variance))


def _moments(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means, and the sums of squares about them. Overwrites `rows`, which may be half of a large matrix."""
    mean = rows.mean(axis=0)
    rows -= mean
    return mean, np.einsum("ij,ij->j", rows, rows)


def fudge_factor(mean: np.ndarray, error: np.ndarray) -> float:
    """SAM's s0, as samr chooses it: the quantile of the errors at which the spread of d depends least on them."""
    if not error.any():
        return 1.0
    levels, best = np.linspace(0, 1, 21), 1
    edges = np.unique(np.quantile(error, np.linspace(0, 1, 101)))
    if len(error) >= _FEWEST_GENES_TO_SEARCH and len(edges) > 2:
        candidates = np.r_[0, np.quantile(error, levels[1:])][:, None]
        bins = np.maximum(np.searchsorted(edges, error), 1)
        d = mean / np.maximum(error + candidates, 1e-100)
        binned = (d[:, bins == number] for number in np.unique(bins))
        spreads = np.array([np.median(np.abs(part - np.median(part, axis=1)[:, None]), axis=1) for part in binned])
        best = int(np.argmin(spreads.std(axis=0) / np.maximum(spreads.mean(axis=0), 1e-100)))
    return float(np.quantile(error[error > 0], levels[best]))


def moderated_t(X: np.ndarray, is_member: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Smyth's t and its two-sided p-value: each gene's variance is shrunk towards a prior fitted to all genes."""
    mean, error = difference(X, is_member)
    variance, freedom = error**2, max(len(X) - 2, 1)
    floored = np.maximum(variance, 1e-5 * (np.median(variance) or 1.0))
    logs = np.log(floored) - digamma(freedom / 2) + np.log(freedom / 2)
    excess = logs.var(ddof=1) - polygamma(1, freedom / 2) if len(logs) > 1 else 0.0
    if excess > 1e-12:
        half = np.exp(brentq(lambda log_half: polygamma(1, np.exp(log_half)) - excess, -30, 30))
        prior_freedom, prior = 2 * half, np.exp(logs.mean() + digamma(half) - np.log(half))
        posterior = (prior_freedom * prior + freedom * variance) / (prior_freedom + freedom)
    else:  # The variances differ no more than chance would have them.
        prior_freedom, posterior = np.inf, floored.mean()
    t = mean / np.sqrt(posterior)
    return t, 2 * stdtr(min(prior_freedom + freedom, len(t) * freedom), -np.abs(t))
