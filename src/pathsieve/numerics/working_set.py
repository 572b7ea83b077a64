"""Follow the path for a few lambdas within a working set of groups."""

import numpy as np

from pathsieve.numerics.compiled import kernel
from pathsieve.numerics.descent import descend
from pathsieve.numerics.design import Design
from pathsieve.numerics.groups import Groups, entry_lambdas, gradient_of_latents, select_groups
from pathsieve.numerics.losses import Loss
from pathsieve.numerics.restricted import Terms, gradient_at, renumber_terms


@kernel
def follow_path(
    design: Design,
    loss: Loss,
    groups: Groups,
    terms: Terms,
    lambdas: np.ndarray,
    tolerance: float,
    curvature: float,
    entry: np.ndarray,
    thetas: np.ndarray,
    etas: np.ndarray,
    residuals: np.ndarray,
) -> tuple[int, float]:
    """Solve at `lambdas[2:]`, given the solutions `thetas[:2]` at `lambdas[:2]` and the latest `entry` lambdas.

    Fills `thetas[2:]`, `etas` and `residuals`. Returns how many converged, and the loss's latest curvature.
    """
    gradient, live = np.zeros(thetas.shape[1]), np.zeros(len(entry), np.bool_)
    for step in range(len(etas)):
        older, previous, strength = lambdas[step], lambdas[step + 1], lambdas[step + 2]
        theta = thetas[step + 2]
        # Solutions are nearly linear in log lambda, for as long as lambda falls by a steady ratio.
        steady = abs(older * strength - previous * previous) < 0.01 * previous * previous
        _extrapolate(groups, thetas[step], thetas[step + 1], 1.0 if steady else 0.0, theta, live)
        for g in range(len(live)):  # Half of the strong rule's allowance: a miss costs only another round.
            live[g] = live[g] or entry[g] >= strength - 0.5 * (previous - strength)
        while True:
            live_groups, origin = select_groups(groups, live)
            live_terms = renumber_terms(live_groups, terms)
            live_theta = np.zeros(len(origin))
            for j in range(len(origin)):
                live_theta[j] = theta[origin[j]]
                if live_groups.ridge[j] < 0:
                    live_groups.ridge[j] /= -strength
            converged, curvature = descend(
                design,
                loss,
                live_groups,
                live_terms,
                strength,
                tolerance,
                curvature,
                live_theta,
                etas[step],
                residuals[step],
            )
            if not converged:
                return step, curvature
            for j in range(len(origin)):
                theta[origin[j]] = live_theta[j]
            gradient_at(design, groups, terms, residuals[step], gradient)
            entry_lambdas(groups, gradient, entry)
            complete = True
            for g in range(len(live)):
                if not live[g] and entry[g] > strength:
                    live[g], complete = True, False
            if complete:
                break
    return len(etas), curvature


@kernel
def _extrapolate(
    groups: Groups,
    older: np.ndarray,
    previous: np.ndarray,
    reach: float,
    theta: np.ndarray,
    active: np.ndarray,
) -> None:
    for g in range(len(active)):
        agreement, active[g] = 0.0, False
        for j in range(groups.start[g], groups.start[g + 1]):
            theta[j] = previous[j] + reach * (previous[j] - older[j])
            if groups.l1[j] > 0 and theta[j] * previous[j] <= 0:
                theta[j] = 0.0
            agreement += theta[j] * previous[j]
            active[g] = active[g] or previous[j] != 0
        if groups.weight[g] > 0 and agreement <= 0:
            for j in range(groups.start[g], groups.start[g + 1]):
                theta[j] = 0.0


@kernel
def entry_lambdas_of_terms(groups: Groups, term_gradients: np.ndarray, entries: np.ndarray) -> None:
    """`entry_lambdas` for each row of `term_gradients`."""
    term_gradient, gradient = np.zeros(term_gradients.shape[1]), np.zeros(len(groups.term))
    for row in range(len(entries)):
        for term in range(len(term_gradient)):
            term_gradient[term] = term_gradients[row, term]
        gradient_of_latents(groups, term_gradient, gradient)
        entry_lambdas(groups, gradient, entries[row])
