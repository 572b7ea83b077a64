import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathsieve.io.tables import format_table


def test_layout():
    frame = pd.DataFrame(
        {"gene": ["A", None], "weight": [-0.1 - 0.2, np.nan], "n": pd.array([None, 1], dtype="Int64")},
        index=["x", "y"],
    )
    assert format_table(frame) == "gene\tweight\tn\nA\t-0.30000000000000004\t\n\t\t1\n"
    assert format_table(frame.iloc[:0]) == "gene\tweight\tn\n"


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize("text", ["=SUM(A1)", "+A1", "-2+3", "@SUM(A1)", " =1"])
def test_formulas_stay_text_in_cells_and_headers(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text], dtype=dtype)})
    assert format_table(frame) == f"'{text}\n'{text}\n"
    assert frame.iloc[0, 0] == text


@pytest.mark.parametrize("cell", ["01005", "HLA-A", "-1", "-1.5e-08", "-", "+/-", "A = B", -2.5])
def test_numbers_and_ordinary_ids_are_untouched(cell):
    assert format_table(pd.DataFrame({"id": ["x", cell]})) == f"id\nx\n{cell}\n"


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.text('ab=\t\r\n" '), st.floats(allow_nan=False))
def test_any_row_stays_one_row_with_its_exact_number(text, number):
    written = format_table(pd.DataFrame({"text": [text], "number": [number]}))
    _, (read_text, read_number) = csv.reader(io.StringIO(written, newline=""), delimiter="\t")
    assert not read_text.lstrip().startswith("=")
    assert float(read_number) == number
