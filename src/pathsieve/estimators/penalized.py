"""Lasso, ridge, elastic net, adaptive, group and sparse group penalties, for classes and for survival."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

import msgspec
import numpy as np
import pandas as pd

from pathsieve.domain.gene_sets import IndexedSets, UngroupedPolicy
from pathsieve.estimators.base import SignatureEstimator
from pathsieve.estimators.classifier import SignatureClassifier
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.gene_weights import GeneWeights, connections, resolve_weights
from pathsieve.estimators.parameters import UNCHECKED, Positive, Share
from pathsieve.estimators.pathways import pathway_table
from pathsieve.estimators.priors import GeneSetsLike, NetworkLike, index_sets
from pathsieve.estimators.survival import SignatureSurvival
from pathsieve.messages import InputError, examples
from pathsieve.numerics.design import NO_PAIRS
from pathsieve.numerics.elastic_net import adaptive_factors, elastic_net
from pathsieve.numerics.penalty import Penalty, grouped, joined, separable
from pathsieve.numerics.training import Training
from pathsieve.numerics.tuning import fit_tuned

ELASTIC_NET_RATIOS = (0.1, 0.5, 1.0)


@dataclass(repr=False, eq=False, kw_only=True)
class _Penalized(SignatureEstimator):
    l1_ratio: Share | Sequence[Share] = 1.0
    gene_sets: GeneSetsLike | None = field(default=None, metadata=UNCHECKED)
    group_ratio: Share = 1.0
    ungrouped: UngroupedPolicy = "singletons"
    penalty_factor: Any = field(default=None, metadata=UNCHECKED)
    gene_weights: GeneWeights | None = None
    network: NetworkLike | None = field(default=None, metadata=UNCHECKED)
    weight_power: Annotated[float, msgspec.Meta(ge=0, le=4)] = 0.2
    correlation_cutoff: Share = 0.5
    adaptive: bool = False
    lambdas: Positive | Sequence[Positive] | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:  # type: ignore[override]
        """Learn from X (samples x genes). Samples that share a value of `groups` stay in one inner fold."""
        return self._fit(X, y, sample_weight, groups)

    def _learn(self, cohort: Cohort) -> LinearModel:
        training, ratios = cohort.training, np.atleast_1d(self.l1_ratio)
        lambdas = None if self.lambdas is None else np.unique(self.lambdas).astype(float)[::-1].copy()
        if len(ratios) == 0 or (lambdas is not None and len(lambdas) == 0):
            raise InputError("l1_ratio and lambdas need at least one value.")
        factors = self._penalty_factors(cohort) * self._weight_factors(cohort)
        if self.adaptive:
            factors = adaptive_factors(training, factors)
        sets = IndexedSets([], [])
        if self.gene_sets is not None and self.gene_weights is None:
            sets = index_sets(self.gene_sets, cohort, self.ungrouped)
        penalties = [self._penalty(training, sets, ratio, factors) for ratio in ratios]
        if lambdas is not None and len(lambdas) == len(ratios) == 1:
            training = replace(training, folds=[])
        fit = fit_tuned(training, penalties, "Tuning the penalty", lambdas=lambdas)
        model = LinearModel.of_design(fit.coefficients, np.arange(training.X.shape[1]), NO_PAIRS)

        self.l1_ratio_, self.lambda_ = float(ratios[fit.choice]), fit.solution.strength
        self.chosen_ |= {"l1_ratio": self.l1_ratio_, "lambda": self.lambda_}
        self.cv_results_ = self.tables_["tuning"] = pd.DataFrame(fit.table("l1_ratio", ratios))
        strength = fit.path.group_norms(fit.solution)[: len(sets.members)] if sets.members else np.empty(0)
        self.pathways_ = pathway_table(sets, strength, cohort.genes, model.terms)
        return model

    def _penalty(self, training: Training, sets: IndexedSets, l1_ratio: float, factors: np.ndarray) -> Penalty:
        if not sets.members:
            return elastic_net(training, l1_ratio, factors)
        if l1_ratio == 0:
            raise InputError("With l1_ratio=0 the gene sets would have no effect; leave out gene_sets for ridge.")
        targets = training.loss.targets
        l1, ridge = l1_ratio * (1 - self.group_ratio) * factors, (1 - l1_ratio) * factors
        groups = grouped(sets.members, targets, l1_ratio * self.group_ratio, l1, ridge)
        # A set's weight follows those of its genes.
        weights = groups.group_weight * [np.sqrt(np.mean(factors[members] ** 2)) for members in sets.members]
        return joined(groups._replace(group_weight=weights), separable(training.covariate_columns, targets))

    def _weight_factors(self, cohort: Cohort) -> np.ndarray | float:
        """Dividing a gene's penalty is the same as multiplying the gene, but standardising cannot undo it."""
        kind = resolve_weights(self.gene_weights, self.gene_sets, self.network)
        if kind is None or not cohort.genes:
            return 1.0
        counts = connections(kind, cohort, self.gene_sets, self.network, self.correlation_cutoff)
        factors = (1.0 + counts) ** -self.weight_power
        self.chosen_["gene_weights"] = kind
        self.tables_["gene_weights"] = pd.DataFrame({"gene": cohort.genes, "count": counts, "penalty_factor": factors})
        return factors

    def _penalty_factors(self, cohort: Cohort) -> np.ndarray:
        given, columns = self.penalty_factor, cohort.rows.table.columns
        if given is None:
            return np.ones(len(cohort.genes))
        if not isinstance(given, Mapping | pd.Series):
            if np.shape(given) != columns.shape:
                raise InputError("penalty_factor must map genes to numbers, or have one number for each column of X.")
            given = dict(zip(columns, given, strict=True))
        named = {str(gene): factor for gene, factor in given.items()}
        if named and not columns.isin(named).any():
            raise InputError(f"penalty_factor names {examples(named, 3)}, none of which is a column of X.")
        factors = pd.to_numeric([named.get(gene, 1.0) for gene in cohort.genes], errors="coerce").astype(float)
        if not (np.isfinite(factors) & (factors >= 0)).all():
            raise InputError("Each penalty_factor must be a finite number, 0 or more.")
        return factors


