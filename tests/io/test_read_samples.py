import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pathsieve.io.samples import read_samples
from pathsieve.messages import InputError

CLEAN = "sample\tgroup\tage\n01005\tNone\t53.5\nNA\tMálaga\t\ns3\tNone\t61\n"


def column(write, *cells, separator="\t"):
    rows = "".join(f"s{number}{separator}{cell}\n" for number, cell in enumerate(cells))
    return read_samples(write(f"sample{separator}value\n{rows}"))["value"]


def test_ids_and_classes_are_kept_as_typed(write):
    samples = read_samples(write(CLEAN))
    assert list(samples.index) == ["01005", "NA", "s3"]
    assert list(samples["group"]) == ["None", "Málaga", "None"]
    assert samples["age"].dropna().to_dict() == {"01005": 53.5, "s3": 61}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\t", ";").replace(".", ",").encode("cp1252"),
        CLEAN.replace("\t", " , "),
        "Cohort 1, May\n" + CLEAN.replace("\t", ","),
        "#Id\tGroup\tAge\n#STRING\tSTRING\tNUMBER\n" + CLEAN,
        CLEAN.removeprefix("sample\t"),
        CLEAN.removeprefix("sample"),
        CLEAN + "Total\t\t114.5\n",
        "group,age,sample\nNone,53.5,01005\nMálaga,,NA\nNone,61,s3\n",
        '"sample" "group" "age"\n"1" "01005" "None" 53.5\n"2" "NA" "Málaga" NA\n"3" "s3" "None" 61\n',
    ],
)
def test_every_way_of_saving_gives_the_same_table(write, content):
    assert_frame_equal(read_samples(write(content)), read_samples(write(CLEAN)))


@pytest.mark.parametrize("marker", ["", "NA", " NaN ", "[Not Available]", "[Unknown]", "'--"])
def test_missing_markers(write, marker):
    assert column(write, "dead", marker).isna().tolist() == [False, True]
    events = column(write, "1", marker, "0.0")
    assert events.dtype == "Int64"
    assert list(map(str, events.dropna())) == ["1", "0"]


@pytest.mark.parametrize(
    "cells",
    [
        ("01", "2"),
        ("53", "old"),
        ("1", "inf"),
        ("1,200", "35"),
        ("TRUE", "FALSE"),
        ("12345678901234567", "1"),
    ],
)
def test_codes_and_doubtful_numbers_stay_text(write, cells):
    assert tuple(column(write, *cells)) == cells


def test_points_that_may_group_thousands_stay_text(write):
    assert list(column(write, "1.200", "35", separator=";")) == ["1.200", "35"]
    assert list(column(write, "1.200", "35.5", separator=";")) == [1.2, 35.5]


def test_labels_that_differ_in_case_or_padding_take_the_commonest_spelling(write, excluded):
    assert list(column(write, "tumor", "Tumor", "Tumor ", "Tumor", "normal")) == ["Tumor"] * 4 + ["normal"]
    assert excluded() == ["Tumor ", "tumor"]


def test_the_spelling_does_not_depend_on_row_order(write):
    assert list(column(write, "dead", "Dead")) == list(column(write, "Dead", "dead"))


def test_a_quoted_cell_may_hold_separators_and_line_breaks(write):
    samples = read_samples(write('sample,site\ns1,"Lyon,\nSud"\ns2,Bern\n'))
    assert samples["site"].to_dict() == {"s1": "Lyon, Sud", "s2": "Bern"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sample,y\ns1,a\ns1,b\n", "sample id more than once: 's1'"),
        ("sample,y\ns1,a\n,b\n", "sample number 2 has no id"),
        ("sample,y,y\ns1,a,b\n", "column name more than once: 'y'"),
        ("sample,y\ns1,a\nsample,y\ns2,b\n", "line 3: the header appears a second time"),
        ("s1,tumor\ns2,normal\ns3,tumor\n", "no header"),
        ("s1,case\ns2,control\ns3,case\n", "no header"),
        ("sample,y,age\ns1,a,50\ns2,b", "cut short"),
        ("5 2 1\n# ALL AML\nALL ALL AML AML\n", "announces 5 samples"),
        ("4 2 1\n# ALL AML\n1 1 0 0\n", "unclear which of the labels"),
        ("#numeric\n#dose\n1.5 2 3\n", "continuous"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(write, text, cause):
    with pytest.raises(InputError, match=rf"table\.txt.*{cause}"):
        read_samples(write(text))


def test_the_ids_of_the_matrix_find_the_column_of_ids(write):
    path = write("accession,title,y\nGSM1,left,a\nGSM2,right,b\n")
    assert read_samples(path)["y"].to_dict() == {"GSM1": "a", "GSM2": "b"}
    assert read_samples(path, samples=["right", "left"])["y"].to_dict() == {"left": "a", "right": "b"}
    assert list(read_samples(path, sample_column="title")) == ["accession", "y"]


@pytest.mark.parametrize("labels", ["ALL AML ALL", "0 1 0", "a b a"])
def test_a_cls_file_labels_the_samples_in_their_order(write, labels):
    path = write(f"3 2 1\n# ALL AML\n{labels}\n")
    assert read_samples(path, samples=["c", "a", "b"])["class"].to_dict() == {"c": "ALL", "a": "AML", "b": "ALL"}
    with pytest.raises(InputError, match="3 labels for 2 samples"):
        read_samples(path, samples=["a", "b"])


def test_real_files(formats):
    patients = read_samples(formats / "cbioportal_data_clinical_patient.txt")
    assert patients.loc["TCGA-A1-A0SK", "OS_MONTHS"] == 31.77
    assert pd.isna(patients.loc["TCGA-A1-A0SK", "DFS_MONTHS"])
    assert read_samples(formats / "r_write_table_coldata.tsv").loc["CTRL_1", "group"] == "CTRL"
    assert read_samples(formats / "xena_LUAD_clinicalMatrix").shape == (120, 156)
