"""Read an expression matrix and its sample table, and join them by sample id."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathsieve.cli.options import listed
from pathsieve.cli.study_options import OutcomeOptions
from pathsieve.domain.covariates import level_names
from pathsieve.domain.outcomes import survival
from pathsieve.io.expression import read_expression
from pathsieve.io.samples import read_samples
from pathsieve.messages import InputError, counted, examples, logger, note_excluded


class Study(NamedTuple):
    """Samples with an outcome. X holds the genes, then the clinical variables that were asked for."""

    X: pd.DataFrame
    y: pd.Series | np.ndarray
    groups: pd.Series | None
    samples: pd.DataFrame


def is_survival(options: OutcomeOptions) -> bool:
    has_times = [options.time is not None, options.event is not None]
    if has_times != [options.outcome is None] * 2:
        raise InputError("Name the outcome with either --outcome COL, or --time COL and --event COL.")
    return options.outcome is None


def read_study(
    expression: Path,
    samples: Path,
    options: OutcomeOptions,
    clinical: Sequence[str],
    genes: Collection[str] | None = None,
) -> Study:
    outcome_columns = [name for name in (options.outcome, options.time, options.event) if name is not None]
    if leaked := [name for name in clinical if name in outcome_columns]:
        raise InputError(f"{examples(leaked)} is the outcome itself, so it cannot be a covariate.")
    needed = [*outcome_columns, *filter(None, [options.group])]
    X, table = read_joined(expression, samples, options.where, clinical, needed, genes)
    known = table[outcome_columns].notna().all(axis=1)
    note_excluded("sample", table.index[~known], "left out (no outcome)")
    if not known.any():
        raise InputError(f"No sample has a value in {examples(outcome_columns)}.")
    X, table = X[known], table[known]
    y = survival(table[options.time], table[options.event]) if is_survival(options) else table[options.outcome]
    logger.info("Using %s and %s", counted(len(X), "sample"), counted(X.shape[1] - len(clinical), "gene"))
    return Study(X, y, None if options.group is None else table[options.group], table)


def read_joined(
    expression: Path,
    samples: Path,
    where: Sequence[str],
    clinical: Sequence[str],
    needed: Sequence[str] = (),
    genes: Collection[str] | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The genes with the `clinical` columns, and the sample table, for the samples in both files."""
    table = read_samples(samples)
    for name in [*needed, *clinical]:
        require_column(table, name, samples)
    chosen = pd.Series(True, index=table.index)
    for condition in where:
        chosen &= _satisfies(table, condition, samples)
    X = read_expression(expression, samples=table.index, genes=genes)
    in_table = X.index.isin(table.index)
    if not in_table.any():
        raise InputError(
            f"No sample id is in both files: {expression} has {examples(X.index, 3)}, "
            f"and {samples} has {examples(table.index, 3)}."
        )
    note_excluded("sample", X.index[~in_table], "left out (not in the sample table)")
    note_excluded("sample", table.index[~table.index.isin(X.index)], "left out (not in the expression matrix)")
    shared = X.index[in_table]
    note_excluded("sample", shared[~chosen[shared]], "left out (by --where)")
    shared = shared[chosen[shared]]
    if len(shared) == 0:
        raise InputError(f"No sample with expression satisfies --where {' and '.join(where)}.")
    if clashing := [name for name in clinical if name in X.columns]:
        raise InputError(f"{examples(clashing)} is both a gene and a column of {samples}. Rename the column.")
    X, table = X.loc[shared], table.loc[shared]
    return (pd.concat([X, table[list(clinical)]], axis=1) if clinical else X), table


def require_column(table: pd.DataFrame, name: str, path: Path) -> None:
    if name not in table.columns:
        close = get_close_matches(name, table.columns, n=3)
        hint = f"Did you mean {examples(close)}?" if close else f"It has {examples(table.columns, 20)}."
        raise InputError(f"{path} has no column {name!r}. {hint}")


def _satisfies(table: pd.DataFrame, condition: str, path: Path) -> np.ndarray:
    name, _, text = (part.strip() for part in condition.partition("="))
    if not listed(text):
        raise InputError(f"--where takes COL=A,B, not {condition!r}.")
    require_column(table, name, path)
    values = pd.Series(level_names(table[name])).where(table[name].notna().to_numpy())
    folded = values.str.casefold()
    # A value may hold a comma itself.
    wanted = [text] if (folded == text.casefold()).any() else listed(text)
    if unknown := [value for value in wanted if not (folded == value.casefold()).any()]:
        raise InputError(
            f"Column {name!r} has no value {examples(unknown)}. It has {examples(values.dropna().unique(), 20)}."
        )
    return folded.isin([value.casefold() for value in wanted]).to_numpy()
