"""Whether a score still goes with the outcome once the clinical variables are allowed for."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, ndtri

from pathsieve.domain.covariates import code_covariates, learn_covariate
from pathsieve.numerics.losses import Loss
from pathsieve.numerics.regression import fit_regression

SCORE = "gene score (per SD)"


def association_table(
    scores: Mapping[str, tuple[np.ndarray, Loss]], table: pd.DataFrame, covariates: Sequence[str]
) -> pd.DataFrame:
    """`target variable ratio low high p`: hazard or odds ratios from one regression for each target.

    The score's p is that of the likelihood ratio against the covariates alone. Missing covariates take the mean.
    """
    coded = [learn_covariate(table[name]) for name in covariates]
    clinical = pd.DataFrame(code_covariates(table, coded).T)
    values = clinical.fillna(clinical.mean()).fillna(0.0).to_numpy().T
    names = [SCORE, *(name for covariate in coded for name in covariate.variables)]
    rows = []
    for target, (score, loss) in scores.items():
        full = fit_regression(loss, np.vstack([score / (score.std() or 1.0), values]))
        gain = max(full.log_likelihood - fit_regression(loss, values).log_likelihood, 0.0)
        p = np.r_[chdtrc(1, 2 * gain), 2 * ndtr(-np.abs(full.coefficients / full.errors))[1:]]
        margin = ndtri(0.975) * full.errors
        ratios = np.exp([full.coefficients, full.coefficients - margin, full.coefficients + margin])
        rows += [(target, *row) for row in zip(names, *ratios, p, strict=True)]
    return pd.DataFrame(rows, columns=["target", "variable", "ratio", "low", "high", "p"])
