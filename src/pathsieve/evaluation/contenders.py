"""The methods of a comparison: the user's, and the baselines that are always shown."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from sklearn.base import clone

from pathsieve.estimators.base import SignatureEstimator
from pathsieve.estimators.parameters import check_parameters
from pathsieve.estimators.penalized import ELASTIC_NET_RATIOS, PenalizedClassifier, PenalizedSurvival
from pathsieve.evaluation.fold_fit import Contender
from pathsieve.messages import InputError

MAJORITY, ELASTIC_NET, CLINICAL_ONLY = "majority", "elastic-net", "clinical-only"

_INHERITED = ("normalize", "platform", "integrative_filter", "top_genes", "balance", "random_state", "n_jobs")


def clinical_columns(estimators: Mapping[str, Any]) -> list[str]:
    """The columns that any of the methods takes for clinical variables."""
    if not isinstance(estimators, Mapping) or not all(hasattr(model, "fit") for model in estimators.values()):
        raise InputError('estimators must map names to estimators, such as {"sieve": SieveClassifier()}.')
    return list(dict.fromkeys(name for model in _ours(estimators) for name in model.clinical_columns()))


def gather_contenders(estimators: Mapping[str, Any], columns: pd.Index, for_survival: bool) -> dict[str, Contender]:
    if taken := {MAJORITY, CLINICAL_ONLY} & set(estimators):
        raise InputError(f"{taken.pop()!r} is the name of a baseline; give the method another.")
    ours, clinical = _ours(estimators), clinical_columns(estimators)
    for model in ours:
        check_parameters(model)
    strata = shared_setting(estimators, "strata")
    covariates = [name for name in clinical if name != strata]

    plain = PenalizedSurvival(strata=strata) if for_survival else PenalizedClassifier()
    inherited = {
        name: getattr(ours[0], name) for name in _INHERITED if ours and hasattr(ours[0], name) and hasattr(plain, name)
    }
    net = clone(plain).set_params(l1_ratio=ELASTIC_NET_RATIOS, covariates=covariates or None, **inherited)

    def with_genes(model: Any) -> Contender:
        # Another method's clinical variable must not pass for a gene.
        own = model.clinical_columns() if isinstance(model, SignatureEstimator) else clinical
        return Contender(model, ~columns.isin(clinical) | columns.isin(own))

    contenders = {name: with_genes(model) for name, model in estimators.items()}
    contenders.setdefault(ELASTIC_NET, with_genes(net))
    if covariates:
        contenders[CLINICAL_ONLY] = Contender(net, columns.isin(clinical))
    contenders[MAJORITY] = Contender(plain, columns == strata)
    return contenders


def _ours(estimators: Mapping[str, Any]) -> list[SignatureEstimator]:
    return [model for model in estimators.values() if isinstance(model, SignatureEstimator)]


def shared_setting(estimators: Mapping[str, Any], name: str) -> Any:
    """The first value that a pathsieve estimator gives to a parameter."""
    values = (getattr(model, name, None) for model in _ours(estimators))
    return next((value for value in values if value is not None), None)
