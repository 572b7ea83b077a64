"""Outcomes reach the right samples, and never the genes."""

import pickle

import numpy as np
import pandas as pd
import pytest
from cohorts import classes, genes, signal, times

import pathsieve as ps

X = genes()
y, follow_up = classes(signal(X)), pd.DataFrame(times(signal(X))[:], X.index)


def survival_of(table):
    return ps.survival(table["time"], table["event"])


@pytest.mark.parametrize("ids", [X.index, pd.RangeIndex(1000, 1120)])
def test_an_outcome_in_another_order_is_joined_by_id(ids):
    table, labels, rows = X.set_axis(ids), y.set_axis(ids), follow_up.set_axis(ids)
    for model, in_order, reversed_ones in [
        (ps.PenalizedClassifier(cv=3), labels, [labels[::-1], labels[::-1].to_frame()]),
        (ps.PenalizedSurvival(cv=3), survival_of(rows), [survival_of(rows[::-1])]),
    ]:
        signature, score = model.fit(table, in_order).signature_, model.score(table, in_order)
        for other in reversed_ones:
            assert model.fit(table, other).signature_ == signature
            assert model.score(table, other) == score


def test_parts_and_copies_of_a_survival_array_are_positional():
    outcome = survival_of(follow_up)
    assert type(outcome[::-1]) is type(outcome["time"]) is np.ndarray
    assert np.random.default_rng(0).permutation(outcome).view(type(outcome)).samples is None
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(outcome)), outcome)


def test_the_samples_that_lack_an_outcome_are_named():
    with pytest.raises(ps.InputError, match="lacks 's0_100'"):
        ps.PenalizedClassifier().fit(X, y[:100])


def test_an_outcome_left_among_the_genes_is_refused():
    for model, outcome, column in [
        (ps.PenalizedClassifier(), y, 1 + (y == "normal")),
        (ps.PenalizedSurvival(), survival_of(follow_up), follow_up["time"] / 365),
        (ps.PenalizedSurvival(), survival_of(follow_up), follow_up["event"]),
    ]:
        with pytest.raises(ps.InputError, match="outcome 'left' among its genes"):
            model.fit(X.assign(left=column), outcome)
        with pytest.raises(ps.InputError, match="outcome 'left' among its genes"):
            ps.compare({}, X.assign(left=column), outcome)


def test_durations_are_days_and_dates_are_refused():
    durations = pd.to_timedelta(pd.Series([10, None]), unit="D")
    np.testing.assert_array_equal(ps.survival(durations, [1, 0])["time"], [10, np.nan])
    with pytest.raises(ps.InputError, match="dates"):
        ps.survival(pd.Timestamp("2020-01-01") + durations, [1, 0])


def test_a_classifier_names_the_estimator_for_survival():
    with pytest.raises(ps.InputError, match="SieveSurvival"):
        ps.SieveClassifier().fit(X, survival_of(follow_up))


def test_a_subtype_too_small_to_split_is_refused_before_any_fit():
    with pytest.raises(ps.InputError, match="every sample whose kind is 'C'"):
        ps.compare({"sieve": ps.SieveClassifier(subtype="kind")}, X.assign(kind=["C", *"AB" * 59, "A"]), y)


@pytest.mark.parametrize("candidates", [{"TP53"}, pd.Index(["TP53"]), [7157]])
def test_candidate_genes_may_be_any_list_of_ids(candidates):
    model = ps.PenalizedClassifier(candidate_genes=candidates, cv=3).fit(X.rename(columns={"G00": "TP53"}), y)
    assert model.eligible_genes_ == ["TP53"]
