"""Cox-TGDR (Gui and Li 2005; Tian 2015)."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.grids import Level, Shares
from pathsieve.estimators.parameters import UNCHECKED, Count
from pathsieve.estimators.subtypes import SubtypeSurvival, model_of_slopes
from pathsieve.messages import warn
from pathsieve.numerics.tgdr import fit_tgdr


@dataclass(repr=False, eq=False, kw_only=True)
class CoxTGDRSurvival(SubtypeSurvival):
    """Climb the partial likelihood in small steps, moving only the genes with the steepest gradients in each subtype.

    Cross-validation chooses the number of steps.

    Parameters
    ----------
    tau
        A gene moves if its gradient is at least this share of the subtype's largest: 0 acts like ridge, and 1
        like the lasso. Of several values, cross-validation chooses one.
    step
        How far each step moves the training samples' risk, as a root mean square.
    max_steps
        The most steps to try.

    Attributes
    ----------
    tables_
        "tuning" has the curve of each tau. Its lambda is 1 / (steps x step).
    """

    tau: Shares = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
    step: Level = 0.02
    max_steps: Count = 1000
    cv: Any = field(default=5, metadata=UNCHECKED)

    def _learn(self, cohort: Cohort) -> LinearModel:
        subtypes, taus = self._subtypes(cohort), np.unique(self.tau).astype(float)[::-1]
        fit = fit_tgdr(cohort.training, subtypes.of_sample, taus, self.step, self.max_steps)
        if fit.n_steps == self.max_steps:
            warn(f"The held-out likelihood was still rising after {self.max_steps:,} steps. Raise max_steps or step.")
        self.chosen_ = {"tau": taus[fit.choice], "steps": fit.n_steps}
        self.tables_["tuning"] = pd.concat(
            [
                pd.DataFrame({"tau": tau, "lambda": 1 / (self.step * np.arange(1, len(curve))), "deviance": curve[1:]})
                for tau, curve in zip(taus, fit.curves, strict=True)
            ],
            ignore_index=True,
        )
        return model_of_slopes(cohort.training, subtypes, fit.slopes)
