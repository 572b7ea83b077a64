"""A penalty's groups as the kernels read them: the map between latents and coefficients."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from pathsieve.numerics.compiled import kernel
from pathsieve.numerics.design import Design
from pathsieve.numerics.penalty import Penalty

_SMALLEST_EIGENVALUE = 1e-8


class Groups(NamedTuple):
    """Group g owns latents `start[g]:start[g + 1]`, and latent j belongs to coefficient `term[j]`.

    Where `rank[g]` is not 0, the group's coefficients are a combination of that many rows of `bases`,
    which begin at `basis_start[g]`, and only its first `rank[g]` latents are in use.
    A negative `ridge` weight stands for its size, not multiplied by lambda.
    """

    start: np.ndarray
    weight: np.ndarray
    rank: np.ndarray
    basis_start: np.ndarray
    bases: np.ndarray
    term: np.ndarray
    l1: np.ndarray
    ridge: np.ndarray


def make_groups(penalty: Penalty, design: Design, weights: np.ndarray) -> Groups:
    """Terms are numbered `target * n_columns + column`. Bases are learned from the weighted rows."""
    start = penalty.group_start
    rank, basis_start = np.zeros((2, len(penalty.group_size)), dtype=np.int64)
    bases = [np.empty(0, dtype=np.float32)]
    known: dict[bytes, tuple[int, int]] = {}  # Each class has the same sets.
    root_weights, filled = np.sqrt(weights), 0
    for group in np.flatnonzero(penalty.orthonormal & (penalty.group_size > 1)):
        columns = penalty.column[start[group] : start[group + 1]]
        if (key := columns.tobytes()) not in known:
            basis = _orthonormalising_basis(design.dense(columns) * root_weights)
            known[key] = len(basis), filled
            bases.append(basis.astype(np.float32).ravel())
            filled += basis.size
        rank[group], basis_start[group] = known[key]
    term = penalty.target * design.n_columns + penalty.column
    return Groups(
        start, penalty.group_weight, rank, basis_start, np.concatenate(bases), term, penalty.l1, penalty.ridge
    )


def _orthonormalising_basis(columns: np.ndarray) -> np.ndarray:
    """B such that the rows of `B @ columns` are orthonormal, with the least norm where there is a choice."""
    size, n_samples = columns.shape
    if size >= n_samples:
        eigenvalues, vectors = _leading_eigenpairs(columns.T @ columns)
        return (columns @ (vectors / eigenvalues)).T
    gram = columns @ columns.T
    factor, failed = lapack.dpotrf(gram, lower=True)
    if not failed:
        basis, _ = lapack.dtrtri(factor, lower=True)
        if np.vdot(basis, basis) < 1 / _SMALLEST_EIGENVALUE:
            return basis
    eigenvalues, vectors = _leading_eigenpairs(gram)
    return (vectors / np.sqrt(eigenvalues)).T


def _leading_eigenpairs(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    eigenvalues, vectors = np.linalg.eigh(gram)
    kept = eigenvalues > _SMALLEST_EIGENVALUE
    return eigenvalues[kept], vectors[:, kept]


@kernel
def select_groups(groups: Groups, chosen: np.ndarray) -> tuple[Groups, np.ndarray]:
    """The groups that the mask `chosen` marks, and the positions that their latents had."""
    n_groups, n_latents = 0, 0
    for g in range(len(chosen)):
        if chosen[g]:
            n_groups += 1
            n_latents += groups.start[g + 1] - groups.start[g]
    start, weight = np.zeros(n_groups + 1, np.int64), np.zeros(n_groups)
    rank, basis_start = np.zeros(n_groups, np.int64), np.zeros(n_groups, np.int64)
    origin, term = np.zeros(n_latents, np.int64), np.zeros(n_latents, np.int64)
    l1, ridge = np.zeros(n_latents), np.zeros(n_latents)
    new, at = 0, 0
    for g in range(len(chosen)):
        if chosen[g]:
            weight[new], rank[new], basis_start[new] = groups.weight[g], groups.rank[g], groups.basis_start[g]
            for j in range(groups.start[g], groups.start[g + 1]):
                origin[at], term[at], l1[at], ridge[at] = j, groups.term[j], groups.l1[j], groups.ridge[j]
                at += 1
            new += 1
            start[new] = at
    return Groups(start, weight, rank, basis_start, groups.bases, term, l1, ridge), origin


@kernel
def coefficients_of_latents(groups: Groups, theta: np.ndarray, coefficients: np.ndarray) -> None:
    """Write each term's coefficient: the sum over the groups that hold it."""
    term, bases = groups.term, groups.bases
    for at in range(len(coefficients)):
        coefficients[at] = 0.0
    members = np.zeros(len(theta))
    for g in range(len(groups.rank)):
        first, size = np.uint64(groups.start[g]), np.uint64(groups.start[g + 1] - groups.start[g])
        if groups.rank[g] == 0:
            for j in range(first, first + size):
                members[j] = theta[j]
        for axis in range(np.uint64(groups.rank[g])):
            amount, row = theta[first + axis], np.uint64(groups.basis_start[g]) + axis * size
            if amount != 0:
                for j in range(size):
                    members[first + j] += amount * bases[row + j]
    for j in range(len(theta)):
        coefficients[term[j]] += members[j]


@kernel
def gradient_of_latents(groups: Groups, term_gradient: np.ndarray, gradient: np.ndarray) -> None:
    """Write the gradient in the latents, given the gradient in the terms."""
    term, bases = groups.term, groups.bases
    for j in range(len(gradient)):
        gradient[j] = term_gradient[term[j]]
    if len(bases) == 0:
        return
    members = np.zeros(len(gradient))
    for g in range(len(groups.rank)):
        if groups.rank[g] == 0:
            continue
        first, size = np.uint64(groups.start[g]), np.uint64(groups.start[g + 1] - groups.start[g])
        for j in range(first, first + size):
            members[j], gradient[j] = gradient[j], 0.0
        for axis in range(np.uint64(groups.rank[g])):
            total, row = 0.0, np.uint64(groups.basis_start[g]) + axis * size
            for j in range(size):
                total += members[first + j] * bases[row + j]
            gradient[first + axis] = total


@kernel
def entry_lambdas(groups: Groups, gradient: np.ndarray, entry: np.ndarray) -> None:
    """Write the smallest lambda at which each group may be zero: the dual norm of its gradient.

    It is infinite for a group that no lambda holds at zero.
    """
    start, l1 = groups.start, groups.l1
    for g in range(len(entry)):
        first, end, weight = start[g], start[g + 1], groups.weight[g]
        if weight == 0 or end - first == 1:
            largest = 0.0
            for j in range(first, end):
                largest = max(largest, abs(gradient[j]) / (l1[j] + weight) if l1[j] + weight > 0 else math.inf)
            entry[g] = largest
            continue
        # Newton's method on ||soft(gradient, lambda l1)|| = lambda weight, which is convex in lambda.
        level = 0.0
        for _ in range(50):
            squares, slope = 0.0, 0.0
            for j in range(first, end):
                excess = max(abs(gradient[j]) - level * l1[j], 0.0)
                squares += excess * excess
                slope += excess * l1[j]
            if squares == 0:
                break
            norm = math.sqrt(squares)
            step = (norm - level * weight) / (slope / norm + weight)
            level += step
            if slope == 0 or step <= 1e-10 * level:
                break
        entry[g] = level
