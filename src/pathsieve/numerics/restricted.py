"""The loss as a function of the latents of a few groups."""

from typing import NamedTuple

import numpy as np

from pathsieve.numerics.compiled import kernel
from pathsieve.numerics.design import Design, combine_columns, correlate_columns
from pathsieve.numerics.groups import Groups, coefficients_of_latents, gradient_of_latents
from pathsieve.numerics.losses import Loss, value_and_residual


class Terms(NamedTuple):
    """The distinct terms of some groups: target k has `columns[target_start[k]:target_start[k + 1]]`."""

    columns: np.ndarray
    target_start: np.ndarray


@kernel
def renumber_terms(groups: Groups, terms: Terms) -> Terms:
    """Keep the terms that `groups` uses, and renumber `groups.term` in place to match."""
    number = np.zeros(len(terms.columns), np.int64)
    n_used = 0
    for j in range(len(groups.term)):
        n_used += 1 - int(number[groups.term[j]])
        number[groups.term[j]] = 1
    columns, target_start = np.zeros(n_used, np.int64), np.zeros(len(terms.target_start), np.int64)
    at = 0
    for k in range(len(target_start) - 1):
        for term in range(terms.target_start[k], terms.target_start[k + 1]):
            if number[term]:
                columns[at], number[term] = terms.columns[term], at
                at += 1
        target_start[k + 1] = at
    for j in range(len(groups.term)):
        groups.term[j] = number[groups.term[j]]
    return Terms(columns, target_start)


@kernel
def loss_at(
    design: Design,
    loss: Loss,
    groups: Groups,
    terms: Terms,
    theta: np.ndarray,
    eta: np.ndarray,
    residual: np.ndarray,
) -> float:
    """Return the loss at `theta`, and write `eta` and `residual`."""
    coefficients = np.zeros(len(terms.columns))
    coefficients_of_latents(groups, theta, coefficients)
    for k in range(len(eta)):
        first, end = terms.target_start[k], terms.target_start[k + 1]
        combine_columns(design, terms.columns[first:end], coefficients[first:end], eta[k])
    return value_and_residual(loss, eta, residual)


@kernel
def gradient_at(design: Design, groups: Groups, terms: Terms, residual: np.ndarray, gradient: np.ndarray) -> None:
    """Write the gradient of the loss in the latents."""
    term_gradient = np.zeros(len(terms.columns))
    for k in range(len(residual)):
        first, end = terms.target_start[k], terms.target_start[k + 1]
        correlate_columns(design, terms.columns[first:end], residual[k], term_gradient[first:end])
    gradient_of_latents(groups, term_gradient, gradient)
