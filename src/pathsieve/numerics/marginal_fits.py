"""The multinomial regression of the classes on each gene alone, by Newton's method on many genes at once."""

import numpy as np

_RIDGE = 1e-6  # Keeps the fit finite where a gene separates the classes.
_MOST_STEPS = 100
_SMALLEST_GAIN = 1e-7
_CELLS_AT_ONCE = 100_000


def marginal_deviances(X: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each column, the mean deviance. All fits have the same number of parameters, so it ranks them as AIC does."""
    indicators = (classes == np.unique(classes)[:, None]).astype(float)
    pieces = np.array_split(np.ascontiguousarray(X.T), 1 + X.size * len(indicators) // _CELLS_AT_ONCE)
    return np.concatenate([_fit(genes, indicators) for genes in pieces])


def _fit(genes: np.ndarray, indicators: np.ndarray) -> np.ndarray:
    n_classes, n_samples = indicators.shape
    designs = np.stack([np.ones_like(genes), genes], axis=1)  # genes x 2 x samples
    observed = indicators @ designs.mT / n_samples

    def evaluate(theta: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        eta = theta @ designs[at]
        largest = eta.max(axis=1, keepdims=True)
        odds = np.exp(eta - largest)
        total = odds.sum(axis=1, keepdims=True)
        fit = np.sum(theta * (observed[at] - _RIDGE / 2 * theta), axis=(1, 2))
        return np.mean(np.log(total) + largest, axis=(1, 2)) - fit, odds / total

    theta, length, at = np.zeros(observed.shape), np.ones(len(genes)), np.arange(len(genes))
    theta[:, :, 0] = np.log(indicators.mean(axis=1)) - np.log(indicators.mean(axis=1)).mean()
    loss, probabilities = evaluate(theta, at)
    for _ in range(_MOST_STEPS):
        design = designs[at]
        weighted = probabilities[at][:, :, None] * design[:, None]
        gradient = (weighted.mean(axis=3) - observed[at] + _RIDGE * theta[at]).reshape(len(at), 2 * n_classes, 1)
        weighted = weighted.reshape(len(at), 2 * n_classes, n_samples)
        hessian, own = -weighted @ weighted.mT, weighted @ design.mT
        for k in range(0, 2 * n_classes, 2):
            hessian[:, k : k + 2, k : k + 2] += own[:, k : k + 2]
        step = np.linalg.solve(hessian / n_samples + _RIDGE * np.eye(2 * n_classes), gradient)
        unfinished = np.sum(step * gradient, axis=(1, 2)) > _SMALLEST_GAIN
        if not unfinished.any():
            break
        at, step = at[unfinished], step[unfinished].reshape(-1, n_classes, 2)
        trial = theta[at] - length[at, None, None] * step
        trial_loss, trial_probabilities = evaluate(trial, at)
        better = trial_loss < loss[at]
        length[at] = np.where(better, np.minimum(2 * length[at], 1.0), length[at] / 4)
        moved = at[better]
        theta[moved], loss[moved], probabilities[moved] = trial[better], trial_loss[better], trial_probabilities[better]
    return 2 * loss
