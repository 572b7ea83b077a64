"""Read an expression matrix and its sample table, join them by sample id, and take the outcome."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathsieve.cli.options import listed
from pathsieve.cli.study_options import OutcomeOptions, ReadingOptions
from pathsieve.domain.covariates import level_names
from pathsieve.domain.leaks import refuse_leaks
from pathsieve.domain.outcomes import survival, survival_classes
from pathsieve.domain.sample_ids import describes_patients, join_samples, primary_tumours, shared_patients
from pathsieve.io.delimited import position_of
from pathsieve.io.expression import Matrix, read_matrix
from pathsieve.io.samples import SampleFile
from pathsieve.messages import InputError, counted, examples, logger, note_excluded, warn


class Study(NamedTuple):
    """Samples with an outcome. X holds the genes, then the clinical variables that were asked for."""

    X: pd.DataFrame
    y: pd.Series | np.ndarray
    groups: pd.Series | None
    samples: pd.DataFrame


def is_survival(options: OutcomeOptions) -> bool:
    given = {name for name in ("outcome", "time", "event", "vital_status", "tumor_status") if getattr(options, name)}
    if given not in ({"outcome"}, {"time", "event"}) and given - {"time"} != {"vital_status", "tumor_status"}:
        raise InputError(
            "Name the outcome with either --outcome COL, or --time COL and --event COL, "
            "or --vital-status COL and --tumor-status COL."
        )
    if options.merge and "event" in given:
        raise InputError("--merge is for classes, not for survival.")
    if options.event_value is not None and "outcome" in given:
        raise InputError("--event-value is for --event or --vital-status, not for --outcome.")
    if options.horizon is not None and "outcome" in given:
        warn("--horizon has no effect with --outcome.")
    return "event" in given


def read_study(
    expression: Path,
    samples: Path,
    options: OutcomeOptions,
    clinical: Sequence[str],
    genes: Collection[str] | None = None,
) -> Study:
    needed = [
        *filter(None, [options.outcome, options.event, options.vital_status, options.tumor_status, options.group])
    ]
    X, table = read_joined(expression, samples, options, options.where, clinical, needed, genes)
    columns = _outcome_columns(table, options, samples)
    y, kept = take_outcome(table, options, samples)
    if not kept.all():
        X, y, table = X[kept], y[kept], table[kept]
    refuse_leaks(table, clinical, columns, y if isinstance(y, pd.Series) else None)
    logger.info("Using %s and %s", counted(len(X), "sample"), counted(X.shape[1] - len(clinical), "gene"))
    return Study(X, y, shared_patients(table.index) if options.group is None else table[options.group], table)


def take_outcome(table: pd.DataFrame, options: OutcomeOptions, path: Path) -> tuple[pd.Series | np.ndarray, np.ndarray]:
    """The outcome of every sample, and a mask of the samples to use."""
    columns = _outcome_columns(table, options, path)
    time = None if options.time is None else _first_known(table, _time_columns(table, options))
    event_value = listed(options.event_value) or None
    if is_survival(options):
        y = survival(time, table[options.event], event_value)  # type: ignore[arg-type]
        kept = ~np.isnan(y["time"])
    else:
        if options.outcome is None:
            statuses = table[options.vital_status], table[options.tumor_status]
            classes = survival_classes(*statuses, time, options.horizon, event_value)
        else:
            classes = table[options.outcome]
        y = _merged(classes, options.merge)
        kept = y.notna().to_numpy().copy()
    note_excluded("sample", table.index[~kept], "left out (no outcome)")
    if not kept.any():
        raise InputError(f"No sample has a value in {examples(columns)}.")
    if not options.all_samples and (is_survival(options) or describes_patients(y[kept])):
        kept[kept] = primary_tumours(table.index[kept])
    return y, kept


def read_matrix_with(
    expression: Path, reading: ReadingOptions, samples: Collection[str] = (), genes: Collection[str] | None = None
) -> Matrix:
    options = reading.probes, reading.gene_column, reading.expression_sheet, reading.layer
    return read_matrix(expression, samples, genes, *options)


def read_joined(
    expression: Path,
    samples: Path,
    reading: ReadingOptions,
    where: Sequence[str],
    clinical: Sequence[str],
    needed: Sequence[str] = (),
    genes: Collection[str] | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The genes with the `clinical` columns, and the sample table, for the samples in both files."""
    file = SampleFile(samples, reading.sheet)
    for name in [*needed, *clinical]:  # Before the matrix, which may take minutes.
        position_of(name, file.header, samples)
    X = read_matrix_with(expression, reading, file.possible_ids(), genes).X
    whole = file.indexed(X.index.tolist(), reading.sample_column)
    if whole.index.name in [*needed, *clinical]:  # Patients' ids may serve as the groups too.
        whole = whole.assign(**{whole.index.name: whole.index}).rename_axis(None)
    X, table = join_samples(X, whole)
    chosen = np.ones(len(table), dtype=bool)
    for condition in where:
        name, text = _assignment(condition, "--where takes COL=A,B")
        require_column(table, name, samples)
        chosen &= _has_value(table[name], _values_named(whole[name], text))
    note_excluded("sample", table.index[~chosen], "left out (by --where)")
    if not chosen.any():
        raise InputError(f"No sample with expression satisfies --where {' and '.join(where)}.")
    if clashing := [name for name in clinical if name in X.columns]:
        raise InputError(f"{examples(clashing)} is both a gene and a column of {samples}. Rename the column.")
    if not chosen.all():
        X, table = X[chosen], table[chosen]
    return (pd.concat([X, table[list(clinical)]], axis=1) if clinical else X), table


