"""Every loss with every penalty, against a general convex solver."""

import cvxpy as cp
import numpy as np
import pytest
from numerics.obvious import (
    FAMILIES,
    draw_genes,
    draw_outcome,
    group_slices,
    linear_predictor,
    standardise,
    with_products,
)

from pathsieve.numerics.design import make_design
from pathsieve.numerics.penalty import grouped, joined, separable
from pathsieve.numerics.ridge import open_path

GENES, PAIRS = np.arange(8), np.array([[0, 1], [0, 5], [2, 3], [4, 7]])
FACTORS = np.geomspace(0.3, 5, 8)
DISJOINT, OVERLAPPING = np.split(GENES, [3, 4, 6]), [GENES[:4], GENES[2:6], GENES[3:5], GENES[5:]]
PENALTIES = {
    "lasso": lambda t: separable(GENES, t, l1=1.0),
    "ridge": lambda t: separable(GENES, t, ridge=1.0),
    "elastic net": lambda t: separable(GENES, t, l1=0.4, ridge=0.6),
    "adaptive": lambda t: separable(GENES, t, l1=FACTORS),
    "group": lambda t: grouped(DISJOINT, t),
    "sparse group": lambda t: grouped(DISJOINT, t, weight=0.5, l1=0.5),
    "latent overlap": lambda t: grouped(OVERLAPPING, t),
    "sparse latent overlap with ridge": lambda t: grouped(OVERLAPPING, t, weight=0.5, l1=FACTORS / 4, ridge=0.2),
    "orthonormalised": lambda t: joined(*(grouped(OVERLAPPING, [k], orthonormal=True) for k in t)),
    "covariates": lambda t: joined(separable(GENES[:6], t, l1=1.0), separable(GENES[6:], t)),
    "pairs": lambda t: separable(np.arange(12), t, l1=1.0),
    "weighted ridge, pairs and a covariate": lambda t: separable(np.arange(12), t, ridge=np.r_[FACTORS, 0, 2, 2, 2]),
}


def convex_loss(outcome, eta):
    weights = outcome.weights / outcome.weights.sum()
    if outcome.family == "binomial":
        return weights @ cp.logistic(eta[0]) - weights * outcome.y @ eta[0]
    if outcome.family == "multinomial":
        return weights @ cp.log_sum_exp(eta, axis=0) - cp.sum(cp.multiply(np.eye(3)[:, outcome.y] * weights, eta))
    terms = (w * cp.log_sum_exp(eta[0, risk > 0] + np.log(risk[risk > 0])) for w, risk in outcome.risk_sets())
    return sum(terms) - weights * outcome.y @ eta[0]


def convex_solution(columns, outcome, penalty, strength):
    """The linear predictor, and the size of each group."""
    weights, targets = outcome.loss.weights, outcome.loss.targets
    copies, theta = standardise(columns, weights)[:, penalty.column], cp.Variable(len(penalty.column))
    eta = cp.vstack(
        [copies * (penalty.target == k) @ theta + (outcome.family != "cox") * cp.Variable() for k in targets]
    )
    norms = [
        cp.norm(np.sqrt(weights)[:, None] * copies[:, at] @ theta[at] if orthonormal else theta[at])
        for at, orthonormal in zip(group_slices(penalty), penalty.orthonormal, strict=True)
    ]
    size = penalty.l1 @ cp.abs(theta) + penalty.ridge @ cp.square(theta) / 2
    size += sum(weight * norm for weight, norm in zip(penalty.group_weight, norms, strict=True) if weight)
    cp.Problem(cp.Minimize(convex_loss(outcome, eta) + strength * size)).solve(cp.CLARABEL)
    return eta.value, np.array([norm.value for norm in norms])


def identified(eta, family):
    """Without the shift that the loss cannot see."""
    return eta if family == "binomial" else eta - eta.mean(axis=int(family == "cox"), keepdims=True)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
def test_solution_agrees_with_cvxpy(family, name):
    rng = np.random.default_rng(1)
    X = draw_genes(32, 8, rng)
    outcome = draw_outcome(family, X, rng, weights=rng.uniform(0.5, 2, 32) * (np.arange(32) % 8 > 0))
    penalty, columns = PENALTIES[name](outcome.loss.targets), with_products(X, PAIRS)
    path = open_path(make_design(X, PAIRS), outcome.loss, penalty)
    solution = path.settle_at(0.1 if penalty.is_ridge else 0.25 * path.largest_lambda, 1e-7)

    eta, norms = convex_solution(columns, outcome, penalty, solution.strength)
    for ours in (solution.eta, linear_predictor(path, solution, columns)):
        np.testing.assert_allclose(identified(ours, family), identified(eta, family), atol=3e-3)
    if penalty.group_weight.any():
        np.testing.assert_allclose(path.group_norms(solution), norms, atol=1e-3)
        assert np.array_equal(path.group_norms(solution) > 0, norms > 1e-5)
