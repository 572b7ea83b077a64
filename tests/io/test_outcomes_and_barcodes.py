import numpy as np
import pandas as pd
import pytest

import pathsieve as ps
from pathsieve.domain.leaks import refuse_leaks


@pytest.mark.parametrize(
    "events",
    [
        [1, 0, None],
        [True, False, pd.NA],
        ["TRUE", "FALSE", "NA"],
        ["Dead", " alive", "Not Reported"],
        ["DECEASED", "LIVING", "[Not Available]"],
        ["1:Recurred/Progressed", "0:DiseaseFree", "Unknown"],
    ],
)
def test_events_in_every_usual_coding(events):
    y = ps.survival([5, 6, 7], events)
    assert y["event"].tolist() == [True, False, False]
    assert np.isnan(y["time"]).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("events", "value"),
    [([2, 1], 2), ([2.0, 1.0], "2"), (["DOD", "NED"], "dod"), (pd.Series([0, 1], name="censored"), 0)],
)
def test_an_ambiguous_coding_is_refused_until_the_event_is_named(events, value):
    with pytest.raises(ps.InputError, match="unclear which means an event"):
        ps.survival([5, 6], events)
    assert ps.survival([5, 6], events, event_value=value)["event"].tolist() == [True, False]
    with pytest.raises(ps.InputError, match="no value 'gone'"):
        ps.survival([5, 6], events, event_value="gone")


def test_times_and_events_are_joined_by_id():
    y = ps.survival(pd.Series({"a": 5, "b": 6}), pd.Series({"b": 0, "a": 1}))
    assert y.tolist() == [(True, 5), (False, 6)]


def test_three_classes_with_and_without_a_horizon():
    vital = ["Alive", "Alive", "Dead", "Dead", "Dead", "Dead"]
    tumour = ["WITH TUMOR", None, "TUMOR FREE", "WITH TUMOR", None, None]
    with pytest.warns(ps.PathsieveWarning, match="however briefly"):
        classes = ps.survival_classes(vital, tumour)
    assert classes.fillna("").tolist() == ["alive", "alive", "dead_tumor_free", "dead_with_tumor", "", ""]
    classes = ps.survival_classes(vital, tumour, time=[1, 2, 2, 3, 1, 3], horizon=2)
    assert classes.fillna("").tolist() == ["", "alive", "dead_tumor_free", "alive", "", "alive"]


@pytest.mark.filterwarnings("ignore::pathsieve.PathsieveWarning")
def test_three_classes_equal_those_of_the_real_table(data_folder):
    table = ps.read_samples(data_folder / "tcga_nsclc" / "samples.tsv")
    classes = ps.survival_classes(table["vital_status"], table["tumor_status"])
    assert classes.fillna("").tolist() == table["outcome"].fillna("").tolist()


def test_variables_that_give_the_outcome_away_are_refused():
    table = pd.DataFrame(
        {
            "y": ["alive", "dead_with_tumor"] * 12,
            "tumor_status": [0, 1, 1] * 8,
            "OS.time": range(24),
            "state": ["Dead", "Alive", "Alive"] * 8,
            "stage": ["I", "III", "II", "IV"] * 6,
            "sex": ["f", "f", "m"] * 8,
            "age": range(24),
        }
    )
    for name in table.columns[:5]:
        with pytest.raises(ps.InputError, match=f"'{name}'.*cannot be a covariate"):
            refuse_leaks(table, [name], ["y"], table["y"])
    refuse_leaks(table, ["sex", "age"], ["y"], table["y"])
    refuse_leaks(table, ["tumor_status"], ["sex"], table["sex"])


def joined(measured, listed):
    X, table = ps.join_samples(pd.DataFrame({"G": 0}, measured), pd.DataFrame({"row": listed}, listed))
    assert X.index.equals(table.index)
    return table["row"].to_dict()


def test_barcodes_are_joined_at_the_shared_level_and_keep_their_spelling():
    tumour, normal = "TCGA.05.4249.01A.01R.1107.07", "tcga-05-4249-11a"
    assert joined([tumour, normal], ["TCGA-05-4249"]) == {tumour: "TCGA-05-4249", normal: "TCGA-05-4249"}
    assert joined([tumour, normal], ["TCGA-05-4249-11", "TCGA-05-4249-01B"]) == {normal: "TCGA-05-4249-11"}
    with pytest.warns(ps.PathsieveWarning, match="Several rows"):
        assert joined(["TCGA-05-4249"], ["TCGA-05-4249-11", "TCGA-05-4249-01"]) == {"TCGA-05-4249": "TCGA-05-4249-01"}


def test_other_respellings_are_joined_only_one_to_one():
    measured = ["bam/s1.sorted.bam", "X01005", "a.b", "c.d", "c-d"]
    assert joined(measured, ["c-d", "a-b", "01005", "s1"]) == {
        "bam/s1.sorted.bam": "s1",
        "X01005": "01005",
        "a.b": "a-b",
        "c-d": "c-d",
    }


def test_one_primary_tumour_for_each_patient():
    ids = np.array(
        ["TCGA-AA-0001-01B", "TCGA-AA-0001-01A", "TCGA-AA-0001-11A", "TCGA-AA-0002-06", "TCGA-AA-0003-03", "x"]
    )
    assert ids[ps.primary_tumours(ids)].tolist() == ["TCGA-AA-0001-01A", "TCGA-AA-0003-03", "x"]
    assert ps.patients(ids)[2:] == ["TCGA-AA-0001", "TCGA-AA-0002", "TCGA-AA-0003", "x"]
