import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pathsieve as ps

GENES = [f"g{number:02}" for number in range(60)]


@pytest.fixture(scope="session")
def reference():
    return json.loads(Path(__file__).with_name("reference.json").read_text())


@pytest.fixture(scope="session")
def sets():
    return {f"s{first // 6}": GENES[first : first + 6] for first in range(0, 60, 6)}


def noise(n_samples, rng):
    return pd.DataFrame(rng.standard_normal((n_samples, len(GENES))), columns=GENES)


@pytest.fixture(scope="session")
def draw_classes():
    """Class k above 0 is raised in the first two genes of set k - 1."""

    def draw(n_samples=90, n_classes=2, seed=0, shares=None):
        rng = np.random.default_rng(seed)
        X, y = noise(n_samples, rng), rng.choice(n_classes, n_samples, p=shares)
        for label in range(1, n_classes):
            X.iloc[y == label, 6 * label - 6 : 6 * label - 4] += 2.0
        return X, y

    return draw


@pytest.fixture(scope="session")
def draw_survival():
    """By default g00 and g01 act in subtype A, g06 and g07 in B, and g12 in both."""

    def usual(X):
        return np.where(X["type"] == "A", X["g00"] - X["g01"], X["g06"] + X["g07"]) + X["g12"]

    def draw(n_samples=300, seed=0, risk=usual):
        rng = np.random.default_rng(seed)
        X = noise(n_samples, rng).assign(type=rng.choice(["A", "B"], n_samples), age=rng.normal(60, 10, n_samples))
        death, censoring = rng.exponential(np.exp(-np.asarray(risk(X)))), rng.exponential(4, n_samples)
        return X, ps.survival(np.minimum(death, censoring), death < censoring)

    return draw