def require_column(table: pd.DataFrame, name: str, path: Path) -> None:
    position_of(name, list(table.columns), path)


def _outcome_columns(table: pd.DataFrame, options: OutcomeOptions, path: Path) -> list[str]:
    named = (options.outcome, *_time_columns(table, options), options.event, options.vital_status, options.tumor_status)
    columns = [name for name in named if name]
    for name in columns:
        require_column(table, name, path)
    return columns


def _time_columns(table: pd.DataFrame, options: OutcomeOptions) -> list[str]:
    return listed(options.time) if options.time is None or options.time not in table else [options.time]


def _first_known(table: pd.DataFrame, names: list[str]) -> pd.Series:
    if not names:
        raise InputError("--time needs the name of a column.")
    first, *others = (table[name].astype(object) for name in names)
    for other in others:
        first = pd.Series(np.where(first.isna(), other, first), first.index)
    return first


def _merged(classes: pd.Series, merges: Sequence[str]) -> pd.Series:
    if not merges:
        return classes
    merged, is_taken = _as_text(classes), np.zeros(len(classes), dtype=bool)
    for merge in merges:
        name, text = _assignment(merge, "--merge takes NEW=A,B")
        members = _has_value(classes, _values_named(classes, text))
        if (twice := members & is_taken).any():
            raise InputError(f"--merge puts {examples(classes[twice].unique())} into two classes.")
        merged[members], is_taken = name, is_taken | members
        logger.info("Merged %s into the class %r", examples(sorted(classes[members].unique()), 10), name)
    return merged


def _assignment(option: str, usage: str) -> tuple[str, str]:
    name, _, text = (part.strip() for part in option.partition("="))
    if not name or not listed(text):
        raise InputError(f"{usage}, not {option!r}.")
    return name, text


def _values_named(column: pd.Series, text: str) -> list[str]:
    """The values of the column that `A,B` names, in any case."""
    values = _as_text(column).dropna().unique()
    folded = {value.casefold() for value in values}
    # A value may hold a comma itself.
    wanted = [text] if text.casefold() in folded else listed(text)
    if unknown := [value for value in wanted if value.casefold() not in folded]:
        raise InputError(f"Column {column.name!r} has no value {examples(unknown)}. It has {examples(values, 20)}.")
    return [value for value in values if value.casefold() in map(str.casefold, wanted)]


def _has_value(column: pd.Series, values: list[str]) -> np.ndarray:
    return _as_text(column).isin(values).to_numpy()


def _as_text(column: pd.Series) -> pd.Series:
    return pd.Series(level_names(column), column.index, dtype=object, name=column.name).where(column.notna())
