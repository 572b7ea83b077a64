"""Minimise loss + lambda * penalty over a few groups, by a projected quasi-Newton method.

Away from zeros the objective is smooth. Steps follow L-BFGS there, with the penalty's curvature taken exactly
and the loss's from recent steps. A coefficient or a group that a step would carry through zero stops at zero.
Unlike first-order steps, these are not slowed by the few large eigenvalues that co-expressed genes bring.
"""

import math

import numpy as np

from pathsieve.numerics.compiled import kernel
from pathsieve.numerics.design import Design
from pathsieve.numerics.groups import Groups
from pathsieve.numerics.losses import Loss
from pathsieve.numerics.restricted import Terms, gradient_at, loss_at

_MEMORY = 6
_MAX_STEPS = 3000
_MAX_HALVINGS = 30
_ROUNDING = 1e-14  # Objectives this close cannot be told apart.
_SMALLEST_GRADIENT = 1e-4  # Keeps the tolerance above 0 where nothing is penalised.


@kernel
def descend(
    design: Design,
    loss: Loss,
    groups: Groups,
    terms: Terms,
    strength: float,
    tolerance: float,
    curvature: float,
    theta: np.ndarray,
    eta: np.ndarray,
    residual: np.ndarray,
) -> tuple[bool, float]:
    """Improve `theta` in place until no KKT violation exceeds `tolerance` times the largest gradient.

    `curvature` is a guess at the loss's second derivative. Returns whether it converged, and a better guess.
    """
    size = len(theta)
    gradient, violation, trial, change = np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size)
    axis, free, bend = np.zeros(size), np.zeros(size), np.zeros(len(groups.weight))
    direction = np.zeros(size)
    moves, responses = np.zeros((_MEMORY, size)), np.zeros((_MEMORY, size))
    n_stored = groups.start[0]  # 0, but not the literal, for which numba would compile its callees again
    objective = loss_at(design, loss, groups, terms, theta, eta, residual) + strength * _penalty(groups, theta)
    if not objective < math.inf:
        return False, curvature
    gradient_at(design, groups, terms, residual, gradient)
    for _ in range(_MAX_STEPS):
        _linearise(groups, strength, theta, gradient, violation, free, axis, bend)
        if _largest(violation) <= tolerance * max(_largest(gradient), _SMALLEST_GRADIENT):
            return True, curvature
        _newton_direction(
            groups, strength, curvature, violation, free, axis, bend, moves, responses, n_stored, direction
        )
        length, accepted, value = 1.0, False, objective
        for _ in range(_MAX_HALVINGS):
            slope = _projected_step(groups, theta, violation, axis, bend, direction, length, trial)
            if slope < 0:
                value = loss_at(design, loss, groups, terms, trial, eta, residual) + strength * _penalty(groups, trial)
                accepted = value <= objective + 1e-4 * slope + _ROUNDING
                if accepted:
                    break
            length *= 0.4
        if not accepted:
            if n_stored == 0:
                break
            n_stored = 0
            continue
        objective = value
        gradient_at(design, groups, terms, residual, change)
        slot = n_stored % _MEMORY
        n_stored += 1
        along, responded = 0.0, 0.0
        for j in range(size):
            move, response = trial[j] - theta[j], change[j] - gradient[j]
            moves[slot, j], responses[slot, j] = move, response
            theta[j], gradient[j] = trial[j], change[j]
            along += move * response
            responded += response * response * free[j]
        if along > 0 and responded > 0:
            curvature = responded / along
    return False, curvature


@kernel
def _largest(values: np.ndarray) -> float:
    largest = 0.0
    for value in values:
        largest = max(largest, abs(value))
    return largest


@kernel
def _dot(first: np.ndarray, second: np.ndarray, start: int, end: int) -> float:
    total = 0.0
    # Unsigned indices need no check for wrapping around, so the loop vectorises.
    for j in range(np.uint64(start), np.uint64(end)):
        total += first[j] * second[j]
    return total


@kernel
def _penalty(groups: Groups, theta: np.ndarray) -> float:
    total = 0.0
    for j in range(len(theta)):
        total += groups.l1[j] * abs(theta[j]) + 0.5 * groups.ridge[j] * theta[j] * theta[j]
    for g in range(len(groups.weight)):
        if groups.weight[g] > 0:
            total += groups.weight[g] * math.sqrt(_dot(theta, theta, groups.start[g], groups.start[g + 1]))
    return total


