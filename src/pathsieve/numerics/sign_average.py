"""The sign average of a gene set (Eng et al. 2013), and a test that allows for its signs being fitted."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from pathsieve.numerics.cox_models import centred_within
from pathsieve.numerics.permutation import TIE, draw_orders, permutation_p

_DRAWS_AT_ONCE = 250
_ENOUGH_AS_EXTREME = 20
_SPARE_RESOLUTION = 10


def sign_averages(X: np.ndarray, signs: np.ndarray, sets: csr_array) -> np.ndarray:
    """Samples x sets: the mean of each set's genes times their signs. Genes of sign 0 do not count."""
    return (sets @ (X * signs).T).T / np.maximum(sets @ np.abs(signs), 1)


class GeneScores:
    """The score statistic of each gene, on the scale of a standard normal, for any order of the residuals.

    With `gene_q`, a gene that Benjamini-Hochberg would not keep at that level scores 0.
    """

    def __init__(
        self, X: np.ndarray, residual: np.ndarray, covariates: np.ndarray, strata: np.ndarray, gene_q: float | None
    ) -> None:
        columns, covariates = (centred_within(array, strata) for array in (np.column_stack([residual, X]), covariates))
        axes, values, _ = np.linalg.svd(covariates, full_matrices=False)
        axes = axes[:, values > 1e-6]
        columns -= axes @ (axes.T @ columns)
        lengths = np.linalg.norm(columns, axis=0)
        columns /= np.where(lengths > 1e-8, lengths, np.inf)
        self._residual = columns[:, 0] * np.sqrt(len(X) - len(np.unique(strata)) - axes.shape[1])
        self._genes, self._strata = np.ascontiguousarray(columns[:, 1:].T), strata
        n_genes = len(self._genes)
        self._critical = None if gene_q is None else -ndtri(gene_q * np.arange(n_genes, 0, -1) / n_genes / 2)[:, None]

    def observed(self) -> np.ndarray:
        return self._scores(self._genes, self._residual[:, None])[:, 0]

    def set_p_values(self, sets: csr_array, fewest: int, most: int, rng: np.random.Generator) -> np.ndarray:
        """Permute the outcomes within strata, and refit the signs and any selection each time.

        The score of a sign average is the sum of its genes' absolute scores. A set stops drawing once it is
        plainly not significant (Besag and Clifford 1991), so only small p-values cost the `most` draws. Those are
        meant to let a lone set pass; where many are never matched, they pass together on fewer.
        """
        observed = TIE * (sets @ np.abs(self.observed()))
        p, n_as_extreme = np.ones(len(observed)), np.zeros(len(observed), dtype=np.int64)
        unsettled, n_done = np.flatnonzero(observed > 0), 0
        while len(unsettled) and n_done < most:
            if n_done >= fewest and n_done * np.sum(n_as_extreme[unsettled] == 0) >= _SPARE_RESOLUTION * most:
                break
            own, n_draws = sets[unsettled], min(_DRAWS_AT_ONCE, most - n_done)
            needed = np.unique(own.indices) if self._critical is None else slice(None)
            scores = self._scores(self._genes[needed], self._permuted(n_draws, rng))
            is_extreme = own[:, needed] @ np.abs(scores) >= observed[unsettled, None]
            counts = n_as_extreme[unsettled, None] + np.cumsum(is_extreme, axis=1)
            n_as_extreme[unsettled], has_enough = counts[:, -1], counts >= _ENOUGH_AS_EXTREME
            p[unsettled] = _ENOUGH_AS_EXTREME / (n_done + 1 + has_enough.argmax(axis=1))
            unsettled, n_done = unsettled[~has_enough[:, -1]], n_done + n_draws
        p[unsettled] = permutation_p(n_as_extreme[unsettled], n_done)
        return p

    def _permuted(self, n_draws: int, rng: np.random.Generator) -> np.ndarray:
        residuals = np.empty((len(self._residual), n_draws))
        for rows in (np.flatnonzero(self._strata == stratum) for stratum in np.unique(self._strata)):
            residuals[rows] = self._residual[rows[draw_orders(n_draws, len(rows), None, rng).T]]
        return residuals

    def _scores(self, genes: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        scores = genes @ residuals
        if self._critical is not None:
            sizes = np.abs(scores)
            ordered = np.sort(sizes, axis=0)
            scores[sizes < np.where(ordered >= self._critical, ordered, np.inf).min(axis=0)] = 0.0
        return scores
