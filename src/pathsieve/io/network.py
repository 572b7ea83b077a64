"""Read a gene network from an edge list, a SIF file or STRING's downloads."""

import io
import re
from os import PathLike
from pathlib import Path

import pandas as pd

from pathsieve.domain.network import Network
from pathsieve.io.cells import MISSING, find_marks, is_number, simplified
from pathsieve.io.dates import restored_symbols
from pathsieve.io.delimited import rows_and_separator
from pathsieve.io.rows import Row, ragged_rows
from pathsieve.io.text import Format, Source
from pathsieve.messages import InputError, counted, logger, note_excluded, warn

MOST_EDGES = 50_000_000

_MEDIUM_CONFIDENCE = 0.4
# These match simplified names. Of the pairs of columns that a file offers, symbols are taken first.
_END_HEADINGS = [
    re.compile(r"officialsymbolinteractor[ab]|(source|target)genesymbol|preferredname[ab]"),
    re.compile(r"(gene|node|protein|interactor|symbol|participant)(id|name|symbol)?[ab12]|source|target|from|to|v[12]"),
]
_SCORE_HEADING = re.compile(r"(combined)?score|weight|confidence")
_RELATION = re.compile(r"p[pdrm]|rc|cr|gl|mp|[a-z]+([ _-][a-z]+)+|interacts|activates|inhibits|binds")


def read_network(
    path: str | PathLike[str], *, min_score: float | None = None, protein_info: str | PathLike[str] | None = None
) -> Network:
    """Read an edge list with or without a header, a SIF file, or a STRING links file or web export.

    Parameters
    ----------
    path
        The file.
    min_score
        Keep the edges whose score is at least this. STRING's scores count from 0 to 1. By default all are kept.
    protein_info
        STRING's protein.info file, which has the symbols. By default it is looked for beside the links file.
    """
    source = Source(Path(path), "a network", Format.TEXT, Format.WORKBOOK, Format.STRING_LINKS)
    if source.content.count(b"\n") > MOST_EDGES:
        raise InputError(f"{path} has more rows than the limit of {MOST_EDGES:,} edges.")
    edges = _string_links(source, protein_info) if source.format == Format.STRING_LINKS else _edge_list(source)
    if min_score is not None:
        if "score" not in edges:
            raise InputError(f"{path} has no column of scores to compare with {min_score:g}.")
        strong = edges["score"] >= min_score
        if not strong.any():
            raise InputError(f"{path} has no score of {min_score:g} or more. Its highest is {edges['score'].max():g}.")
        logger.info("%s left out (a score below %g)", counted((~strong).sum(), "row"), min_score)
        edges = edges[strong]
    elif source.format == Format.STRING_LINKS and (weak := (edges["score"] < _MEDIUM_CONFIDENCE).mean()):
        warn(f"{weak:.0%} of the edges of {path} have low confidence. --min-score 0.7 keeps those of high confidence.")
    if not len(network := Network(edges)):
        raise InputError(f"{path} holds no edge between two different genes.")
    return network


def _string_links(source: Source, protein_info: str | PathLike[str] | None) -> pd.DataFrame:
    """Read by pandas alone, as the file has millions of rows and one fixed layout."""
    path, types = source.path, {"protein1": "category", "protein2": "category", "combined_score": "int16"}
    try:
        links = pd.read_csv(io.BytesIO(source.content), sep=r"\s+", usecols=list(types), dtype=types)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} is a damaged or incomplete STRING file: {error}") from None
    edges = links[["protein1", "protein2"]].assign(score=links["combined_score"] / 1000)
    if protein_info is None and len(edges):
        species = re.sub(r"\D", "", str(edges.iat[0, 0]).partition(".")[0])
        protein_info = max(path.parent.glob(f"*{species}.protein.info*.txt*"), default=None, key=_info_rank)
    if protein_info is None:
        warn(f"{path} names proteins by STRING's ids. For gene symbols, put STRING's protein.info file beside it.")
        return edges
    info = Source(Path(protein_info), "STRING's protein.info", Format.TEXT)
    symbols = {cells[0]: cells[1] for line in info.take_lines() if len(cells := line.split("\t", 2)) > 1}
    if not edges["protein1"].isin(symbols).any():
        raise InputError(f"{protein_info} names none of the proteins of {path}.")
    logger.info("Naming proteins by their genes in %s", protein_info)
    return edges.assign(**{end: edges[end].map(lambda name: symbols.get(name, name)) for end in edges.columns[:2]})


