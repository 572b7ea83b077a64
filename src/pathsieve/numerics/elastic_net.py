"""Elastic net penalties on the genes and pairs of a training set, with its covariates left free."""

import numpy as np

from pathsieve.numerics.design import NO_PAIRS, make_design
from pathsieve.numerics.penalty import Penalty, joined, separable
from pathsieve.numerics.training import Training
from pathsieve.numerics.tuning import fit_tuned


def elastic_net(training: Training, l1_ratio: float, factors: np.ndarray) -> Penalty:
    """`factors` weights each gene and then each pair, in one row or one for each target. Infinity leaves one out."""
    weights = np.insert(factors, np.full(len(training.covariate_columns), training.n_genes), 0.0, axis=-1)
    parts = []
    for target, row in enumerate(np.broadcast_to(weights, (training.loss.n_targets, weights.shape[-1]))):
        columns = np.flatnonzero(np.isfinite(row))
        parts.append(separable(columns, [target], l1_ratio * row[columns], (1 - l1_ratio) * row[columns]))
    return joined(*parts)


def covariates_only(training: Training) -> np.ndarray:
    """The unpenalised coefficients of the covariates and the intercept, for each target."""
    clinical = training.of_genes(np.empty(0, dtype=np.int64))
    path = clinical.path(make_design(clinical.X), elastic_net(clinical, 1.0, np.empty(0)), None)
    return path.coefficients(path.null)


def adaptive_factors(training: Training, factors: np.ndarray, pairs: np.ndarray = NO_PAIRS) -> np.ndarray:
    """`factors` over the size of each term's standardised ridge coefficients, relative to the largest."""
    fit = fit_tuned(training, [elastic_net(training, 0.0, factors)], "Weighting by ridge", pairs)
    inverse_scale = make_design(training.X, pairs).standardised(training.loss.weights).inverse_scale
    size = np.linalg.norm(fit.coefficients, axis=0) / np.where(inverse_scale > 0, inverse_scale, np.inf)
    size = np.delete(size[:-1], training.covariate_columns)
    return factors / np.maximum(size / (size.max(initial=0.0) or 1.0), 1e-8)
