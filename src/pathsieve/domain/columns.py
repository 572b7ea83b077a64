"""Take named columns of a samples x genes table as numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pathsieve.messages import InputError, examples


def as_table(X: pd.DataFrame | pd.Series | ArrayLike, genes: Sequence[str] = ()) -> pd.DataFrame:
    """X with distinct text labels on its columns. A Series is one sample; an array's columns are "0", "1", ..."""
    table = X.to_frame().T.infer_objects() if isinstance(X, pd.Series) else pd.DataFrame(X, copy=False)
    table = table.copy(deep=False)
    table.columns = table.columns.astype(str)
    if not table.columns.is_unique:
        twice = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"More than one column has the same name: {examples(twice)}.")
    return table


def numbers_of(table: pd.DataFrame, names: list[str] | pd.Index) -> np.ndarray:
    """A fresh array with one row for each name. Missing cells and absent columns are NaN."""
    chosen = table.reindex(columns=names)
    try:
        values = np.array(chosen.to_numpy(dtype=float, na_value=np.nan).T, order="C")
        wrong = np.isinf(values)
    except (TypeError, ValueError):
        values = chosen.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float, na_value=np.nan).T.copy()
        wrong = ~np.isfinite(values) & chosen.notna().to_numpy().T
    if wrong.any():
        column, row = np.argwhere(wrong)[0]
        raise InputError(
            f"{names[column]!r} of sample {str(table.index[row])!r} is {str(chosen.iat[row, column])!r}, "
            "which is not a finite number."
        )
    return values
