"""Parameters that take one value, or several for cross-validation to choose from."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pathsieve.estimators.parameters import Count, Positive, Share

_NOT_EMPTY = msgspec.Meta(min_length=1)

Level = Annotated[float, msgspec.Meta(gt=0, le=1)]
Levels = Level | Annotated[Sequence[Level], _NOT_EMPTY]
Shares = Share | Annotated[Sequence[Share], _NOT_EMPTY]
Counts = Count | Annotated[Sequence[Count], _NOT_EMPTY]
Positives = Positive | Annotated[Sequence[Positive], _NOT_EMPTY]

PUBLISHED_CUTOFFS = (0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)


def grid_of(**values: ArrayLike) -> pd.DataFrame:
    """Every combination, one in each row, the smallest values first."""
    return pd.MultiIndex.from_product(map(np.unique, values.values()), names=list(values)).to_frame(index=False)
