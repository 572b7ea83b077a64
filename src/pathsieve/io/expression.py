"""Read an expression matrix, in any of its formats."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pathsieve.domain.columns import average_repeats, is_anndata, numbers_of, require_size
from pathsieve.io.binary import annotated_frame, cell_text, h5ad_frame, parquet_frame
from pathsieve.io.counts import one_sample, read_folder
from pathsieve.io.dates import restored_symbols
from pathsieve.io.delimited import Table, rows_and_separator, table_from_rows
from pathsieve.io.firehose import is_firehose, one_measure
from pathsieve.io.gct import gct_expression
from pathsieve.io.geo import SEVERAL_GENES, genes_of_probes, series_expression
from pathsieve.io.layout import Known, Layout, find_layout
from pathsieve.io.text import Format, Source
from pathsieve.io.values import parse_values
from pathsieve.messages import InputError, note_excluded

_FORMATS = (Format.TEXT, Format.WORKBOOK, Format.PARQUET, Format.H5AD, Format.GCT, Format.GEO_SERIES)


class Matrix(NamedTuple):
    X: pd.DataFrame  # samples x genes
    format: str
    genes_in_rows: bool
    probes: Path | None = None  # a table of probes that came with the file


def read_expression(
    path: str | PathLike[str] | Any,
    *,
    samples: Collection[str] | None = None,
    genes: Collection[str] | None = None,
    probes: str | PathLike[str] | None = None,
    gene_column: str | None = None,
    sheet: str | None = None,
    layer: str | None = None,
) -> pd.DataFrame:
    """Read an expression matrix as a float64 DataFrame of samples x genes.

    Missing cells become NaN. A gene listed more than once gets its mean within each sample.

    Parameters
    ----------
    path
        Delimited text, a workbook, Parquet, h5ad, GCT, a GEO series matrix, a folder with a file of counts for each
        sample, or an AnnData object.
    samples, genes
        Ids known from elsewhere. They decide the orientation and never select rows or columns.
    probes
        A GEO platform table or a .chip file. Probes take their gene's name; those of several genes are left out.
    gene_column
        The column that names the genes, where it is not the first.
    sheet, layer
        The sheet of a workbook that has several, and the layer of an AnnData to read in place of X.
    """
    return read_matrix(path, samples, genes, probes, gene_column, sheet, layer).X


def read_matrix(
    path: str | PathLike[str] | Any,
    samples: Collection[str] | None,
    genes: Collection[str] | None,
    probes: str | PathLike[str] | None,
    gene_column: str | None,
    sheet: str | None,
    layer: str | None,
) -> Matrix:
    known = Known(_as_text(samples), _as_text(genes), gene_column)
    if is_anndata(path):
        matrix = _of_values(Path("AnnData"), "AnnData", annotated_frame(path, layer, gene_column), False)
    elif Path(path).is_dir():
        matrix = _of_values(Path(path), *read_folder(Path(path), gene_column), True)
    else:
        matrix = _read_file(Source(Path(path), "an expression matrix", *_FORMATS), known, sheet, layer)
    return matrix._replace(X=_with_gene_names(path, matrix.X.T, probes or matrix.probes).T)


def _as_text(ids: Collection[str] | None) -> set[str]:
    return set() if ids is None else set(map(str, ids))


def _read_file(source: Source, known: Known, sheet: str | None, layer: str | None) -> Matrix:
    path, kind, probes = source.path, str(source.format), None
    if layer is not None and source.format != Format.H5AD:
        raise InputError(f"{path} is {kind}, which has no layers.")
    if source.format == Format.H5AD:
        return _of_values(path, kind, h5ad_frame(source, layer, known.gene_column), False)
    if source.format == Format.PARQUET:
        return _of_frame(path, kind, parquet_frame(source), known)
    if source.format == Format.GCT:
        table, annotation = gct_expression(source)
        known = known._replace(annotation=annotation, genes_in_rows=True)
    elif source.format == Format.GEO_SERIES:
        table, probes = series_expression(source)
        known = known._replace(genes_in_rows=True)
    else:
        kind, table = _read_table(source, sheet, known.gene_column)
    require_size(path, len(table.rows), len(table.header) - 1)
    layout = find_layout(path, table.header, table.column, [row.line for row in table.rows], known)
    table = _only_values(table, layout)
    return _matrix(parse_values(table, layout.genes_in_rows), layout, kind)._replace(probes=probes)


def _read_table(source: Source, sheet: str | None, gene_column: str | None) -> tuple[str, Table]:
    rows, separator = rows_and_separator(source, sheet)
    if found := one_sample(source.path, rows, separator, gene_column):
        return found
    table = table_from_rows(source.path, rows, separator)
    if is_firehose(table):
        return "a Firehose matrix", one_measure(table)
    return "featureCounts output" if rows[0].text.startswith("# Program:featureCounts") else source.format, table


def _only_values(table: Table, layout: Layout) -> Table:
    """The ids, then the values."""
    if len(layout.rows) < len(table.rows):
        table = replace(table, rows=[table.rows[at] for at in layout.rows])
    if layout.columns == list(range(1, len(table.header))) and table.ids == layout.row_ids:
        return table
    return table.with_ids(layout.row_ids, layout.columns)


def _of_values(path: Path, kind: str, values: pd.DataFrame, genes_in_rows: bool) -> Matrix:
    """From a frame that has its ids on both axes."""
    header, ids = ["", *map(str, values.columns)], list(map(str, values.index))
    layout = find_layout(path, header, lambda _: ids, range(1, len(ids) + 1), Known(genes_in_rows=genes_in_rows))
    return _matrix(_numbers(path, values, layout, first_column=1), layout, kind)


def _of_frame(path: Path, kind: str, frame: pd.DataFrame, known: Known) -> Matrix:
    if frame.shape[1] < 2 or frame.empty:
        raise InputError(f"{path} holds no table: it needs a column of ids and a column of values.")

    def column(position: int) -> list[str]:
        return [cell_text(cell).strip() for cell in frame.iloc[:, position]]

    layout = find_layout(path, list(frame.columns), column, range(1, len(frame) + 1), known)
    return _matrix(_numbers(path, frame, layout), layout, kind)


def _numbers(path: Path, frame: pd.DataFrame, layout: Layout, first_column: int = 0) -> np.ndarray:
    if (len(layout.rows), len(layout.columns)) != frame.shape:
        frame = frame.iloc[layout.rows, np.array(layout.columns) - first_column]
    by_sample = (frame.T if layout.genes_in_rows else frame).copy(deep=False)
    by_sample.index, by_sample.columns = layout.samples, layout.genes
    try:
        values = numbers_of(by_sample, by_sample.columns)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return values if layout.genes_in_rows else values.T


def _matrix(values: np.ndarray, layout: Layout, kind: str) -> Matrix:
    X = pd.DataFrame(values.T if layout.genes_in_rows else values, layout.samples, layout.genes, copy=False)
    return Matrix(X, kind, layout.genes_in_rows)


def _with_gene_names(path: object, by_gene: pd.DataFrame, probes: str | PathLike[str] | None) -> pd.DataFrame:
    given = by_gene.index.tolist()
    names = given if probes is None else genes_of_probes(Path(probes), given)
    restored, unclear = restored_symbols(names)
    two_genes = {name for name, count in Counter(names).items() if count > 1} & unclear if unclear else set()
    kept = np.ones(len(names), dtype=bool)
    for reason, fails in [
        ("a probe without a gene", [not name for name in names]),
        ("a probe of several genes", [SEVERAL_GENES in name for name in names]),
        ("the Y chromosome's copy of a gene", [name.endswith("_PAR_Y") for name in names]),
        ("one date for different genes", [name in two_genes for name in names]),
    ]:
        note_excluded("row", (given[at] for at in np.flatnonzero(fails)), f"left out ({reason})")
        kept &= ~np.array(fails)
    if not kept.any():
        raise InputError(f"{path} has no row that stands for one gene.")
    by_gene.index = pd.Index([restored.get(name, name) for name in names])
    return average_repeats(by_gene if kept.all() else by_gene[kept])
