"""A linear SVM for each class against the rest, with probabilities fitted to held-out scores."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.svm import SVC

from pathsieve.messages import note_progress
from pathsieve.numerics.balance import balanced_weights, rose_sample
from pathsieve.numerics.threads import map_on_threads
from pathsieve.numerics.training import Training

# Of the margin. Where classes overlap, libsvm's 0.001 takes several times as long for practically the same scores.
_TOLERANCE = 0.01


class Part(NamedTuple):
    """The training rows of one fold, or all rows."""

    rows: np.ndarray  # a mask; genes are selected on these real rows
    rng: np.random.Generator
    X: np.ndarray  # the genes of the rows that the SVM sees, which are balanced if asked
    is_member: np.ndarray  # (targets, those rows)
    weights: np.ndarray  # with mean 1

    def svm_slopes(self, selections: Sequence[np.ndarray], cost: float) -> list[np.ndarray]:
        """For each selection of genes, the slopes (targets, all genes) of SVMs on those alone."""
        gram, held, fitted = np.zeros((len(self.X),) * 2), np.zeros(self.X.shape[1], dtype=bool), {}
        for genes in sorted(selections, key=len):
            if genes.tobytes() not in fitted:
                chosen = np.isin(np.arange(len(held)), genes)
                # Selections mostly grow out of each other, so the kernel is amended.
                gram += _gram(self.X[:, chosen & ~held])
                if (held & ~chosen).any():
                    gram -= _gram(self.X[:, held & ~chosen])
                duals = self._duals(gram, cost) if len(genes) else np.zeros(self.is_member.shape)
                held, fitted[genes.tobytes()] = chosen, np.where(chosen, duals @ self.X, 0.0)
        return [fitted[genes.tobytes()] for genes in selections]

    def _duals(self, gram: np.ndarray, cost: float) -> np.ndarray:
        duals = np.zeros(self.is_member.shape)
        for row, y in zip(duals, self.is_member, strict=True):
            if has_both(y):
                svm = SVC(C=cost, kernel="precomputed", tol=_TOLERANCE).fit(gram, y, sample_weight=self.weights)
                row[svm.support_] = svm.dual_coef_[0]
        return duals


def _gram(X: np.ndarray) -> np.ndarray:
    return X @ X.T


# Select genes on a part and fit them: the slopes (targets, genes) of each of the numbered candidates.
Learner = Callable[[Part, Sequence[int]], Sequence[np.ndarray]]


class TunedSVM(NamedTuple):
    choice: int
    deviance: np.ndarray  # of each candidate's calibrated, held-out scores; summed over targets
    slopes: np.ndarray  # before calibration
    coefficients: np.ndarray  # (targets, genes + covariates + intercept), in log odds


def has_both(is_member: np.ndarray) -> bool:
    return bool(is_member.any() and not is_member.all())


def memberships(training: Training) -> np.ndarray:
    """(targets, rows): who is in the class that each target stands for."""
    return _memberships(training.loss.outcome, training.loss.n_targets)


def _memberships(classes: np.ndarray, n_targets: int) -> np.ndarray:
    return classes == (np.ones(1) if n_targets == 1 else np.arange(n_targets))[:, None]


def training_part(training: Training, fold: int | None) -> Part:
    rows, rng = training.rows(fold), training.rng(fold)
    X, classes = training.X[rows, : training.n_genes], training.loss.outcome[rows]
    weights = np.ones(len(X))
    if training.balance == "weights":
        weights = balanced_weights(classes, weights)
    elif training.balance == "rose":
        X, classes = rose_sample(X, classes, weights, training.n_genes, rng.spawn(1)[0])
        weights = np.ones(len(X))
    return Part(rows, rng, X, _memberships(classes, training.loss.n_targets), weights / weights.mean())


def fit_calibrated(training: Training, learn: Learner, n_candidates: int) -> TunedSVM:
    """Learn every candidate in every fold, and fit all rows with the one whose held-out scores calibrate best.

    The calibration is Platt's, with the covariates beside the score and a slope that cannot be negative.
    """
    n_folds = len(training.folds)

    def held_out_scores(fold: int) -> np.ndarray:
        note_progress("Tuning the selection", fold, n_folds)
        part, held_out = training_part(training, fold), training.X[training.folds[fold].test, : training.n_genes]
        slopes = _of_unit_spread(np.vstack(learn(part, range(n_candidates))), part.X)
        return (slopes @ held_out.T).reshape(n_candidates, training.loss.n_targets, len(held_out))

    scores = np.concatenate(map_on_threads(held_out_scores, range(n_folds), training.n_jobs), axis=2)
    note_progress("Tuning the selection", n_folds, n_folds)
    rows = training.held_out_rows
    is_member, covariates = memberships(training)[:, rows], training.X[rows, training.n_genes :]
    weights = training.scoring_weights[rows]

    def calibrate(own_scores: np.ndarray) -> list[tuple[np.ndarray, float]]:
        return [platt(score, covariates, y, weights) for score, y in zip(own_scores, is_member, strict=True)]

    deviance = np.array([sum(value for _, value in calibrate(candidate)) for candidate in scores])
    choice, whole = int(np.argmin(deviance.round(9))), training_part(training, None)
    slopes = _of_unit_spread(learn(whole, [choice])[0], whole.X)
    fitted = np.array([values for values, _ in calibrate(scores[choice] * slopes.any(axis=1, keepdims=True))])
    return TunedSVM(choice, deviance, slopes, np.hstack([fitted[:, :1] * slopes, fitted[:, 1:]]))


def _of_unit_spread(slopes: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Folds select different numbers of genes; in these units their scores can be pooled."""
    spread = (slopes @ X.T).std(axis=1)
    return slopes / np.where(spread > 0, spread, np.inf)[:, None]


def platt(score: np.ndarray, covariates: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """The logistic coefficients of the score, the covariates and the intercept, and the mean deviance."""
    weights, scale = weights / weights.sum(), np.r_[1.0, covariates.std(axis=0), 1.0]
    scale[scale < 1e-12] = np.inf
    design = np.column_stack([score, covariates, np.ones(len(y))]) / scale
    # Softened labels keep the slope finite where the scores separate the classes.
    share, softening = np.clip(weights @ y, 1e-9, 1 - 1e-9), 4 / (len(y) + 4)
    soft = (1 - softening) * y + softening * share

    def deviance(values: np.ndarray) -> tuple[float, np.ndarray]:
        eta = design @ values
        return 2 * weights @ (np.logaddexp(0, eta) - soft * eta), 2 * (weights * (expit(eta) - soft)) @ design

    start = np.r_[np.zeros(len(scale) - 1), logit(share)]
    bounds = [(0, None)] + [(None, None)] * (len(scale) - 1)
    best = minimize(deviance, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-14, "gtol": 1e-8})
    return best.x / scale, float(best.fun)
