import numpy as np
import pytest
from sklearn.linear_model import lars_path

from pathsieve.numerics.neighbourhoods import neighbourhoods, select_edges


def by_lars(X, gene):
    n, others = len(X), np.delete(np.arange(X.shape[1]), gene)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    path = lars_path(Z[:, others], Z[:, gene], method="lasso")[2]
    used = np.abs(path) > 1e-12
    # The path ends at the knot where one column too many would enter.
    segments = np.r_[0, (used[:, 1:] | used[:, :-1]).sum(axis=0)]
    allowed = np.maximum.accumulate(segments) <= n // 2
    rss = np.square(Z[:, [gene]] - Z[:, others] @ path[:, allowed]).sum(axis=0)
    return others[used[:, np.argmin(n * np.log(rss) + used[:, allowed].sum(axis=0) * np.log(n))]]


@pytest.mark.parametrize("shape", [(8, 6), (12, 30), (40, 25), (100, 12)])
def test_neighbours_are_those_of_scikit_learns_lasso_path(shape):
    rng = np.random.default_rng(shape[0])
    X = rng.normal(size=(shape[0], 4)) @ rng.normal(size=(4, shape[1])) + 0.5 * rng.normal(size=shape)
    for gene, chosen in enumerate(neighbourhoods(X)):
        np.testing.assert_array_equal(np.flatnonzero(chosen), by_lars(X, gene))


def test_a_chain_is_recovered_by_the_and_rule():
    X = np.random.default_rng(0).normal(size=(500, 20))
    for gene in range(1, 20):
        X[:, gene] += 0.5 * X[:, gene - 1]
    edges, chosen = select_edges(X), neighbourhoods(X)
    assert np.count_nonzero(np.diff(edges) == 1) == 19
    assert len(edges) <= 24
    assert chosen[*edges.T].all() and chosen.T[*edges.T].all()
    assert len(edges) < np.triu(chosen | chosen.T).sum()


def test_copies_are_joined_and_constant_genes_are_not():
    X = np.random.default_rng(1).normal(size=(30, 5))
    edges = select_edges(np.column_stack([X, X[:, 0], np.ones(30)])).tolist()
    assert [0, 5] in edges
    assert all(6 not in edge for edge in edges)


def test_three_samples_give_no_edges():
    assert select_edges(np.random.default_rng(2).normal(size=(3, 8))).shape == (0, 2)
