"""Line up what `fit` is given: samples, outcomes, weights and groups."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d

from pathsieve.domain.leaks import records_follow_up, refuse_follow_up
from pathsieve.domain.outcomes import as_survival
from pathsieve.domain.sample_ids import shared_patients
from pathsieve.messages import InputError, examples, logger, note_excluded
from pathsieve.numerics.correlation import unit_columns

_PROBED_ROWS = 20


class Rows(NamedTuple):
    """The samples that have an outcome and a positive weight."""

    table: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None
    used: np.ndarray  # a mask of the rows that were given


def line_up(
    table: pd.DataFrame, y: Any, sample_weight: Any, groups: Any, is_survival: bool, subtype: str | None = None
) -> Rows:
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    y, sample_weight, groups = (by_sample_id(values, table.index) for values in (y, sample_weight, groups))
    if is_survival:
        check_consistent_length(table, y)
        y = as_survival(y, table.index)
        known = ~np.isnan(y["time"])
    elif getattr(getattr(y, "dtype", None), "names", None):
        raise InputError("y holds survival times, but this is a classifier. Use one such as SieveSurvival.")
    else:
        y = column_or_1d(y.astype(object) if isinstance(y, pd.Series) else y, warn=True)
        check_consistent_length(table, y)
        known = pd.notna(y)
    if not known.any():
        raise InputError("No sample has an outcome. Input y contains NaN only.")
    note_excluded("sample", table.index[~known], "left out (no outcome)")
    if subtype is not None:
        has_subtype = table[subtype].notna().to_numpy()
        note_excluded("sample", table.index[known & ~has_subtype], "left out (no subtype)")
        known = known & has_subtype
        if not known.any():
            raise InputError(f"No sample has both an outcome and a value of {subtype!r}.")
    weights = _check_weights(sample_weight, len(table))
    used = known & (weights > 0)
    y = y[used] if is_survival else _as_labels(y[used])
    groups = shared_patients(table.index) if groups is None else groups
    groups = None if groups is None else _number_groups(groups, table.index, used)
    return Rows(table if used.all() else table[used], y, weights[used], groups, used)


def refuse_outcome_as_covariate(rows: Rows, covariates: list[str]) -> None:
    for name in covariates:
        known = rows.table[name].notna().to_numpy()
        column = rows.table[name].to_numpy()[known]
        for outcome in (values[known] for values in _outcomes(rows)):
            if len(set(outcome)) > 1 and _is_renaming(column, outcome):
                raise InputError(f"Covariate {name!r} is the outcome itself, so it cannot be a predictor.")
        if rows.y.dtype.names or records_follow_up(pd.Series(rows.y)):
            refuse_follow_up(rows.table[name])


def refuse_outcome_as_gene(rows: Rows) -> None:
    """A column of outcomes is easily left in a table. A few rows find the suspects among thousands of genes."""
    for outcome in _outcomes(rows) if len(rows.y) >= _PROBED_ROWS else []:
        codes = (outcome if outcome.dtype.kind in "iuf" else pd.factorize(outcome)[0]).astype(float)
        few = np.argsort(codes)[np.linspace(0, len(codes) - 1, _PROBED_ROWS).astype(int)]
        probe = rows.table.iloc[few].select_dtypes(["number", "bool"])
        values = np.nan_to_num(probe.to_numpy(float, na_value=np.nan), posinf=0, neginf=0)
        for name in probe.columns[np.abs(unit_columns(values).T @ unit_columns(codes[few, None]))[:, 0] > 0.9999]:
            if _is_renaming(rows.table[name].to_numpy(), outcome):
                raise InputError(f"The matrix holds the outcome {name!r} among its genes. Remove it.")


def _outcomes(rows: Rows) -> list[np.ndarray]:
    return [rows.y["time"], rows.y["event"]] if rows.y.dtype.names else [rows.y]


def _is_renaming(column: np.ndarray, outcome: np.ndarray) -> bool:
    """Whether the two split the samples alike. Where most values are unique, they must also be in proportion."""
    if not np.array_equal(pd.factorize(column)[0], pd.factorize(outcome)[0]):
        return False
    if len(set(outcome)) <= len(outcome) / 2:
        return True
    return column.dtype.kind in "iuf" and outcome.dtype.kind == "f" and np.corrcoef(column, outcome)[0, 1] > 0.9999


def by_sample_id(values: Any, samples: pd.Index | None) -> Any:
    """Where both sides carry sample ids, join by them. Row numbers are no ids."""
    values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) and values.shape[1] == 1 else values
    ids = values.index if isinstance(values, pd.Series) else getattr(values, "samples", None)
    if ids is None or samples is None or ids.equals(samples) or _counts_rows(ids) or _counts_rows(samples):
        return values
    name, given, wanted = getattr(values, "name", None) or "y", ids.astype(str), samples.astype(str)
    absent = wanted[~wanted.isin(given)]
    if given.is_unique and absent.empty:
        logger.info("Matched %s to X by sample id", name)
        rows = given.get_indexer(wanted)
        return values.iloc[rows] if isinstance(values, pd.Series) else values[rows]
    if is_integer_dtype(samples) or is_integer_dtype(ids):  # What is left of row numbers after a filter.
        return values
    problem = f"lacks {examples(absent, 3)}" if len(absent) else f"repeats {examples(given[given.duplicated()], 3)}"
    raise InputError(
        f"The sample ids of X do not match those of {name}, which starts {examples(ids[:2])} and {problem}."
    )


def sample_ids(X: Any) -> pd.Index | None:
    return X.index if isinstance(X, pd.DataFrame) else getattr(X, "obs_names", None)


def _counts_rows(index: pd.Index) -> bool:
    return is_integer_dtype(index) and np.array_equal(np.sort(index), np.arange(len(index)))


def _as_labels(y: np.ndarray) -> np.ndarray:
    labels = pd.Series(y).infer_objects().to_numpy() if y.dtype == object else y
    if labels.dtype.kind == "f" and np.isfinite(labels).all() and (labels != np.rint(labels)).any():
        raise InputError(f"Unknown label type: the outcome is continuous ({examples(labels, 3)}), not a class.")
    if labels.dtype.kind not in "biuUS" and not all(isinstance(label, str) for label in labels):
        check_classification_targets(labels)
    return labels


def _check_weights(sample_weight: Any, n_samples: int) -> np.ndarray:
    weights = np.ones(n_samples) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weights.shape != (n_samples,) or not np.isfinite(weights).all() or (weights < 0).any():
        raise InputError(f"sample_weight must be {n_samples} finite numbers, none negative.")
    if not weights.any():
        raise InputError("Every sample weight is zero.")
    return weights


def _number_groups(groups: Any, samples: pd.Index, used: np.ndarray) -> np.ndarray:
    check_consistent_length(samples, groups)
    numbers, _ = pd.factorize(np.asarray(groups)[used])
    if (numbers < 0).any():
        raise InputError(f"The group is missing for {examples(samples[used][numbers < 0])}.")
    return numbers
