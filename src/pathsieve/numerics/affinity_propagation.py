"""Affinity propagation (Frey and Dueck 2007) on squared Euclidean distances, without its message matrices.

Point i can send a positive responsibility only to points whose similarity reaches its best score: its nearest
neighbours. Its messages with all others have a closed form. Their availability is the same for every such i, and
the responsibility is a multiple of the similarity less a running mean of i's best scores. So messages are kept
only for neighbours that have ever been in reach. The iterates are those of the usual algorithm.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from pathsieve.numerics.compiled import kernel

DAMPING, MOST_ITERATIONS, STEADY_ITERATIONS = 0.9, 1000, 100

_BLOCK = 128
_TIE_BREAK = 1e-6  # Two points that are each other's best exemplar would otherwise never settle.


class Clustering(NamedTuple):
    exemplar: np.ndarray  # of each point
    preference: float
    converged: bool


class _State(NamedTuple):
    """One entry for each point."""

    preference: np.ndarray
    own_responsibility: np.ndarray
    own_availability: np.ndarray
    shared_availability: np.ndarray  # to the points that have never had it in reach
    support: np.ndarray  # its own responsibility plus the positive ones that it receives
    best: np.ndarray  # the largest similarity + availability
    second: np.ndarray
    mean_best: np.ndarray
    best_rank: np.ndarray  # -1 for itself
    n_kept: np.ndarray  # neighbours with messages of their own
    n_in_reach: np.ndarray


def affinity_propagation(points: np.ndarray, most_iterations: int = MOST_ITERATIONS) -> Clustering:
    """Cluster the rows, of which there may be 65,536. The preference is the median similarity."""
    n_points = len(points)
    if n_points < 3 or not np.ptp(points, axis=0).any():
        return Clustering(np.zeros(n_points, dtype=np.int64), 0.0, True)
    points = points - points.mean(axis=0)
    distances, neighbours = _sorted_neighbours(points)
    preference = -_median_distance(distances)
    tie_break = _TIE_BREAK * (-preference or distances[:, -1].mean()) * (1 + np.arange(n_points) / n_points)

    state = _State(preference - tie_break, *np.zeros((7, n_points)), *np.zeros((3, n_points), dtype=np.int64))
    messages = np.zeros((n_points, 2, 0), dtype=np.float32)  # responsibilities and availabilities, nearest first
    is_exemplar, n_steady = np.zeros(n_points, dtype=bool), 0
    for iteration in range(most_iterations):
        _find_best(distances, neighbours, messages, state)
        if (needed := state.n_in_reach.max()) > messages.shape[2]:
            messages = np.pad(messages, [(0, 0), (0, 0), (0, min(2 * needed, n_points) - messages.shape[2])])
        _send_responsibilities(distances, neighbours, messages, state, 1 - DAMPING**iteration)
        evidence = state.own_responsibility + state.own_availability
        n_steady = n_steady + 1 if np.array_equal(evidence > 0, is_exemplar) else 1
        is_exemplar = evidence > 0
        if converged := bool(n_steady >= STEADY_ITERATIONS and is_exemplar.any()):
            break
    exemplars = np.flatnonzero(is_exemplar) if is_exemplar.any() else evidence.argmax(keepdims=True)
    return Clustering(_assign(points, _recentred(points, _assign(points, exemplars))), preference, converged)


def _squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    distances = (-2 * first) @ second.T
    distances += np.einsum("ij,ij->i", first, first)[:, None]
    distances += np.einsum("ij,ij->i", second, second)
    return np.abs(distances, out=distances)


def _sorted_neighbours(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's squared distances to the others in rising order, and whose they are."""
    n_points = len(points)
    distances, neighbours = (np.empty((n_points, n_points - 1), dtype) for dtype in (np.float32, np.uint16))
    for start in range(0, n_points, _BLOCK):
        rows = slice(start, start + _BLOCK)
        block = _squared_distances(points[rows], points).astype(np.float32)
        np.fill_diagonal(block[:, start:], np.inf)
        # Positive floats sort as their bits do, and sorting them with the index attached beats argsort.
        keys = block.view(np.uint32).astype(np.uint64) << np.uint64(16) | np.arange(n_points, dtype=np.uint64)
        keys.sort(axis=1)
        neighbours[rows], distances.view(np.uint32)[rows] = keys[:, :-1], keys[:, :-1] >> np.uint64(16)
    return distances, neighbours


