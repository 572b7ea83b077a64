"""From lines with any separator and quoting to rows of tab-separated cells."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from pathsieve.messages import InputError

ROWS_INSPECTED = 50

_PAST_THE_END = "\0"


class Row(NamedTuple):
    """The cells stay in one string, as ten million separate ones are slow to make."""

    line: int
    text: str

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split("\t")]

    @property
    def width(self) -> int:
        return self.text.count("\t") + 1

    @property
    def filled_width(self) -> int:
        """The number of cells up to the last that is not empty."""
        return self.text.rstrip().count("\t") + 1


def row_of(line: int, cells: Iterable[str]) -> Row:
    """A tab or line break inside a cell becomes a space."""
    return Row(line, "\0".join(cells).replace("\t", " ").replace("\n", " ").replace("\0", "\t"))


def detect_separator(lines: list[str]) -> str:
    """The separator that cuts most lines into equally many cells; spaces are the last resort."""
    inspected = list(islice((line for line in lines if line.strip() and line[0] != "#"), ROWS_INSPECTED))
    agreement = {}
    for separator in "\t;,":
        widths = Counter(_count_unquoted(line, separator) for line in inspected)
        del widths[0]
        if widths and widths.total() >= min(2, len(inspected) - 1):
            agreement[separator] = max(widths.values())
    return max(agreement, key=agreement.__getitem__, default=" ")


def ragged_rows(path: Path, lines: list[str]) -> list[Row]:
    """For GMT and SIF, whose rows differ in length: cut at tabs, unless a spreadsheet has saved the file as CSV."""
    n_lines = {mark: sum(mark in line for line in lines if not line.startswith("#")) for mark in "\t;,"}
    if not any(n_lines.values()):
        return split_rows(path, lines, " ")
    if 2 * n_lines["\t"] >= max(n_lines.values()):
        return split_rows(path, lines, "\t")
    return split_rows(path, lines, max(";,", key=lambda mark: sum(line.count(mark) for line in lines)))


def split_rows(path: Path, lines: list[str], separator: str) -> list[Row]:
    """The rows that hold something."""
    rows = []
    numbered = enumerate(lines, start=1)
    for number, line in numbered:
        last_quote = -1 if line.startswith("#") else line.rfind('"')
        if last_quote < 0:
            text = _with_tabs(line, separator)
        elif _quotes_only_the_id(line, last_quote, separator):
            text = line[1:last_quote].replace("\t", " ") + "\t" + _with_tabs(line[last_quote + 2 :], separator)
        else:
            cells = _unquote(chain([line], (following for _, following in numbered)), separator)
            if cells is None:
                raise InputError(f"{path}, line {number}: a quotation mark is never closed.")
            text = row_of(number, cells).text
        if text and not text.isspace():
            rows.append(Row(number, text))
    return rows


def _with_tabs(line: str, separator: str) -> str:
    if separator == " ":
        return "\t".join(line.split())
    return line if separator == "\t" else line.replace("\t", " ").replace(separator, "\t")


def _quotes_only_the_id(line: str, last_quote: int, separator: str) -> bool:
    """As R and GEO write a row of numbers, which is far quicker to take whole than cell by cell."""
    return line[0] == '"' and line.find('"', 1) == last_quote and line.startswith(separator, last_quote + 1)


def _count_unquoted(line: str, separator: str) -> int:
    return sum(part.count(separator) for part in line.split('"')[::2])


def _unquote(lines: Iterator[str], separator: str) -> list[str] | None:
    """The cells of the next row, which may span lines, or None if its quotes never close."""
    ended = (line + "\n" for line in chain(lines, [_PAST_THE_END]))
    try:
        cells = next(csv.reader(ended, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return None
    return None if _PAST_THE_END in cells[-1] else cells
