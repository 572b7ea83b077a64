import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from pathsieve.io.expression import read_expression
from pathsieve.messages import InputError, PathsieveWarning

CLEAN = "gene\t01005\tZoë\nTP53\t1.5\t-2\nNA\t\t3.25\nMYC\t4\t\n"
EXPECTED = pd.DataFrame([[1.5, np.nan, 4], [-2, 3.25, np.nan]], index=["01005", "Zoë"], columns=["TP53", "NA", "MYC"])
CSV = CLEAN.replace("\t", ",")

SAME_TABLE = {
    "clean": CLEAN,
    "commas": CSV,
    "semicolons": CLEAN.replace("\t", ";"),
    "decimal commas": CLEAN.replace("\t", ";").replace(".", ","),
    "quoted decimal commas": CSV.replace("1.5", '"1,5"').replace("3.25", '"3,25"'),
    "spaces": "gene  01005 Zoë\nTP53  1.5 -2\nNA  NA 3.25\nMYC  4 NaN\n",
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ë", "e\N{COMBINING DIAERESIS}"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final line end": CSV.rstrip(),
    "trailing separators": CSV.replace("\n", ",,\n"),
    "trailing separators below the header": CSV.replace("\n", ",\n").replace("Zoë,", "Zoë"),
    "empty first column": "".join(f",{line}\n" for line in CSV.splitlines()),
    "blank rows": "\n" + CSV.replace("\n", "\n,,\n\n"),
    "title": "Expression, batch 2\n" + CLEAN,
    "title with the separator": "Expression, batch 2\n" + CSV,
    "padded title": "Expression,,\n,,\n" + CSV,
    "comments": "# made\tby\thand\n" + CLEAN + "# end\n",
    "header with a hash": "#" + CLEAN,
    "padded cells": CSV.replace(",", " ,\xa0"),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "write.table": '"01005" "Zoë"\n"TP53" 1.5 -2\n"NA" NA 3.25\n"MYC" 4 NA\n',
    "write.table with tabs": CLEAN.removeprefix("gene\t"),
    "write.csv": '"","01005","Zoë"\n"TP53",1.5,-2\n"NA",NA,3.25\n"MYC",4,NA\n',
    "row numbers": ",gene,01005,Zoë\n0,TP53,1.5,-2\n1,NA,,3.25\n2,MYC,4,\n",
    "ids last": "01005,Zoë,Symbol\n1.5,-2,TP53\n,3.25,NA\n4,,MYC\n",
    "annotation before the ids": "Chr,gene,01005,Zoë\nchr17,TP53,1.5,-2\nchr1,NA,,3.25\nchr8,MYC,4,\n",
    "numbered rows": "No.,gene,01005,Zoë\n1,TP53,1.5,-2\n2,NA,,3.25\n3,MYC,4,\n",
    "totals": "gene,01005,Zoë,Total\nTP53,1.5,-2,-0.5\nNA,,3.25,3.25\nMYC,4,,4\nTOTAL:,5.5,1.25,6.75\n",
    "totals below the samples": "sample_id,TP53,NA,MYC\n01005,1.5,,4\nZoë,-2,3.25,\nTotal,-0.5,3.25,4\n",
    "Xena": CLEAN.replace("gene", "sample"),
    "samples in rows": "sample_id,TP53,NA,MYC\n01005,1.5,,4\nZoë,-2,3.25,\n",
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table(write, form):
    assert_frame_equal(read_expression(write(SAME_TABLE[form])), EXPECTED)


@pytest.mark.parametrize("gene", ["TGF-β", "Тиму Ралоби"])
def test_utf8_is_never_taken_for_windows_1252(write, gene):
    assert list(read_expression(write(f"gene,s1\n{gene},1\n"))) == [gene]


@pytest.mark.parametrize("hint", [{"samples": ["Zoë", "other"]}, {"genes": pd.Index(["MYC", "EGFR"])}])
@pytest.mark.parametrize("text", [EXPECTED.to_csv(), EXPECTED.T.to_csv(index_label="sample_id")])
def test_known_ids_decide_the_orientation_and_select_nothing(write, text, hint):
    assert_frame_equal(read_expression(write(text), **hint), EXPECTED)


@pytest.mark.parametrize(
    "text",
    ["gene\ts1\nA\t1\nB\t2\n", "s1\nA\t1\nB\t2\n", "Title\ngene,s1\nA,1\nB,2", "sample_id,A,B\ns1,1,2"],
)
def test_one_sample(write, text):
    assert read_expression(write(text)).to_dict("index") == {"s1": {"A": 1, "B": 2}}


def test_annotation_and_summaries_are_left_out_by_name(write, excluded):
    text = "Hugo_Symbol,Entrez_Gene_Id,s1,width\nN_unmapped,,9,\nA,7157,1,80\n,12,5,80\n__no_feature,,9,\n"
    assert read_expression(write(text)).to_dict("index") == {"s1": {"A": 1}}
    assert excluded() == ["Entrez_Gene_Id", "width", "N_unmapped", "__no_feature", "table.txt:4"]


@pytest.mark.parametrize(
    ("large", "small"), [("1,234.5", "0.5"), ("1.234,5", "0,5"), ("1 234,5", "0,5"), ("1'234.5", "0.5")]
)
def test_thousands_separators_beside_a_decimal_mark(write, large, small):
    assert read_expression(write(f"gene;s1\nA;{large}\nB;{small}\n")).to_numpy().tolist() == [[1234.5, 0.5]]


@pytest.mark.parametrize("counts", [[1_234_567, 1_200, 7], [*range(1_001, 1_201), 7]])
@pytest.mark.parametrize("mark", ",.")
def test_thousands_separators_in_counts(write, counts, mark):
    text = "gene;s1\n" + "".join(f"G{count};{count:,}\n".replace(",", mark) for count in counts)
    assert read_expression(write(text)).to_numpy().tolist() == [counts]


@pytest.mark.parametrize("separator", "\t,")
def test_points_group_thousands_in_any_file_of_counts(write, separator):
    counts = [*range(1_001, 1_201), *range(50)]
    text = "gene,s1\n" + "".join(f"G{count},{count:_}\n".replace("_", ".") for count in counts)
    assert read_expression(write(text.replace(",", separator))).to_numpy().tolist() == [counts]


@pytest.mark.parametrize("cells", [["6.294", "7"], ["6.294"] * 300, ["6.294", "7"] * 300])
def test_logs_with_three_decimals_stay_decimals(write, cells):
    text = "gene\ts1\n" + "".join(f"G{number}\t{cell}\n" for number, cell in enumerate(cells))
    assert read_expression(write(text)).to_numpy().tolist() == [list(map(float, cells))]


@pytest.mark.parametrize("date", ["2-Sep", "02-Sep", "Sep-02", "2. Sep", "2-Sep-21", "2021-09-02", "44441"])
def test_a_date_becomes_its_symbol_again(write, date):
    others = "".join(f"G{number},1\n" for number in range(20))
    assert list(read_expression(write(f"gene,s1\n{date},1\n1-Dec,2\n{others}")))[:2] == ["SEPT2", "DEC1"]


def test_a_date_of_two_symbols_is_flagged_and_never_averaged(write):
    with pytest.warns(PathsieveWarning, match=r"'1-Mar', '2-Mar' cannot be restored.*MARC1 or MARCH1"):
        X = read_expression(write("gene,s1\n1-Mar,1\n2-Mar,2\n1-Mar,3\n3-Mar,4\n"))
    assert X.to_dict("list") == {"2-Mar": [2], "MARCH3": [4]}


def test_entrez_ids_are_no_dates(write):
    assert list(read_expression(write("gene,s1\n44441,1\n7157,2\n"))) == ["44441", "7157"]


def test_y_chromosome_copies_and_probes_of_several_genes_are_left_out(write):
    text = "gene,s1\nENSG00000002586.20,8\nENSG00000002586.20_PAR_Y,0\nA /// B,1\n"
    assert read_expression(write(text)).to_dict("list") == {"ENSG00000002586.20": [8]}


@pytest.mark.parametrize(
    ("text", "samples"),
    [(",TP53,MYC\na,1,2\n", None), (",x,y\nTCGA.05.4249.01,1,2\n", None), (",x,y\nX01,1,2\n", ["01"])],
)
def test_the_kind_of_id_shows_that_samples_are_in_rows(write, text, samples):
    assert read_expression(write(text), samples=samples).to_numpy().tolist() == [[1, 2]]


def test_a_known_sample_is_never_annotation(write):
    X = read_expression(write("gene,start,end\nA,1,2\n"), samples=["start", "end"])
    assert list(X.index) == ["start", "end"]


def test_a_repeated_gene_is_averaged_within_each_sample(write, excluded):
    batch = read_expression(write("gene,s1,s2\nB,1,90\nA,5,5\nB,2,\n"))
    assert batch.to_dict("list") == {"B": [1.5, 90], "A": [5, 5]}
    assert excluded() == ["B"]
    assert_frame_equal(read_expression(write("sample_id,B,A,B\ns1,1,5,2\n")), batch.loc[["s1"]])


def test_a_large_table_keeps_every_cell_in_place_and_can_be_edited(write):
    frame = pd.DataFrame(np.arange(301 * 499.0).reshape(301, 499)).add_prefix("s").rename("g{}".format)
    X = read_expression(write(frame.to_csv()))
    assert_frame_equal(X, frame.T)
    X.iloc[0, 0] = -1
    assert X.iloc[0, 0] == -1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("gene,s1\n", "no rows of data"),
        ("TP53\nMYC\n", "holds no table"),
        ("gene,Description\nA,kinase\n", "no expression values"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged or incomplete gzip"),
        ("gene,s1,s2\nA,1,2\nB,3", "line 3: the row 'B' has 2 cells where the header names 3"),
        ("gene,s1\nA,1\nB,3,4\nC,5\n", "line 3: the row 'B' has 3 cells"),
        ("gene,s1,s2\nA,1,2,3\nB,4,5,6\n", "unclear which column has no name"),
        ("s1,s2\nA,1,\nB,4,\n", "unclear which column has no name"),
        ("gene,,s2\nA,1,2\n", "column 2 has values and no name"),
        ('gene,s1\n"A,1\nB,2\n', "line 2: a quotation mark is never closed"),
        ("gene,s1,s2\nA,1,low\n", "gene 'A' in sample 's2' is 'low', which is not a number"),
        ("sample_id,A,B\ns1,1,low\n", "gene 'B' in sample 's1' is 'low'"),
        ("gene,s1\nA,TRUE\nB,FALSE\n", "gene 'A' in sample 's1' is 'TRUE'"),
        ("gene,s1,s2\nA,1,-Inf\n", "gene 'A' in sample 's2' is '-Inf', which is infinite"),
        ("gene,s1\nA,1e999\n", "which is infinite"),
        ("gene\ts1\nA\t1,234\nB\t12\n", "'1,234', which is ambiguous"),
        ("gene\ts1\nA\t1,5\nB\t1.5\n", "'1,5', which is ambiguous"),
        ("gene;s1\nA;1.234\nB;12\n", "'1.234', which is ambiguous"),
        ("gene,s1,s1\nA,1,2\n", "more than once: 's1'"),
        ("ENSG01\t6294\nENSG02\t1\n", "no header"),
        ("s1,s2\n1.5,2\n3,4\n", "numbers where ids are expected"),
        ("#1.2\n2\t1\nNAME\tDescription\ts1\nA\tna\t1\n", "announces 2 genes x 1 samples, but holds 1 x 1"),
        ('!Series_title\t"A study"\n', "GEO"),
        ("Hybridization REF\ts1\ts1\ngene\tRPKM\tTPM\nA\t1\t2\n", "measures 'RPKM', 'TPM'"),
        (b"PK\x03\x04\x14\x00", "Excel"),
        (b"PAR1\x15\x04", "Parquet"),
        (bytes(range(256)), "not text"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(write, content, cause):
    with pytest.raises(InputError, match=rf"table\.txt.*{cause}"):
        read_expression(write(content))


def test_a_path_that_is_no_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"absent\.tsv does not exist"):
        read_expression(tmp_path / "absent.tsv")
    with pytest.raises(InputError, match="folder with no files"):
        read_expression(tmp_path)


IDS = st.lists(st.from_regex(r'[A-Z0][0-9é,;" .|-]{0,4}x', fullmatch=True), min_size=1, max_size=4, unique=True)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(IDS, IDS, st.sampled_from("\t,;"), st.booleans(), st.integers(0, 1000))
def test_what_pandas_writes_is_read_back(tmp_path_factory, samples, genes, separator, genes_in_rows, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(len(samples), len(genes))) * 10.0 ** rng.integers(-8, 8)
    frame = pd.DataFrame(np.where(rng.random(values.shape) < 0.2, np.nan, values), samples, genes)
    path = tmp_path_factory.getbasetemp() / "round_trip.txt"
    if genes_in_rows:
        frame.T.to_csv(path, sep=separator, index_label="gene")
    else:
        frame.to_csv(path, sep=separator, index_label="sample_id")
    assert_frame_equal(read_expression(path), frame, rtol=1e-11, atol=0)


def test_readers_import_no_slow_library():
    code = (
        "import sys, pathsieve.io.expression, pathsieve.io.samples, pathsieve.io.gene_sets, "
        "pathsieve.io.tables; print(*{'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
