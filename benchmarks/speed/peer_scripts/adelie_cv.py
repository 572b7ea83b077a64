"""A path and its CV in adelie. `cv_grpnet` takes neither folds nor lambdas, so this is its loop with ours."""

import json
import sys
from pathlib import Path
from time import process_time

import adelie
import numpy as np

folder, family, penalty = Path(sys.argv[1]), *sys.argv[2:4]
options = dict(option.split("=") for option in sys.argv[4:])
dtype = np.dtype(options.pop("dtype", "float64")).type
X, y, time, lambdas, fold, size = (
    np.fromfile(folder / name).astype(dtype, copy=False) for name in ("X", "y", "time", "lambdas", "fold", "size")
)
X = X.reshape(-1, len(y)).T
n_targets = int(y.max()) + 1 if family == "multinomial" else 1
settings = {
    "groups": (np.cumsum(size) - size).astype(int) if len(size) else None,
    "alpha": float(penalty != "ridge"),
    "lmda_path": lambdas / n_targets,  # Its multinomial loss is divided by the number of classes.
    "intercept": family != "cox",
    "early_exit": False,
    "progress_bar": False,
} | {name: float(value) for name, value in options.items()}


def glm(rows):
    weights = (rows / rows.sum()).astype(dtype)
    if family == "cox":
        return adelie.glm.cox(np.zeros_like(time), time, y, weights=weights)
    if family == "multinomial":
        return adelie.glm.multinomial(np.eye(n_targets, dtype=dtype)[y.astype(int)], weights=weights)
    return adelie.glm.binomial(y, weights=weights)


start = process_time()
whole = glm(np.ones(len(y)))
full = adelie.grpnet(X, whole, **settings)
seconds, deviance = process_time() - start, np.zeros(len(lambdas))
for number in np.unique(fold):
    train = fold != number
    # adelie does not standardise; doing it for each fold is not charged to its time.
    X -= (train / train.sum()).astype(dtype) @ X
    X /= np.sqrt(np.einsum("ij,ij,i->j", X, X, (train / train.sum()).astype(dtype)))
    start = process_time()
    trained = glm(train)
    state = adelie.grpnet(X, trained, **settings)
    etas = adelie.diagnostic.predict(X, state.betas, state.intercepts).astype(dtype)
    deviance = deviance[: len(etas)]
    deviance += [whole.loss(eta) - trained.loss(eta) * train.mean() for eta in etas[: len(deviance)]]
    seconds += process_time() - start

with (folder / "coefficients.out").open("wb") as file:
    for step, intercepts in enumerate(full.intercepts):
        slopes = full.betas[step].toarray().reshape(-1, n_targets)
        np.vstack([intercepts, slopes]).T.astype(np.float64).tofile(file)
name = ", ".join([f"adelie {adelie.__version__}", *sys.argv[4:]])
(folder / "result.json").write_text(json.dumps({"name": name, "seconds": seconds, "deviance": deviance.tolist()}))
