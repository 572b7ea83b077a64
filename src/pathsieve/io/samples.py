"""Read a table of outcomes and clinical variables, in any of its formats."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pathsieve.domain.columns import is_anndata
from pathsieve.domain.sample_ids import find_samples
from pathsieve.io import firehose
from pathsieve.io.binary import h5ad_observations, parquet_frame, rows_of_cells, with_index_first
from pathsieve.io.cells import MISSING, NUMBER, TOTAL, counts_rows, find_marks, is_id_heading, simplified
from pathsieve.io.delimited import (
    Table,
    missing_header,
    position_of,
    repeated,
    require_sample_ids,
    rows_and_separator,
    table_from_rows,
    table_under_header,
)
from pathsieve.io.gct import cls_labels, gct_samples
from pathsieve.io.geo import series_samples
from pathsieve.io.text import Format, Source
from pathsieve.messages import InputError, counted, examples, logger, note_excluded

# Digits that a number would not keep: leading zeros, or more than a float holds.
CODE = re.compile(r"0\d+(\.\d+)?|\d{16,}")

_FORMATS = (Format.TEXT, Format.WORKBOOK, Format.PARQUET, Format.H5AD, Format.GCT, Format.CLS, Format.GEO_SERIES)
_SAMPLE_HEADINGS = ("sample", "sampleid", "samplename", "samplebarcode")


def read_samples(
    path: str | PathLike[str] | Any,
    *,
    samples: Collection[str] | None = None,
    sample_column: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a sample table as a DataFrame indexed by sample id.

    A column is numeric if all its cells are numbers or missing; whole numbers with gaps are `Int64`.
    Any other column is text, in which labels that differ only in case or padding become one.

    Parameters
    ----------
    path
        Delimited text, a workbook, Parquet, CLS, or the samples of a GEO series matrix, GCT 1.3, h5ad or AnnData.
    samples
        The ids of the expression matrix, in its order. They find the column of ids, and name the rows of a CLS file.
    sample_column
        The column of ids, where it is not the first.
    sheet
        The sheet of a workbook that has several.
    """
    return SampleFile(path, sheet).indexed(None if samples is None else list(map(str, samples)), sample_column)


class SampleFile:
    """A sample table whose column of ids is not chosen yet, as that and the matrix's orientation inform each other."""

    def __init__(self, path: str | PathLike[str] | Any, sheet: str | None = None) -> None:
        self._labels: list[str] | None = None
        if is_anndata(path):
            self.path, self.format = Path("AnnData"), Format.H5AD
            table = _of_frame(self.path, with_index_first(path.obs))  # type: ignore[union-attr]
        else:
            source = Source(Path(path), "a sample table", *_FORMATS)
            self.path, self.format = source.path, source.format
            if source.format == Format.CLS:
                self._labels, self.header = cls_labels(source), ["class"]
                return
            table = _read_table(source, sheet)
        if twice := repeated(table.header[1:]):
            raise InputError(f"{table.path} has a column name more than once: {examples(twice)}.")
        totals = [name for name in table.ids[-1:] if TOTAL.fullmatch(name) and len(table.rows) > 1]
        note_excluded("row", totals, "left out (a summary, not a sample)")
        self._table, self.header = table, table.header
        rows = table.rows[: len(table.rows) - len(totals)]
        self._columns = list(zip(*(row.text.split("\t") for row in rows), strict=True))

    def possible_ids(self) -> set[str]:
        return set() if self._labels else {name for ids in self._candidates().values() for name in ids}

    def indexed(self, samples: Sequence[str] | None, sample_column: str | None) -> pd.DataFrame:
        if self._labels:
            return self._by_position(self._labels, samples)
        table = self._table
        if sample_column is None:
            position = self._id_column(samples)
        else:
            position = position_of(sample_column, table.header, self.path)
        ids = list(map(str.strip, self._columns[position]))
        require_sample_ids(self.path, ids)
        columns = {
            name or "row": _parse_column(name, cells, table.separator)
            for at, (name, cells) in enumerate(zip(table.header, self._columns, strict=True))
            if at != position
        }
        frame = pd.DataFrame(columns, index=pd.RangeIndex(len(ids)))
        return frame.set_axis(pd.Index(ids, name=table.header[position] or "sample"))

    def _candidates(self) -> dict[int, list[str]]:
        """The first column, those that are named as ids, and those of distinct words."""
        candidates = {}
        for at, (name, cells) in enumerate(zip(self._table.header, self._columns, strict=True)):
            is_distinct = len(set(cells)) == len(cells) and not any(NUMBER.fullmatch(cell) for cell in cells)
            if at == 0 or is_distinct or is_id_heading(name):
                candidates[at] = list(map(str.strip, cells))
        return candidates

    def _id_column(self, samples: Sequence[str] | None) -> int:
        header, candidates = self._table.header, self._candidates()
        named = [at for at in candidates if is_id_heading(header[at])]
        first = candidates[0]
        first_is_ids = not counts_rows(first) and (0 in named or not header[0] or not repeated(first))
        is_unfit = repeated(first) or not (0 in named or not header[0])
        of_samples = [at for at in named if simplified(header[at]) in _SAMPLE_HEADINGS]
        usual = of_samples[0] if of_samples and is_unfit else named[0] if named and not first_is_ids else 0

        def merit(at: int) -> tuple[int, int, bool]:
            found = find_samples(samples or [], candidates[at])
            return len({rows[0] for rows in found if rows}), len(set(samples or []) & set(candidates[at])), at == usual

        if (best := max(candidates, key=merit)) != 0:
            logger.info("Taking the sample ids from the column %r of %s", header[best], self.path.name)
        return best

    def _by_position(self, labels: list[str], samples: Sequence[str] | None) -> pd.DataFrame:
        if samples is not None and len(samples) != len(labels):
            raise InputError(
                f"{self.path} has {counted(len(labels), 'label')} for {counted(len(samples), 'sample')}. "
                "A CLS file has no ids, so it must list the samples of the expression matrix, in their order."
            )
        logger.info("%s has no ids: its labels go to the samples in their order", self.path.name)
        return pd.DataFrame({"class": labels}, index=samples).rename_axis("sample")


