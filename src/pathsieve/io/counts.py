"""Files of one sample each, as the GDC and the quantifiers write them, alone or in a folder."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathsieve.domain.columns import require_size
from pathsieve.domain.gene_ids import ENSEMBL
from pathsieve.domain.sample_ids import barcode, without_file_ending
from pathsieve.io.cells import is_id_heading, is_number, simplified
from pathsieve.io.delimited import Table, position_of, read_table, rows_and_separator, table_under_header
from pathsieve.io.rows import Row
from pathsieve.io.text import Format, Source
from pathsieve.io.values import parse_values
from pathsieve.messages import InputError, examples, logger, note_excluded, note_progress

# For each format, in simplified names: a column that gives it away, and the one that is read.
_MEASURES = {
    "GDC STAR counts (unstranded)": ("strandedfirst", "unstranded"),
    "Salmon counts": ("effectivelength", "numreads"),
    "kallisto counts": ("efflength", "estcounts"),
    "RSEM counts": ("effectivelength", "expectedcount"),
}
_TITLE_ROWS, _MOST_MEASURES = 10, 30
_DATA_FILE = re.compile(r"[^.].*\.(tsv|txt|csv|tab|counts?|results|sf)(\.gz)?", re.IGNORECASE)
_SAMPLE_SHEET = "gdc_sample_sheet*.tsv"


def one_sample(path: Path, rows: list[Row], separator: str, gene_column: str | None) -> tuple[str, Table] | None:
    """The format, and a table of genes and their counts; None if the rows are not those of one sample."""
    if (found := _named_measure(path, rows, gene_column) or _without_header(rows)) is None:
        return None
    kind, first, start, genes, counts = found
    whole = table_under_header(path, separator, first, rows[start:])
    cells = ((row.line, row.text.split("\t")) for row in whole.rows)
    body = [Row(line, f"{row[genes]}\t{row[counts]}") for line, row in cells]
    return kind, Table(path, separator, [gene_column or "gene", _sample_name(path)], body)


class _Columns(NamedTuple):
    kind: str
    names: list[str]
    first_row: int
    genes: int
    counts: int


def _named_measure(path: Path, rows: list[Row], gene_column: str | None) -> _Columns | None:
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        if row.width > _MOST_MEASURES:
            return None
        header = row.cells[: row.filled_width]
        names = list(map(simplified, header))
        for kind, (telling, measure) in _MEASURES.items():
            if telling in names and measure in names:
                genes = names.index("geneid") if "geneid" in names else 0
                genes = genes if gene_column is None else position_of(gene_column, header, path)
                return _Columns(kind, header, at + 1, genes, names.index(measure))
    return None


def _without_header(rows: list[Row]) -> _Columns | None:
    below_titles = (at for at, row in enumerate(rows) if row.filled_width > 1 or ENSEMBL.fullmatch(row.cells[0]))
    if (at := next((at for at in below_titles if rows[at].text[0] != "#"), None)) is None:
        return None
    gene, width = rows[at].cells[0], max(rows[at].filled_width, 2)
    is_data = ENSEMBL.fullmatch(gene) or (gene and not is_id_heading(gene) and is_number(rows[at].cells[1]))
    if gene == "N_unmapped" and width == 4:
        kind = "STAR counts (unstranded)"
    elif width == 2 and is_data and rows[-1].text.startswith("__"):
        kind = "HTSeq counts"
    elif width == 2 and ENSEMBL.fullmatch(gene):
        kind = "two columns without a header"
    else:
        return None
    return _Columns(kind, [""] * width, at, 0, 1)


def read_folder(folder: Path, gene_column: str | None) -> tuple[str, pd.DataFrame]:
    """The format, and genes x samples, from the files at any depth in a folder."""
    paths = sorted(path for path in folder.rglob("*") if _DATA_FILE.fullmatch(path.name) and path.is_file())
    first: tuple[str, Table] | None = None
    columns: dict[Path, np.ndarray] = {}
    own_names, skipped = {}, []
    for done, path in enumerate(paths):
        note_progress("Reading samples", done, len(paths))
        source = Source(path, "the counts of one sample", Format.TEXT)
        if (found := one_sample(path, *rows_and_separator(source), gene_column)) is None:
            skipped.append(path.relative_to(folder))
            continue
        first = first or found
        require_size(folder, len(first[1].rows), len(columns) + 1)
        columns[path], own_names[path] = _in_order_of(first, found), found[1].header[1]
    note_progress("Reading samples", len(paths), len(paths))
    if first is None:
        raise InputError(f"{folder} is a folder with no files of STAR, HTSeq, Salmon, kallisto or RSEM counts.")
    note_excluded("file", skipped, "skipped (not the counts of one sample)")
    names = _named_by_sheet(folder, own_names)
    values = np.array([columns.pop(path) for path in names]).T
    return f"a folder of {first[0]}", pd.DataFrame(values, first[1].ids, list(names.values()), copy=False)


def _sample_name(path: Path) -> str:
    """Some programs give every sample's file the same name, in a folder of its own."""
    name = without_file_ending(path.name)
    is_generic = name in ("quant", "abundance") or name.startswith(("ReadsPerGene.", "counts."))
    return path.absolute().parent.name if is_generic else name


def _in_order_of(first: tuple[str, Table], other: tuple[str, Table]) -> np.ndarray:
    (first_kind, reference), (kind, table) = first, other
    if kind != first_kind:
        raise InputError(f"{reference.path} is {first_kind}, but {table.path} is {kind}. Keep one kind in the folder.")
    values = parse_values(table, genes_in_rows=True)[:, 0]
    if table.ids == reference.ids:
        return values
    if sorted(table.ids) != sorted(reference.ids):
        odd = Counter(table.ids) - Counter(reference.ids) | Counter(reference.ids) - Counter(table.ids)
        raise InputError(
            f"{reference.path} and {table.path} differ in their genes: {examples(odd, 3)}. "
            "Is one cut short, or made with another annotation?"
        )
    return values[np.argsort(table.ids, kind="stable")][np.argsort(np.argsort(reference.ids, kind="stable"))]


def _named_by_sheet(folder: Path, names: dict[Path, str]) -> dict[Path, str]:
    """The GDC calls its files by random ids; its sample sheet, in the folder or beside it, has the barcodes."""
    samples: dict[str, str] = {}
    for path in sorted(folder.glob(_SAMPLE_SHEET)) or sorted(folder.absolute().parent.glob(_SAMPLE_SHEET)):
        sheet = read_table(path)
        files, ids = (sheet.column(position_of(name, sheet.header, path)) for name in ("File Name", "Sample ID"))
        samples |= dict(zip(map(without_file_ending, files), ids, strict=True))
        logger.info("Naming samples by %s", path)
    renamed, seen, repeats = {}, set(), []
    for path, name in sorted(names.items(), key=lambda item: item[1]):
        sample = samples.get(name, name)
        if name in samples and barcode(sample) and sample in seen:
            repeats.append(path.name)
        else:
            renamed[path] = sample
            seen.add(sample)
    note_excluded("file", repeats, "left out (a further aliquot of the same sample)")
    return dict(sorted(renamed.items(), key=lambda item: item[1]))