@kernel
def _linearise(
    groups: Groups,
    strength: float,
    theta: np.ndarray,
    gradient: np.ndarray,
    violation: np.ndarray,
    free: np.ndarray,
    axis: np.ndarray,
    bend: np.ndarray,
) -> None:
    """Describe the objective at `theta`.

    `violation` is its subgradient of least norm, and `free` is 1 for the latents that may move. A group's norm
    is flat along `axis` and has curvature `bend` across it; a group at zero has infinite `bend`.
    """
    for j in range(len(theta)):
        threshold = strength * groups.l1[j]
        if theta[j] == 0:
            violation[j] = math.copysign(max(abs(gradient[j]) - threshold, 0.0), gradient[j])
        else:
            violation[j] = gradient[j] + strength * groups.ridge[j] * theta[j] + math.copysign(threshold, theta[j])
    for g in range(len(bend)):
        pull = strength * groups.weight[g]
        if pull == 0:
            continue
        first, end = groups.start[g], groups.start[g + 1]
        norm = math.sqrt(_dot(theta, theta, first, end))
        bend[g] = pull / norm
        if norm > 0:
            for j in range(np.uint64(first), np.uint64(end)):
                axis[j] = theta[j] / norm
                violation[j] += pull * axis[j]
        else:
            push = max(math.sqrt(_dot(violation, violation, first, end)), pull)
            for j in range(np.uint64(first), np.uint64(end)):
                axis[j] = -violation[j] / push
                violation[j] *= 1.0 - pull / push
    for j in range(len(theta)):
        free[j] = theta[j] != 0 or violation[j] != 0


@kernel
def _newton_direction(
    groups: Groups,
    strength: float,
    curvature: float,
    violation: np.ndarray,
    free: np.ndarray,
    axis: np.ndarray,
    bend: np.ndarray,
    moves: np.ndarray,
    responses: np.ndarray,
    n_stored: int,
    direction: np.ndarray,
) -> None:
    """The two loops of L-BFGS on the free latents."""
    size, n_pairs = len(direction), min(n_stored, _MEMORY)
    full_responses, overlaps, shares = np.zeros((n_pairs, size)), np.zeros(n_pairs), np.zeros(n_pairs)
    for j in range(size):
        direction[j] = -violation[j]
    for age in range(n_pairs):
        slot = (n_stored - 1 - age) % _MEMORY
        move, loss_response, response = moves[slot], responses[slot], full_responses[age]
        for j in range(size):
            response[j] = (loss_response[j] + strength * groups.ridge[j] * move[j]) * free[j]
        for g in range(len(bend)):
            if 0 < bend[g] < math.inf:
                along = _dot(move, axis, groups.start[g], groups.start[g + 1])
                for j in range(np.uint64(groups.start[g]), np.uint64(groups.start[g + 1])):
                    response[j] += bend[g] * (move[j] - along * axis[j]) * free[j]
        overlap, moved, responded, lead = 0.0, 0.0, 0.0, 0.0
        for j in range(size):
            overlap += move[j] * response[j]
            moved += move[j] * move[j]
            responded += response[j] * response[j]
            lead += move[j] * direction[j]
        if overlap > 1e-6 * math.sqrt(moved * responded):
            overlaps[age], shares[age] = overlap, lead / overlap
            for j in range(size):
                direction[j] -= shares[age] * response[j]
    for g in range(len(bend)):
        first, end = groups.start[g], groups.start[g + 1]
        along = _dot(direction, axis, first, end) if bend[g] > 0 else 0.0
        for j in range(np.uint64(first), np.uint64(end)):
            flat = curvature + strength * groups.ridge[j]
            direction[j] = along * axis[j] / flat + (direction[j] - along * axis[j]) / (flat + bend[g])
    for age in range(n_pairs - 1, -1, -1):
        if overlaps[age] > 0:
            move = moves[(n_stored - 1 - age) % _MEMORY]
            share = shares[age] - _dot(full_responses[age], direction, groups.start[0], size) / overlaps[age]
            for j in range(size):
                direction[j] += share * move[j] * free[j]


@kernel
def _projected_step(
    groups: Groups,
    theta: np.ndarray,
    violation: np.ndarray,
    axis: np.ndarray,
    bend: np.ndarray,
    direction: np.ndarray,
    length: float,
    trial: np.ndarray,
) -> float:
    """Write the point `length` along `direction`, stopped at zeros. Return the objective's slope towards it."""
    for j in range(len(theta)):
        side = theta[j] if theta[j] != 0 else -violation[j]
        trial[j] = theta[j] + length * direction[j]
        if groups.l1[j] > 0 and trial[j] * side <= 0:
            trial[j] = 0.0
    for g in range(len(bend)):
        if bend[g] > 0:
            along = _dot(trial, axis, groups.start[g], groups.start[g + 1])
            if along <= 0 or bend[g] == math.inf:
                for j in range(groups.start[g], groups.start[g + 1]):
                    trial[j] = max(along, 0.0) * axis[j]
    slope = 0.0
    for j in range(len(theta)):
        slope += violation[j] * (trial[j] - theta[j])
    return slope