def _median_distance(distances: np.ndarray) -> float:
    """By bisection on the sorted rows, which needs no copy."""
    bits, middle = distances.view(np.int32), distances.size // 2
    found = [bisect_left(range(2**31), rank, key=lambda at: _count_up_to(bits, at)) for rank in (middle, middle + 1)]
    return float(np.array(found, dtype=np.int32).view(np.float32).mean(dtype=float))


@kernel
def _count_up_to(sorted_rows: np.ndarray, limit: int) -> int:
    total = 0
    for row in sorted_rows:
        low, high = 0, len(row)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if row[middle] <= limit else (low, middle)
        total += low
    return total


@kernel
def _find_best(distances: np.ndarray, neighbours: np.ndarray, messages: np.ndarray, state: _State) -> None:
    """Bring the kept availabilities up to date, then find each point's best two scores."""
    support, shared, fresh = state.support, state.shared_availability, 1 - DAMPING
    most_available = -np.inf
    for k in range(len(shared)):
        most_available = max(most_available, shared[k])
    for i in range(len(shared)):
        distance, neighbour, responsibility, availability = distances[i], neighbours[i], messages[i, 0], messages[i, 1]
        n_kept = state.n_kept[i]
        for rank in range(n_kept):
            update = min(support[neighbour[rank]] - max(responsibility[rank], 0.0), 0.0)
            availability[rank] += fresh * (update - availability[rank])
        best, second, best_rank = state.preference[i] + state.own_availability[i], -np.inf, -1
        for rank in range(len(distance)):
            if most_available - distance[rank] <= second:
                break
            score = (availability[rank] if rank < n_kept else shared[neighbour[rank]]) - distance[rank]
            if score > best:
                best, second, best_rank = score, best, rank
            elif score > second:
                second = score
        n_kept = max(n_kept, best_rank + 1)
        while n_kept < len(distance) and -distance[n_kept] > best:
            n_kept += 1
        state.best[i], state.second[i], state.best_rank[i], state.n_in_reach[i] = best, second, best_rank, n_kept


@kernel
def _send_responsibilities(
    distances: np.ndarray, neighbours: np.ndarray, messages: np.ndarray, state: _State, filled: float
) -> None:
    """`filled` is the weight that damping has so far given to updates rather than to the starting zeros."""
    support, shared, own, fresh = state.support, state.shared_availability, state.own_responsibility, 1 - DAMPING
    for k in range(len(support)):
        support[k] = 0.0
    for i in range(len(support)):
        distance, neighbour, responsibility, availability = distances[i], neighbours[i], messages[i, 0], messages[i, 1]
        best, second, best_rank, n_kept = state.best[i], state.second[i], state.best_rank[i], state.n_in_reach[i]
        for rank in range(state.n_kept[i], n_kept):
            responsibility[rank] = -filled * distance[rank] - state.mean_best[i]
            availability[rank] = shared[neighbour[rank]]
        state.n_kept[i] = n_kept
        state.mean_best[i] += fresh * (best - state.mean_best[i])
        own[i] += fresh * (state.preference[i] - (second if best_rank < 0 else best) - own[i])
        for rank in range(n_kept):
            update = -distance[rank] - (second if rank == best_rank else best)
            responsibility[rank] += fresh * (update - responsibility[rank])
        for rank in range(n_kept):
            support[neighbour[rank]] += max(responsibility[rank], 0.0)
    for k in range(len(support)):
        state.own_availability[k] += fresh * (support[k] - state.own_availability[k])
        support[k] += own[k]
        shared[k] += fresh * (min(support[k], 0.0) - shared[k])


def _assign(points: np.ndarray, exemplars: np.ndarray) -> np.ndarray:
    blocks = (points[start : start + _BLOCK] for start in range(0, len(points), _BLOCK))
    chosen = points[exemplars]
    return exemplars[np.concatenate([_squared_distances(block, chosen).argmin(axis=1) for block in blocks])]


def _recentred(points: np.ndarray, exemplar: np.ndarray) -> np.ndarray:
    """Each cluster's member with the least summed squared distance to the others: that nearest to their mean."""
    clusters = (np.flatnonzero(exemplar == label) for label in np.unique(exemplar))
    return np.array([at[np.square(points[at] - points[at].mean(axis=0)).sum(axis=1).argmin()] for at in clusters])
