"""Workbooks, Parquet and h5ad, through the libraries of the `formats` extra."""

import datetime
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from pathsieve.domain.columns import anndata_frame, require_size
from pathsieve.io.rows import Row, row_of
from pathsieve.io.text import Source, require_unpacked_size
from pathsieve.messages import InputError, examples, logger

_ABOUT_THE_DATA = re.compile(
    r"read\W?me|legends?|notes?|about|contents|index|description|(data\W?)?dictionary|key|cover", re.IGNORECASE
)


def sheet_rows(source: Source, sheet: str | None) -> list[Row]:
    """The rows of the named sheet, or of the only one that holds data."""
    with _library_errors(source):
        from python_calamine import CalamineWorkbook

        if source.content.startswith(b"PK"):
            members = zipfile.ZipFile(io.BytesIO(source.content)).infolist()
            if not any(member.filename.startswith(("xl/", "content.xml")) for member in members):
                raise InputError(f"{source.path} is a zip archive, not a workbook. Unpack it.")
            require_unpacked_size(source.path, len(source.content), sum(member.file_size for member in members))
        with CalamineWorkbook.from_filelike(io.BytesIO(source.content)) as workbook:
            cells = workbook.get_sheet_by_name(_choose_sheet(source, workbook, sheet)).to_python()
    return rows_of_cells(cells)


def rows_of_cells(cells: Iterable[Iterable[object]]) -> list[Row]:
    rows = (row_of(number, map(cell_text, row)) for number, row in enumerate(cells, start=1))
    return [row for row in rows if row.text.strip()]


def cell_text(cell: Any) -> str:
    """A typed cell, as a text file would have it."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell)
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def parquet_frame(source: Source) -> pd.DataFrame:
    """The table with text for column names. An index that holds ids becomes the first column."""
    with _library_errors(source):
        from pyarrow import BufferReader, parquet

        file = parquet.ParquetFile(BufferReader(source.content))
        require_size(source.path, file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas().rename(columns=str)
        if frame.index.name is None and frame.index.dtype.kind == "i" and "O" in {t.kind for t in frame.dtypes}:
            return frame  # The index is what a filter left of the row numbers.
        return frame if frame.index.equals(pd.RangeIndex(len(frame))) else with_index_first(frame)


def with_index_first(frame: pd.DataFrame) -> pd.DataFrame:
    names = ["" if name is None else str(name) for name in frame.index.names]
    return pd.concat([frame.index.to_frame().set_axis(names, axis=1), frame], axis=1)


def h5ad_observations(source: Source) -> pd.DataFrame:
    with _h5ad(source) as (file, anndata):
        return anndata.io.read_elem(file["obs"])


def h5ad_frame(source: Source, layer: str | None, gene_column: str | None) -> pd.DataFrame:
    """Samples x genes. Only the matrix that is asked for is read."""
    with _h5ad(source) as (file, anndata):
        data = anndata.AnnData(**{part: anndata.io.read_elem(file[part]) for part in ("obs", "var")})
        require_size(source.path, *data.shape)
        key, layers = "X" if layer is None else f"layers/{layer}", list(file.get("layers", []))
        if key not in file:
            raise InputError(f"{source.path} has no {key}. Its layers are: {examples(layers, 20) or 'none'}.")
        data.X = anndata.io.read_elem(file[key])
        return annotated_frame(data, None, gene_column)


def annotated_frame(data: Any, layer: str | None, gene_column: str | None) -> pd.DataFrame:
    frame = anndata_frame(data, layer)
    if gene_column is None:
        return frame
    if gene_column not in data.var:
        raise InputError(f"The AnnData's var has no column {gene_column!r}. It has {examples(data.var, 20)}.")
    return frame.set_axis(list(map(cell_text, data.var[gene_column])), axis=1)


def _choose_sheet(source: Source, workbook: Any, sheet: str | None) -> str:
    names = workbook.sheet_names
    if sheet is not None:
        if sheet not in names:
            raise InputError(f"{source.path} has no sheet {sheet!r}. It has {examples(names, 20)}.")
        return sheet
    if len(names) == 1:
        return names[0]
    filled = [name for name in names if workbook.get_sheet_by_name(name).width > 1]
    candidates = [name for name in filled if not _ABOUT_THE_DATA.fullmatch(name.strip())] or filled or names
    if len(candidates) != 1:
        raise InputError(
            f"{source.path} has several sheets: {examples(candidates, 20)}. "
            "Choose with --sheet for samples or --expression-sheet for expression (sheet= in Python)."
        )
    logger.info("Reading the sheet %r of %s", candidates[0], source.path.name)
    return candidates[0]


@contextmanager
def _h5ad(source: Source) -> Iterator[tuple[Any, Any]]:
    with _library_errors(source):
        import anndata
        import h5py

        with h5py.File(io.BytesIO(source.content)) as file:
            if "obs" not in file or "var" not in file:
                raise InputError(f"{source.path} is an HDF5 file, but not AnnData: it lacks obs or var.")
            yield file, anndata


@contextmanager
def _library_errors(source: Source) -> Iterator[None]:
    try:
        # The libraries' own warnings are about their programming interfaces, or repeat our checks.
        with warnings.catch_warnings(action="ignore"):
            yield
    except ImportError:
        raise InputError(f"{source.path} is {source.format}, which needs pathsieve's formats extra.") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # They raise any type on a damaged file.
        raise InputError(f"{source.path} starts as {source.format}, but is damaged: {error}") from None
