"""Fit one method on one split, and predict its held-out rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from pathsieve.domain.covariates import level_names
from pathsieve.domain.links import Survival
from pathsieve.domain.signature import Signature
from pathsieve.estimators.base import SignatureEstimator
from pathsieve.estimators.inputs import Rows
from pathsieve.messages import InputError, quietly

Columns = dict[str, list[Any]]


class Contender(NamedTuple):
    estimator: Any
    columns: np.ndarray  # a mask of those that it may see


@dataclass(frozen=True)
class Experiment:
    """What all tasks share. A worker needs it once."""

    rows: Rows
    contenders: Mapping[str, Contender]
    horizon: float | None


@dataclass(frozen=True)
class Task:
    """The last three fields turn a real fit into a null control."""

    method: str
    train: np.ndarray
    test: np.ndarray
    seed: int
    outcome_order: np.ndarray | None = None
    shuffle_sets: Any = None
    candidate_genes: list[str] | None = None

    @property
    def is_null(self) -> bool:
        return any(change is not None for change in (self.outcome_order, self.shuffle_sets, self.candidate_genes))


class FoldResult(msgspec.Struct, frozen=True):
    held_out: Columns = {}
    training: Columns = {}
    signature: Signature | None = None
    eligible_genes: list[str] = []
    warnings: list[str] = []
    failure: str | None = None


def run_task(experiment: Experiment, task: Task) -> FoldResult:
    with quietly() as warnings:
        try:
            result = _fit_and_predict(experiment, task)
        except InputError as error:
            result = FoldResult(failure=str(error))
        except Exception as error:  # A user's estimator may raise anything, and the other methods must go on.
            result = FoldResult(failure=f"{type(error).__name__}: {error}")
    return msgspec.structs.replace(result, warnings=list(dict.fromkeys(warnings)))


def _fit_and_predict(experiment: Experiment, task: Task) -> FoldResult:
    rows, contender = experiment.rows, experiment.contenders[task.method]
    X = rows.table if contender.columns.all() else rows.table.loc[:, contender.columns]
    y = rows.y if task.outcome_order is None else rows.y[task.outcome_order]
    model, train, test = _prepared(contender.estimator, task), X.iloc[task.train], X.iloc[task.test]
    takes_groups = rows.groups is not None and has_fit_parameter(model, "groups")
    model.fit(train, y[task.train], **({"groups": np.asarray(rows.groups)[task.train]} if takes_groups else {}))

    is_survival = bool(y.dtype.names)
    signature = model.signature_ if isinstance(getattr(model, "signature_", None), Signature) else None
    if signature is not None:
        test = _without_unseen_levels(test, signature)
    held_out = _predict(model, signature, test, is_survival, experiment.horizon)
    if not is_survival and not set(map(str, held_out["predicted"])) <= set(map(str, y)):
        raise InputError("It predicts values that are not among the classes.")
    if task.is_null:
        return FoldResult(held_out)
    training = _predict(model, signature, train, is_survival, experiment.horizon)
    if is_survival:
        groups = Survival(median_risk=float(np.median(training["risk"])) if np.ptp(training["risk"]) else None)
        held_out["risk_group"] = groups.risk_groups(np.array(held_out["risk"])).tolist()
    return FoldResult(held_out, training, signature, getattr(model, "eligible_genes_", []))


def _prepared(estimator: Any, task: Task) -> Any:
    model = clone(estimator)
    unseeded = [name for name, value in model.get_params().items() if name.endswith("random_state") and value is None]
    model.set_params(**dict.fromkeys(unseeded, task.seed))
    if task.shuffle_sets is not None:
        model.set_params(gene_sets=task.shuffle_sets())
    if task.candidate_genes is not None:
        model.set_params(candidate_genes=task.candidate_genes, top_genes=None, integrative_filter=False)
    return model


def _without_unseen_levels(test: pd.DataFrame, signature: Signature) -> pd.DataFrame:
    """A rare level of a covariate may fall only among the held-out rows. It then counts as missing."""
    known = {
        covariate.name: test[covariate.name].where(np.isin(level_names(test[covariate.name]), covariate.levels))
        for covariate in signature.preprocessing.covariates
        if covariate.levels is not None and not covariate.is_subtype
    }
    return pd.concat([test.drop(columns=list(known)), pd.DataFrame(known)], axis=1) if known else test


def _predict(
    model: Any, signature: Signature | None, X: pd.DataFrame, is_survival: bool, horizon: float | None
) -> Columns:
    if is_survival:
        risk = np.asarray(model.predict(X), dtype=float).reshape(len(X))
        if horizon is None or signature is None or not isinstance(signature.outcome, Survival):
            return {"risk": risk.tolist()}
        return {"risk": risk.tolist(), "survival": signature.outcome.survival(risk, X, horizon).tolist()}
    if signature is not None and isinstance(model, SignatureEstimator):
        return signature.predict_frame(X).to_dict("list")
    columns = {"predicted": np.asarray(model.predict(X)).reshape(len(X)).tolist()}
    if hasattr(model, "predict_proba"):
        probabilities = np.asarray(model.predict_proba(X), dtype=float).T.tolist()
        columns |= {f"p_{label}": values for label, values in zip(model.classes_, probabilities, strict=True)}
    return columns
