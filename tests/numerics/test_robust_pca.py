import cvxpy as cp
import numpy as np
import pytest

from pathsieve.numerics.robust_pca import robust_pca


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_the_objective_is_that_of_cvxpy(shape):
    X = np.random.default_rng(0).normal(3, 1, shape)
    low_rank, noise, weight = robust_pca(X)
    L = cp.Variable(shape)
    least = cp.Problem(cp.Minimize(cp.normNuc(L) + cp.sum(cp.abs(X - L)) / np.sqrt(20))).solve(cp.CLARABEL)
    assert np.linalg.norm(low_rank, "nuc") + weight * np.abs(noise).sum() == pytest.approx(least, rel=1e-4)
    np.testing.assert_allclose(low_rank + noise, X, atol=1e-5)


@pytest.mark.parametrize("unit", [1e-6, 1.0, 1e6])
def test_gross_errors_are_removed_in_any_unit(unit):
    rng = np.random.default_rng(1)
    clean = rng.normal(size=(60, 3)) @ rng.normal(size=(3, 200))
    errors = rng.normal(0, 20, clean.shape) * (rng.random(clean.shape) < 0.04)
    np.testing.assert_allclose(robust_pca(unit * (clean + errors)).low_rank / unit, clean, atol=1e-3)


def test_zeros_stay_zeros():
    assert not np.any(robust_pca(np.zeros((3, 5)))[:2])
