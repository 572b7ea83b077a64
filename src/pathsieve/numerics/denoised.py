"""Learn from denoised rows, and judge the result on the rows as they were measured."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from pathsieve.numerics.design import Design, make_design
from pathsieve.numerics.path import Path
from pathsieve.numerics.training import Fold, Training


@dataclass(frozen=True)
class _Denoised(Training):
    stacked: Training = field(kw_only=True)  # the denoised rows, then the measured ones with weight 0
    stacked_design: Design = field(kw_only=True)

    def path(self, design: Design, *arguments: Any, **options: Any) -> Path:
        return self.stacked.path(self.stacked_design, *arguments, **options)


def learning_from(denoised: np.ndarray, training: Training) -> Training:
    """`training`, but its paths are fitted to the genes `denoised`. Held-out rows keep their own values."""
    X = np.vstack([np.hstack([denoised, training.X[:, training.covariate_columns]]), training.X])
    loss = training.loss
    loss = loss._replace(outcome=np.tile(loss.outcome, 2), weights=np.r_[loss.weights, 0 * loss.weights])
    folds = [Fold(np.tile(train, 2), np.tile(test, 2)) for train, test in training.folds]
    return _Denoised(
        **{part.name: getattr(training, part.name) for part in fields(training)},
        stacked=replace(training, X=X, loss=loss, folds=folds),
        stacked_design=make_design(X),
    )
