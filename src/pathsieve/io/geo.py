"""GEO series matrices, and the tables that give each probe its gene."""

import re
from collections.abc import Sequence
from pathlib import Path

from pathsieve.io.cells import MISSING, simplified
from pathsieve.io.delimited import Table, rows_and_separator, table_under_header
from pathsieve.io.rows import ROWS_INSPECTED, Row, row_of
from pathsieve.io.text import Format, Source
from pathsieve.messages import InputError, examples, logger

SEVERAL_GENES = "///"

_NO_GENE = MISSING | {"---"}
_PROBE_COLUMNS = ("id", "idref", "probesetid", "probeid", "probe")
_SAMPLE_FIELDS = re.compile(r"!Sample_(title|source_name_ch\d)")
# Simplified headings, best first.
_GENE_COLUMNS = (
    *("genesymbol", "symbol", "hgncsymbol", "hugosymbol", "prgenesymbol", "ilmngene", "geneassignment"),
    *("entrezgeneid", "entrezid", "geneid", "ensemblgeneid", "gene", "genename"),
)


def series_expression(source: Source) -> tuple[Table, Path | None]:
    """The table of values, and the platform's annotation file if it lies in the same folder."""
    rows, separator = rows_and_separator(source)
    marks = [at for at, row in enumerate(rows) if row.text.startswith("!series_matrix_table_")]
    if len(marks) != 2:
        raise InputError(f"{source.path} is a GEO series matrix without the end of its table. Is the file cut short?")
    body = rows[marks[0] + 1 : marks[1]]
    if len(body) < 2:
        raise InputError(
            f"{source.path} describes its samples, but the series holds no matrix, as is usual for RNA-seq. "
            "Take the expression from the supplementary files on its GEO page, and give this file as the sample table."
        )
    table = table_under_header(source.path, separator, body[0].cells[: body[0].filled_width], body[1:])
    beside = (source.path.with_name(f"{name}.annot{end}") for name in platforms_of(rows) for end in (".gz", ""))
    return table, next((path for path in beside if path.is_file()), None)


def platforms_of(rows: list[Row]) -> list[str]:
    cells = (cell for row in rows if row.text.startswith("!Sample_platform_id") for cell in row.cells)
    return sorted({cell for cell in cells if re.fullmatch(r"GPL\d+", cell)})


def series_samples(source: Source) -> Table:
    """Each characteristic goes by its own `key: value`, as the rows slide wherever a sample lacks one."""
    rows = [row for row in rows_and_separator(source)[0] if row.text.lstrip().startswith("!Sample_")]
    accessions = next((row for row in rows if row.cells[0] == "!Sample_geo_accession"), None)
    if accessions is None or accessions.filled_width < 2:
        raise InputError(f"{source.path} is a GEO series matrix that lists no samples. Is the file cut short?")
    ids = accessions.cells[1 : accessions.filled_width]
    headings: dict[str, str] = {}
    records: list[dict[str, str]] = [{} for _ in ids]
    for row in rows:
        field, *cells = row.cells
        is_characteristic = field.startswith("!Sample_characteristics")
        if not is_characteristic and not _SAMPLE_FIELDS.fullmatch(field):
            continue
        if len(cells) < len(ids):
            raise InputError(f"{source.path}, line {row.line}: {len(cells)} cells describe {len(ids)} samples.")
        for record, cell in zip(records, cells, strict=False):
            for key, value in _characteristics(field, cell) if is_characteristic else [(field[8:], cell)]:
                heading = headings.setdefault(key.casefold(), key)
                record[heading] = f"{record[heading]}; {value}" if record.get(heading, value) != value else value
    names = list(headings.values())
    described = zip(ids, records, strict=True)
    body = [row_of(accessions.line, [sample, *(own.get(name, "") for name in names)]) for sample, own in described]
    return Table(source.path, "\t", ["geo_accession", *names], body)


def genes_of_probes(path: Path, probes: Sequence[str]) -> list[str]:
    """Each probe's genes, joined by SEVERAL_GENES, from a GEO platform table, a .chip file or two columns."""
    source = Source(path, "a table of probes", Format.GEO_PLATFORM, Format.TEXT, Format.WORKBOOK)
    rows = [row for row in rows_and_separator(source)[0] if row.text[0] not in "#!^" and row.width > 1]
    probe_at, gene_at = _probe_and_gene_columns(path, rows)
    genes: dict[str, dict[str, None]] = {}
    for cells in (row.cells for row in rows if row.width > probe_at):
        listed = cells[gene_at].split(SEVERAL_GENES) if len(cells) > gene_at else []
        # Affymetrix writes each assignment as transcript // symbol // description.
        names = (entry.split("//")[:2][-1].strip() for entry in listed)
        genes.setdefault(cells[probe_at], {}).update(dict.fromkeys(name for name in names if name not in _NO_GENE))
    if not any(genes.get(probe) for probe in probes):
        raise InputError(
            f"{path} gives a gene to none of the probes. The expression data name {examples(probes, 3)}; "
            f"the table names {examples(list(genes)[1:], 3)}."
        )
    logger.info("Naming probes by their genes in %s", path)
    return [SEVERAL_GENES.join(genes.get(probe, ())) for probe in probes]


def _probe_and_gene_columns(path: Path, rows: list[Row]) -> tuple[int, int]:
    for row in rows[:ROWS_INSPECTED]:
        header = list(map(simplified, row.cells))
        probe_at = next((header.index(name) for name in _PROBE_COLUMNS if name in header), 0)
        if found := [header.index(name) for name in _GENE_COLUMNS if name in header and name != header[probe_at]]:
            return probe_at, found[0]
    if rows and all(row.filled_width <= 2 for row in rows):
        return 0, 1
    raise InputError(f"{path} has no column of genes, such as 'Gene Symbol', beside its column of probes.")


def _characteristics(field: str, cell: str) -> list[tuple[str, str]]:
    """Some series put all of a sample's pairs in one cell, between semicolons."""
    parts = [part for part in cell.split(";") if part.strip()]
    channel = "" if field.endswith("ch1") else field[field.rfind("_") :]
    pairs = []
    for part in parts if all(": " in part for part in parts) else [cell]:
        key, colon, value = (text.strip() for text in part.partition(":"))
        pairs.append((key + channel, value) if colon and key else ("characteristics" + channel, part.strip()))
    return pairs
