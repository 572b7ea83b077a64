"""One penalty for lasso, ridge, elastic net, group, sparse group and latent overlapping groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Penalty(NamedTuple):
    """Latent coefficients `theta` in consecutive groups, with the penalty

        sum_j (l1_j |theta_j| + ridge_j theta_j^2 / 2)  +  sum_g group_weight_g ||theta_g||

    Latent j adds to the coefficient of `column[j]` for `target[j]`. Several latents may share a column,
    which is how groups overlap without a copy. Weights of 0 leave a latent unpenalised.
    In a group marked `orthonormal` the norm is that of the group's fitted values, as in grpreg; such a group
    has one target, and no l1 or ridge weights.
    """

    column: np.ndarray
    target: np.ndarray
    l1: np.ndarray
    ridge: np.ndarray
    group_size: np.ndarray
    group_weight: np.ndarray
    orthonormal: np.ndarray

    @property
    def group_start(self) -> np.ndarray:
        return np.r_[0, np.cumsum(self.group_size)]

    def of_groups(self, chosen: np.ndarray) -> "Penalty":
        """The groups that the mask marks."""
        latents = np.repeat(chosen, self.group_size)
        return Penalty(*(array[latents] for array in self[:4]), *(array[chosen] for array in self[4:]))

    @property
    def is_ridge(self) -> bool:
        return bool(self.ridge.any() and not self.l1.any() and not self.group_weight.any())


def separable(
    columns: np.ndarray, targets: Sequence[int], l1: np.ndarray | float = 0.0, ridge: np.ndarray | float = 0.0
) -> Penalty:
    """Each coefficient of `columns` alone. Weights are one for each column, or (targets, columns)."""
    shape = (len(targets), len(columns))
    n_latents = len(targets) * len(columns)
    return Penalty(
        column=np.tile(columns, len(targets)).astype(np.int64),
        target=np.repeat(targets, len(columns)),
        l1=np.broadcast_to(l1, shape).astype(float).ravel(),
        ridge=np.broadcast_to(ridge, shape).astype(float).ravel(),
        group_size=np.ones(n_latents, dtype=np.int64),
        group_weight=np.zeros(n_latents),
        orthonormal=np.zeros(n_latents, dtype=bool),
    )


def grouped(
    groups: Sequence[np.ndarray],
    targets: Sequence[int],
    weight: float = 1.0,
    l1: np.ndarray | float = 0.0,
    ridge: np.ndarray | float = 0.0,
    orthonormal: bool = False,
) -> Penalty:
    """One group for each array of columns, spanning `targets`, weighted by `weight * sqrt(its latents)`.

    Arrays of `l1` and `ridge` weights are indexed by column.
    """
    column = np.concatenate([np.tile(members, len(targets)) for members in groups]).astype(np.int64)
    group_size = np.array([len(members) * len(targets) for members in groups])
    l1, ridge = (np.full(len(column), float(w)) if np.ndim(w) == 0 else np.take(w, column) for w in (l1, ridge))
    return Penalty(
        column=column,
        target=np.concatenate([np.repeat(targets, len(members)) for members in groups]),
        l1=l1,
        ridge=ridge,
        group_size=group_size,
        group_weight=weight * np.sqrt(group_size),
        orthonormal=np.full(len(groups), orthonormal),
    )


def joined(*penalties: Penalty) -> Penalty:
    """The sum of several penalties; their groups follow each other in order."""
    return Penalty(*(np.concatenate(arrays) for arrays in zip(*penalties, strict=True)))
