"""The regularisation path: warm starts, working sets, and a KKT check of every solution."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from pathsieve.numerics.design import Design
from pathsieve.numerics.groups import (
    Groups,
    coefficients_of_latents,
    entry_lambdas,
    make_groups,
    select_groups,
)
from pathsieve.numerics.losses import COX, Loss
from pathsieve.numerics.penalty import Penalty, joined, separable
from pathsieve.numerics.restricted import Terms, gradient_at, renumber_terms
from pathsieve.numerics.working_set import entry_lambdas_of_terms, follow_path

TOLERANCE = 1e-3
CHEAP_CELLS = 2e6  # samples times latents in use

_BATCH = 8  # lambdas checked by one matrix product
_NEAR_VIOLATION = 0.99  # Far wider than the error of a float32 gradient.
_WORKING_MARGIN = 0.95
_RAMP_RATIO = 0.9
_KEPT_BYTES = 16e6
_SEPARATED_ETA = 9.0
_WEAK_PRIOR_VARIANCE = 10.0


class Solution(NamedTuple):
    """The non-zero latents at one lambda, and the linear predictor of every row, held-out ones included."""

    strength: float
    latents: np.ndarray
    values: np.ndarray
    eta: np.ndarray


class Path:
    """Minimisers of `loss + lambda * penalty` on standardised columns, with free intercepts.

    Every solution is certified: no KKT condition of any column is violated by more than `tolerance` times the
    largest gradient. Where that cannot be reached the path is cut, and keeps the solutions that it has.
    If the unpenalised columns alone separate the outcomes, as a rare category does that lacks a class, their
    estimates would be infinite. Only then do they get a weak Gaussian prior.
    """

    def __init__(self, design: Design, loss: Loss, penalty: Penalty, tolerance: float = TOLERANCE) -> None:
        self.design = design.standardised(loss.weights)
        self.loss = loss
        self.penalty = penalty
        self.tolerance = tolerance
        self.solutions: list[Solution] = []
        self.is_cut = False
        self.null: Solution
        self._curvature = 0.25
        self.is_separated = False
        self._fit_unpenalised_terms()
        eta = self.null.eta[:, loss.weights > 0]
        if self.is_cut or np.abs(eta - np.median(eta, axis=1, keepdims=True)).max() > _SEPARATED_ETA:
            self.is_separated, self._curvature = True, 0.25
            del self._groups
            self._fit_unpenalised_terms()

    def start_from(self, largest_lambda: float) -> None:
        """Take the null model as the solution at this lambda."""
        self.largest_lambda = largest_lambda
        self._recent = [self.null._replace(strength=largest_lambda)] * 2

    def extend(self, lambdas: np.ndarray) -> None:
        """Append the solutions at `lambdas`, which fall."""
        missed = np.zeros(len(self._entry), dtype=bool)
        while len(lambdas) and not self.is_cut:
            batch = lambdas[:_BATCH]
            working = missed | self._expected_to_enter(batch[-1])
            solutions, residuals = self._solve_within(working, batch)
            if not solutions:
                self.is_cut = True
                break
            entries = self._rough_entry_lambdas(residuals)
            suspects = (entries > _NEAR_VIOLATION * batch[: len(solutions), None]) & ~working
            n_certified = self._count_certified(suspects, residuals, batch)
            missed |= suspects.any(axis=0)
            if n_certified:
                self._accept(solutions[:n_certified], entries[n_certified - 1])
                lambdas = lambdas[n_certified:]

    def settle_at(self, strength: float, tolerance: float) -> Solution:
        """Walk down to `strength` and refine the solution there. A cut path returns its last solution."""
        start = self._recent[-1].strength
        n_steps = int(np.log(strength / start) / np.log(_RAMP_RATIO)) if start > strength > 0 else 0
        self.extend(np.geomspace(start, strength, n_steps + 2)[1:] if n_steps else np.array([strength]))
        if not self.is_cut:
            usual, self.tolerance = self.tolerance, min(tolerance, self.tolerance)
            self.extend(np.array([strength]))
            self.tolerance, self.is_cut = usual, False  # If refining failed, the unrefined solution stands.
        return self._recent[-1]

    def coefficients(self, solution: Solution) -> np.ndarray:
        """(targets, columns), on the scale of the columns as given; the last is the intercept."""
        theta = np.zeros(len(self._groups.term))
        theta[solution.latents] = solution.values
        coefficients = np.empty((self.loss.n_targets, self.design.n_columns))
        coefficients_of_latents(self._groups, theta, coefficients.reshape(-1))
        return self.design.unstandardise(coefficients)

    def group_norms(self, solution: Solution) -> np.ndarray:
        squares = np.bincount(self._groups_of(solution.latents), solution.values**2, len(self._entry))
        return np.sqrt(squares[: len(self.penalty.group_size)])

    def count_affordable(self, lambdas: np.ndarray) -> int:
        """How many of the next `lambdas` should stay cheap, or cost at most twice as much as the last one."""
        sizes, entry = self.penalty.group_size, self._entry[: len(self.penalty.group_size)]
        in_use = sizes[entry >= _WORKING_MARGIN * self._recent[-1].strength].sum()
        most = max(2 * in_use, CHEAP_CELLS / self.design.n_samples)
        return sum(sizes[entry >= strength].sum() <= most for strength in lambdas)

    def rest(self) -> None:
        """Drop large arrays that can be rebuilt, so that many paths can wait at once."""
        if sum(array.nbytes for array in self._groups) > self._most_kept_bytes:
            del self._groups, self._terms

    @property
    def is_slow_to_resume(self) -> bool:
        """Whether a rest drops orthonormal bases, which cost more to rebuild than a whole path does to follow."""
        return self._groups.bases.nbytes > self._most_kept_bytes

    @property
    def _most_kept_bytes(self) -> float:
        return max(_KEPT_BYTES, self.design.variables.nbytes / 2)

    @cached_property
    def _groups(self) -> Groups:
        penalty = self.penalty
        if self.is_separated:
            is_free = (
                (penalty.l1 == 0) & (penalty.ridge == 0) & np.repeat(penalty.group_weight == 0, penalty.group_size)
            )
            precision = 1 / _WEAK_PRIOR_VARIANCE / np.count_nonzero(self.loss.weights)
            penalty = penalty._replace(ridge=np.where(is_free, -precision, penalty.ridge))
        if self.loss.kind != COX:
            penalty = joined(penalty, separable(np.array([self.design.n_columns - 1]), self.loss.targets))
        return make_groups(penalty, self.design, self.loss.weights)

    @cached_property
    def _terms(self) -> Terms:
        n_columns, n_targets = self.design.n_columns, self.loss.n_targets
        return Terms(np.tile(np.arange(n_columns), n_targets), np.arange(n_targets + 1) * n_columns)

    def _groups_of(self, latents: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._groups.start, latents, side="right") - 1

    def _fit_unpenalised_terms(self) -> None:
        groups = self._groups
        free = np.zeros(len(groups.weight), dtype=bool)
        free[self._groups_of(np.flatnonzero((groups.l1 == 0) & (groups.ridge <= 0)))] = True
        free &= groups.weight == 0
        null = Solution(1.0, np.empty(0, np.int64), np.empty(0), np.zeros((self.loss.n_targets, self.design.n_samples)))
        self._recent = [null, null]
        self._entry = np.where(free, np.inf, 0.0)
        self._entry_trend = np.zeros(len(free), dtype=np.float32)
        solutions, _ = self._solve_within(free, np.ones(1))
        self.is_cut = not solutions
        self.null = solutions[0] if solutions else null
        self._entry = self._rough_entry_lambdas(self.loss.residual(self.null.eta)[None])[0]
        # A little above the rough value, so that the first solution is exactly the null model.
        self.start_from(float(self._entry[np.isfinite(self._entry)].max(initial=0.0)) * (1 + 1e-5))

    def _expected_to_enter(self, strength: float) -> np.ndarray:
        fall = max(self._recent[-1].strength - strength, 0.0)
        expected = self._entry + self._entry_trend * fall >= _WORKING_MARGIN * strength
        for solution in self._recent:
            expected[self._groups_of(solution.latents)] = True
        return expected

    def _solve_within(self, working: np.ndarray, lambdas: np.ndarray) -> tuple[list[Solution], np.ndarray]:
        groups, origin = select_groups(self._groups, working)
        terms = renumber_terms(groups, self._terms)
        thetas = np.zeros((2 + len(lambdas), len(origin)))
        for row, solution in enumerate(self._recent):
            thetas[row, np.searchsorted(origin, solution.latents)] = solution.values
        shape = (len(lambdas), self.loss.n_targets, self.design.n_samples)
        etas, residuals = np.empty(shape), np.empty(shape)
        strengths = np.concatenate([[solution.strength for solution in self._recent], lambdas])
        n_solved, self._curvature = follow_path(
            self.design, self.loss, groups, terms, strengths, self.tolerance, self._curvature,
            self._entry[working], thetas, etas, residuals,
        )  # fmt: skip
        solutions = [
            Solution(float(strength), origin[theta != 0], theta[theta != 0], eta)
            for strength, theta, eta in zip(lambdas[:n_solved], thetas[2:], etas, strict=False)
        ]
        return solutions, residuals[:n_solved]

    def _rough_entry_lambdas(self, residuals: np.ndarray) -> np.ndarray:
        # Centring the residuals does the work of centring every column.
        centred = residuals - residuals.sum(axis=2, keepdims=True) * self.loss.weights
        gradients = self.design.rough_gradients(centred.reshape(-1, self.design.n_samples))
        entries = np.empty((len(residuals), len(self._groups.weight)))
        entry_lambdas_of_terms(self._groups, gradients.reshape(len(residuals), -1), entries)
        return entries

    def _count_certified(self, suspects: np.ndarray, residuals: np.ndarray, lambdas: np.ndarray) -> int:
        """How many solutions come before the first whose suspects, checked in float64, hold a violator."""
        for step in np.flatnonzero(suspects.any(axis=1)):
            groups, _ = select_groups(self._groups, suspects[step])
            gradient, entry = np.empty(len(groups.term)), np.empty(len(groups.weight))
            gradient_at(self.design, groups, renumber_terms(groups, self._terms), residuals[step], gradient)
            entry_lambdas(groups, gradient, entry)
            if entry.max() > lambdas[step]:
                return int(step)
        return len(suspects)

    def _accept(self, solutions: list[Solution], entry: np.ndarray) -> None:
        fall = self._recent[-1].strength - solutions[-1].strength
        if fall > 0:
            rise = np.subtract(entry, self._entry, out=np.zeros(len(entry)), where=entry > self._entry)
            self._entry_trend = (rise / fall).astype(np.float32)
        self._entry = entry.copy()
        self.solutions += solutions
        self._recent = (self._recent + solutions)[-2:]
