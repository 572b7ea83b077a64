"""Many small Cox models at once: one for each gene, with shared covariates and a slope for each subtype."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr

from pathsieve.numerics.compiled import kernel
from pathsieve.numerics.losses import Loss, cox_loss
from pathsieve.numerics.threads import map_on_threads

_GENES_AT_ONCE = 192
_MOST_STEPS = 25
_SETTLED = 1e-8  # the squared length of a Newton step, in standard errors
_LONGEST_STEP, _STILL_MOVING = 5.0, 0.01  # in the linear predictor
_JITTER = 1e-10  # Gives a term that never varies in a risk set an effect of 0, with a vast error.


class CoxNull(NamedTuple):
    """The Cox model of the covariates alone."""

    coefficients: np.ndarray  # of the covariates as given; the least in norm where they are redundant
    eta: np.ndarray
    residual: np.ndarray  # martingale: events minus expected events
    basis: np.ndarray  # uncorrelated columns with mean square 1 that span the covariates within strata
    basis_coefficients: np.ndarray


class Effects(NamedTuple):
    """Log hazard ratios (genes, subtypes) and their covariance. Where one ran to infinity, the gene has the first
    Newton step in its place, which makes its tests score tests."""

    slopes: np.ndarray
    covariance: np.ndarray
    is_unbounded: np.ndarray

    @property
    def errors(self) -> np.ndarray:
        return np.sqrt(np.diagonal(self.covariance, axis1=1, axis2=2))

    @property
    def p(self) -> np.ndarray:
        return 2 * ndtr(-np.abs(self.slopes) / self.errors)

    @property
    def p_differ(self) -> np.ndarray:
        """Wald's test that a gene's slopes are all equal."""
        n_contrasts = self.slopes.shape[1] - 1
        if n_contrasts == 0:
            return np.full(len(self.slopes), np.nan)
        contrasts = np.diff(np.eye(n_contrasts + 1), axis=0)
        return chdtrc(n_contrasts, _wald(self.slopes @ contrasts.T, contrasts @ self.covariance @ contrasts.T))


def strata_of(loss: Loss) -> np.ndarray:
    sizes = np.diff(loss.tie_start[loss.stratum_start])
    return np.repeat(np.arange(len(sizes)), sizes)[np.argsort(loss.order)]


def times_of(loss: Loss) -> np.ndarray:
    """Numbers in the order of the times within each stratum, and different between strata."""
    sizes = np.diff(loss.tie_start)
    return np.repeat(-np.arange(len(sizes)), sizes)[np.argsort(loss.order)]


def of_rows(loss: Loss, rows: np.ndarray) -> Loss:
    return cox_loss(times_of(loss)[rows], loss.outcome[rows], strata_of(loss)[rows])


def centred_within(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    is_own = (labels[:, None] == np.unique(labels)).astype(float)
    return X - is_own @ (is_own.T @ X / is_own.sum(axis=0)[:, None])


def cox_null(loss: Loss, covariates: np.ndarray, offset: np.ndarray | None = None) -> CoxNull:
    """Rows count equally, here and in `fit_each_gene`."""
    n_samples, centred = len(covariates), centred_within(covariates, strata_of(loss))
    offset = np.zeros(n_samples) if offset is None else offset
    spread = centred.std(axis=0)
    spread[spread <= 1e-10 * np.abs(covariates).max(axis=0)] = np.inf
    _, values, axes = np.linalg.svd(centred / spread / np.sqrt(n_samples), full_matrices=False)
    to_basis = axes[values > 1e-7].T / values[values > 1e-7] / spread[:, None]
    basis = centred @ to_basis
    models = _Models(loss, basis, np.zeros(n_samples, dtype=np.int64), 1, offset)
    coefficients = models.fit(np.zeros((n_samples, 1)), np.zeros(basis.shape[1]))[0][0, :-1]
    eta = offset + basis @ coefficients
    return CoxNull(to_basis @ coefficients, eta, -n_samples * loss.residual(eta[None])[0], basis, coefficients)


def fit_each_gene(X: np.ndarray, loss: Loss, null: CoxNull, subtypes: np.ndarray, n_jobs: int | None = None) -> Effects:
    """Add each column of X in turn to `null`, which must give each of the `subtypes` (0, 1, ...) its own level."""
    n_subtypes = int(subtypes.max()) + 1
    models = _Models(loss, null.basis, subtypes, n_subtypes, np.zeros(len(X)))

    def fit(first: int) -> Effects:
        genes = centred_within(X[:, first : first + _GENES_AT_ONCE], subtypes)
        values, covariance, is_unbounded = models.fit(genes, null.basis_coefficients)
        return Effects(values[:, -n_subtypes:], covariance[:, -n_subtypes:, -n_subtypes:], is_unbounded)

    parts = map_on_threads(fit, range(0, X.shape[1], _GENES_AT_ONCE), n_jobs)
    return Effects(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _wald(values: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    return np.einsum("ga,ga->g", values, np.linalg.solve(covariance, values[:, :, None])[:, :, 0])


class _Models:
    """Newton's method for a block of genes in step. The coefficients are those of `basis`, then the slopes."""

    def __init__(self, loss: Loss, basis: np.ndarray, subtypes: np.ndarray, n_subtypes: int, offset: np.ndarray):
        self._loss, self._basis, self._offset = loss, np.ascontiguousarray(basis), offset[:, None]
        self._subtypes, self._n_subtypes = subtypes.astype(np.int64), n_subtypes

    def fit(self, genes: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        n_shared, active = len(start), np.arange(genes.shape[1])
        null = np.tile(np.r_[start, np.zeros(self._n_subtypes)], (len(active), 1))
        reach = np.abs(genes).max(axis=0)[:, None] * np.ones(null.shape[1])
        reach[:, :n_shared] = np.abs(self._basis).max(axis=0)
        gradient, covariance = self._derivatives(genes, self._eta(genes[:, :1], null[:1]))
        one_step, null_covariance = null + np.einsum("gab,gb->ga", covariance, gradient), covariance.copy()
        values, last, rise = null.copy(), np.zeros_like(null), np.zeros(len(null))
        for _ in range(_MOST_STEPS):
            step = np.einsum("gab,gb->ga", covariance[active], gradient)
            moves = np.abs(step) * reach[active]
            is_open = ((step * gradient).sum(axis=1) > _SETTLED) | (moves[:, n_shared:].max(axis=1) > _STILL_MOVING)
            step /= np.maximum(moves.max(axis=1) / _LONGEST_STEP, 1)[:, None]
            # A step that ends on a steep way down went too far: take half of it back.
            is_back = is_open & ((last[active] * gradient).sum(axis=1) < -0.5 * rise[active])
            last[active] = np.where(is_back[:, None], last[active] / 2, step)
            rise[active] = np.where(is_back, rise[active] / 2, (step * gradient).sum(axis=1))
            values[active] += np.where(is_back[:, None], -last[active], step)
            active = active[is_open]
            if len(active) == 0:
                break
            part = genes if len(active) == len(values) else genes.take(active, axis=1)
            gradient, covariance[active] = self._derivatives(part, self._eta(part, values[active]))
        is_unbounded = np.isin(np.arange(len(values)), active) & genes.any(axis=0)
        for gene in np.flatnonzero(is_unbounded):
            # One extreme sample can make a score statistic huge; the likelihood ratio caps it.
            before, after = (self._loss.value(self._eta(genes[:, [gene]], at[[gene]]).T) for at in (null, values))
            score = _wald(one_step[[gene], n_shared:], null_covariance[[gene], n_shared:, n_shared:])[0]
            inflation = max(score / max(2 * len(genes) * (before - after), 1e-12), 1.0)
            values[gene], covariance[gene] = one_step[gene], inflation * null_covariance[gene]
        return values, covariance, is_unbounded

    def _eta(self, genes: np.ndarray, values: np.ndarray) -> np.ndarray:
        eta = np.ascontiguousarray(values.T[-self._n_subtypes :])[self._subtypes]
        eta *= genes
        eta += self._basis @ values.T[: -self._n_subtypes]
        eta += self._offset
        return eta

    def _derivatives(self, genes: np.ndarray, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of each log-likelihood, and the inverse of its information."""
        eta -= eta.max(axis=0)
        risk = np.exp(np.maximum(eta, -300, out=eta), out=eta)
        n_terms, n_genes = self._basis.shape[1] + self._n_subtypes, genes.shape[1]
        gradient, information = np.zeros((n_terms, n_genes)), np.zeros((n_terms, n_terms, n_genes))
        genes, risk = (
            np.require(np.broadcast_to(array, genes.shape), requirements=["C", "W"]) for array in (genes, risk)
        )
        _add_derivatives(self._loss, self._basis, self._subtypes, genes, risk, gradient, information)
        return gradient.T, np.linalg.inv(information.T + _JITTER * np.eye(n_terms))


@kernel
def _add_derivatives(
    loss: Loss,
    basis: np.ndarray,
    subtypes: np.ndarray,
    genes: np.ndarray,
    risk: np.ndarray,
    gradient: np.ndarray,
    information: np.ndarray,
) -> None:
    """Efron's partial likelihood. Genes are the innermost loop throughout, so that it vectorises."""
    n_terms, n_genes = gradient.shape
    n_shared = basis.shape[1]
    # The risk-weighted sums of products of (1, terms), over the risk set and over the events of one tie.
    sums = np.zeros((2, n_terms + 1, n_terms + 1, n_genes))
    terms, means, inverse = np.ones((n_shared + 2, n_genes)), np.zeros((n_terms, n_genes)), np.zeros(n_genes)
    for stratum in range(len(loss.stratum_start) - 1):
        sums[0].fill(0.0)
        for tie in range(loss.stratum_start[stratum], loss.stratum_start[stratum + 1]):
            rows, n_events = loss.order[loss.tie_start[tie] : loss.tie_start[tie + 1]], 0
            for i in rows:
                n_events += loss.outcome[i]
            if n_events > 1:
                sums[1].fill(0.0)
            for i in rows:
                for a in range(n_shared):
                    terms[a + 1].fill(basis[i, a])
                for g in range(n_genes):
                    terms[n_shared + 1, g] = genes[i, g]
                for a in range(n_shared + 2):
                    row = a + subtypes[i] * (a > n_shared)  # The slopes of the other subtypes get nothing.
                    if loss.outcome[i] and a > 0:
                        for g in range(n_genes):
                            gradient[row - 1, g] += terms[a, g]
                    for side in range(2 if loss.outcome[i] and n_events > 1 else 1):
                        for b in range(a + 1):
                            column = row if b == a else b
                            for g in range(n_genes):
                                sums[side, row, column, g] += risk[i, g] * terms[a, g] * terms[b, g]
            for earlier in range(n_events):
                gone = earlier / n_events
                for g in range(n_genes):
                    inverse[g] = 1.0 / (sums[0, 0, 0, g] - gone * sums[1, 0, 0, g])
                for a in range(n_terms):
                    for g in range(n_genes):
                        means[a, g] = (sums[0, a + 1, 0, g] - gone * sums[1, a + 1, 0, g]) * inverse[g]
                    for g in range(n_genes):
                        gradient[a, g] -= means[a, g]
                    for b in range(a + 1):
                        for g in range(n_genes):
                            moment = sums[0, a + 1, b + 1, g] - gone * sums[1, a + 1, b + 1, g]
                            information[a, b, g] += moment * inverse[g] - means[a, g] * means[b, g]
    for a in range(n_terms):
        for b in range(a):
            for g in range(n_genes):
                information[b, a, g] = information[a, b, g]
