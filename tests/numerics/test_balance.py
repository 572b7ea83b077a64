import numpy as np

from pathsieve.numerics.balance import balanced_weights, rose_sample


def test_weights_give_classes_equal_totals_and_keep_their_own_proportions():
    classes, weights = np.array([0, 0, 0, 1, 1, 2]), np.array([1.0, 3, 0, 2, 2, 0])
    np.testing.assert_allclose(balanced_weights(classes, weights), [0.25, 0.75, 0, 0.5, 0.5, 0])


def test_rose_has_the_published_bandwidth():
    rng = np.random.default_rng(0)
    classes = np.r_[np.zeros(40_000, int), np.ones(8, int)]
    X = rng.standard_normal((len(classes), 2)) * [1, 10] + 5 * classes[:, None]
    rows, labels = rose_sample(X, classes, np.ones(len(X)), 2, rng)
    assert np.bincount(labels).tolist() == [20_004, 20_004]
    real, drawn, bandwidth = X[classes == 1], rows[labels == 1], (4 / ((2 + 2) * 8)) ** (1 / (2 + 4))
    np.testing.assert_allclose(drawn.var(axis=0), real.var(axis=0) + bandwidth**2 * real.var(axis=0, ddof=1), rtol=0.03)
    assert np.all(np.abs(drawn.mean(axis=0) - real.mean(axis=0)) < 0.03 * real.std(axis=0))


def test_rose_never_reads_held_out_rows_nor_smooths_covariates():
    X = np.column_stack([np.random.default_rng(0).standard_normal((30, 2)), np.arange(30)])
    classes, weights = np.arange(30) % 3, 1.0 * (np.arange(30) < 21)
    X[21:] = np.nan
    rows, labels = rose_sample(X, classes, weights, 2, np.random.default_rng(1))
    assert np.isfinite(rows).all()
    assert np.array_equal(rows[:, 2] % 3, labels)
    assert not np.isin(rows[:, :2], X).any()


def test_rose_draws_rows_by_weight_and_copies_a_lone_row():
    classes = np.r_[np.zeros(4000, int), 1]
    X, weights = np.column_stack([np.arange(4001.0), np.arange(4001) % 2]), 1.0 + 2 * (np.arange(4001) % 2)
    rows, labels = rose_sample(X, classes, weights, 1, np.random.default_rng(0))
    assert abs(rows[labels == 0, 1].mean() - 0.75) < 0.03
    assert np.all(rows[labels == 1] == X[-1])
