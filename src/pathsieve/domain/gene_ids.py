"""Tell which names stand for the same human gene: symbols, aliases, Entrez ids and Ensembl ids."""

import gzip
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from importlib.resources import files

ENSEMBL = re.compile(r"(ENS[A-Z]*[GT]\d{11})(\.\d+)?")

# Renamed because spreadsheets made dates of them. The table lists some of the old names for two genes.
_RENAMED = {f"SEPT{number}": f"SEPTIN{number}" for number in range(1, 15)} | {"DEC1": "DELEC1"}
# Below these shares of known names, the names are of another species, or numbers of another kind.
_HUMAN_SHARE, _ENTREZ_SHARE = 0.25, 0.9


def gene_symbols(genes: Iterable[object]) -> list[str]:
    """The current human symbol of each gene. A name that is unknown or ambiguous is returned as it is.

    An alias of several genes stands for the only one of them that `genes` does not name otherwise.
    """
    names = list(map(str, genes))
    meanings = _meanings(names)
    taken = {found for found in meanings if "\t" not in found}
    symbols = []
    for name, found in zip(names, meanings, strict=True):
        if "\t" in found:
            free = set(found.split("\t")) - taken
            found = free.pop() if len(free) == 1 else ""
        symbols.append(found or name)
    return symbols


def match_genes(wanted: Collection[str], available: Sequence[str]) -> dict[str, list[int]]:
    """The positions in `available` of each wanted gene that is there: under its own name, or else under another."""
    position = {name: at for at, name in enumerate(available)}
    matches = {name: [position[name]] for name in wanted if name in position}
    if len(matches) == len(wanted):
        return matches
    by_key: dict[str, list[int]] = {}
    for at, key in enumerate(_keys(available)):
        # Beside the current symbol, an alias is likelier to be some other gene's old name.
        if key not in position or position[key] == at:
            by_key.setdefault(key, []).append(at)
    for name, key in zip(wanted, _keys(wanted), strict=True):
        if name not in matches and key in by_key:
            matches[name] = by_key[key]
    return matches


def share_of_genes(names: Sequence[str]) -> float:
    """The share of the names that are human genes, or Ensembl ids of any species."""
    found = [bool(symbols or ENSEMBL.fullmatch(name)) for name, symbols in zip(names, _meanings(names), strict=True)]
    return sum(found) / max(len(found), 1)


def kinds_of_id(genes: Sequence[str]) -> Counter[str]:
    """How many of the genes are named in each way."""

    def kind(name: str, found: str) -> str:
        if ENSEMBL.fullmatch(name):
            return "Ensembl ids" if found else "Ensembl ids without a human symbol"
        if not found:
            return "ids that are not in the table of human genes"
        if name.isdigit() or "|" in name:
            return "Entrez ids" if name.isdigit() else "ids of the form symbol|id"
        return "human symbols" if name == found else "aliases or retired symbols"

    return Counter(map(kind, genes, _meanings(genes)))


def _keys(names: Iterable[str]) -> list[str]:
    """The symbols. Of the Ensembl ids that have none, which may be of any species, only the version is dropped."""
    return [match[1] if (match := ENSEMBL.fullmatch(key)) else key for key in gene_symbols(names)]


def _meanings(names: Sequence[str]) -> list[str]:
    """For each name, the symbols that it may stand for, joined by tabs."""
    table = _table()
    meanings = [table.get(name) or _look_up_parts(name, table) for name in names]
    numbers = [at for at, name in enumerate(names) if name.isdecimal()]
    n_known = sum(bool(meanings[at]) for at in numbers)
    if n_known < _ENTREZ_SHARE * len(numbers) or _count_rows({names[at] for at in numbers}):
        for at in numbers:
            meanings[at] = ""
    if sum(map(bool, meanings)) < _HUMAN_SHARE * len(names):
        # An Ensembl id states its species; a symbol does not.
        return [found if ENSEMBL.fullmatch(name) else "" for name, found in zip(names, meanings, strict=True)]
    return meanings


def _count_rows(numbers: set[str]) -> bool:
    return "0" in numbers or numbers == set(map(str, range(1, len(numbers) + 1)))


def _look_up_parts(name: str, table: dict[str, str]) -> str:
    if match := ENSEMBL.fullmatch(name):
        return table.get(match[1], "")
    if "|" in name:  # In TP53|7157 the number outlives the symbol.
        parts = sorted(name.split("|"), key=lambda part: not (part.isdigit() or ENSEMBL.fullmatch(part)))
        return next(filter(None, (table.get(part) or _look_up_parts(part, table) for part in parts)), "")
    # Only this much of the case is forgiven, as Myc is a mouse gene.
    return table.get(name.replace("ORF", "orf"), "")


@cache
def _table() -> dict[str, str]:
    """From any name to its symbols, joined by tabs. An alias is never a current symbol."""
    text = gzip.decompress((files("pathsieve") / "data" / "gene_ids.tsv.gz").read_bytes()).decode()
    table: dict[str, str] = {}
    for line in text.splitlines()[1:]:
        names = line.split()
        symbol = names[0]
        for name in names:
            if table.setdefault(name, symbol) != symbol:
                table[name] += f"\t{symbol}"
    return table | {old: new for old, new in _RENAMED.items() if new in table}
