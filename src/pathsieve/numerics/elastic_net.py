"""Elastic net penalties on the genes and pairs of a training set, with its covariates left free."""

import numpy as np

from pathsieve.numerics.design import NO_PAIRS, make_design
from pathsieve.numerics.penalty import Penalty, separable
from pathsieve.numerics.tuning import Training, fit_tuned


def elastic_net(training: Training, l1_ratio: float, factors: np.ndarray) -> Penalty:
    """`factors` has one weight for each gene, then one for each pair. An infinite one leaves the term out."""
    n_genes = training.n_genes
    weights = np.r_[factors[:n_genes], np.zeros(len(training.covariate_columns)), factors[n_genes:]]
    columns = np.flatnonzero(np.isfinite(weights))
    return separable(columns, training.loss.n_targets, l1_ratio * weights[columns], (1 - l1_ratio) * weights[columns])


def adaptive_factors(training: Training, factors: np.ndarray, pairs: np.ndarray = NO_PAIRS) -> np.ndarray:
    """`factors` over the size of each term's standardised ridge coefficients, relative to the largest."""
    fit = fit_tuned(training, [elastic_net(training, 0.0, factors)], "Weighting by ridge", pairs)
    inverse_scale = make_design(training.X, pairs).standardised(training.loss.weights).inverse_scale
    size = np.linalg.norm(fit.coefficients, axis=0) / np.where(inverse_scale > 0, inverse_scale, np.inf)
    size = np.delete(size[:-1], training.covariate_columns)
    return factors / np.maximum(size / (size.max(initial=0.0) or 1.0), 1e-8)
