"""Simulated cohorts that break the assumptions of the published designs, one at a time."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import pathsieve as ps

N_GENES, SET_SIZE, SET_STEP = 400, 20, 15


class Design(NamedTuple):
    correlation: float = 0.0  # within each block of genes
    mixed_signs: bool = False
    active_share: float = 1.0  # of the genes in the two true sets
    wrong_sets: bool = False
    n_pairs: int = 3
    diffuse: bool = False
    survival: bool = False


DESIGNS = {
    "correlated genes": Design(correlation=0.5, mixed_signs=True),
    "mixed signs": Design(mixed_signs=True),
    "half-silent pathways": Design(mixed_signs=True, active_share=0.5),
    "wrong pathways": Design(mixed_signs=True, active_share=0.25, wrong_sets=True),
    "no interactions": Design(mixed_signs=True, n_pairs=0),
    "few genes, wrong pathways, no interactions": Design(correlation=0.3, active_share=0.1, wrong_sets=True, n_pairs=0),
    "diffuse": Design(correlation=0.3, diffuse=True, wrong_sets=True, n_pairs=0),
    "survival": Design(correlation=0.3, mixed_signs=True, survival=True),
}


def simulate(design: Design, n_samples: int, seed: int) -> tuple[pd.DataFrame, np.ndarray, dict[str, list[str]]]:
    rng = np.random.default_rng(seed)
    genes = np.array([f"g{number:03}" for number in range(N_GENES)])
    blocks = rng.standard_normal((n_samples, N_GENES // SET_STEP + 1))[:, np.arange(N_GENES) // SET_STEP]
    X = np.sqrt(design.correlation) * blocks + np.sqrt(1 - design.correlation) * rng.standard_normal(blocks.shape)
    members = [np.arange(start, start + SET_SIZE) for start in range(0, N_GENES - SET_SIZE + 1, SET_STEP)]

    in_true_sets = np.concatenate([members[2], members[11]])
    active = rng.choice(in_true_sets, round(design.active_share * len(in_true_sets)), replace=False)
    active = np.arange(N_GENES) if design.diffuse else active
    signs = rng.choice([-1, 1], len(active)) if design.mixed_signs or design.diffuse else 1
    eta = _with_spread(X[:, active] @ (signs * rng.uniform(0.5, 1.5, len(active))), 3.0)
    if design.n_pairs:
        left, right = rng.choice(active, (2, design.n_pairs), replace=False)
        eta += _with_spread((X[:, left] * X[:, right]).sum(axis=1), 2.0)

    names = rng.permutation(genes) if design.wrong_sets else genes
    sets = {f"set{number:02}": names[columns].tolist() for number, columns in enumerate(members)}
    if design.survival:
        death, censoring = rng.exponential(np.exp(-eta / 2)), rng.exponential(2.0, n_samples)
        y = ps.survival(np.minimum(death, censoring), death <= censoring)
    else:
        y = (rng.logistic(size=n_samples) < eta).astype(int)
    return pd.DataFrame(X, columns=genes), y, sets


def _with_spread(values: np.ndarray, spread: float) -> np.ndarray:
    return (values - values.mean()) * spread / values.std()
