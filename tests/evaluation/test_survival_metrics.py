import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sksurv import metrics
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

from pathsieve.evaluation.survival_metrics import (
    LOWER_IS_BETTER,
    kaplan_meier,
    log_rank,
    survival_calibration_table,
    survival_scores,
)

pytestmark = pytest.mark.filterwarnings("error")

FROM_R = json.loads(Path(__file__).with_name("survival_reference.json").read_text())
R_COHORT = {name: np.array(column) for name, column in FROM_R["cohort"].items()}
HORIZON = 8
AT_HORIZON = {"auc_at_horizon", "brier_at_horizon", "calibration_at_horizon", "calibration_error_at_horizon"}


def cohort(n, seed=0, tied=True):
    """Times, events, risks and the true chances of outliving the horizon."""
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=n).round(1)
    death, dropout = rng.exponential(12 / np.exp(risk)), rng.uniform(0, 30, n)
    if tied:
        death, dropout = np.ceil(death), np.ceil(dropout)
    return np.minimum(death, dropout), death <= dropout, risk, np.exp(-HORIZON * np.exp(risk) / 12)


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("own_reference", [False, True])
def test_scores_equal_scikit_survivals(tied, own_reference):
    time, event, risk, survival = cohort(120, tied=tied)
    reference = None if own_reference else cohort(600, seed=1, tied=tied)[:2]
    test = Surv.from_arrays(event, time)
    train = test if reference is None else Surv.from_arrays(reference[1], reference[0])
    expected = {
        "c_index": metrics.concordance_index_censored(event, time, risk)[0],
        "uno_c": metrics.concordance_index_ipcw(train, test, risk, tau=HORIZON)[0],
        "auc_at_horizon": metrics.cumulative_dynamic_auc(train, test, risk, [HORIZON])[0].item(),
        "brier_at_horizon": metrics.brier_score(train, test, survival, [HORIZON])[1].item(),
    }
    values, reasons = survival_scores(time, event, risk, horizon=HORIZON, survival=survival, reference=reference)
    assert {name: values[name] for name in expected} == pytest.approx(expected)
    assert not reasons
    assert values.keys() > LOWER_IS_BETTER


def test_without_a_horizon_unos_c_takes_every_event():
    time, event, risk, _ = cohort(120, tied=False)
    outcome = Surv.from_arrays(event, time)
    values, _ = survival_scores(time, event, risk)
    assert list(values) == ["c_index", "uno_c"]
    assert values["uno_c"] == pytest.approx(metrics.concordance_index_ipcw(outcome, outcome, risk)[0])


def test_a_reversed_risk_scores_below_a_half():
    time, event, risk, _ = cohort(120)
    values, _ = survival_scores(time, event, -risk, horizon=HORIZON)
    assert all(values[name] < 0.4 for name in ("c_index", "uno_c", "auc_at_horizon"))


def test_stratified_c_equals_rs():
    time, event, risk, group = R_COHORT.values()
    values, _ = survival_scores(time, event, risk, strata=group)
    assert values["c_index"] == pytest.approx(FROM_R["stratified_concordance"])


def test_shifting_the_risks_of_a_stratum_changes_nothing():
    time, event, risk, survival = cohort(120)
    strata = np.arange(120) % 3
    options = {"horizon": HORIZON, "survival": survival, "strata": strata}
    shifted = survival_scores(time, event, risk + 10 * strata, **options)
    assert shifted == survival_scores(time, event, risk, **options)


def test_kaplan_meier_equals_survfit():
    curve = kaplan_meier(R_COHORT["time"], R_COHORT["event"])
    assert list(curve) == list(FROM_R["survfit"])
    for name, expected in FROM_R["survfit"].items():
        np.testing.assert_allclose(curve[name], np.array(expected, dtype=float), err_msg=name)


def test_a_curve_at_zero_has_no_interval():
    last = kaplan_meier([1, 2], [1, 1]).iloc[-1]
    assert last.survival == 0
    assert np.isnan([last.low, last.high]).all()


def test_log_rank_equals_survdiff():
    result = log_rank(R_COHORT["time"], R_COHORT["event"], R_COHORT["group"])
    assert result._asdict() == pytest.approx(FROM_R["survdiff"])


def test_log_rank_of_two_groups_equals_scipys():
    time, event, risk, _ = cohort(80)
    expected = stats.logrank(
        *(stats.CensoredData.right_censored(time[rows], ~event[rows]) for rows in (risk > 0, risk <= 0))
    )
    assert log_rank(time, event, risk > 0) == pytest.approx((expected.statistic**2, 1, expected.pvalue))


@pytest.mark.parametrize(("event", "groups"), [([0, 0], [0, 1]), ([1, 1], [0, 0]), ([0, 1], [0, 1])])
def test_log_rank_needs_two_groups_at_risk_at_an_event(event, groups):
    np.testing.assert_equal(tuple(log_rank([1, 2], event, groups)), (np.nan, 0, np.nan))