def _read_table(source: Source, sheet: str | None) -> Table:
    if source.format == Format.GEO_SERIES:
        return series_samples(source)
    if source.format == Format.GCT:
        return gct_samples(source)
    if source.format == Format.H5AD:
        return _of_frame(source.path, with_index_first(h5ad_observations(source)))
    if source.format == Format.PARQUET:
        return _of_frame(source.path, parquet_frame(source))
    table = table_from_rows(source.path, *rows_and_separator(source, sheet))
    if table.header[0] == firehose.CORNER:
        return table.transposed()
    # TCGA's own clinical files follow the header with other names for the columns, then their CDE ids.
    if len(table.rows) > 2 and table.ids[1].startswith("CDE_ID:"):
        table = replace(table, rows=table.rows[2:])
    _check_header(table)
    return table


def _of_frame(path: Path, frame: pd.DataFrame) -> Table:
    if frame.shape[1] < 2:
        raise InputError(f"{path} holds no variables of its samples. Give a sample table.")
    return table_under_header(path, "\t", list(map(str, frame.columns)), rows_of_cells(frame.astype(object).to_numpy()))


def _check_header(table: Table) -> None:
    echoed = set()
    for row in table.rows:
        cells = row.cells
        if cells == table.header:
            raise InputError(f"{table.path}, line {row.line}: the header appears a second time.")
        echoed |= set(compress(cells[1:], map(str.__eq__, table.header[1:], cells[1:])))
    # A heading that recurs below itself is a value, even if it is `case` or `patient`.
    if echoed and table.header[0] and not any(map(is_id_heading, set(table.header) - echoed)):
        raise missing_header(table)


def _parse_column(name: str, cells: tuple[str, ...], separator: str) -> pd.Series:
    present = [cell for cell in cells if cell.strip() not in MISSING]
    numbers = _as_numbers(present, separator)
    if numbers is None:
        labels = _merged_labels(name, present)
        return pd.Series([labels.get(cell, np.nan) for cell in cells])
    column = pd.Series([numbers.get(cell, np.nan) for cell in cells], dtype=np.float64)
    if present and all(number.is_integer() and abs(number) < 2**53 for number in numbers.values()):
        return column.astype("Int64" if column.hasnans else "int64")
    return column


def _as_numbers(cells: list[str], separator: str) -> dict[str, float] | None:
    """The number that each cell stands for, or None if one stands for no finite number."""
    if (marks := find_marks("\t".join(cells), separator)) is None:
        return None
    texts = {cell: marks.plain(cell).strip() for cell in set(cells)}
    if not all(NUMBER.fullmatch(text) and not CODE.fullmatch(text) for text in texts.values()):
        return None
    numbers = {cell: float(text) for cell, text in texts.items()}
    return numbers if np.isfinite(list(numbers.values())).all() else None


def _merged_labels(column: str, cells: list[str]) -> dict[str, str]:
    """For each cell, the most frequent spelling of its label."""
    spellings: dict[str, Counter[str]] = {}
    for cell in sorted(cells):
        spellings.setdefault(" ".join(unicodedata.normalize("NFKC", cell).split()).casefold(), Counter())[cell] += 1
    labels = {}
    for counts in spellings.values():
        label = counts.most_common(1)[0][0].strip()
        labels.update(dict.fromkeys(counts, label))
        if len(counts) > 1:
            others = (cell for cell in counts if cell != label)
            note_excluded("label", others, f"read as {label!r} in column {column!r}")
    return labels
