"""Read gene sets from GMT, GMX, a table of sets and genes, or a bundled collection."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import zip_longest
from os import PathLike
from pathlib import Path

from pathsieve.domain.gene_ids import share_of_genes
from pathsieve.domain.gene_sets import GeneSets, require_few_sets
from pathsieve.io.binary import sheet_rows
from pathsieve.io.cells import is_id_heading, is_number, simplified
from pathsieve.io.dates import restored_symbols
from pathsieve.io.example import DATA_FOLDER
from pathsieve.io.rows import Row, ragged_rows, row_of
from pathsieve.io.text import Format, Source
from pathsieve.messages import InputError, logger, note_excluded, warn

BUNDLED = ("hallmark", "reactome", "go-cc", "go-bp")

GMT_LAYOUT = "Each line of a GMT file holds a set's name, a description and its genes, separated by tabs."

# These two match simplified headings.
_SET_HEADING = re.compile(r"(gs|(gene)?set|pathway|term|module|signature|category|group|source|ont)s?(name|id)?")
_GENE_HEADING = re.compile(r"(gene|member|target)s?(id|name|symbol)?|(hgnc|hugo)?symbol|(entrez|ensembl)(gene)?(id)?")


def read_gene_sets(source: str | PathLike[str], *, sheet: str | None = None) -> GeneSets:
    """Read `hallmark`, `reactome`, `go-cc` or `go-bp` (MSigDB 7.5.1), or a file.

    The file is GMT, GMX, or a table with a row for each gene of each set. `sheet` chooses within a workbook.
    """
    if source in BUNDLED:
        return _read_bundled(source)
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path} does not exist, and is no bundled collection ({', '.join(BUNDLED)}).")
    rows = _read_rows(path, sheet)
    suffixes = set(map(str.lower, path.suffixes))
    if ".gmx" in suffixes or (".gmt" not in suffixes and _is_gmx(rows)):
        sets = _of_gmt(path, _transposed(rows))
    elif ".gmt" not in suffixes and (pairs := _as_pairs(rows)):
        sets = _of_pairs(path, pairs)
    else:
        sets = _of_gmt(path, rows)
    restored, _ = restored_symbols(sorted(set().union(*sets.values())))
    return GeneSets({name: [restored.get(gene, gene) for gene in genes] for name, genes in sets.items()})


@cache
def _read_bundled(name: str) -> GeneSets:
    path = DATA_FOLDER / f"{name}.gmt.gz"
    return GeneSets(_of_gmt(path, _read_rows(path, None)))


def _read_rows(path: Path, sheet: str | None) -> list[Row]:
    source = Source(path, "gene sets", Format.TEXT, Format.WORKBOOK)
    rows = sheet_rows(source, sheet) if source.format == Format.WORKBOOK else ragged_rows(path, source.take_lines())
    return [row for row in rows if not row.text.lstrip().startswith("#")]


def _is_gmx(rows: list[Row]) -> bool:
    """Whether the second row is all descriptions: `na` throughout, or addresses."""
    cells = rows[1].cells[: rows[1].filled_width] if len(rows) > 2 else []
    return len(cells) > 1 and (set(cells) == {"na"} or all(cell.startswith("http") for cell in cells))


def _transposed(rows: list[Row]) -> list[Row]:
    rows = rows[next((at for at, row in enumerate(rows) if row.filled_width > 1), 0) :]
    cells = [row.cells for row in rows]
    if len(rows) > 1 and rows[1].line > rows[0].line + 1 and len(set(cells[1]) - {""}) > 1:
        cells.insert(1, [])  # The descriptions were a blank row.
    return [row_of(rows[0].line, column) for column in zip_longest(*cells, fillvalue="") if any(column)]


def _as_pairs(rows: list[Row]) -> list[tuple[str, str]] | None:
    """The set and the gene of each row, if the rows are such a table."""
    rows = rows[next((at for at, row in enumerate(rows) if row.filled_width > 1), len(rows)) :]
    if not rows:
        return None
    header = list(map(simplified, rows[0].cells))
    set_at = next((at for at, name in enumerate(header) if _SET_HEADING.fullmatch(name)), None)
    gene_at = next((at for at, name in enumerate(header) if _GENE_HEADING.fullmatch(name)), None)
    is_narrow = all(row.filled_width <= 2 for row in rows)
    if not is_narrow and (set_at is None or gene_at is None):
        return None
    has_header = set_at is not None or gene_at is not None
    cells = [row.cells + [""] * len(header) for row in rows[has_header:]]
    if gene_at is None:
        gene_at = 1 - set_at if set_at is not None else _gene_column([[row[at] for row in cells] for at in (0, 1)])
    return [(row[1 - gene_at if set_at is None else set_at], row[gene_at]) for row in cells]


def _gene_column(columns: list[list[str]]) -> int:
    """Without a header: the column of known genes or, failing that, the one with more distinct names."""
    distinct = [sorted(set(column)) for column in columns]
    first, second = ((share_of_genes(names) > 0.5, len(names)) for names in distinct)
    position = 0 if first > second else 1
    logger.info("Taking the genes from column %d, and the names of their sets from the other", position + 1)
    return position


def _of_pairs(path: Path, pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    members: dict[str, list[str]] = {}
    for name, cell in pairs:
        if cell and not name:
            raise InputError(f"{path}: the gene {cell!r} has no set. Name the set on every row.")
        members.setdefault(name, []).extend(re.findall(r"[^\s,;]+", cell) if not is_number(cell) else [cell])
    return _of_gmt(path, [row_of(0, [name, "", *genes]) for name, genes in members.items()])


def _of_gmt(path: Path, rows: list[Row]) -> dict[str, set[str]]:
    require_few_sets(path, len(rows))
    sets: dict[str, set[str]] = {}
    descriptions, empty, with_repeats = [], [], []
    for row in rows:
        cells = row.cells
        name, genes = cells[0], list(filter(None, cells[2:]))
        if not genes:
            empty.append(name)
            continue
        if not sets and is_id_heading(name):
            raise InputError(f"{path} starts with the header of a table, not with a set. {GMT_LAYOUT}")
        if not name:
            raise InputError(f"{path}, line {row.line}: the set has no name. {GMT_LAYOUT}")
        members = set(genes)
        if len(members) < len(genes) or name in sets:
            with_repeats.append(name)
        if sets.setdefault(name, members) != members:
            raise InputError(f"{path}, line {row.line}: a second, different set is called {name!r}.")
        descriptions.append(cells[1])
    _check_layout(path, set().union(*sets.values()), descriptions)
    note_excluded("gene set", empty, "left out (no genes)")
    note_excluded("gene set", with_repeats, "with repeated genes (each kept once)")
    return sets


def _check_layout(path: Path, genes: set[str], descriptions: list[str]) -> None:
    if not genes:
        raise InputError(f"{path} holds no gene sets. {GMT_LAYOUT}")
    if 2 * sum(is_number(gene) and not gene.isdigit() for gene in genes) > len(genes):
        raise InputError(f"{path} holds measurements, not gene sets. {GMT_LAYOUT}")
    if 2 * sum(description in genes for description in descriptions) > len(descriptions):
        warn(f"In {path}, most descriptions look like genes; they are not read as members. {GMT_LAYOUT}")
