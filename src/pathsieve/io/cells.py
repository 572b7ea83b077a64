"""What the text of a cell means: missing, a number, or the heading of an id column."""

import re
from typing import NamedTuple

MISSING = (
    frozenset(["", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "--", "'--"])
    | {
        f"[{reason}]"
        for reason in ["Not Available", "Not Applicable", "Not Evaluated", "Unknown", "Discrepancy", "Pending"]
    }
    | {"Not Reported", "not reported", "[Not Reported]"}
)

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
TOTAL = re.compile(r"(?i:(grand |sub)?totals?( counts| reads)?:?|sum|mean|average)")

_ID_HEADING = re.compile(
    r"(.*[\W_])?((gene|sample|patient|case|subject|probe|feature|transcript|entrez|ensembl)s?(id|name|symbol)?"
    r"|id|id_ref|name|symbol|barcode|rownames)",
    re.IGNORECASE,
)
# A comma that cannot group thousands, unlike the one in 1,234.
_DECIMAL_COMMA = re.compile(r",(?!\d{3}(?![\deE]))\d|(?<![\d,])0,\d|\d{4},\d")
_GROUPED = {mark: re.compile(rf"(?<![\d.,])[1-9]\d{{0,2}}([{mark}]\d{{3}})+(?![\deE{mark}])") for mark in ",."}
_GROUPING_GAP = re.compile(r"(?<=\d)[ '\u2019\xa0\u202f\u2009](?=\d{3}(?!\d))")
_SMALL_WHOLE_NUMBER = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?![\d.,])")
# Decimals whose zeros are trimmed end on the third place nine times in ten, but never this many times running.
_ENOUGH_GROUPED = 200
_MORE_THAN_LOGS_HAVE = 40  # different whole numbers


class Marks(NamedTuple):
    """How a file writes its numbers."""

    decimal: str = "."
    thousands: str = ""

    def plain(self, cells: str) -> str:
        """The cells as Python writes numbers."""
        if " " in cells or "'" in cells or not cells.isascii():
            cells = _GROUPING_GAP.sub("", cells).replace("\N{MINUS SIGN}", "-")
            cells = "\t".join(map(str.strip, cells.split("\t")))
        return (cells.replace(self.thousands, "") if self.thousands else cells).replace(self.decimal, ".")


def simplified(name: str) -> str:
    """In lower case and without punctuation."""
    return re.sub(r"[\W_]", "", name).lower()


def counts_rows(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return cells[0] in ("0", "1") and all(cell == str(at) for at, cell in enumerate(cells, start=int(cells[0])))


def is_number(cell: str) -> bool:
    """Whether the cell is a number, with either decimal mark."""
    return NUMBER.fullmatch(cell.replace(",", ".")) is not None


def is_id_heading(cell: str) -> bool:
    """Whether the cell heads a column of ids, as `gene` and `Sample ID` do, and is no id itself."""
    return _ID_HEADING.fullmatch(cell) is not None


def find_marks(cells: str, separator: str) -> Marks | None:
    """The marks that these cells must have. None for 980 and 1.200 from a country that saves CSV with semicolons.

    Where commas stay in doubt they are no mark, so that their cells are no numbers.
    """
    for thousands, decimal in (",.", ".,"):
        if thousands not in cells:
            continue
        others, n_grouped = _GROUPED[thousands].subn("", cells)
        if thousands in others:
            continue
        has_two_marks = re.search(rf"[{thousands}]\d{{3}}[.,]\d", cells) is not None
        n_needed = 1 if thousands == "," or separator == ";" else _MORE_THAN_LOGS_HAVE
        among_whole_numbers = decimal not in cells and len(set(_SMALL_WHOLE_NUMBER.findall(others))) >= n_needed
        if has_two_marks or (among_whole_numbers and n_grouped >= _ENOUGH_GROUPED):
            return Marks(decimal, thousands)
        if among_whole_numbers and thousands == "." and separator == ";":
            return None
    return Marks("," if "," in cells and "." not in cells and _DECIMAL_COMMA.search(cells) else ".")
