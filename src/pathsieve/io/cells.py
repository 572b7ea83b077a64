"""What the text of a cell means: missing, a number, or the heading of an id column."""

import re

MISSING = frozenset(
    ["", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "--", "'--"]
) | {
    f"[{reason}]"
    for reason in ["Not Available", "Not Applicable", "Not Evaluated", "Unknown", "Discrepancy", "Pending"]
}

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
THOUSANDS_POINTS = re.compile(r"(?<![\d.])[1-9]\d{0,2}(\.\d{3})+(?![\deE])")

_ID_HEADING = re.compile(
    r"(.*[\W_])?((gene|sample|patient|case|subject|probe|feature|transcript|entrez|ensembl)s?(id|name|symbol)?"
    r"|id|name|symbol|barcode|rownames)",
    re.IGNORECASE,
)
# A comma that cannot group thousands, unlike the one in 1,234.
_DECIMAL_COMMA = re.compile(r",(?!\d{3}(?![\deE]))\d|(?<![\d,])0,\d|\d{4},\d")


def is_number(cell: str) -> bool:
    """Whether the cell is a number, with either decimal mark."""
    return NUMBER.fullmatch(cell.replace(",", ".")) is not None


def is_id_heading(cell: str) -> bool:
    """Whether the cell heads a column of ids, as `gene` and `Sample ID` do, and is no id itself."""
    return _ID_HEADING.fullmatch(cell) is not None


def has_decimal_commas(values: str) -> bool:
    """Whether the commas in these cells can only be decimal marks."""
    return "," in values and "." not in values and _DECIMAL_COMMA.search(values) is not None


def has_thousands_points(values: str, separator: str) -> bool:
    """Whether these cells look like 980 and 1.200 from a country that saves CSV with semicolons."""
    if separator != ";" or "." not in values:
        return False
    others = THOUSANDS_POINTS.sub("", values)
    return "." not in others and re.search(r"[1-9]", others) is not None