@dataclass(repr=False, eq=False, kw_only=True)
class PenalizedClassifier(_Penalized, SignatureClassifier):
    """Penalised logistic or multinomial regression, at the lambda of least cross-validated deviance.

    On standardised genes it minimises the mean negative log-likelihood plus lambda times

        (1 - l1_ratio) sum_j f_j b_j^2 / 2
        + l1_ratio ((1 - group_ratio) sum_j f_j |b_j| + group_ratio sum_g sqrt(size_g) ||b_g||)

    With no `gene_sets`, `group_ratio` is taken as 0, which is glmnet's objective. Sets may overlap: each has
    latent coefficients, and a gene's coefficient is their sum. A set's group spans all classes.

    Parameters
    ----------
    l1_ratio
        1 is the lasso and 0 is ridge. Of several values, cross-validation chooses one.
    gene_sets
        A mapping from set name to genes, a GMT file, or the name of a bundled collection.
    group_ratio
        1 is the group lasso; less is the sparse group lasso.
    ungrouped
        Genes in no set are left out ("drop"), enter alone ("singletons"), or form one more "group".
    penalty_factor
        The f_j: a mapping from gene to factor (1 for the others), or one for each column of X. 0 is unpenalised.
        A set's weight is multiplied by the root mean square of its factors.
    gene_weights, network, weight_power, correlation_cutoff
        Divide each factor by `(1 + w) ** weight_power`, where w counts the gene's "sets", its neighbours in the
        "network", or its "coexpression" partners: the genes whose absolute correlation with it in the training rows
        exceeds `correlation_cutoff`. "auto" takes the network if given, else the sets if given, else co-expression.
        With weights, `gene_sets` form no groups.
    adaptive
        Divide each factor by the size of the gene's coefficient in a cross-validated ridge fit.
    lambdas
        The values to try, all of them. By default, up to 100 values from the largest that selects anything.

    Attributes
    ----------
    signature_, pathways_, lambda_, l1_ratio_, cv_results_
        The model; the evidence for each set; the chosen values; and the deviance of every value tried.
    """


@dataclass(repr=False, eq=False, kw_only=True)
class PenalizedSurvival(_Penalized, SignatureSurvival):
    """Penalised Cox regression. The penalty, parameters and attributes are those of `PenalizedClassifier`."""
