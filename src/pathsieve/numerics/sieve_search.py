"""Cross-validate one of Sieve's candidates. Each fold learns its pairs and its weights from its own rows alone."""

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from pathsieve.messages import InputError
from pathsieve.numerics.path import TOLERANCE, Path, Solution
from pathsieve.numerics.penalty import Penalty
from pathsieve.numerics.sieve_terms import Evidence, Products, Structure, TermSpace
from pathsieve.numerics.tuning import walk_folds

_SPARSE_GRID = 0.85 ** np.arange(-2, 40)  # It starts where the folds, too, have no terms.
_RIDGE_GRID = 0.7 ** np.arange(36)
_PATIENCE = 4
_FOLD_TOLERANCE = 1e-2  # Its error in the deviance is far below the prices.

# Prices, in units of total deviance
_SIZE_PRICE = 1.5  # for each factor of e in the number of terms
_STEP_PRICE = 3.0  # for each kind of term and each round of reweighting


class FoldState(NamedTuple):
    """One fold's sparse fit at its best lambda: all that a later step of the same fold may learn from."""

    products: Products
    active: np.ndarray  # groups of the penalty
    sizes: np.ndarray  # the root mean square coefficient of each
    evidence: Evidence


@dataclass(frozen=True)
class Candidate:
    """A cross-validated path. `n_genes`, `gains` and `scores` go as far as the least deviance."""

    structure: Structure
    rounds: int
    lambdas: np.ndarray
    deviance: np.ndarray
    n_genes: np.ndarray
    gains: np.ndarray  # in total held-out deviance, less the price of the steps
    scores: np.ndarray  # the gains, less the price of the size
    path: Path  # of all rows
    products: Products
    held_out: list[np.ndarray]  # each fold's linear predictor at the best score
    folds: dict[int | None, FoldState]  # None is all rows

    def points(self, max_genes: float) -> list["Point"]:
        return [Point(self, step) for step in np.flatnonzero(self.n_genes <= max_genes).tolist()]

    def best(self, max_genes: float) -> "Point":
        return max(self.points(max_genes), key=lambda point: point.score)


class Point(NamedTuple):
    """A candidate at one lambda."""

    candidate: Candidate
    step: int

    @property
    def gain(self) -> float:
        return float(self.candidate.gains[self.step])

    @property
    def score(self) -> float:
        return float(self.candidate.scores[self.step])

    @property
    def deviance(self) -> float:
        return float(self.candidate.deviance[self.step])

    @property
    def n_genes(self) -> int:
        return int(self.candidate.n_genes[self.step])

    @property
    def solution(self) -> Solution:
        return self.candidate.path.solutions[self.step]


