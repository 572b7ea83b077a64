from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from pathsieve.numerics.information_weights import equal_width_bins, information_weights, mean_information


def test_mean_information_follows_its_definition():
    bins = equal_width_bins(np.random.default_rng(0).normal(size=(60, 4)))
    conditional, gain = mean_information(bins, np.array(list(combinations(range(4), 2))))
    for k in range(4):
        strata = [bins[k] == level for level in np.unique(bins[k])]
        pairs = list(combinations(np.delete(bins, k, axis=0), 2))
        given = np.array([sum(at.mean() * mutual_info_score(a[at], b[at]) for at in strata) for a, b in pairs])
        assert conditional[k] == pytest.approx(given.mean())
        assert gain[k] == pytest.approx(np.maximum(given - [mutual_info_score(a, b) for a, b in pairs], 0).mean())


def test_a_gene_that_explains_the_others_dependence_gets_the_largest_weight():
    rng = np.random.default_rng(1)
    driver = rng.uniform(size=(500, 1))
    weights = information_weights(equal_width_bins(np.hstack([driver, driver + rng.normal(0, 0.2, (500, 30))])), rng)
    assert weights.argmax() == 0
    assert weights.mean() == pytest.approx(1)


@pytest.mark.parametrize("X", [np.eye(5, 2), np.ones((5, 6))])
def test_small_or_constant_groups_are_unweighted(X):
    assert (information_weights(equal_width_bins(X), np.random.default_rng(0)) == 1).all()
