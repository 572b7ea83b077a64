"""A gene network by neighbourhood selection (Meinshausen and Buehlmann 2006), with BIC and the AND rule."""

import math

import numpy as np

from pathsieve.numerics.compiled import kernel
from pathsieve.numerics.correlation import unit_columns

FEWEST_SAMPLES = 4

_COLLINEAR = 1e-8  # the share of a gene's variance below which the rest is taken as explained
_HOPELESS = 30  # A path ends once BIC is above its least by the price of this many columns.


def select_edges(X: np.ndarray) -> np.ndarray:
    """The pairs (a, b) of columns, a < b, of which each is in the other's lasso regression."""
    chosen = neighbourhoods(X)
    return np.argwhere(np.triu(chosen & chosen.T))


def neighbourhoods(X: np.ndarray) -> np.ndarray:
    """Row s marks the columns in the lasso of column s on the others, at the least n ln(RSS) + df ln n.

    The criterion falls without bound as df nears n, so the path ends at n / 2 columns.
    """
    n_samples, n_genes = X.shape
    chosen = np.zeros((n_genes, n_genes), dtype=bool)
    if n_samples >= FEWEST_SAMPLES:
        unit = unit_columns(X)
        correlation = unit.T @ unit
        for gene in np.flatnonzero(unit.any(axis=0)).tolist():
            _follow_knots(correlation, gene, n_samples, min(n_samples // 2, n_genes - 1), chosen[gene])
    return chosen


@kernel
def _follow_knots(correlation: np.ndarray, gene: int, n_samples: int, most: int, chosen: np.ndarray) -> None:
    """The lasso path is linear between knots, and for each set of columns its RSS is least at a knot."""
    n_genes = len(correlation)
    pull, drift, is_open = np.zeros(n_genes), np.zeros(n_genes), np.zeros(n_genes, np.bool_)
    active, inverse = np.zeros(most, np.int64), np.zeros((most, most))  # the inverse of the active correlations
    beta, direction = np.zeros(most), np.zeros(most)
    for j in range(n_genes):
        pull[j], is_open[j] = correlation[gene, j], j != gene
    size, strength, least, left = 0, 2.0, 0.0, -1
    for _ in range(8 * most + 8):
        for j in range(n_genes):
            drift[j] = 0.0
        for a in range(size):
            amount = 0.0
            for b in range(size):
                amount += inverse[a, b] * math.copysign(1.0, pull[active[b]])
            direction[a], row = amount, correlation[active[a]]
            for j in range(n_genes):
                drift[j] += amount * row[j]

        step, entering, leaving = strength, -1, -1
        for j in range(n_genes):
            for sign in (1.0, -1.0):
                gap, closing = max(strength - sign * pull[j], 0.0), 1 - sign * drift[j]
                if gap < step * closing and closing > 1e-10 and is_open[j] and (j != left or gap > 1e-12):
                    step, entering = gap / closing, j
        for a in range(size):
            if beta[a] * direction[a] < 0 and -beta[a] / direction[a] < step:
                step, entering, leaving = -beta[a] / direction[a], -1, a

        strength -= step
        for j in range(n_genes):
            pull[j] -= step * drift[j]
        rss, n_used = 1.0, 0
        for a in range(size):
            beta[a] = 0.0 if a == leaving else beta[a] + step * direction[a]
            rss -= beta[a] * (correlation[gene, active[a]] + pull[active[a]])
            n_used += beta[a] != 0
        bic = n_samples * math.log(max(rss, _COLLINEAR)) + n_used * math.log(n_samples)
        if bic < least - 1e-9:
            least = bic
            for j in range(n_genes):
                chosen[j] = False
            for a in range(size):
                chosen[active[a]] = beta[a] != 0
        elif bic > least + _HOPELESS * math.log(n_samples):
            return

        left = -1
        if leaving >= 0:
            left, size = active[leaving], size - 1
            _shrink_inverse(inverse, size, leaving)
            is_open[left], active[leaving], beta[leaving] = True, active[size], beta[size]
        elif entering < 0 or size == most:
            return
        else:
            is_open[entering] = False
            if _grow_inverse(inverse, size, correlation[entering], active):
                active[size], beta[size] = entering, 0.0
                size += 1


@kernel
def _grow_inverse(inverse: np.ndarray, size: int, correlations: np.ndarray, active: np.ndarray) -> bool:
    """Border `inverse` with a column that has these `correlations`, unless the active ones explain it."""
    unexplained = 1.0
    for a in range(size):
        slope = 0.0
        for b in range(size):
            slope += inverse[a, b] * correlations[active[b]]
        inverse[size, a] = slope
        unexplained -= slope * correlations[active[a]]
    if unexplained < _COLLINEAR:
        return False
    for a in range(size):
        inverse[a, size] = -inverse[size, a] / unexplained
        for b in range(size):
            inverse[a, b] -= inverse[a, size] * inverse[size, b]
    for a in range(size):
        inverse[size, a] = inverse[a, size]
    inverse[size, size] = 1 / unexplained
    return True


@kernel
def _shrink_inverse(inverse: np.ndarray, last: int, leaving: int) -> None:
    """Remove column `leaving`, and give its place to column `last`."""
    for a in range(last + 1):
        if a != leaving:
            share = inverse[a, leaving] / inverse[leaving, leaving]
            for b in range(last + 1):
                inverse[a, b] -= share * inverse[leaving, b]
    for a in range(last + 1):
        inverse[leaving, a] = inverse[last, a]
    for a in range(last + 1):
        inverse[a, leaving] = inverse[a, last]
