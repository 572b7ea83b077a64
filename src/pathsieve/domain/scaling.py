"""Clip, impute, centre and scale variables with limits and moments learned in training."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np

_TAIL = 0.01
_FENCE = 1.0  # times the span between the two tails
_HEADROOM = 0.1  # times the training range


class Scaling(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """For each named variable, `(clip(value, lower, upper) - centre) / scale`. A missing value becomes 0."""

    names: list[str]
    lower: list[float]
    upper: list[float]
    centre: list[float]
    scale: list[Annotated[float, msgspec.Meta(gt=0)]]

    def __post_init__(self) -> None:
        if len({len(column) for column in msgspec.structs.astuple(self)}) != 1:
            raise ValueError("the lists of a scaling differ in length")
        if len(set(self.names)) < len(self.names) or np.greater(self.lower, self.upper).any():
            raise ValueError("a scaling has a name twice, or limits the wrong way round")

    def take(self, positions: Sequence[int] | np.ndarray) -> "Scaling":
        return Scaling(*([column[at] for at in positions] for column in msgspec.structs.astuple(self)))

    def is_outside(self, values: np.ndarray) -> np.ndarray:
        return (values < np.array(self.lower)[:, None]) | (values > np.array(self.upper)[:, None])

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Overwrites `values`, which is variables x samples."""
        lower, upper, centre, scale = np.array([self.lower, self.upper, self.centre, self.scale])[:, :, None]
        np.clip(values, lower, upper, out=values)
        values -= centre
        values /= scale
        values[np.isnan(values)] = 0.0
        return values


def learn_scaling(
    values: np.ndarray, names: list[str], weights: np.ndarray, is_clinical: bool = False
) -> tuple[Scaling, np.ndarray]:
    """The scaling of variables x samples, and each variable's standard deviation after clipping.

    Clinical variables keep their units, and one that is nearly always the same keeps its rare values.
    """
    lower, upper, centre, spread = np.zeros((4, len(values)))
    for rows in np.array_split(np.arange(len(values)), 1 + values.size // 100_000):  # Pieces stay in cache.
        piece = values[rows]
        lower[rows], upper[rows] = _limits(piece, is_clinical)
        missing = np.isnan(piece)
        np.clip(piece, lower[rows, None], upper[rows, None], out=piece)
        piece[missing] = 0.0
        centre[rows] = piece @ weights / np.maximum(~missing @ weights, 1e-300)
        piece -= centre[rows, None]
        piece[missing] = 0.0
        spread[rows] = np.sqrt(np.square(piece) @ weights / weights.sum())
    spread[lower == upper] = 0.0
    scale = np.where(is_clinical | (spread == 0), 1.0, spread)
    return Scaling(names, lower.tolist(), upper.tolist(), centre.tolist(), scale.tolist()), spread


def _limits(values: np.ndarray, is_clinical: bool) -> tuple[np.ndarray, np.ndarray]:
    """A little beyond the range, but no further than a fence that the most extreme values cannot move."""
    ordered = np.sort(values, axis=1)  # NaN sorts last.
    last = np.maximum(np.count_nonzero(~np.isnan(values), axis=1) - 1, 0)
    n_trimmed = np.where(last >= 5, np.ceil(_TAIL * last).astype(int), 0)
    ranks = np.column_stack([0 * last, n_trimmed, last - n_trimmed, last])
    least, low, high, most = np.nan_to_num(np.take_along_axis(ordered, ranks, axis=1)).T
    fence = np.where(is_clinical & (high == low), np.inf, _FENCE * (high - low))
    least, most = np.maximum(least, low - fence), np.minimum(most, high + fence)
    headroom = _HEADROOM * (most - least)
    return np.maximum(least - headroom, low - fence), np.minimum(most + headroom, high + fence)
