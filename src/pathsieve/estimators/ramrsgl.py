"""Robust adaptive multinomial regression with a sparse group lasso (Wang, Li, Liu and Chang 2021)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.module_lasso import ClassModuleClassifier
from pathsieve.estimators.modules import check_cluster_size, named_modules
from pathsieve.messages import InputError, warn
from pathsieve.numerics.affinity_propagation import MOST_ITERATIONS, affinity_propagation
from pathsieve.numerics.denoised import learning_from
from pathsieve.numerics.robust_pca import robust_pca

NoiseWeights = Literal["relative", "absolute", "inverse", "none"]

_SMALLEST_WEIGHT = 0.01


@dataclass(repr=False, eq=False, kw_only=True)
class RAMRSGLClassifier(ClassModuleClassifier):
    """Denoise, cluster the genes in each class, and fit a sparse group lasso that penalises noisy genes more.

    1. Robust PCA splits the training rows into a low-rank part L and noise E.
    2. Affinity propagation clusters the genes in each class's rows of L.
    3. E gives each gene a weight.
    4. The sparse group lasso of `ClassModuleClassifier` is tuned over alpha and lambda.

    A new sample is scored on its own values of the selected genes.

    Parameters
    ----------
    noise_weights
        With e_j = sum_i |E_ij|: "absolute" is e_j, "relative" is e_j over the gene's standard deviation,
        "inverse" is 1 / |sum_i E_ij|, and "none" is 1. They are scaled to mean 1.
    fit_on
        Whether step 4 learns from L, as published, or from the values as measured, which predicts better.
    """

    noise_weights: NoiseWeights = "relative"
    fit_on: Literal["denoised", "measured"] = "measured"

    def _learn(self, cohort: Cohort) -> LinearModel:
        training, scaling = cohort.training, cohort.preprocessing.genes
        if not cohort.genes:
            raise InputError("RAMRSGL needs genes, but every column is a covariate.")
        check_cluster_size(training.n_genes)
        low_rank, noise, _ = robust_pca(cohort.expression)
        sets = self._class_modules(cohort, low_rank, _exemplar_clusters)
        weights = noise_weights(noise, np.array(scaling.scale), self.noise_weights)
        if self.fit_on == "denoised":
            training = learning_from((low_rank - scaling.centre) / scaling.scale, training)
        alphas = np.atleast_1d(self.alpha).tolist()
        return self._fit_modules(cohort, training, sets, [weights[members] for members in sets.members], alphas)


def noise_weights(noise: np.ndarray, spread: np.ndarray, kind: NoiseWeights) -> np.ndarray:
    """Mean 1, but none so small that its gene would escape the penalty."""
    if kind == "none" or not noise.any():
        return np.ones(len(spread))
    total = np.abs(noise).sum(axis=0)
    if kind == "inverse":
        weights = 1 / np.maximum(np.abs(noise.sum(axis=0)), 1e-4 * total.mean())
    else:
        weights = total / spread if kind == "relative" else total
    return np.maximum(weights / weights.mean(), _SMALLEST_WEIGHT)


def _exemplar_clusters(X: np.ndarray, genes: list[str]) -> dict[str, list[str]]:
    exemplar, _, converged = affinity_propagation(X.T, MOST_ITERATIONS)
    if not converged:
        warn(
            f"Affinity propagation did not converge in {MOST_ITERATIONS:,} iterations for a class of {len(X)} "
            "samples; its last clusters are used. Fewer genes (top_genes) may help."
        )
    return named_modules([np.flatnonzero(exemplar == label) for label in np.unique(exemplar)], X, genes)
