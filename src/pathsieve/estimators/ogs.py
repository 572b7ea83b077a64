"""Overlapping group screening for classes (Wang, Hou and Chen 2024) and survival (Wang and Chen 2018)."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from pathsieve.domain.gene_sets import UngroupedPolicy
from pathsieve.estimators.base import SignatureEstimator
from pathsieve.estimators.classifier import SignatureClassifier
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.grids import Positives
from pathsieve.estimators.parameters import UNCHECKED, Count, Share
from pathsieve.estimators.pathways import pathway_table
from pathsieve.estimators.priors import GeneSetsLike
from pathsieve.estimators.single_gene_sets import sets_or_single_genes
from pathsieve.estimators.survival import SignatureSurvival
from pathsieve.messages import InputError, examples
from pathsieve.numerics.block_screen import screen_blocks
from pathsieve.numerics.design import NO_PAIRS
from pathsieve.numerics.elastic_net import adaptive_factors, elastic_net
from pathsieve.numerics.losses import Loss, class_loss
from pathsieve.numerics.penalty import grouped, joined, separable
from pathsieve.numerics.skat import NullModel, block_pairs, logistic_null, survival_null
from pathsieve.numerics.training import Fold, Training
from pathsieve.numerics.tuning import fit_tuned

MOST_SCREENED_PAIRS = 5_000_000_000
MOST_BLOCKS = 5_000_000
MOST_KEPT_PAIRS = 3_000_000


class _Result(NamedTuple):
    model: LinearModel
    strength: np.ndarray  # (targets, sets): the norm of each set's fitted values in step 1
    blocks: np.ndarray  # (kept blocks, 2): the two sets; the number after the last set stands for the covariates


@dataclass(repr=False, eq=False, kw_only=True)
class _OGS(SignatureEstimator):
    gene_sets: GeneSetsLike | None = field(default=None, metadata=UNCHECKED)
    penalty: Literal["ridge", "lasso", "adaptive"] = "lasso"
    refine: bool = True
    pair_weight: Positives = (1.0, 2.0, 4.0)
    null: Literal["adjusted", "intercept"] = "adjusted"
    interactions: Literal["both", "genes", "environment"] = "both"
    ungrouped: UngroupedPolicy = "drop"
    n_permutations: Count = 30
    quantile: Share = 0.5

    def _learn(self, cohort: Cohort) -> LinearModel:
        if self.interactions == "environment" and not self.covariates:
            raise InputError('interactions="environment" needs covariates.')
        sets = sets_or_single_genes(self.gene_sets, cohort, self.ungrouped)
        model, strength, blocks = self._fit_outcome(cohort.training, sets.members)
        n_sets = len(sets.members)
        gene_blocks, with_covariates = blocks[blocks[:, 1] < n_sets], blocks[blocks[:, 1] == n_sets, 0]
        ends = np.r_[gene_blocks[:, 0], gene_blocks[gene_blocks[:, 0] != gene_blocks[:, 1], 1]]
        self.pathways_ = pathway_table(
            sets,
            np.linalg.norm(strength, axis=0),
            cohort.genes,
            model.terms,
            targets=["; ".join(np.compress(column > 0, cohort.targets)) for column in strength.T],
            kept_blocks=np.bincount(ends, minlength=n_sets),
            **({"kept_with_covariates": np.isin(np.arange(n_sets), with_covariates)} if self.covariates else {}),
        )
        return model

    def _fit_outcome(self, training: Training, sets: list[np.ndarray]) -> _Result:
        return self._fit_targets(training, sets)

    def _null_model(self, loss: Loss, target: int, covariates: np.ndarray, held_out_eta: np.ndarray) -> NullModel:
        raise NotImplementedError

    def _fit_targets(self, training: Training, sets: list[np.ndarray]) -> _Result:
        strength, held_out_eta = _select_pathways(training, sets, self.refine)
        genes = [
            np.unique(np.concatenate([NO_PAIRS[:, 0], *(sets[at] for at in np.flatnonzero(row))])) for row in strength
        ]
        blocks = [self._screen(training, sets, target, strength, held_out_eta) for target in training.loss.targets]
        pairs = [_pair_codes([*sets, _environment(training)], kept, training.X.shape[1]) for kept in blocks]
        model = self._final_model(training, genes, pairs)
        return _Result(model, strength, np.unique(np.sort(np.vstack(blocks), axis=1), axis=0))

    def _screen(
        self,
        training: Training,
        sets: list[np.ndarray],
        target: int,
        strength: np.ndarray,
        held_out_eta: np.ndarray,
    ) -> np.ndarray:
        """The kept blocks for one target, on the real rows however classes are balanced."""
        candidates, covariates = np.flatnonzero(strength[target]), training.X[:, training.covariate_columns]
        null = self._null_model(training.loss, target, covariates, held_out_eta)
        rng = np.random.default_rng([training.seed, target, 2])
        draws = null.draw_residuals(self.n_permutations, rng)
        genes = np.unique(np.concatenate(sets))
        X, members, kept = training.X[:, genes], [np.searchsorted(genes, columns) for columns in sets], [NO_PAIRS]
        if len(candidates) and self.interactions != "environment":
            _check_screen_size(sets, candidates)
            kept.append(screen_blocks(X, members, candidates, null, draws, self.quantile, rng, self.n_jobs).kept)
        environment = training.X[:, _environment(training)]
        if environment.size and self.interactions != "genes":
            # The covariates are one more set, and the only candidate of a screen with its own threshold.
            X = np.hstack([X, environment / environment.std(axis=0)])
            members.append(np.arange(len(genes), X.shape[1]))
            screen = screen_blocks(
                X, members, np.array([len(sets)]), null, draws, self.quantile, rng, self.n_jobs,
                "Screening genes with covariates", within=False,
            )  # fmt: skip
            kept.append(screen.kept)
        return np.vstack(kept)

    def _final_model(self, training: Training, genes: list[np.ndarray], codes: list[np.ndarray]) -> LinearModel:
        """Each target may use its own candidates' genes and its own kept pairs."""
        all_codes = np.unique(np.concatenate(codes))
        pairs = np.column_stack(np.divmod(all_codes, training.X.shape[1]))
        variables = np.union1d(np.concatenate(genes), pairs[pairs < training.n_genes])
        columns = np.r_[variables, training.covariate_columns]
        reduced, pairs = training.of_genes(variables), np.searchsorted(columns, pairs)
        allowed = [
            np.r_[np.isin(variables, own), np.isin(all_codes, kept)] for own, kept in zip(genes, codes, strict=True)
        ]
        factors = np.where(allowed, 1.0, np.inf)
        if self.penalty == "adaptive":
            factors = adaptive_factors(reduced, factors, pairs)
        # Shrinking a column by w is the same as multiplying its l1 weight by w, or its ridge weight by w^2.
        l1_ratio, power = (0.0, 2) if self.penalty == "ridge" else (1.0, 1)
        is_pair = np.arange(factors.shape[1]) >= len(variables)
        pair_weights = np.atleast_1d(self.pair_weight).astype(float) if len(pairs) else np.ones(1)
        penalties = [elastic_net(reduced, l1_ratio, factors * np.where(is_pair, w**power, 1)) for w in pair_weights]
        fit = fit_tuned(reduced, penalties, "Fitting the final model", pairs)
        self.chosen_ = {"pair_weight": float(pair_weights[fit.choice]), "lambda": fit.solution.strength}
        self.tables_ = {"tuning": pd.DataFrame(fit.table("pair_weight", pair_weights))}
        return LinearModel.of_design(fit.coefficients, columns, pairs)


