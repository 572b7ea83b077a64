import numpy as np
import pytest

from pathsieve.messages import InputError
from pathsieve.simulation import simulate_ogs


@pytest.mark.parametrize(
    ("design", "n_genes", "n_sets", "n_latent", "n_main_effects"),
    [(1, 193, 17, 243, 72), (2, 129, 18, 180, 40)],
)
def test_published_counts(design, n_genes, n_sets, n_latent, n_main_effects):
    data = simulate_ogs(design, random_state=0)
    assert data.X.shape == (500, n_genes)
    assert list(data.X.columns) == [f"g{number:03}" for number in range(1, n_genes + 1)]
    assert len(data.gene_sets) == n_sets
    assert sum(map(len, data.gene_sets.values())) == n_latent
    assert (data.effects["partner"] == "").sum() == n_main_effects
    assert (data.effects["partner"] != "").sum() == 8


@pytest.mark.parametrize(
    ("design", "shares", "bayes_accuracy"),
    [(1, [0.254, 0.356, 0.391], 0.957), (2, [0.260, 0.376, 0.364], 0.949)],
)
def test_class_shares_and_bayes_accuracy(design, shares, bayes_accuracy):
    data = simulate_ogs(design, n_samples=40_000, random_state=0)
    assert np.bincount(data.y) / len(data.y) == pytest.approx(shares, abs=0.008)
    assert np.mean(data.probabilities.argmax(axis=1) == data.y) == pytest.approx(bayes_accuracy, abs=0.004)


@pytest.mark.parametrize(
    ("design", "target", "sign", "first", "second", "pairs"),
    [
        (1, 1, -1, (34, 42), (53, 67), [(37, 39), (38, 40), (41, 58), (42, 59)]),
        (1, 2, 1, (78, 101), (110, 133), [(78, 80), (79, 81), (82, 118), (83, 119)]),
        (2, 1, -1, (1, 10), (22, 31), [(1, 3), (2, 4), (5, 25), (6, 26)]),
        (2, 2, 1, (85, 94), (120, 129), [(123, 125), (124, 126), (88, 127), (89, 128)]),
    ],
)
def test_log_odds_follow_the_published_formulas(design, target, sign, first, second, pairs):
    data = simulate_ogs(design, n_samples=20, random_state=1)
    x = data.X.set_axis(range(1, data.X.shape[1] + 1), axis=1)
    main = sign * x.loc[:, slice(*first)].sum(axis=1) + x.loc[:, slice(*second)].sum(axis=1)
    expected = 1.5 * (main + sum(x[gene] * x[partner] for gene, partner in pairs))
    np.testing.assert_allclose(np.log(data.probabilities[:, target] / data.probabilities[:, 0]), expected)


def test_the_seed_decides_the_draw():
    first, again, other = (simulate_ogs(2, 50, random_state=seed) for seed in (0, 0, 1))
    assert first.X.equals(again.X)
    assert np.array_equal(first.y, again.y)
    assert not first.X.equals(other.X)


@pytest.mark.parametrize(("arguments", "cause"), [((3,), "design must be 1 or 2"), ((1, 0), "at least 1")])
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        simulate_ogs(*arguments)
