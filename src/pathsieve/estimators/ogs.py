"""Overlapping group screening (Wang, Hou and Chen 2024)."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import logsumexp

from pathsieve.domain.gene_sets import IndexedSets, UngroupedPolicy
from pathsieve.estimators.base import Cohort, GeneSetsLike, LinearModel, SignatureClassifier, index_sets
from pathsieve.estimators.parameters import UNCHECKED, Count, Share
from pathsieve.estimators.pathways import pathway_table
from pathsieve.messages import InputError, counted, examples, logger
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

    The published recipe is `null="intercept", multiclass="reference"`.

    Parameters
    ----------
    gene_sets
        A mapping from set name to genes, a GMT file, or the name of a bundled collection.
        With None, every gene is a set of its own.
    penalty
        That of step 3.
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
            sets = index_sets(self.gene_sets, cohort.genes, self.ungrouped)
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
            kept_blocks=np.bincount(np.r_[blocks[:, 0], blocks[blocks[:, 0] != blocks[:, 1], 1]], minlength=len(sets.names)),
        )
        return model

    def _fit_classes(self, training: Training, sets: list[np.ndarray]) -> _Result:
        strength, held_out_eta = _select_pathways(training, sets)
        screens = [self._screen(training, sets, target, strength, held_out_eta) for target in range(len(strength))]
        blocks = np.unique(np.sort(np.vstack(screens), axis=1), axis=0)
        genes = np.unique(np.concatenate([NO_PAIRS[:, 0], *(sets[at] for at in np.flatnonzero(strength.any(axis=0)))]))
        pairs = _distinct_pairs(sets, blocks, training.n_genes)
        logger.info(
            "%s with %s; %s kept, with %s",
            counted(int(strength.any(axis=0).sum()), "candidate pathway"),
            counted(len(genes), "gene"),
            counted(len(blocks), "block"),
            counted(len(pairs), "gene pair"),
        )
        return _Result(self._final_model(training, genes, pairs), strength, blocks)

    def _screen(
        self, training: Training, sets: list[np.ndarray], target: int, strength: np.ndarray, held_out_eta: np.ndarray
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
        null, rng = logistic_null(y.astype(float), covariates), np.random.default_rng([training.seed, target, 2])
        draws = null.draw_residuals(self.n_permutations, rng)
        genes = np.unique(np.concatenate(sets))
        members = [np.searchsorted(genes, columns) for columns in sets]
        return screen_blocks(training.X[:, genes], members, candidates, null, draws, self.quantile, rng, self.n_jobs).kept

    def _final_model(self, training: Training, genes: np.ndarray, pairs: np.ndarray) -> LinearModel:
        variables = np.union1d(genes, pairs)
        reduced, pairs = training.of_genes(variables), np.searchsorted(variables, pairs)
        factors = np.ones(len(variables) + len(pairs))
        # The gene of a pair has no main effect unless a candidate holds it.
        factors[: len(variables)][~np.isin(variables, genes)] = np.inf
        if self.penalty == "adaptive":
            factors = adaptive_factors(reduced, factors, pairs)
        penalty = elastic_net(reduced, 0.0 if self.penalty == "ridge" else 1.0, factors)
        fit = fit_tuned(reduced, [penalty], "Fitting the final model", pairs)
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


def _select_pathways(training: Training, sets: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each set's strength for each target, and the held-out linear predictors."""
    n_targets = training.loss.n_targets
    penalty = joined(
        *(grouped(sets, [target], orthonormal=True) for target in range(n_targets)),
        separable(training.covariate_columns, n_targets),
    )
    fit = fit_tuned(training, [penalty], "Selecting pathways")
    strength = fit.path.group_norms(fit.solution)[: n_targets * len(sets)].reshape(n_targets, -1)
    return strength, fit.curves[0].held_out_eta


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


def _distinct_pairs(sets: list[np.ndarray], blocks: np.ndarray, n_genes: int) -> np.ndarray:
    """The pairs of all the blocks, each once and in order."""
    codes = np.empty(0, dtype=np.int64)
    for first in np.unique(blocks[:, 0]):
        partners = np.unique(np.concatenate([sets[second] for second in blocks[blocks[:, 0] == first, 1]]))
        codes = np.union1d(codes, np.sort(block_pairs(sets[first], partners), axis=1) @ [n_genes, 1])
        if len(codes) > MOST_KEPT_PAIRS:
            raise InputError(
                f"The {len(blocks):,} kept blocks hold more than {MOST_KEPT_PAIRS:,} gene pairs, which is the limit. "
                "Keep fewer genes (top_genes), use smaller sets, or lower the quantile."
            )
    return np.column_stack(np.divmod(codes, n_genes))