@dataclass(repr=False, eq=False, kw_only=True)
class OGSClassifier(_OGS, SignatureClassifier):
    """Select pathways, screen their gene pairs, and fit a penalised model to both.

    1. A latent group lasso on orthonormalised sets chooses candidate pathways.
    2. SKAT tests the gene products within each candidate and between it and every other set. Blocks are kept
       whose p-value beats the smallest that unrelated outcomes typically give. With covariates, the products
       of each set's genes with them are screened likewise.
    3. Ridge, lasso or adaptive lasso is fitted to the candidates' genes and the kept products.

    The published recipe is `refine=False, pair_weight=1, null="intercept", multiclass="reference"`.

    Parameters
    ----------
    gene_sets
        A mapping from set name to genes, a GMT file, or the name of a bundled collection.
        With None, every gene is a set of its own.
    penalty
        That of step 3.
    refine
        Repeat step 1 on its own candidates with adaptive weights, which drops most of the false ones.
    pair_weight
        How much more step 3 penalises a pair than a gene. Of several values, cross-validation chooses one.
    null
        The null model of step 2. "adjusted" holds the main effects, as step 1 predicts them for held-out rows.
    interactions
        Which products are screened: of two "genes", of a gene and a covariate ("environment"), or "both".
    multiclass
        "joint" fits all classes in one multinomial model. "reference" fits each against `reference` alone.
    reference
        A class; by default the largest.
    ungrouped
        Genes in no set are left out ("drop"), enter alone ("singletons"), or form one more "group".
    n_permutations, quantile
        The threshold is this quantile of the smallest p-value, over that many null outcomes.
        At 0.5, half of all screens keep some block by chance.

    Attributes
    ----------
    signature_, pathways_
        The model, and the evidence for each set.
    """

    multiclass: Literal["joint", "reference"] = "joint"
    reference: str | bool | int | float | None = None

    def _fit_outcome(self, training: Training, sets: list[np.ndarray]) -> _Result:
        if self.multiclass == "reference" and len(self.classes_) > 2:
            return self._fit_against_reference(training, sets)
        return self._fit_targets(training, sets)

    def _null_model(self, loss: Loss, target: int, covariates: np.ndarray, held_out_eta: np.ndarray) -> NullModel:
        """That of one class against the rest."""
        is_binary = loss.n_targets == 1
        if self.null == "adjusted":
            others = 0.0 if is_binary else logsumexp(np.delete(held_out_eta, target, axis=0), axis=0)
            covariates = np.column_stack([covariates, held_out_eta[target] - others])
        return logistic_null((loss.outcome == (1 if is_binary else target)).astype(float), covariates)

    def _fit_against_reference(self, training: Training, sets: list[np.ndarray]) -> _Result:
        classes, n_classes = training.loss.outcome, len(self.classes_)
        reference = int(np.bincount(classes).argmax()) if self.reference is None else self._reference_class()
        others = [label for label in range(n_classes) if label != reference]
        results = [self._fit_targets(_contrast(training, label, reference), sets) for label in others]
        self.chosen_, self.tables_ = {}, {}  # Each class was tuned apart.
        terms, *by_class = LinearModel.stacked([result.model for result in results])
        model = LinearModel(terms, *(np.insert(values, reference, 0.0, axis=0) for values in by_class))
        strength = np.insert(np.vstack([result.strength for result in results]), reference, 0.0, axis=0)
        return _Result(model, strength, np.unique(np.vstack([result.blocks for result in results]), axis=0))

    def _reference_class(self) -> int:
        labels = [str(label) for label in self.classes_]
        if str(self.reference) not in labels:
            raise InputError(f"The reference {self.reference!r} is not one of the classes: {examples(labels, 20)}.")
        return labels.index(str(self.reference))


