"""The two simulation designs of overlapping group screening (Wang, Hou and Chen 2024)."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pathsieve.domain.gene_sets import GeneSets
from pathsieve.messages import InputError

EFFECT_SIZE = 1.5


class Simulation(NamedTuple):
    """A simulated cohort and the truth behind it."""

    X: pd.DataFrame
    """Samples x genes, independent and uniform on (-3, 3)."""
    y: np.ndarray
    """Classes 0, 1 and 2."""
    gene_sets: GeneSets
    probabilities: np.ndarray
    """The true probabilities, samples x classes."""
    effects: pd.DataFrame
    """Log odds of class `target` against class 0, by `gene` and `partner` ("" for a main effect)."""


class _ClassEffects(NamedTuple):
    """Sets and genes are numbered from 1, as in the paper."""

    sign_of_set: dict[int, int]
    pairs: list[tuple[int, int]]


class _Design(NamedTuple):
    set_sizes: list[int]
    shared_with_previous: list[int]
    classes: dict[int, _ClassEffects]


_DESIGNS = {
    # The paper's table gives 190 genes where its text has 193. Six genes in set 4 (printed: 5) and
    # none shared by sets 6 and 7 (printed: 2) restore the table's pattern and every stated count.
    1: _Design(
        set_sizes=[3, 3, 3, 6, 6, 6, 9, 9, 9, 15, 15, 15, 24, 24, 24, 36, 36],
        shared_with_previous=[0, 1, 1, 0, 2, 2, 0, 3, 3, 0, 5, 5, 0, 8, 8, 0, 12],
        classes={
            1: _ClassEffects({9: -1, 11: 1}, [(37, 39), (38, 40), (41, 58), (42, 59)]),
            2: _ClassEffects({13: 1, 15: 1}, [(78, 80), (79, 81), (82, 118), (83, 119)]),
        },
    ),
    2: _Design(
        set_sizes=[10] * 18,
        shared_with_previous=[0] + [3] * 17,
        classes={
            1: _ClassEffects({1: -1, 4: 1}, [(1, 3), (2, 4), (5, 25), (6, 26)]),
            2: _ClassEffects({13: 1, 18: 1}, [(123, 125), (124, 126), (88, 127), (89, 128)]),
        },
    ),
}


def simulate_ogs(
    design: Literal[1, 2], n_samples: int = 500, random_state: int | np.random.Generator | None = None
) -> Simulation:
    """Draw a three-class cohort whose outcome depends on four gene sets and eight gene pairs.

    Design 1 has 193 genes in 17 overlapping sets of 3 to 36; design 2 has 129 genes in 18 sets of 10.
    """
    if design not in _DESIGNS:
        raise InputError(f"design must be 1 or 2, not {design!r}.")
    if n_samples < 1:
        raise InputError(f"n_samples must be at least 1, not {n_samples!r}.")
    gene_sets = _gene_sets(_DESIGNS[design])
    effects = _effects(_DESIGNS[design], gene_sets)
    genes = sorted(set().union(*gene_sets.values()))

    rng = np.random.default_rng(random_state)
    samples = [f"s{number:0{len(str(n_samples))}}" for number in range(1, n_samples + 1)]
    X = pd.DataFrame(rng.uniform(-3, 3, (n_samples, len(genes))), index=samples, columns=genes)
    probabilities = _class_probabilities(X, effects)
    y = rng.multinomial(1, probabilities).argmax(axis=1)
    return Simulation(X, y, gene_sets, probabilities, effects)


def _gene_name(number: int) -> str:
    return f"g{number:03}"


def _set_name(number: int) -> str:
    return f"set{number:02}"


def _gene_sets(design: _Design) -> GeneSets:
    ends = np.cumsum(np.subtract(design.set_sizes, design.shared_with_previous))
    return GeneSets(
        {
            _set_name(number): map(_gene_name, range(end - size + 1, end + 1))
            for number, (size, end) in enumerate(zip(design.set_sizes, ends, strict=True), start=1)
        }
    )


def _effects(design: _Design, gene_sets: GeneSets) -> pd.DataFrame:
    rows = []
    for target, (sign_of_set, pairs) in design.classes.items():
        for number, sign in sign_of_set.items():
            rows += [(target, gene, "", sign * EFFECT_SIZE) for gene in gene_sets[_set_name(number)]]
        rows += [(target, _gene_name(gene), _gene_name(partner), EFFECT_SIZE) for gene, partner in pairs]
    return pd.DataFrame(rows, columns=["target", "gene", "partner", "coefficient"])


def _class_probabilities(X: pd.DataFrame, effects: pd.DataFrame) -> np.ndarray:
    log_odds = np.zeros((len(X), 3))
    for target, gene, partner, coefficient in effects.itertuples(index=False):
        term = X[gene] * X[partner] if partner else X[gene]
        log_odds[:, target] += coefficient * term.to_numpy()
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
