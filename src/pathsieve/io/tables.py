"""Write result tables as TSV text."""

import re

import pandas as pd
from pandas.api.types import is_numeric_dtype

from pathsieve.io.cells import NUMBER

# Labels made of signs alone, such as `-` and `+/-`, can call nothing.
FORMULA = re.compile(r"\s*(=|[+\-@].*\w)", re.DOTALL)


def format_table(frame: pd.DataFrame) -> str:
    """TSV text without the index: floats at full precision, missing values empty, and tuples joined by semicolons.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    inert = frame.copy()
    for position, (_, column) in enumerate(frame.items()):
        if not is_numeric_dtype(column):
            inert.isetitem(position, pd.array([_inert(cell) for cell in column], dtype=object))
    return inert.rename(columns=_inert).to_csv(sep="\t", index=False, lineterminator="\n")


def _inert(cell: object) -> object:
    cell = "; ".join(cell) if isinstance(cell, tuple) else cell
    if not isinstance(cell, str):
        return cell
    # Some versions of csv leave a lone carriage return unquoted, where it would start a new row.
    text = re.sub(r"\r\n?", "\n", cell)
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text