@dataclass(repr=False, eq=False, kw_only=True)
class OGSSurvival(_OGS, SignatureSurvival):
    """Overlapping group screening for Cox's model. Step 2 tests the null model's martingale residuals.

    The steps, parameters and attributes are those of `OGSClassifier`, without `multiclass` and `reference`.
    """

    def _null_model(self, loss: Loss, target: int, covariates: np.ndarray, held_out_eta: np.ndarray) -> NullModel:
        return survival_null(loss, np.hstack([covariates, held_out_eta.T]) if self.null == "adjusted" else covariates)


def _select_pathways(training: Training, sets: list[np.ndarray], refine: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each set's strength for each target, and the held-out linear predictors."""
    targets = training.loss.targets
    penalty = joined(
        *(grouped(sets, [target], orthonormal=True) for target in targets),
        separable(training.covariate_columns, targets),
    )
    fit = fit_tuned(training, [penalty], "Selecting pathways")
    strength, is_set = fit.path.group_norms(fit.solution), penalty.group_weight > 0
    if refine and np.count_nonzero(strength[is_set]) > 1:
        # The adaptive group lasso: a set's weight is divided by its strength for each gene.
        kept = ~is_set | (strength > 0)
        weights = penalty.group_weight**2 / np.where(strength > 0, strength, 1.0)
        weights /= np.min(weights[is_set & kept] / penalty.group_weight[is_set & kept])
        fit = fit_tuned(training, [penalty._replace(group_weight=weights).of_groups(kept)], "Refining pathways")
        strength[kept] = fit.path.group_norms(fit.solution)
    return strength[is_set].reshape(len(targets), -1), fit.curves[0].held_out_eta


def _environment(training: Training) -> np.ndarray:
    """The columns of the covariates that vary. A gene times a constant would pass for an interaction."""
    return training.covariate_columns[np.ptp(training.X[:, training.covariate_columns], axis=0) > 0]


def _contrast(training: Training, label: int, reference: int) -> Training:
    rows = np.isin(training.loss.outcome, [label, reference])
    folds = [Fold(train[rows], test[rows]) for train, test in training.folds]
    return replace(training, X=training.X[rows], loss=class_loss(training.loss.outcome[rows] == label, 2), folds=folds)


def _check_screen_size(sets: list[np.ndarray], candidates: np.ndarray) -> None:
    sizes = np.array([len(members) for members in sets])
    n_pairs, n_blocks = int(sizes[candidates].sum()) * int(sizes.sum()), len(candidates) * len(sets)
    if n_pairs > MOST_SCREENED_PAIRS or n_blocks > MOST_BLOCKS:
        raise InputError(
            f"The screen would test {n_pairs:,} gene pairs in {n_blocks:,} blocks; the limits are "
            f"{MOST_SCREENED_PAIRS:,} and {MOST_BLOCKS:,}. Keep fewer genes (top_genes), or use fewer sets."
        )


def _pair_codes(sets: list[np.ndarray], blocks: np.ndarray, n_columns: int) -> np.ndarray:
    """The pairs (a, b) of all the blocks, each once, as `a * n_columns + b` with a < b."""
    codes = np.empty(0, dtype=np.int64)
    for first in np.unique(blocks[:, 0]):
        partners = np.unique(np.concatenate([sets[second] for second in blocks[blocks[:, 0] == first, 1]]))
        codes = np.union1d(codes, np.sort(block_pairs(sets[first], partners), axis=1) @ [n_columns, 1])
        if len(codes) > MOST_KEPT_PAIRS:
            raise InputError(
                f"The {len(blocks):,} kept blocks hold more than {MOST_KEPT_PAIRS:,} gene pairs, which is the limit. "
                "Keep fewer genes (top_genes), use smaller sets, or lower the quantile."
            )
    return codes
