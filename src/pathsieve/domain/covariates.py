"""Code clinical variables as numbers."""

from collections.abc import Sequence

import msgspec
import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from pathsieve.domain.columns import numbers_of
from pathsieve.messages import InputError, examples


class Covariate(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A number, or a category with one indicator for each level but the first, which is the most common.

    A subtype has an indicator for every level, so that a gene times one of them is its effect in that subtype.
    """

    name: str
    levels: list[str] | None = None
    is_subtype: bool = False

    @property
    def variables(self) -> list[str]:
        return [self.name] if self.levels is None else [f"{self.name}={level}" for level in self._indicated]

    @property
    def _indicated(self) -> list[str]:
        return (self.levels or [])[0 if self.is_subtype else 1 :]

    def code(self, table: pd.DataFrame) -> np.ndarray:
        """Variables x samples, with NaN where the value is missing."""
        if self.levels is None:
            return numbers_of(table, [self.name])
        column = table[self.name]
        texts, known = spelled_as(column, self.levels), column.notna().to_numpy()
        if self.is_subtype and not known.all():
            raise InputError(f"The subtype {self.name!r} is missing for {examples(table.index[~known])}.")
        if unseen := sorted(set(texts[known]) - set(self.levels)):
            raise InputError(
                f"Covariate {self.name!r} has {examples(unseen)}, but the model knows {examples(self.levels, 10)}."
            )
        return np.where(known, texts == np.array(self._indicated, dtype=object)[:, None], np.nan)


def level_names(column: pd.Series) -> np.ndarray:
    """Values as text; a whole number reads the same whether or not missing cells made it a float."""
    whole = (int(value) if isinstance(value, float) and value.is_integer() else value for value in column)
    return np.array([str(value) for value in whole], dtype=object)


def spelled_as(column: pd.Series, levels: Sequence[str]) -> np.ndarray:
    """Values as text. One that differs from a level only in case or padding becomes that level."""
    spelling = {level.casefold(): level for level in levels} | {level: level for level in levels}
    names = (spelling.get(text, spelling.get(text.strip().casefold(), text)) for text in level_names(column))
    return np.array(list(names), dtype=object)


def learn_covariate(column: pd.Series, is_subtype: bool = False) -> Covariate:
    name, present = str(column.name), column.dropna().infer_objects()
    if is_numeric_dtype(present) and not is_subtype:
        return Covariate(name)
    levels, counts = np.unique(level_names(present), return_counts=True)
    words = levels[np.isnan(pd.to_numeric(levels, errors="coerce"))]
    if len(levels) - len(words) > max(len(words), 5) and len(words):
        raise InputError(f"Covariate {name!r} holds numbers, but also {examples(words)}.")
    if len(levels) > max(len(present) / 2, 5):
        raise InputError(f"Covariate {name!r} has {len(levels)} different values, as an identifier would.")
    return Covariate(name, levels[np.argsort(-counts, kind="stable")].tolist(), is_subtype)


def require_columns(table: pd.DataFrame, names: Sequence[str]) -> None:
    if absent := [name for name in names if name not in table.columns]:
        raise InputError(f"The clinical variable {examples(absent)} is needed, but there is no such column.")


def code_covariates(table: pd.DataFrame, covariates: Sequence[Covariate]) -> np.ndarray:
    require_columns(table, [covariate.name for covariate in covariates])
    return np.vstack([np.empty((0, len(table))), *(covariate.code(table) for covariate in covariates)])
