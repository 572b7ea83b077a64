"""Where a cross-validated path stops."""

import numpy as np
import pytest
from cohorts import classes, genes, signal
from numerics.obvious import draw_genes, draw_outcome

import pathsieve as ps
from pathsieve.numerics import path, screened, tuning
from pathsieve.numerics.design import make_design
from pathsieve.numerics.elastic_net import elastic_net
from pathsieve.numerics.training import Fold, Training


@pytest.mark.parametrize("family", ["binomial", "cox"])
@pytest.mark.parametrize("seed", range(2))
def test_a_costly_path_stops_sooner_at_the_same_minimum(monkeypatch, family, seed):
    rng = np.random.default_rng(seed)
    X, fold_of = draw_genes(600, 400, rng), np.arange(600) % 3
    training = Training(
        X, 400, draw_outcome(family, X, rng).loss, [Fold(fold_of != k, fold_of == k) for k in range(3)], 0
    )
    design, penalty = make_design(X), elastic_net(training, 1.0, np.ones(400))
    lambdas = training.path(design, penalty, None).largest_lambda * np.geomspace(1, 0.02, 85)

    def curve(stop_early):
        return tuning.cross_validate(training, design, penalty, lambdas, lambda _: None, stop_early)

    whole, patient = curve(False), curve(True)
    for module in (path, tuning):
        monkeypatch.setattr(module, "CHEAP_CELLS", 1000)
    quick = curve(True)
    assert quick.best == patient.best == whole.best
    assert len(quick.lambdas) < len(patient.lambdas) <= len(whole.lambdas) == len(lambdas)
    np.testing.assert_allclose(quick.deviance, whole.deviance[: len(quick.deviance)], rtol=1e-3)


def test_screened_ridge_folds_need_no_components(monkeypatch):
    X = genes(200)
    y = classes(signal(X))
    rotated = ps.HomoNetClassifier(n_genes=(10, 20), cv=3).fit(X, y)
    monkeypatch.setattr(screened, "_MOST_COMPONENTS", 0)
    plain = ps.HomoNetClassifier(n_genes=(10, 20), cv=3).fit(X, y)
    assert plain.chosen_ == rotated.chosen_
    np.testing.assert_allclose(plain.tables_["tuning"], rotated.tables_["tuning"], rtol=0.01)
