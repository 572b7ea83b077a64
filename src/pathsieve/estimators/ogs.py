"""Overlapping group screening (Wang, Hou and Chen 2024)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np
from scipy.special import logsumexp

from pathsieve.domain.gene_sets import IndexedSets, UngroupedPolicy
from pathsieve.estimators.classifier import SignatureClassifier
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.parameters import UNCHECKED, Count, Positive, Share
from pathsieve.estimators.pathways import pathway_table
from pathsieve.estimators.priors import GeneSetsLike, index_sets
from pathsieve.messages import InputError, examples, logger
from pathsieve.numerics.block_screen import screen_blocks
from pathsieve.numerics.design import NO_PAIRS
from pathsieve.numerics.elastic_net import adaptive_factors, elastic_net
from pathsieve.numerics.losses import class_loss
from pathsieve.numerics.penalty import grouped, joined, separable
from pathsieve.numerics.skat import block_pairs, logistic_null
from pathsieve.numerics.tuning import Fold, Training, fit_tuned

MOST_SCREENED_PAIRS = 5_000_000_000
MOST_BLOCKS = 5_000_000
MOST_KEPT_PAIRS = 3_000_000


class _Result(NamedTuple):
    model: LinearModel
    strength: np.ndarray  # (targets, sets): the norm of each set's fitted values in step 1
    blocks: np.ndarray  # (kept blocks, 2): the two sets


@dataclass(repr=False, eq=False, kw_only=True)
class OGSClassifier(SignatureClassifier):
    """Select pathways, screen their gene pairs, and fit a penalised model to both.

    1. A latent group lasso on orthonormalised sets chooses candidate pathways.
    2. SKAT tests the gene products within each candidate and between it and every other set. Blocks are kept
       whose p-value beats the smallest that unrelated outcomes typically give.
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

    gene_sets: GeneSetsLike | None = field(default=None, metadata=UNCHECKED)
    penalty: Literal["ridge", "lasso", "adaptive"] = "lasso"
    refine: bool = True
    pair_weight: Positive | Annotated[Sequence[Positive], msgspec.Meta(min_length=1)] = (1.0, 2.0, 4.0)
    null: Literal["adjusted", "intercept"] = "adjusted"
    multiclass: Literal["joint", "reference"] = "joint"
    reference: str | bool | int | float | None = None
    ungrouped: UngroupedPolicy = "drop"
    n_permutations: Count = 30
    quantile: Share = 0.5

    def _learn(self, cohort: Cohort) -> LinearModel:
        if self.gene_sets is None:
            logger.info("No gene sets were given: every gene is a set of its own")
            sets = IndexedSets([[gene] for gene in cohort.genes], list(np.arange(len(cohort.genes))[:, None]))
        else:
            sets = index_sets(self.gene_sets, cohort, self.ungrouped)
        if self.multiclass == "reference" and len(self.classes_) > 2:
            model, strength, blocks = self._fit_against_reference(cohort.training, sets.members)
        else:
            model, strength, blocks = self._fit_classes(cohort.training, sets.members)
        self.pathways_ = pathway_table(
            sets,
            np.linalg.norm(strength, axis=0),
            cohort.genes,
            model.terms,
            targets=["; ".join(np.compress(column > 0, cohort.targets)) for column in strength.T],
            kept_blocks=np.bincount(
                np.r_[blocks[:, 0], blocks[blocks[:, 0] != blocks[:, 1], 1]], minlength=len(sets.names)
            ),
        )
        return model

    def _fit_classes(self, training: Training, sets: list[np.ndarray]) -> _Result:
        strength, held_out_eta = _select_pathways(training, sets, self.refine)
        genes = [
            np.unique(np.concatenate([NO_PAIRS[:, 0], *(sets[at] for at in np.flatnonzero(row))])) for row in strength
        ]
        blocks = [self._screen(training, sets, target, strength, held_out_eta) for target in training.loss.targets]
        pairs = [_pair_codes(sets, kept, training.n_genes) for kept in blocks]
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
        """The kept blocks for one class against the rest, on the real rows however the classes are balanced."""
        candidates = np.flatnonzero(strength[target])
        if len(candidates) == 0:
            return NO_PAIRS
        _check_screen_size(sets, candidates)
        is_binary = len(strength) == 1
        y = training.loss.outcome == (1 if is_binary else target)
        covariates = training.X[:, training.covariate_columns]
        if self.null == "adjusted":
            others = 0.0 if is_binary else logsumexp(np.delete(held_out_eta, target, axis=0), axis=0)
            covariates = np.column_stack([covariates, held_out_eta[target] - others])
        null, rng = (
            logistic_null(y.astype(float), covariates),
            np.random.default_rng([training.seed, target, 2]),
        )
        draws = null.draw_residuals(self.n_permutations, rng)
        genes = np.unique(np.concatenate(sets))
        members = [np.searchsorted(genes, columns) for columns in sets]
        return screen_blocks(
            training.X[:, genes], members, candidates, null, draws, self.quantile, rng, self.n_jobs
        ).kept

    def _final_model(self, training: Training, genes: list[np.ndarray], codes: list[np.ndarray]) -> LinearModel:
        """Each target may use its own candidates' genes and its own kept pairs."""
        all_codes = np.unique(np.concatenate(codes))
        pairs = np.column_stack(np.divmod(all_codes, training.n_genes))
        variables = np.union1d(np.concatenate(genes), pairs)
        reduced, pairs = training.of_genes(variables), np.searchsorted(variables, pairs)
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
        return LinearModel.of_design(fit.coefficients, np.r_[variables, training.covariate_columns], pairs)

    def _fit_against_reference(self, training: Training, sets: list[np.ndarray]) -> _Result:
        classes, n_classes = training.loss.outcome, len(self.classes_)
        reference = int(np.bincount(classes).argmax()) if self.reference is None else self._reference_class()
        others = [label for label in range(n_classes) if label != reference]
        results = [self._fit_classes(_contrast(training, label, reference), sets) for label in others]
        terms = np.unique(np.vstack([result.model.terms for result in results]), axis=0)
        position = {tuple(term): at for at, term in enumerate(terms.tolist())}
        model = LinearModel(terms, np.zeros((n_classes, len(terms))), np.zeros(n_classes))
        strength = np.zeros((n_classes, len(sets)))
        for label, (part, norms, _) in zip(others, results, strict=True):
            model.coefficients[label, [position[tuple(term)] for term in part.terms.tolist()]] = part.coefficients[0]
            model.intercepts[label], strength[label] = part.intercepts[0], norms[0]
        return _Result(model, strength, np.unique(np.vstack([result.blocks for result in results]), axis=0))

    def _reference_class(self) -> int:
        labels = [str(label) for label in self.classes_]
        if str(self.reference) not in labels:
            raise InputError(f"The reference {self.reference!r} is not one of the classes: {examples(labels, 20)}.")
        return labels.index(str(self.reference))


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


def _pair_codes(sets: list[np.ndarray], blocks: np.ndarray, n_genes: int) -> np.ndarray:
    """The pairs (a, b) of all the blocks, each once, as `a * n_genes + b` with a < b."""
    codes = np.empty(0, dtype=np.int64)
    for first in np.unique(blocks[:, 0]):
        partners = np.unique(np.concatenate([sets[second] for second in blocks[blocks[:, 0] == first, 1]]))
        codes = np.union1d(codes, np.sort(block_pairs(sets[first], partners), axis=1) @ [n_genes, 1])
        if len(codes) > MOST_KEPT_PAIRS:
            raise InputError(
                f"The {len(blocks):,} kept blocks hold more than {MOST_KEPT_PAIRS:,} gene pairs, which is the limit. "
                "Keep fewer genes (top_genes), use smaller sets, or lower the quantile."
            )
    return codes
