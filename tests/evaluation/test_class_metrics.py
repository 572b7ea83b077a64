import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit, softmax
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from pathsieve.evaluation.class_metrics import LOWER_IS_BETTER, calibration_table, class_scores

pytestmark = pytest.mark.filterwarnings("error")


def predictions(n_classes, n=150):
    rng = np.random.default_rng(n_classes)
    truth = rng.integers(n_classes, size=n)
    # Whole-number scores make ties.
    probabilities = softmax(np.round(rng.normal(size=(n, n_classes)) + np.eye(n_classes)[truth]), axis=1)
    probabilities = probabilities.round(12)
    return truth, probabilities.argmax(axis=1), probabilities, list("abcd")[:n_classes]


def binary_scores(truth, second):
    second = np.asarray(second)
    return class_scores(np.array(truth), second > 0.5, np.column_stack([1 - second, second]), ["a", "b"])


@pytest.mark.parametrize("n_classes", [2, 4])
def test_scores_equal_scikit_learns(n_classes):
    truth, called, probabilities, labels = predictions(n_classes)
    membership = np.eye(n_classes)[truth]
    precision, recall, f, _ = metrics.precision_recall_fscore_support(truth, called)
    slopes = [
        LogisticRegression(C=1e12, tol=1e-10).fit(logit(probability)[:, None], member).coef_.item()
        for member, probability in zip(membership.T, probabilities.T, strict=True)
    ]
    expected = {
        "accuracy": metrics.accuracy_score(truth, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, called),
        "macro_precision": precision.mean(),
        "macro_recall": recall.mean(),
        "micro_precision": metrics.precision_score(truth, called, average="micro"),
        "micro_recall": metrics.recall_score(truth, called, average="micro"),
        "micro_f": metrics.f1_score(truth, called, average="micro"),
        "ari": metrics.adjusted_rand_score(truth, called),
        "auc": metrics.roc_auc_score(membership, probabilities),
        "average_precision": metrics.average_precision_score(membership, probabilities),
        "brier": sum(map(metrics.brier_score_loss, membership.T, probabilities.T)) / 2,
        "log_loss": metrics.log_loss(truth, probabilities),
        "calibration_slope": np.mean(slopes),
    }
    for name, per_class in {"precision": precision, "recall": recall, "f": f}.items():
        expected |= {f"{name}[{label}]": value for label, value in zip(labels, per_class, strict=True)}
    values, reasons = class_scores(truth, called, probabilities, labels)
    assert {name: values[name] for name in expected} == pytest.approx(expected)
    assert not reasons
    assert values.keys() > LOWER_IS_BETTER


def test_worked_example():
    values, _ = binary_scores([0, 0, 0, 1, 1], [0.1, 0.3, 0.7, 0.6, 0.9])
    expected = {"bcm": 0.69167, "brier": 0.152, "aupr": 0.84722, "average_precision": 0.875}
    assert {name: values[name] for name in expected} == pytest.approx(expected, abs=1e-5)


def test_macro_f_combines_the_two_means_rather_than_averaging_each_f():
    values, _ = class_scores([0, 0, 0, 1], [0, 1, 1, 1], None, ["a", "b"])
    assert values["macro_f"] == pytest.approx(2 / 3)
    assert values["f[a]"] == values["f[b]"] == 0.5


def test_a_constant_prediction_scores_chance():
    values, reasons = binary_scores([0, 0, 0, 1], [0.25] * 4)
    for name in ("balanced_accuracy", "auc", "aupr", "average_precision", "bcm"):
        assert values[name] == pytest.approx(0.5)
    assert values["ari"] == values["calibration_error"] == values["f[b]"] == 0
    assert values["macro_precision"] == 0.75 / 2
    assert reasons.keys() == {"precision[b]", "calibration_slope"}


def test_an_absent_class_is_left_out_of_the_means():
    probabilities = np.array([[0.8, 0.1, 0.1], [0.3, 0.1, 0.6], [0.1, 0.7, 0.2], [0.2, 0.7, 0.1]])
    values, reasons = class_scores([0, 0, 1, 1], [0, 2, 1, 1], probabilities, ["a", "b", "c"])
    assert (values["macro_recall"], values["macro_precision"], values["auc"]) == (0.75, 1, 1)
    assert values["bcm"] == pytest.approx(0.625)
    assert values["precision[c]"] == 0
    assert reasons["recall[c]"] == reasons["f[c]"] == "no sample is of class c"
    assert "separate" in reasons["calibration_slope"]


def test_one_class_cannot_be_ranked():
    values, reasons = binary_scores([1, 1], [0.8, 0.6])
    assert reasons.keys() >= {"auc", "aupr", "average_precision", "calibration_slope", "ari"}
    assert values["brier"] == pytest.approx(0.1)


@pytest.mark.parametrize("unusable", [None, np.full((150, 2), np.nan)])
def test_without_probabilities_the_calls_are_still_scored(unusable):
    truth, called, probabilities, labels = predictions(2)
    full, _ = class_scores(truth, called, probabilities, labels)
    values, reasons = class_scores(truth, called, unusable, labels)
    assert len(reasons) == 8
    assert all("probabilities" in reason for reason in reasons.values())
    assert all(values[name] == full[name] for name in full.keys() - reasons.keys())


def test_calibration_bins_equal_scikit_learns():
    truth, called, probabilities, labels = predictions(4)
    table = calibration_table(truth, probabilities, labels)
    for position, label in enumerate(labels):
        rows = table[table.target == label]
        expected = calibration_curve(truth == position, probabilities[:, position], n_bins=10)
        np.testing.assert_allclose([rows.observed, rows.predicted], expected)
        assert rows.n.sum() == len(truth)
    gap = np.average((table.observed - table.predicted).abs(), weights=table.n)
    assert class_scores(truth, called, probabilities, labels).values["calibration_error"] == pytest.approx(gap)


def test_doubled_log_odds_have_half_the_slope():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(size=5000)
    values, _ = binary_scores(rng.random(5000) < expit(log_odds), expit(2 * log_odds))
    assert values["calibration_slope"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("called", "probabilities", "message"),
    [([0, 2], None, "from 0 to 1"), ([0], None, "1 calls"), ([0, 1], np.ones(2), "shape")],
)
def test_mismatched_input_is_refused(called, probabilities, message):
    with pytest.raises(ValueError, match=message):
        class_scores([0, 1], called, probabilities, ["a", "b"])


position = st.integers(0, 2)
votes = st.tuples(*[st.integers(0, 3)] * 3).filter(any)


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(st.lists(st.tuples(position, position, votes), max_size=12))
def test_any_input_gives_the_same_keys_and_a_number_or_a_reason(rows):
    truth, called = np.array([row[0] for row in rows]), np.array([row[1] for row in rows])
    counts = np.reshape([row[2] for row in rows], (-1, 3))
    probabilities, labels = counts / counts.sum(axis=1, keepdims=True), ["a", "b", "c"]
    values, reasons = class_scores(truth, called, probabilities, labels)
    assert list(values) == list(class_scores([0], [0], None, labels).values)
    assert {name for name, value in values.items() if not np.isfinite(value)} == reasons.keys()
    for name in values.keys() - reasons.keys() - {"ari", "log_loss", "calibration_slope"}:
        assert 0 <= values[name] <= 1 + 1e-12
    reordered, _ = class_scores(truth[::-1], called[::-1], probabilities[::-1], labels)
    assert reordered == pytest.approx(values, nan_ok=True, abs=1e-5)
