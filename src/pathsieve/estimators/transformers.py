"""Steps of the methods as scikit-learn transformers, for use in pipelines."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from pathsieve.estimators.network_logistic import published_count
from pathsieve.estimators.parameters import Count, Positive, check_parameters
from pathsieve.messages import InputError, examples
from pathsieve.numerics.robust_pca import denoise, denoising_basis, robust_pca
from pathsieve.numerics.xi import XiScreen


@dataclass(repr=False, eq=False, kw_only=True)
class RobustPCA(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Split the training rows into a low-rank part and sparse noise, and remove such noise from any sample.

    `transform` treats each sample alone. For the training rows it gives `low_rank_`.

    Parameters
    ----------
    noise_penalty
        The weight of ||E||_1 against ||L||_*; by default 1 / sqrt(the longer side of X).

    Attributes
    ----------
    low_rank_, noise_
        L and E, which add up to the training rows.
    components_
        Rank x genes: the right singular vectors of L, times the roots of its singular values.
    """

    noise_penalty: Positive | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        check_parameters(self)
        X = validate_data(self, X, dtype=float)
        self.low_rank_, self.noise_, self.noise_penalty_ = robust_pca(X, self.noise_penalty)
        self.components_ = denoising_basis(self.low_rank_)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, order="C", reset=False)
        return np.array([denoise(sample, self.components_, self.noise_penalty_) for sample in X])


class _Filter(SelectorMixin, BaseEstimator):
    def _keep(self, ranking: np.ndarray, count: int) -> Self:
        self.support_ = np.isin(np.arange(self.n_features_in_), ranking[:count])
        return self

    def _by_name(self) -> np.ndarray:
        """The order in which to rank the columns, so that names decide between exact ties."""
        return np.argsort(getattr(self, "feature_names_in_", np.arange(self.n_features_in_)))

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_


@dataclass(repr=False, eq=False, kw_only=True)
class VarianceFilter(_Filter):
    """Keep the `n_genes` most variable genes, and never a constant one. `scores_` holds the variances."""

    n_genes: Count = 1000

    def fit(self, X: Any, y: Any = None) -> Self:
        check_parameters(self)
        X, order = validate_data(self, X, dtype=float), self._by_name()
        self.scores_ = np.where(np.ptp(X, axis=0) > 0, X.var(axis=0), 0.0)
        ranking = order[np.argsort(-self.scores_[order], kind="stable")]
        return self._keep(ranking[self.scores_[ranking] > 0], self.n_genes)


@dataclass(repr=False, eq=False, kw_only=True)
class XiFilter(_Filter):
    """Keep the genes with the largest Chatterjee's xi, and never a constant one. `scores_` holds each gene's xi.

    Parameters
    ----------
    n_genes
        How many; by default n / ln n, rounded up.
    ordered
        Whether y is a quantity. Otherwise it is a class, and the result does not depend on the classes' names.
    """

    n_genes: Count | None = None
    ordered: bool = False

    def fit(self, X: Any, y: Any) -> Self:
        check_parameters(self)
        X, y = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        if not self.ordered and type_of_target(y, raise_unknown=True) == "continuous":
            raise InputError(f"The outcome is continuous ({examples(y, 3)}), not a class. Set ordered=True.")
        levels, codes = np.unique(y, return_inverse=True)
        if len(levels) < 2:
            raise InputError(f"The outcome has only one class, {examples(levels)}.")
        order = self._by_name()
        screen = XiScreen(X[:, order])
        self.scores_ = screen.scores(codes, self.ordered)[np.argsort(order)]
        return self._keep(order[screen.ranking(codes, self.ordered)], self.n_genes or published_count(len(y)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
