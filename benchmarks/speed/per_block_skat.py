"""The screen as published, one block at a time, in NumPy with Davies' method."""

from functools import partial
from typing import NamedTuple

import numpy as np
from fastlmmclib.quadform import qf
from scipy.stats import chi2

from benchmarks.speed.peers import Peers
from benchmarks.speed.report import timed
from pathsieve.numerics.block_screen import screen_blocks
from pathsieve.numerics.skat import logistic_null

N_PASSES = 31
SAMPLING_STEP = 20

Block = tuple[int, int]


class PublishedScreen(NamedTuple):
    X: np.ndarray
    sets: list[np.ndarray]
    candidates: np.ndarray
    outcomes: np.ndarray  # the real one, then its permutations

    @property
    def blocks(self) -> list[Block]:
        return [
            (int(own), partner)
            for rank, own in enumerate(self.candidates)
            for partner in range(len(self.sets))
            if partner not in self.candidates[:rank] and len(np.union1d(self.sets[own], self.sets[partner])) > 1
        ]

    def kept_block_by_block(self) -> set[Block]:
        blocks = self.blocks
        tested = self._test(blocks, N_PASSES)
        threshold = np.median(tested[:, 1:].min(axis=0))
        return {block for block, p_value in zip(blocks, tested[:, 0], strict=True) if p_value < threshold}

    def kept_by_pathsieve(self) -> set[Block]:
        null = logistic_null(self.outcomes[0], np.empty((len(self.X), 0)))
        draws, rng = self.outcomes[1:] - null.mean, np.random.default_rng(0)
        return set(map(tuple, screen_blocks(self.X, self.sets, self.candidates, null, draws, 0.5, rng).kept.tolist()))

    def estimated_seconds(self, shares_eigenvalues: bool = False) -> float:
        n_at_once = N_PASSES if shares_eigenvalues else 1
        seconds = (multiple * timed(partial(self._test, [block], n_at_once))[0] for block, multiple in self._sample())
        return sum(seconds) * N_PASSES / n_at_once

    def estimated_seconds_in_r(self, peers: Peers) -> float:
        blocks, multiples = zip(*self._sample(), strict=True)
        pairs = [distinct_pairs(self.sets[a], self.sets[b]) for a, b in blocks]
        arrays = {"X": self.X, "y": self.outcomes[0], "pairs": np.vstack(pairs), "multiple": np.array(multiples)}
        arrays["block"] = np.repeat(np.arange(len(pairs)), list(map(len, pairs)))
        return peers.run("glmnet", "skat_blocks.R", arrays)["seconds"] * N_PASSES

    def _sample(self) -> list[tuple[Block, int]]:
        """Cost grows steeply with size, so one block is drawn to stand for every `SAMPLING_STEP` in order of size."""
        blocks = sorted(self.blocks, key=lambda block: -len(self.sets[block[0]]) * len(self.sets[block[1]]))
        strata = [blocks[start : start + SAMPLING_STEP] for start in range(0, len(blocks), SAMPLING_STEP)]
        rng = np.random.default_rng(0)
        return [(stratum[rng.integers(len(stratum))], len(stratum)) for stratum in strata]

    def _test(self, blocks: list[Block], n_passes: int) -> np.ndarray:
        products = (weighted_products(self.X, self.sets[a], self.sets[b]) for a, b in blocks)
        return np.array([p_values(block, self.outcomes[:n_passes]) for block in products])


def with_permutations(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.array([y, *(rng.permutation(y) for _ in range(N_PASSES - 1))], dtype=float)


def distinct_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    pairs, base = np.sort(np.stack(np.meshgrid(first, second), axis=-1).reshape(-1, 2), axis=1), 2**31
    return np.column_stack(np.divmod(np.unique(pairs[pairs[:, 0] < pairs[:, 1]] @ [base, 1]), base))


def weighted_products(X: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The block's centred products times their Beta weights, one in each column."""
    left, right = distinct_pairs(first, second).T
    products = X[:, left] * X[:, right]
    products -= products.mean(axis=0)
    variance = np.mean(products**2, axis=0)
    return products * 25 * (1 - variance / variance.sum()) ** 24 if len(left) > 1 else products


def p_values(products: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """One for each row of `outcomes`. These are permutations of each other, so they share eigenvalues."""
    share, (n_samples, n_products) = outcomes[0].mean(), products.shape
    gram = products.T @ products if n_products < n_samples else products @ products.T
    eigenvalues = share * (1 - share) * np.linalg.eigvalsh(gram)
    eigenvalues = eigenvalues[eigenvalues > 1e-5 * eigenvalues[eigenvalues >= 0].mean()]
    statistics = np.square((outcomes - share) @ products).sum(axis=1)
    return np.array([_tail(statistic, eigenvalues) for statistic in statistics])


def _tail(statistic: float, eigenvalues: np.ndarray) -> float:
    if len(eigenvalues) > 1:
        p_value, _, _ = qf(statistic, eigenvalues, lim=10_000, acc=1e-6)  # SKAT's settings
        if 0 < p_value <= 1:
            return p_value
    c1, c2, c4 = (np.sum(eigenvalues**power) for power in (1, 2, 4))
    freedom = c2 * c2 / c4  # modified Liu
    return chi2.sf(freedom + (statistic - c1) * np.sqrt(freedom / c2), freedom)