@dataclass
class Search:
    space: TermSpace
    tried: list[Candidate] = field(default_factory=list)
    _null_deviance: float = np.nan

    def gain(self, deviance: np.ndarray | float) -> np.ndarray:
        """The fall in total held-out deviance from the model without genes."""
        return np.asarray(self.space.training.n_effective * (self._null_deviance - deviance))

    def selection_luck(self, point: "Point") -> float:
        """A sparse model is the best of many genes. What it may owe to luck shrinks with the deviance left."""
        return np.log(self.space.n_genes) * point.deviance / self._null_deviance

    def tune(self, structure: Structure, parent: Candidate | None = None, scale: float | None = None) -> Candidate:
        """With a `scale`, reweight the terms of `parent`. Without, `parent` only suggests the genes to pair."""
        space, training = self.space, self.space.training
        products: dict[int | None, Products] = {}

        def open_fold(fold: int | None, whole: Path | None = None) -> Path:
            state = None if parent is None else parent.folds[fold]
            if state is None or scale is None:
                products[fold] = space.products(structure, None if state is None else state.evidence)
                penalty = space.penalty(structure, products[fold])
            else:
                products[fold] = state.products
                penalty = _reweighted(space.penalty(structure, state.products), state, scale)
            tolerance = TOLERANCE if fold is None else _FOLD_TOLERANCE
            return training.path(space.design(products[fold]), penalty, fold, tolerance, whole)

        whole, is_ridge = open_fold(None), structure.is_ridge
        lambdas = _lambdas(whole, is_ridge)
        deviance, paths = walk_folds(training, partial(open_fold, whole=whole), lambdas, lambda _: None, _PATIENCE)
        whole.extend(lambdas[: int(np.argmin(deviance)) + 1 if len(deviance) else 0])
        if not whole.solutions:
            raise InputError("The fit does not converge even without genes. Check the covariates.")
        if not self.tried:
            self._null_deviance = max(deviance[0], 1e-12)

        full_size = space.n_genes, len(products[None].columns)
        sizes = [full_size if is_ridge else self._size(whole, one, products[None]) for one in whole.solutions]
        n_genes, n_products = np.array(sizes).T
        rounds = 0 if parent is None or scale is None else parent.rounds + 1
        gains = self.gain(deviance[: len(sizes)]) - _STEP_PRICE * (sum(structure[1:]) + rounds)
        scores = gains - _SIZE_PRICE * np.log1p(n_genes + n_products)
        best = int(np.argmax(scores))
        fits: list[tuple[int | None, Path]] = [(None, whole), *paths.items()]
        folds = {fold: self._state(path, best, products[fold]) for fold, path in fits if structure.l1_ratio == 1}
        held_out = [paths[fold].solutions[best].eta for fold in range(len(paths))]
        self.tried.append(
            Candidate(
                structure,
                rounds,
                lambdas[: len(deviance)],
                deviance,
                n_genes,
                gains,
                scores,
                whole,
                products[None],
                held_out,
                folds,
            )
        )
        return self.tried[-1]

    def blended_deviance(self, first: Candidate, second: Candidate) -> float:
        """That of the mean of two candidates' linear predictors."""
        means = ((one + other) / 2 for one, other in zip(first.held_out, second.held_out, strict=True))
        return float(sum(self.space.training.held_out_deviance(fold, [eta])[0] for fold, eta in enumerate(means)))

    def _size(self, path: Path, solution: Solution, products: Products) -> tuple[int, int]:
        latents = solution.latents[solution.latents < len(path.penalty.column)]  # The intercepts come after.
        return self.space.count_terms(path.penalty.column[latents], products)

    def _state(self, path: Path, step: int, products: Products) -> FoldState:
        n_genes, penalty, solution = self.space.n_genes, path.penalty, path.solutions[step]
        is_penalised = (penalty.group_weight > 0) | (penalty.l1[penalty.group_start[:-1]] > 0)
        sizes = is_penalised * path.group_norms(solution) / np.sqrt(penalty.group_size)
        gradients = path.design.variables[:n_genes] @ path.loss.residual(solution.eta).T.astype(np.float32)
        coefficients = self.space.spread_means(path.coefficients(solution))[:, :n_genes]
        path.rest()
        evidence = Evidence(np.abs(coefficients).max(axis=0), np.abs(gradients).max(axis=1))
        return FoldState(products, np.flatnonzero(sizes), sizes[sizes > 0], evidence)


def _lambdas(path: Path, is_ridge: bool) -> np.ndarray:
    return max(path.largest_lambda, 1e-9) * (_RIDGE_GRID if is_ridge else _SPARSE_GRID)


def _reweighted(penalty: Penalty, state: FoldState, scale: float) -> Penalty:
    """Divide each term's weight by 1 + its size / (`scale` * the typical size)."""
    factors = np.ones(len(penalty.group_size))
    if len(state.active):
        typical = np.average(state.sizes, weights=state.sizes * penalty.group_size[state.active])
        factors[state.active] = 1 / (1 + state.sizes / (scale * typical))
    return penalty._replace(
        l1=penalty.l1 * np.repeat(factors, penalty.group_size), group_weight=penalty.group_weight * factors
    )
