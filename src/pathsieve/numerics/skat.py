"""The sequence kernel association test (SKAT) of one block of gene products."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pathsieve.numerics.chi_square_mixture import log_tail
from pathsieve.numerics.cox_models import cox_null, strata_of
from pathsieve.numerics.losses import Loss

CONSTANT_PRODUCT = 1e-10  # A product of standardised genes with less variance is left out.
BETA_SHAPE = 25


class NullModel(NamedTuple):
    """Under the null the residual has covariance `D (I - U U') D`, D = diag(root_variance), U = basis."""

    mean: np.ndarray
    residual: np.ndarray
    root_variance: np.ndarray
    basis: np.ndarray
    is_count: bool = False  # `mean` holds expected numbers of events, not probabilities

    def whiten(self, columns: np.ndarray) -> np.ndarray:
        """For columns given as rows, vectors whose Gram matrix is the null covariance of their scores."""
        scaled = columns * self.root_variance
        scaled -= (scaled @ self.basis) @ self.basis.T
        return scaled

    def colour(self, noise: np.ndarray) -> np.ndarray:
        """Turn rows of unit, uncorrelated noise into vectors with the residual's null covariance."""
        return (noise - (noise @ self.basis) @ self.basis.T) * self.root_variance

    def draw_residuals(self, n_draws: int, rng: np.random.Generator) -> np.ndarray:
        """Residuals of outcomes that are unrelated to the products, one draw in each row.

        With only an intercept these are permutations. Otherwise samples differ in risk and cannot be
        exchanged, so outcomes are drawn from the fitted means and the null model refitted by one step.
        """
        if self.basis.shape[1] == 1:
            return rng.permuted(np.tile(self.residual, (n_draws, 1)), axis=1)
        shape = (n_draws, len(self.mean))
        outcomes = rng.poisson(self.mean, shape) if self.is_count else rng.random(shape) < self.mean
        return self.colour((outcomes - self.mean) / self.root_variance)


def logistic_null(y: np.ndarray, covariates: np.ndarray) -> NullModel:
    """The logistic regression of y on an intercept and `covariates` (samples x any number, none included)."""
    vectors, values, _ = np.linalg.svd(np.column_stack([np.ones(len(y)), covariates]), full_matrices=False)
    columns = vectors[:, values > 1e-8 * values[0]]
    eta = np.full(len(y), np.log(y.mean() / (1 - y.mean())))
    for _ in range(50):
        mean = expit(eta).clip(1e-9, 1 - 1e-9)  # Separated classes would leave no variance at all.
        root_variance = np.sqrt(mean * (1 - mean))
        basis, triangle = np.linalg.qr(columns * root_variance[:, None])
        step = columns @ np.linalg.solve(triangle, basis.T @ ((y - mean) / root_variance))
        if np.abs(step).max() < 1e-9:
            break
        eta += step / max(1.0, np.abs(step * root_variance).max())
    return NullModel(mean, y - mean, root_variance, basis)


def survival_null(loss: Loss, covariates: np.ndarray) -> NullModel:
    """The martingale residuals of the Cox model of `covariates`, with the covariance of the equivalent Poisson model.

    With no covariates and no strata the residuals are exchangeable, and have the covariance of their permutations.
    """
    null, strata = cox_null(loss, covariates), strata_of(loss)
    expected = np.maximum(loss.outcome - null.residual, 1e-9)
    columns = np.column_stack([strata[:, None] == np.unique(strata), null.basis])
    root_variance = np.sqrt(expected if columns.shape[1] > 1 else np.full(len(expected), null.residual.var(ddof=1)))
    return NullModel(expected, null.residual, root_variance, np.linalg.qr(columns * root_variance[:, None])[0], True)


def block_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each unordered pair of two different genes, one from each set, once."""
    a, b = np.meshgrid(first, second, indexing="ij")
    both_shared = np.outer(np.isin(first, second), np.isin(second, first))
    kept = ~both_shared | (a < b)
    return np.column_stack([a[kept], b[kept]])


class BlockTest(NamedTuple):
    statistics: np.ndarray
    eigenvalues: np.ndarray

    def log_p(self, draw: int) -> float:
        return log_tail(self.statistics[draw], self.eigenvalues)


def skat_block(genes: np.ndarray, pairs: np.ndarray, null: NullModel, residuals: np.ndarray) -> BlockTest:
    """SKAT's Q for each row of `residuals`, and the eigenvalues of its null law. `genes` is genes x samples."""
    n_samples = genes.shape[1]
    (lefts, left_at), (rights, right_at) = (np.unique(side, return_inverse=True) for side in pairs.T)
    variance = product_variances(genes[lefts], genes[rights])[left_at, right_at]
    pairs, variance = pairs[variance > CONSTANT_PRODUCT], variance[variance > CONSTANT_PRODUCT]
    # The Beta density would give a lone product weight 0.
    weights = BETA_SHAPE * (1 - variance / variance.sum()) ** (BETA_SHAPE - 1) if len(pairs) > 1 else np.ones(1)
    statistics, gram = np.zeros(len(residuals)), np.zeros((min(len(pairs), n_samples),) * 2)
    for tile in (slice(start, start + n_samples) for start in range(0, len(pairs), n_samples)):
        products = genes[pairs[tile, 0]]
        products *= genes[pairs[tile, 1]]
        products *= weights[tile, None]
        statistics += np.square(products @ residuals.T).sum(axis=0)
        white = null.whiten(products)
        gram += white @ white.T if len(pairs) < n_samples else white.T @ white
    return BlockTest(statistics, np.linalg.eigvalsh(gram))


def product_variances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The variance over samples of each row of `first` times each row of `second`."""
    n_samples = first.shape[1]
    return np.square(first) @ np.square(second).T / n_samples - np.square(first @ second.T / n_samples)
