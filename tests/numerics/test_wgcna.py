import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import pathsieve as ps
from pathsieve.numerics import wgcna
from pathsieve.numerics.correlation import unit_columns
from pathsieve.numerics.wgcna import topological_overlap, wgcna_modules

CASES = json.loads(Path(__file__).with_name("wgcna_reference.json").read_text())["cases"]


def labels_of(modules, n_genes):
    labels = np.zeros(n_genes, dtype=int)
    for number, members in enumerate(modules, 1):
        labels[members] = number
    return labels


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['samples']} samples")
def test_modules_are_those_of_the_r_package(case):
    X = pd.read_table(ps.example_paths()[0], index_col=0, nrows=case["genes"]).T.to_numpy()[: case["samples"]]
    modules, power = wgcna_modules(X)
    assert power == case["power"]
    assert len(modules) == max(case["labels"]) > 1
    assert adjusted_rand_score(case["labels"], labels_of(modules, case["genes"])) == 1


def test_overlap_follows_its_formula():
    X = np.random.default_rng(0).normal(size=(9, 40))
    a = np.abs(np.corrcoef(X.T)) ** 3 * (1 - np.eye(40))
    k = a.sum(axis=0)
    expected = [
        [1 if i == j else (a[i] @ a[j] + a[i, j]) / (min(k[i], k[j]) + 1 - a[i, j]) for j in range(40)]
        for i in range(40)
    ]
    np.testing.assert_allclose(topological_overlap(unit_columns(X), 3), expected, rtol=1e-5)


def test_planted_modules_are_found_and_constant_genes_join_none():
    rng = np.random.default_rng(1)
    truth = np.repeat([1, 2, 3], 30)
    X = rng.normal(size=(60, 4))[:, truth] * rng.choice([-1, 1], 90) + 0.5 * rng.normal(size=(60, 90))
    modules, _ = wgcna_modules(np.hstack([np.ones((60, 2)), X]))
    assert adjusted_rand_score(np.r_[0, 0, truth], labels_of(modules, 92)) == 1


@pytest.mark.parametrize("X", [np.ones((5, 9)), np.eye(3), np.outer([1.0, 2, 4], np.arange(1, 30))])
def test_degenerate_input_gives_disjoint_modules(X):
    members = np.concatenate([[], *wgcna_modules(X).members])
    assert len(set(members)) == len(members)


def test_blocks_find_the_modules_of_the_whole_matrix(monkeypatch):
    rng = np.random.default_rng(0)
    planted = rng.integers(8, size=900)
    X = rng.normal(size=(80, 8))[:, planted] * rng.choice([-1, 1], 900) + 0.8 * rng.normal(size=(80, 900))
    monkeypatch.setattr(wgcna, "LARGEST_BLOCK", 200)
    members = wgcna.wgcna_modules(X).members
    assert [len(set(planted[genes])) for genes in members] == [1] * 8
    assert sum(map(len, members)) > 850
