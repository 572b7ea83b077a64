"""Read a table of outcomes and clinical variables from delimited text."""

import re
from collections import Counter
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from pathsieve.io.cells import MISSING, NUMBER, has_decimal_commas, has_thousands_points, is_id_heading
from pathsieve.io.delimited import Table, missing_header, read_table, repeated, require_sample_ids
from pathsieve.messages import InputError, examples, note_excluded

# Digits that a number would not keep: leading zeros, or more than a float holds.
CODE = re.compile(r"0\d+(\.\d+)?|\d{16,}")


def read_samples(path: str | PathLike[str]) -> pd.DataFrame:
    """Read a TSV or CSV sample table, gzipped or not, indexed by the ids in its first column.

    A column is numeric if all its cells are numbers or missing; whole numbers with gaps are `Int64`.
    Any other column is text, in which labels that differ only in case or padding become one.
    """
    table = read_table(Path(path))
    _check_header(table)
    require_sample_ids(table.path, table.ids)
    columns = zip(*(row.text.split("\t")[1:] for row in table.rows), strict=True)
    frame = pd.DataFrame(
        {
            name: _parse_column(name, cells, table.separator)
            for name, cells in zip(table.header[1:], columns, strict=True)
        }
    )
    return frame.set_axis(pd.Index(table.ids, name=table.header[0] or "sample"))


def _check_header(table: Table) -> None:
    corner, *names = table.header
    for row in table.rows:
        cells = row.cells
        if cells == table.header:
            raise InputError(f"{table.path}, line {row.line}: the header appears a second time.")
        if corner and not is_id_heading(corner) and any(map(str.__eq__, names, cells[1:])):
            raise missing_header(table)
    if twice := repeated(names):
        raise InputError(f"{table.path} has a column name more than once: {examples(twice)}.")


def _parse_column(name: str, cells: tuple[str, ...], separator: str) -> pd.Series:
    present = [cell for cell in cells if cell.strip() not in MISSING]
    numbers = None if has_thousands_points("\t".join(present), separator) else _as_numbers(present)
    if numbers is None:
        labels = _merged_labels(name, present)
        return pd.Series([labels.get(cell, np.nan) for cell in cells])
    column = pd.Series([numbers.get(cell, np.nan) for cell in cells], dtype=np.float64)
    if present and all(number.is_integer() and abs(number) < 2**53 for number in numbers.values()):
        return column.astype("Int64" if column.hasnans else "int64")
    return column


def _as_numbers(cells: list[str]) -> dict[str, float] | None:
    """The number that each cell stands for, or None if one stands for no finite number."""
    decimal = "," if has_decimal_commas("\t".join(cells)) else "."
    texts = {cell: cell.strip().replace(decimal, ".").replace("\N{MINUS SIGN}", "-") for cell in cells}
    if not all(NUMBER.fullmatch(text) and not CODE.fullmatch(text) for text in texts.values()):
        return None
    numbers = {cell: float(text) for cell, text in texts.items()}
    return numbers if np.isfinite(list(numbers.values())).all() else None


def _merged_labels(column: str, cells: list[str]) -> dict[str, str]:
    """For each cell, the most frequent spelling of its label."""
    spellings: dict[str, Counter[str]] = {}
    for cell in sorted(cells):
        spellings.setdefault(" ".join(cell.split()).casefold(), Counter())[cell] += 1
    labels = {}
    for counts in spellings.values():
        label = counts.most_common(1)[0][0].strip()
        labels.update(dict.fromkeys(counts, label))
        if len(counts) > 1:
            others = (cell for cell in counts if cell != label)
            note_excluded("label", others, f"read as {label!r} in column {column!r}")
    return labels
