import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from pathsieve.numerics.marginal_fits import marginal_deviances


@pytest.mark.parametrize("n_classes", [2, 4])
def test_deviances_are_those_of_scikit_learn(n_classes):
    y = np.arange(80) % n_classes
    X = np.random.default_rng(0).normal(size=(80, 5)) + np.outer(y, [0, 0.2, 0.5, -1, 1.5])
    fits = (
        LogisticRegression(C=1e9, tol=1e-8, max_iter=1000).fit(x[:, None], y).predict_proba(x[:, None]) for x in X.T
    )
    np.testing.assert_allclose(marginal_deviances(X, y), [2 * log_loss(y, fit) for fit in fits], atol=2e-4)


def test_a_separating_gene_is_best_and_a_constant_one_explains_nothing():
    y = np.arange(30) % 3
    separating, constant = marginal_deviances(np.column_stack([y - 1.0, np.zeros(30)]), y)
    assert 0 < separating < 0.01
    assert constant == pytest.approx(2 * np.log(3))