def _info_rank(path: Path) -> tuple[bool, str]:
    return path.name.endswith((".txt", ".txt.gz")), path.name


def _edge_list(source: Source) -> pd.DataFrame:
    path, is_sif = source.path, ".sif" in map(str.lower, source.path.suffixes)
    if is_sif and source.format == Format.TEXT:
        rows, separator = ragged_rows(path, source.take_lines()), "\t"
    else:
        rows, separator = rows_and_separator(source)
    rows = [row for row in rows if row.filled_width > 1 and (row.text[0] != "#" or _named_ends(row))]
    if not rows:
        raise InputError(f"{path} holds no edges: each row needs two genes.")
    start = next((at for at, row in enumerate(rows[:10]) if _named_ends(row)), None)
    if start is None and (is_sif or all(row.width > 2 and _RELATION.fullmatch(row.cells[1]) for row in rows[:50])):
        edges = pd.DataFrame([(cells[0], end) for row in rows for cells in [row.cells] for end in cells[2:] if end])
    else:
        edges = _columns(path, rows, start, separator)
    if edges.empty:
        raise InputError(f"{path} holds no edges: each row needs two genes.")
    genes = pd.unique(edges[[0, 1]].to_numpy().ravel()).tolist()
    if 2 * sum(is_number(gene) and not gene.isdigit() for gene in genes) > len(genes) - edges[0].nunique():
        raise InputError(f"{path} holds measurements, not edges: each row needs two genes.")
    restored, _ = restored_symbols(genes)
    return edges.replace({0: restored, 1: restored}) if restored else edges


def _named_ends(row: Row) -> list[int] | None:
    """The positions of the two ends, if the row is a header."""
    names = list(map(simplified, row.cells))
    found = ([at for at, name in enumerate(names) if heading.fullmatch(name)] for heading in _END_HEADINGS)
    return next((ends[:2] for ends in found if len(ends) > 1), None)


def _columns(path: Path, rows: list[Row], header_at: int | None, separator: str) -> pd.DataFrame:
    """The two ends, as columns 0 and 1, and any score."""
    ends, score_at = [0, 1], 2 if rows[-1].filled_width == 3 and is_number(rows[-1].cells[2]) else None
    if header_at is not None:
        header, rows = rows[header_at], rows[header_at + 1 :]
        # R's write.table leaves the column of row names without a heading.
        shift = int(bool(rows) and rows[0].filled_width == header.filled_width + 1 and rows[0].cells[0].isdecimal())
        ends = [at + shift for at in _named_ends(header) or ends]
        scores = [at + shift for at, name in enumerate(header.cells) if _SCORE_HEADING.fullmatch(simplified(name))]
        score_at = scores[-1] if scores else None
    elif score_at is not None and not any(map(is_number, rows[0].cells[2:3])):
        rows = rows[1:]
    if short := next((row for row in rows if row.width <= max(ends)), None):
        raise InputError(f"{path}, line {short.line}: the row lacks one end of its edge. Is the file cut short?")
    cells = [row.text.split("\t") for row in rows]
    edges = pd.DataFrame({end: [row[at].strip() for row in cells] for end, at in enumerate(ends)}, dtype=object)
    if score_at is not None:
        texts = "\t".join(row[score_at] if len(row) > score_at else "" for row in cells)
        if cells and (marks := find_marks(texts, separator)):
            edges["score"] = pd.to_numeric(marks.plain(texts).split("\t"), errors="coerce")
    unnamed = edges[[0, 1]].isin((MISSING - {"NA"}) | {"-"}).any(axis=1).to_numpy()
    lines = (f"{path.name}:{row.line}" for row, lacks in zip(rows, unnamed, strict=True) if lacks)
    note_excluded("row", lines, "left out (an edge with one end)")
    return edges[~unnamed]
