"""What every estimator of survival shares."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from pathsieve.domain.covariates import level_names
from pathsieve.domain.links import BaselineHazard, Survival, TimeUnit, check_horizon
from pathsieve.domain.outcomes import as_survival
from pathsieve.domain.signature import Signature
from pathsieve.estimators.base import FEWEST_PER_CLASS, SignatureEstimator
from pathsieve.estimators.cohort import Cohort
from pathsieve.estimators.folds import count_units, survival_strata
from pathsieve.estimators.inputs import Rows, by_sample_id, sample_ids
from pathsieve.estimators.parameters import Positive
from pathsieve.messages import InputError, counted, examples
from pathsieve.numerics.baseline_hazard import breslow
from pathsieve.numerics.concordance import concordance
from pathsieve.numerics.losses import Loss, cox_loss


@dataclass(repr=False, eq=False, kw_only=True)
class SignatureSurvival(SignatureEstimator):
    """An estimator of risk, by Cox's model with Efron's ties. y comes from `pathsieve.survival`.

    Parameters
    ----------
    strata
        A column of X. Each of its values has its own baseline hazard.
    time_unit
        That of the times in y. It lets the model be validated on a cohort in another unit.
    horizon
        The time at which the saved model gives survival probabilities, unless it is asked for another.
    """

    strata: str | None = None
    time_unit: TimeUnit | None = None
    horizon: Positive | None = None

    _is_survival = True

    def predict_survival(self, X: Any, horizon: float) -> np.ndarray:
        """The probability of outliving `horizon`."""
        table = self._new_table(X)
        return self.signature_.predict_survival(table, horizon)

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C."""
        outcome = as_survival(by_sample_id(y, sample_ids(X)))
        return concordance(outcome["time"], outcome["event"], self.predict(X))

    def clinical_columns(self) -> list[str]:
        return list(dict.fromkeys([*super().clinical_columns(), *filter(None, [self.strata])]))

    def _loss_and_strata(self, rows: Rows) -> tuple[Loss, np.ndarray]:
        event = rows.y["event"].astype(np.int64)
        n_events = count_units(event, rows.groups)[1] if event.any() else 0
        if n_events < FEWEST_PER_CLASS:
            raise InputError(f"The samples have {counted(n_events, 'event')}; at least {FEWEST_PER_CLASS} are needed.")
        check_horizon(self.horizon, rows.y["time"].max(), self.time_unit)
        strata = np.unique(self._strata_of(rows), return_inverse=True)[1]
        return cox_loss(rows.y["time"], event, strata, rows.weights), survival_strata(rows.y, rows.groups)

    def _strata_of(self, rows: Rows) -> np.ndarray:
        if self.strata is None:
            return np.full(len(rows.y), "", dtype=object)
        column = rows.table[self.strata]
        if column.isna().any():
            raise InputError(f"{self.strata!r} is missing for {examples(column.index[column.isna()])}.")
        return level_names(column)

    def _outcome(self, loss: Loss) -> Survival:
        return Survival()

    def _finish(self, signature: Signature, cohort: Cohort, variables: np.ndarray) -> Signature:
        risk, rows, baselines = signature.combine(variables)[:, 0], cohort.rows, {}
        strata = self._strata_of(rows)
        for stratum in np.unique(strata):
            y, own = rows.y[strata == stratum], strata == stratum
            times, cumulative = breslow(y["time"], y["event"], risk[own], rows.weights[own])
            baselines[stratum] = BaselineHazard(times.tolist(), cumulative.tolist(), float(y["time"].max()))
        horizon = None if self.horizon is None else float(self.horizon)
        median = float(np.median(risk)) if np.ptp(risk) > 0 else None
        return msgspec.structs.replace(
            signature, outcome=Survival(self.time_unit, horizon, self.strata, baselines, median)
        )
