"""The one table from method name to estimator."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pathsieve.cli.options import ModelOptions, listed
from pathsieve.estimators.ogs import OGSClassifier
from pathsieve.estimators.parameters import check_parameters
from pathsieve.estimators.penalized import ELASTIC_NET_RATIOS, PenalizedClassifier, PenalizedSurvival
from pathsieve.io.gene_sets import read_gene_sets
from pathsieve.messages import InputError, warn


@dataclass(frozen=True)
class Method:
    classifier: type | None
    survival: type | None
    settings: Mapping[str, Any] = field(default_factory=dict)
    needs: tuple[str, ...] = ()  # shared options that must be given
    ignores: tuple[str, ...] = ()  # shared options that the estimator takes, but this method does not

    def estimator_type(self, is_survival: bool) -> type | None:
        return self.survival if is_survival else self.classifier


_PENALIZED = (PenalizedClassifier, PenalizedSurvival)

METHODS = {
    "ogs": Method(OGSClassifier, None),
    "lasso": Method(*_PENALIZED, {"l1_ratio": 1.0}, ignores=("gene_sets",)),
    "ridge": Method(*_PENALIZED, {"l1_ratio": 0.0}, ignores=("gene_sets",)),
    "elastic-net": Method(*_PENALIZED, {"l1_ratio": ELASTIC_NET_RATIOS}, ignores=("gene_sets",)),
    "group-lasso": Method(*_PENALIZED, {"group_ratio": 1.0}, needs=("gene_sets",)),
    "sparse-group-lasso": Method(*_PENALIZED, {"group_ratio": 0.5}, needs=("gene_sets",)),
}


def make_estimators(names: Sequence[str], options: ModelOptions, is_survival: bool) -> dict[str, Any]:
    """An estimator for each method. Each takes the options and parameters that it knows."""
    shared = {
        "gene_sets": None if options.gene_sets is None else read_gene_sets(options.gene_sets),
        "covariates": listed(options.covariates) or None,
        "top_genes": options.top_genes,
        "normalize": options.normalize,
        "balance": None if options.balance == "none" else options.balance,
    }
    shared = {name: value for name, value in shared.items() if value is not None}
    parameters = dict(map(_parse_parameter, options.param))
    estimators, taken = {}, set()
    for name in names:
        method, estimator = _look_up(name, is_survival)
        for needed in set(method.needs) - set(shared):
            raise InputError(f"The method {name} needs --{needed.replace('_', '-')}.")
        known = set(estimator.get_params()) - set(method.ignores)
        given = {"random_state": options.seed, "n_jobs": options.jobs, **shared, **parameters}
        estimators[name] = estimator.set_params(**{key: given[key] for key in known & set(given)})
        check_parameters(estimator)
        taken |= known
    for unknown in sorted(set(parameters) - taken):
        raise InputError(
            f"{unknown!r} is no parameter of {', '.join(names)}. Choose from {', '.join(sorted(taken))}."
        )
    for unused in sorted(set(shared) - taken):
        warn(f"--{unused.replace('_', '-')} has no effect on {', '.join(names)}.")
    return estimators


def _look_up(name: str, is_survival: bool) -> tuple[Method, Any]:
    if name in METHODS and (estimator_type := METHODS[name].estimator_type(is_survival)):
        return METHODS[name], estimator_type(**METHODS[name].settings)
    fitting = [other for other, method in METHODS.items() if method.estimator_type(is_survival)]
    kind = "survival" if is_survival else "classes"
    raise InputError(f"There is no method {name!r} for {kind}. Choose from {', '.join(fitting)}.")


def _parse_parameter(text: str) -> tuple[str, Any]:
    """A value is read as in TOML, with None, True and A,B allowed as well; anything else is text."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--param takes NAME=VALUE, not {text!r}.")
    parsed: Any = {"None": None, "True": True, "False": False}.get(value, value)
    for literal in (value, f"[{value}]"):
        try:
            parsed = tomllib.loads(f"value = {literal}")["value"]
            break
        except tomllib.TOMLDecodeError:
            continue
    return name.replace("-", "_"), parsed
