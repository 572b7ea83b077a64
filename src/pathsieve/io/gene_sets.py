"""Read gene sets from a GMT file or a bundled collection."""

from functools import cache
from os import PathLike
from pathlib import Path

from pathsieve.domain.gene_sets import GeneSets
from pathsieve.io.cells import is_id_heading, is_number
from pathsieve.io.example import DATA_FOLDER
from pathsieve.io.rows import split_rows
from pathsieve.io.text import read_lines, unsupported_format
from pathsieve.messages import InputError, note_excluded, warn

BUNDLED = ("hallmark", "reactome", "go-cc", "go-bp")

GMT_LAYOUT = "Each line of a GMT file holds a set's name, a description and its genes, separated by tabs."


def read_gene_sets(source: str | PathLike[str]) -> GeneSets:
    """Read `hallmark`, `reactome`, `go-cc` or `go-bp` (MSigDB 7.5.1), or a GMT file, gzipped or not."""
    if source in BUNDLED:
        return _read_bundled(source)
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path} does not exist, and is no bundled collection ({', '.join(BUNDLED)}).")
    if ".gmx" in map(str.lower, path.suffixes):
        raise unsupported_format(path, "a GMX file")
    return _read_gmt(path)


@cache
def _read_bundled(name: str) -> GeneSets:
    return _read_gmt(DATA_FOLDER / f"{name}.gmt.gz")


def _read_gmt(path: Path) -> GeneSets:
    lines = read_lines(path)
    sets: dict[str, set[str]] = {}
    descriptions, empty, with_repeats = [], [], []
    for row in split_rows(path, lines, _separator(lines)):
        cells = row.cells
        name, genes = cells[0], list(filter(None, cells[2:]))
        if name.startswith("#"):
            continue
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
    return GeneSets(sets)


def _separator(lines: list[str]) -> str:
    """A tab, unless a spreadsheet has saved the file as CSV."""
    if any("\t" in line for line in lines):
        return "\t"
    return max(";,", key=lambda separator: sum(line.count(separator) for line in lines))


def _check_layout(path: Path, genes: set[str], descriptions: list[str]) -> None:
    if not genes:
        raise InputError(f"{path} holds no gene sets. {GMT_LAYOUT}")
    if 2 * sum(is_number(gene) and not gene.isdigit() for gene in genes) > len(genes):
        raise InputError(f"{path} holds measurements, not gene sets. {GMT_LAYOUT}")
    if 2 * sum(description in genes for description in descriptions) > len(descriptions):
        warn(f"In {path}, most descriptions look like genes; they are not read as members. {GMT_LAYOUT}")
