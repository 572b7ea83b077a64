"""A penalised regression, as every solver is given it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Problem:
    """`y` holds classes or, with `time`, events. A group penalty has `sets`, each of which spans all classes."""

    X: np.ndarray
    y: np.ndarray
    penalty: Literal["lasso", "ridge", "group", "orthonormal"] = "lasso"
    sets: Sequence[np.ndarray] = ()
    pairs: np.ndarray = field(default_factory=lambda: np.empty((0, 2), dtype=np.int64))
    time: np.ndarray = field(default_factory=lambda: np.empty(0))

    @property
    def family(self) -> str:
        return "cox" if len(self.time) else "binomial" if self.y.max() == 1 else "multinomial"

    @property
    def n_targets(self) -> int:
        return int(self.y.max()) + 1 if self.family == "multinomial" else 1

    @cached_property
    def columns(self) -> np.ndarray:
        """Standardised, with products stored and a gene copied for each of its sets."""
        columns = np.hstack([self.X, self.X[:, self.pairs[:, 0]] * self.X[:, self.pairs[:, 1]]])
        columns = (columns - columns.mean(axis=0)) / columns.std(axis=0)
        return columns[:, np.concatenate(self.sets)] if self.sets else columns
