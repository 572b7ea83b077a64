"""How often compare's 95% interval of a paired difference holds the true difference."""

import numpy as np
import pandas as pd

from benchmarks.tables import markdown
from pathsieve.evaluation.intervals import corrected_estimate
from pathsieve.evaluation.splits import SplitPlan

N_SAMPLES, N_GENES, N_COHORTS = 100, 200, 500
PLANS = [(5, 1, None), (10, 1, None), (5, 5, None), (5, 10, 0.4)]  # folds, repeats, hold-out


def difference_in_accuracy(X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    """Nearest centroid on all genes, less the same on the ten that differ most in training."""
    low, high = (X[train][y[train] == label].mean(axis=0) for label in (0, 1))
    votes = (X[test] - (low + high) / 2) * (high - low)
    broad, sparse = votes.sum(axis=1), votes[:, np.argsort(-np.abs(high - low))[:10]].sum(axis=1)
    return np.mean((broad > 0) == y[test]) - np.mean((sparse > 0) == y[test])


def coverage(effect: float, folds: int, repeats: int, holdout: float | None) -> dict[str, object]:
    rng, y, runs = np.random.default_rng(0), np.arange(N_SAMPLES) % 2, []
    for seed in range(N_COHORTS):
        X = rng.standard_normal((N_SAMPLES, N_GENES)) + effect * np.outer(y, np.arange(N_GENES) < 10)
        plan = SplitPlan(folds, repeats, holdout, None, seed)
        splits = plan.split(y, None)
        runs.append([difference_in_accuracy(X, y, *split) for split in splits])
    truth, row = np.mean(runs), {"splits": plan.describe(len(splits)), "effect": effect}
    for name, ratio in {"corrected": len(splits[0][1]) / len(splits[0][0]), "plain t": 0.0}.items():
        intervals = [corrected_estimate(np.array(run), ratio) for run in runs]
        row[name] = f"{np.mean([one.low <= truth <= one.high for one in intervals]):.1%}"
    return row


if __name__ == "__main__":
    print(markdown(pd.DataFrame(coverage(effect, *plan) for plan in PLANS for effect in (0.0, 0.7))))
