"""Read an expression matrix from delimited text."""

import re
from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from pathsieve.io.cells import is_id_heading, is_number
from pathsieve.io.delimited import Table, read_table, repeated, require_sample_ids
from pathsieve.io.text import unsupported_format
from pathsieve.io.values import parse_values
from pathsieve.messages import InputError, note_excluded

# These two match names in lower case, without punctuation.
ANNOTATION_COLUMN = re.compile(
    r"(gene|hugo|hgnc|entrez|entrezgene|ensembl|ensemblgene|externalgene|probe|probeset|transcript)?"
    r"(id|ids|symbol|name|title|description|biotype|length)"
    r"|gene|genetype|entrez|ensembl|chr|chrom|chromosome|seqnames|start|end|strand|width|cytoband"
    r"|(note|comment|remark)s?"
)
SAMPLE_HEADING = re.compile(r"(sample|patient|case|subject)(id|name|barcode)|patient|case|subject")

SUMMARY_ROW = re.compile(r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|(?i:(grand )?total|sum)")
# Files of one sample whose columns are measures, which would pass for samples.
MEASURE_COLUMNS = {
    "stranded_first": "a GDC STAR file for one sample",
    "EffectiveLength": "a Salmon file for one sample",
    "est_counts": "a kallisto file for one sample",
    "expected_count": "an RSEM file for one sample",
}


def read_expression(
    path: str | PathLike[str],
    *,
    samples: Collection[str] | None = None,
    genes: Collection[str] | None = None,
) -> pd.DataFrame:
    """Read a TSV or CSV matrix, gzipped or not, as a float64 DataFrame of samples x genes.

    Missing cells become NaN. A gene listed more than once gets its mean within each sample.

    Parameters
    ----------
    path
        The file. Genes are in rows, unless the ids below or a first cell such as `sample_id` say otherwise.
    samples, genes
        Ids known from elsewhere. They decide the orientation and never select rows or columns.
    """
    known_samples, known_genes = _as_text(samples), _as_text(genes)
    table = _without_annotation(read_table(Path(path)), keep=known_samples | known_genes)
    genes_in_rows = _has_genes_in_rows(table, known_samples, known_genes)
    table = _without_non_gene_rows(table) if genes_in_rows else _without_summary_columns(table)
    if not table.rows or len(table.header) < 2:
        raise InputError(f"{table.path} holds only annotation and summaries, and no expression values.")

    row_ids, column_ids = table.ids, table.header[1:]
    gene_ids, sample_ids = (row_ids, column_ids) if genes_in_rows else (column_ids, row_ids)
    _require_id_column(table)
    require_sample_ids(table.path, sample_ids)
    values = parse_values(table, genes_in_rows)
    by_gene = pd.DataFrame(values if genes_in_rows else values.T, gene_ids, sample_ids, copy=False)
    if twice := repeated(gene_ids):
        note_excluded("gene", twice, "listed more than once (averaged within each sample)")
        by_gene = by_gene.groupby(level=0, sort=False).mean()
    return by_gene.T


def _as_text(ids: Collection[str] | None) -> set[str]:
    return set() if ids is None else set(map(str, ids))


def _simplified(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _without_annotation(table: Table, keep: set[str]) -> Table:
    for name, kind in MEASURE_COLUMNS.items():
        if name in table.header:
            raise unsupported_format(table.path, kind)
    annotation = {
        position: name
        for position, name in enumerate(table.header[1:], start=1)
        if ANNOTATION_COLUMN.fullmatch(_simplified(name)) and name not in keep
    }
    note_excluded("column", annotation.values(), "left out (annotation)")
    return table.without_columns(annotation)


def _has_genes_in_rows(table: Table, samples: set[str], genes: set[str]) -> bool:
    row_ids, column_ids = set(table.ids), set(table.header[1:])
    for_rows = len(genes & row_ids) + len(samples & column_ids)
    for_columns = len(genes & column_ids) + len(samples & row_ids)
    if for_rows != for_columns:
        return for_rows > for_columns
    # A plain `sample` says nothing: UCSC Xena puts it above its column of genes.
    return not SAMPLE_HEADING.fullmatch(_simplified(table.header[0]))


def _without_non_gene_rows(table: Table) -> Table:
    rows = list(zip(table.ids, table.rows, strict=True))
    summaries = [gene for gene, _ in rows if SUMMARY_ROW.fullmatch(gene)]
    note_excluded("row", summaries, "left out (a summary, not a gene)")
    unnamed = (f"{table.path.name}:{row.line}" for gene, row in rows if not gene)
    note_excluded("row", unnamed, "left out (no gene id)")
    return replace(table, rows=[row for gene, row in rows if gene and gene not in summaries])


def _without_summary_columns(table: Table) -> Table:
    names = enumerate(table.header[1:], start=1)
    summaries = {position: name for position, name in names if SUMMARY_ROW.fullmatch(name)}
    note_excluded("column", summaries.values(), "left out (a summary, not a gene)")
    return table.without_columns(summaries)


def _require_id_column(table: Table) -> None:
    corner = table.header[0]
    if corner and not is_id_heading(corner) and all(map(is_number, table.ids)):
        raise InputError(
            f"{table.path}: the first column, {corner!r}, holds numbers where ids are expected. "
            "Put the ids first, or call this column 'id' if it holds them."
        )
