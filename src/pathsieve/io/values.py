"""From the cells of an expression table to finite numbers, quickly, or to the cell that is at fault."""

import csv
import io
import math
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from pathsieve.io.cells import MISSING, NUMBER, Marks, find_marks
from pathsieve.io.delimited import Table
from pathsieve.io.rows import Row
from pathsieve.messages import InputError

MISSING_VALUES = MISSING | {"None"}

_AMBIGUOUS = "is ambiguous. Save the file as TSV with decimal points and no thousands separators"
# Small enough to stay in the processor's cache.
_CELLS_AT_ONCE = 30_000


def parse_values(table: Table, genes_in_rows: bool) -> np.ndarray:
    """The cells after the id column, in the file's orientation, with NaN for missing ones."""
    marks = _marks_of(table)
    values = np.empty((len(table.rows), len(table.header) - 1))
    middle = len(values) // 2
    try:
        # pandas parses without the GIL, so the two halves run side by side.
        with ThreadPoolExecutor(1) as pool:
            upper_half = pool.submit(_parse_into, values[:middle], table.rows[:middle], marks)
            _parse_into(values[middle:], table.rows[middle:], marks)
            upper_half.result()
    except ValueError:
        raise _first_bad_cell(table, genes_in_rows, marks) from None
    if np.isinf(values).any():
        raise _first_bad_cell(table, genes_in_rows, marks)
    return values


class _CellStream(io.TextIOBase):
    """The rows' values, each ended by a tab, as a file that is never whole in memory."""

    def __init__(self, rows: list[Row], rows_at_once: int, marks: Marks) -> None:
        self._marks = marks
        self._blocks = (rows[start : start + rows_at_once] for start in range(0, len(rows), rows_at_once))

    def read(self, size: int | None = -1) -> str:
        block = next(self._blocks, None)
        if block is None:
            return ""
        cells = self._marks.plain(_join_values(block))
        # Looking for single letters first is far quicker than the pattern alone.
        if any(letter in cells for letter in "rRsS") and re.search("true|false", cells, re.IGNORECASE):
            raise ValueError("pandas would read TRUE and FALSE as 1 and 0")
        return f"{cells}\t"


def _parse_into(values: np.ndarray, rows: list[Row], marks: Marks) -> None:
    # As one long column, so that a wide file is as quick as a tall one.
    chunks = pd.read_csv(
        _CellStream(rows, math.ceil(_CELLS_AT_ONCE / values.shape[1]), marks),
        sep="\0",
        lineterminator="\t",
        names=["value"],
        dtype=np.float64,
        na_values=list(MISSING_VALUES),
        keep_default_na=False,
        skip_blank_lines=False,
        quoting=csv.QUOTE_NONE,
        chunksize=2 * _CELLS_AT_ONCE,
    )
    unfilled = values.reshape(-1)
    for chunk in chunks:
        unfilled[: len(chunk)] = chunk.to_numpy().ravel()
        unfilled = unfilled[len(chunk) :]


def _marks_of(table: Table) -> Marks:
    if table.separator != ";" and not any("," in row.text.partition("\t")[2] for row in table.rows):
        # A few rows, from all over the file, nearly always show that its points are decimal.
        some_rows = table.rows[:: math.ceil(len(table.rows) * len(table.header) / _CELLS_AT_ONCE)]
        if find_marks(_join_values(some_rows), table.separator) == Marks():
            return Marks()
    cells = _join_values(table.rows)
    if (marks := find_marks(cells, table.separator)) is None:
        example = next(cell for cell in cells.split("\t") if "." in cell)
        raise InputError(f"{table.path} holds values such as {example!r}, which {_AMBIGUOUS}.")
    return marks


def _join_values(rows: list[Row]) -> str:
    return "\t".join(row.text.partition("\t")[2] for row in rows)


def _first_bad_cell(table: Table, genes_in_rows: bool, marks: Marks) -> InputError:
    for row in table.rows:
        row_id, *cells = row.cells
        for column_id, cell in zip(table.header[1:], cells, strict=True):
            if problem := _problem_with(cell, marks):
                gene, sample = (row_id, column_id) if genes_in_rows else (column_id, row_id)
                return InputError(
                    f"{table.path}, line {row.line}: gene {gene!r} in sample {sample!r} is {cell!r}, which {problem}."
                )
    return InputError(f"{table.path} holds a value that is not a number.")


def _problem_with(cell: str, marks: Marks) -> str | None:
    number = marks.plain(cell)
    if cell in MISSING_VALUES:
        return None
    if NUMBER.fullmatch(number) or re.fullmatch(r"[+-]?inf(inity)?", number, re.IGNORECASE):
        return "is infinite" if math.isinf(float(number)) else None
    if NUMBER.fullmatch(re.sub(r"[.,'\s]", "", number)):
        return _AMBIGUOUS
    return "is not a number"
