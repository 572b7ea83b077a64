"""Find, from names alone, where a table keeps its ids, its genes and its samples."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from pathsieve.domain.gene_ids import share_of_genes
from pathsieve.domain.sample_ids import barcode, loose_id
from pathsieve.io.cells import TOTAL, counts_rows, is_id_heading, is_number, simplified
from pathsieve.io.delimited import position_of, require_sample_ids
from pathsieve.messages import InputError, note_excluded

# These two match simplified names.
_ANNOTATION = re.compile(
    r"(gene|hugo|hgnc|entrez|entrezgene|ensembl|ensemblgene|externalgene|probe|probeset|transcript)?"
    r"(id|ids|symbol|name|title|description|biotype|length)"
    r"|gene|genetype|entrez|ensembl|chr|chrom|chromosome|seqnames|start|end|strand|width|cytoband"
    r"|(note|comment|remark)s?"
)
_SAMPLE_HEADING = re.compile(r"(sample|patient|case|subject)(id|name|barcode)|patient|case|subject")

_SUMMARY = re.compile(rf"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|{TOTAL.pattern}")
_SUMMARY_REASON = "left out (a summary, not a gene or sample)"


class Known(NamedTuple):
    """What is known of a matrix from elsewhere."""

    samples: Collection[str] = ()
    genes: Collection[str] = ()
    gene_column: str | None = None
    annotation: Collection[str] = ()
    genes_in_rows: bool | None = None


class Layout(NamedTuple):
    """The positions of the values, and their ids."""

    rows: list[int]
    columns: list[int]
    genes: list[str]
    samples: list[str]
    genes_in_rows: bool

    @property
    def row_ids(self) -> list[str]:
        return self.genes if self.genes_in_rows else self.samples


def find_layout(
    path: Path, header: list[str], column: Callable[[int], list[str]], lines: Sequence[int], known: Known
) -> Layout:
    """`column` gives the cells at a position of the header, and `lines` the number of each row."""
    id_column, left_out = _id_column(path, header, column, known)
    annotation = {
        at: name
        for at, name in enumerate(header)
        if at != id_column
        and (name in known.annotation or _ANNOTATION.fullmatch(simplified(name)) or at in left_out)
        and name not in known.samples
        and name not in known.genes
    }
    note_excluded("column", annotation.values(), "left out (annotation)")
    columns = {at: name for at, name in enumerate(header) if at != id_column and at not in annotation}
    rows = dict(enumerate(column(id_column)))
    genes_in_rows = _has_genes_in_rows(header[id_column], list(rows.values()), list(columns.values()), known)
    for kind, names in [("row", rows), ("column", columns)]:
        summaries = [at for at, name in names.items() if _SUMMARY.fullmatch(name) and name not in known.samples]
        note_excluded(kind, [names.pop(at) for at in summaries], _SUMMARY_REASON)
    genes, samples = (rows, columns) if genes_in_rows else (columns, rows)
    unnamed = [at for at, name in genes.items() if not name]
    places = (f"{path.name}:{lines[at] if genes_in_rows else at + 1}" for at in unnamed)
    note_excluded("row" if genes_in_rows else "column", places, "left out (no gene id)")
    for at in unnamed:
        del genes[at]
    if not rows or not columns:
        raise InputError(f"{path} holds only annotation and summaries, and no expression values.")
    require_sample_ids(path, list(samples.values()))
    return Layout(list(rows), list(columns), list(genes.values()), list(samples.values()), genes_in_rows)


def _id_column(path: Path, header: list[str], column: Callable[[int], list[str]], known: Known) -> tuple[int, set[int]]:
    """The first column, unless it plainly holds something else. Also the columns that are thereby no values."""
    corner, cells = header[0], column(0)
    is_named_as_ids = not corner or is_id_heading(corner)
    has_values = not is_named_as_ids and not counts_rows(cells) and all(is_number(cell) or not cell for cell in cells)
    left_out = set() if has_values else {0}
    if known.gene_column is not None:
        return position_of(known.gene_column, header, path), left_out
    if has_values or counts_rows(cells) or (not is_named_as_ids and _ANNOTATION.fullmatch(simplified(corner))):
        for at, name in enumerate(header[1:], start=1):
            if is_id_heading(name):
                return at, left_out
    if not is_named_as_ids and all(map(is_number, cells)):
        raise InputError(
            f"{path}: the first column, {corner!r}, holds numbers where ids are expected. "
            "Put the ids first, or call this column 'id' if it holds them."
        )
    return 0, set()


def _has_genes_in_rows(corner: str, rows: list[str], columns: list[str], known: Known) -> bool:
    if known.genes_in_rows is not None:
        return known.genes_in_rows

    def overlap(genes: list[str], samples: list[str]) -> float:
        """As shares of each side, so that a few numbers that are also Entrez ids count for little."""
        found = sum(gene in known.genes for gene in genes), sum(sample in known.samples for sample in samples)
        return found[0] / max(len(genes), 1) + found[1] / max(len(samples), 1)

    if (for_rows := overlap(rows, columns)) != (for_columns := overlap(columns, rows)):
        return for_rows > for_columns
    samples = set(map(loose_id, known.samples))
    in_rows, in_columns = (
        sum(bool(barcode(name)) or loose_id(name) in samples for name in names[:100]) for names in (rows, columns)
    )
    if in_rows != in_columns:
        return in_columns > in_rows
    # A plain `sample` says nothing: UCSC Xena puts it above its column of genes.
    if _SAMPLE_HEADING.fullmatch(simplified(corner)):
        return False
    return len(rows) >= len(columns) or not share_of_genes(columns) > 0.5 > share_of_genes(rows)
