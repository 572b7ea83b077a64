"""What a report knows of the command that it describes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Run(NamedTuple):
    command: str
    options: Mapping[str, Any]  # as in run.toml
    X: pd.DataFrame  # the samples with an outcome: genes, then clinical variables
    y: pd.Series | np.ndarray
    groups: pd.Series | None
    excluded: pd.DataFrame  # kind, name, reason
    estimators: Mapping[str, Any]  # by method name; fitted only for `fit`
