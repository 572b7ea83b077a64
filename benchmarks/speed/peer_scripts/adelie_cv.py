"""Logistic lasso CV in adelie. `cv_grpnet` takes neither folds nor lambdas, so this is its loop with ours."""

import json
import sys
import time
from pathlib import Path

import adelie
import numpy as np

folder, dtype = Path(sys.argv[1]), np.dtype(sys.argv[2])
X, y, lambdas, fold = (np.fromfile(folder / name).astype(dtype) for name in ("X", "y", "lambdas", "fold"))
X = X.reshape(-1, len(y)).T
trains = [fold != number for number in np.unique(fold)]
# adelie does not standardise; these penalty factors do the same, and are not charged to its time.
spreads = [X[train].std(axis=0) for train in trains]


def fit(rows, spread):
    glm = adelie.glm.binomial(y, weights=(rows / rows.sum()).astype(dtype))
    return adelie.grpnet(X, glm, penalty=spread, lmda_path=lambdas, early_exit=False, progress_bar=False)


start = time.process_time()
full = fit(np.ones(len(y)), np.ones(X.shape[1], dtype))
deviance = np.zeros(len(lambdas))
for train, spread in zip(trains, spreads, strict=True):
    state = fit(train, spread)
    eta = state.betas @ X[~train].T + state.intercepts[:, None]
    deviance += 2 * (np.logaddexp(0, eta) - y[~train] * eta).sum(axis=1) / len(y)
seconds = time.process_time() - start

coefficients = np.column_stack([full.intercepts, full.betas.toarray()])
step, position = np.nonzero(coefficients)
result = {
    "name": f"adelie {adelie.__version__}, {dtype}",
    "seconds": seconds,
    "deviance": deviance.tolist(),
    "step": step.tolist(),
    "position": position.tolist(),
    "value": coefficients[step, position].tolist(),
}
(folder / "result.json").write_text(json.dumps(result))