def test_calibration_compares_each_risk_group_with_its_kaplan_meier_estimate():
    time, event, risk, _ = cohort(100)
    survival = np.linspace(0.9, 0.2, 100)

    def observed(rows):
        times, curve = kaplan_meier_estimator(event[rows], time[rows])
        return 1 - curve[times <= HORIZON][-1]

    fifths = np.arange(100).reshape(5, 20)
    expected = np.array([(1 - survival[rows].mean(), observed(rows), 20) for rows in fifths])
    np.testing.assert_allclose(survival_calibration_table(time, event, survival, HORIZON), expected)
    values, _ = survival_scores(time, event, risk, horizon=HORIZON, survival=survival)
    assert values["calibration_at_horizon"] == pytest.approx(observed(slice(None)) - 0.45)
    assert values["calibration_error_at_horizon"] == pytest.approx(np.ptp(expected[:, :2], axis=1).mean())


def test_equal_predictions_stay_in_one_risk_group():
    time, event, _, _ = cohort(100)
    assert survival_calibration_table(time, event, np.full(100, 0.5), HORIZON).n.tolist() == [100]


def test_a_risk_group_that_is_lost_before_the_horizon_has_no_observed_risk():
    time, event, survival = np.arange(40.0), np.zeros(40), np.linspace(0.1, 0.9, 40)
    np.testing.assert_equal(survival_calibration_table(time, event, survival, 30).observed.values, [0, np.nan])
    _, reasons = survival_scores(time, event, -survival, horizon=30, survival=survival)
    assert "risk group" in reasons["calibration_error_at_horizon"]


@pytest.mark.parametrize(
    ("change", "undefined", "reason"),
    [
        ({"event": [0, 0, 0, 0]}, {"c_index", "uno_c", "auc_at_horizon"}, "no events"),
        ({"horizon": 0.5}, {"uno_c", "auc_at_horizon"}, "no events"),
        ({"horizon": 9}, AT_HORIZON, "beyond the horizon"),
        ({"survival": None}, AT_HORIZON - {"auc_at_horizon"}, "no survival probabilities"),
        ({"survival": [np.nan] * 4}, AT_HORIZON - {"auc_at_horizon"}, "not finite"),
        ({"risk": [np.nan, 3, 2, 1]}, {"c_index", "uno_c", "auc_at_horizon"}, "not finite"),
        ({"strata": [0, 1, 2, 3]}, {"c_index", "uno_c", "auc_at_horizon"}, "compared"),
        ({"reference": ([1, 2.5], [1, 0])}, {"auc_at_horizon", "brier_at_horizon"}, "reference"),
        ({"reference": ([1, 2], [1, 1])}, {"auc_at_horizon", "brier_at_horizon"}, "reference"),
        ({"reference": ([0.5], [0])}, {"uno_c", "auc_at_horizon", "brier_at_horizon"}, "ends"),
    ],
)
def test_an_undefined_metric_has_a_reason(change, undefined, reason):
    defined = {"time": [1, 2, 3, 4], "event": [1, 0, 1, 0], "risk": [4, 3, 2, 1], "survival": [0.5] * 4}
    values, reasons = survival_scores(**(defined | {"horizon": 2.5} | change))
    assert {name for name, value in values.items() if np.isnan(value)} == reasons.keys() == undefined
    assert all(reason in text for text in reasons.values())


def test_follow_up_beyond_the_reference_is_cut_for_unos_c_and_harmless_at_the_horizon():
    time, event, risk, survival = cohort(120)
    reference = np.minimum(time, 12), event & (time < 12)
    cut, _ = survival_scores(time, event, risk, reference=reference)
    assert cut["uno_c"] == pytest.approx(survival_scores(time, event, risk, horizon=12).values["uno_c"])
    options = {"horizon": HORIZON, "survival": survival}
    values, _ = survival_scores(time, event, risk, reference=reference, **options)
    assert values == pytest.approx(survival_scores(time, event, risk, **options).values)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"time": [1, np.nan]}, "finite"),
        ({"event": [1, 2]}, "0 or 1"),
        ({"risk": [1]}, "risks have shape"),
        ({"strata": ["a", None]}, "missing"),
    ],
)
def test_malformed_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        survival_scores(**({"time": [1, 2], "event": [1, 0], "risk": [2, 1]} | change))


small = st.integers(0, 4)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.tuples(small, st.booleans(), small, st.integers(0, 2)), max_size=12), small)
def test_any_input_gives_a_number_or_a_reason_and_reversal_mirrors_it(rows, horizon):
    time, event, risk, group = np.reshape(rows, (-1, 4)).T
    options = {"horizon": horizon, "survival": 1 - risk / 4, "reference": (time[1:], event[1:])}
    values, reasons = survival_scores(time, event, risk, strata=group, **options)
    mirrored, _ = survival_scores(time, event, -risk, strata=group, **options)
    assert values.keys() == {"c_index", "uno_c"} | AT_HORIZON
    assert {name for name, value in values.items() if not np.isfinite(value)} == reasons.keys()
    for name in {"c_index", "uno_c", "auc_at_horizon"} - reasons.keys():
        assert values[name] + mirrored[name] == pytest.approx(1)
    assert kaplan_meier(time, event).survival.is_monotonic_decreasing
    reordered = log_rank(time[::-1], event[::-1], group[::-1])
    assert tuple(reordered) == pytest.approx(tuple(log_rank(time, event, group)), nan_ok=True, abs=1e-6)
