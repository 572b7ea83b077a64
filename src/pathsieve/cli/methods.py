"""The one table from method name to estimator."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pathsieve
from pathsieve.cli.options import ModelOptions, listed
from pathsieve.cli.study import is_survival
from pathsieve.cli.study_options import OutcomeOptions
from pathsieve.estimators.parameters import check_parameters
from pathsieve.estimators.penalized import ELASTIC_NET_RATIOS
from pathsieve.estimators.priors import MODULES
from pathsieve.io.expression import read_expression
from pathsieve.io.gene_sets import read_gene_sets
from pathsieve.io.network import read_network
from pathsieve.messages import InputError, warn


@dataclass(frozen=True)
class Method:
    """Estimators are named as in the package, which imports each only when it is used."""

    classifier: str | None
    survival: str | None
    settings: Mapping[str, Any] = field(default_factory=dict)
    needs: tuple[str, ...] = ()  # shared options that must be given
    ignores: tuple[str, ...] = ()  # shared options that the estimator takes, but this method does not
    can_be_saved: bool = True

    def estimator_name(self, for_survival: bool) -> str | None:
        return self.survival if for_survival else self.classifier


_PENALIZED = ("PenalizedClassifier", "PenalizedSurvival")
_BASELINES = ("svm", "lda", "random-forest", "knn", "naive-bayes", "mlp", "bagging", "boosting", "logistic")

METHODS = {
    "sieve": Method("SieveClassifier", "SieveSurvival"),
    "ogs": Method("OGSClassifier", "OGSSurvival"),
    "lasso": Method(*_PENALIZED, {"l1_ratio": 1.0}, ignores=("gene_sets", "network")),
    "ridge": Method(*_PENALIZED, {"l1_ratio": 0.0}, ignores=("gene_sets", "network")),
    "elastic-net": Method(*_PENALIZED, {"l1_ratio": ELASTIC_NET_RATIOS}, ignores=("gene_sets", "network")),
    "group-lasso": Method(*_PENALIZED, {"group_ratio": 1.0}, needs=("gene_sets",), ignores=("network",)),
    "sparse-group-lasso": Method(*_PENALIZED, {"group_ratio": 0.5}, needs=("gene_sets",), ignores=("network",)),
    "weighted-lasso": Method(*_PENALIZED, {"gene_weights": "auto"}),
    "ramrsgl": Method("RAMRSGLClassifier", None),
    **{
        variant: Method("ModuleLassoClassifier", None, {"variant": variant})
        for variant in ("l1-mr", "mrgl", "mrsgl", "amrsgl")
    },
    "homonet": Method("HomoNetClassifier", None),
    "hetenet": Method("HeteNetClassifier", None),
    "sis-group-lasso": Method("SISGroupLassoClassifier", None),
    "samgsr": Method("SAMGSRClassifier", None, needs=("gene_sets",), ignores=("network",)),
    "weighted-samgsr": Method("SAMGSRClassifier", None, needs=("gene_sets", "network")),
    "moderated-t-svm": Method("ModeratedTSVMClassifier", None),
    "scad-svm": Method("SCADSVMClassifier", None),
    "radviz-svm": Method("RadvizSVMClassifier", None),
    "cox-filter": Method(None, "CoxFilterSurvival", {"order": "plain"}, ignores=("gene_sets",)),
    "cox-forward": Method(None, "CoxFilterSurvival", {"order": "forward"}, needs=("gene_sets",)),
    "cox-backward": Method(None, "CoxFilterSurvival", {"order": "backward"}, needs=("gene_sets",)),
    "cox-tgdr": Method(None, "CoxTGDRSurvival"),
    "subtype-lasso": Method(None, "SubtypeLassoSurvival", needs=("subtype",)),
    **{model: Method("BaselineClassifier", None, {"model": model}, can_be_saved=False) for model in _BASELINES},
}


def make_estimators(names: Sequence[str], options: ModelOptions, target: OutcomeOptions) -> dict[str, Any]:
    """An estimator for each method. Each takes the options and parameters that it knows."""
    looked_up = {name: _look_up(name, is_survival(target)) for name in names}
    shared = {
        "gene_sets": options.gene_sets
        and (MODULES if options.gene_sets == MODULES else read_gene_sets(options.gene_sets)),
        "network": options.network and read_network(options.network, min_score=options.min_score),
        "platform": options.platform and read_expression(options.platform),
        "integrative_filter": options.integrative_filter or None,
        "covariates": listed(options.covariates) or None,
        "subtype": options.subtype,
        "top_genes": options.top_genes,
        "normalize": options.normalize,
        "balance": None if options.balance == "none" else options.balance,
    }
    shared = {name: value for name, value in shared.items() if value is not None}
    always = {
        "random_state": options.seed,
        "n_jobs": options.jobs,
        "time_unit": target.time_unit,
        "horizon": target.horizon,
    }
    parameters = dict(map(_parse_parameter, options.param))
    estimators, taken = {}, set()
    for name, (method, estimator) in looked_up.items():
        for needed in set(method.needs) - set(shared):
            raise InputError(f"The method {name} needs --{needed.replace('_', '-')}.")
        known = set(estimator.get_params()) - set(method.ignores)
        given = {**always, **shared, **parameters}
        estimators[name] = estimator.set_params(**{key: given[key] for key in known & set(given)})
        check_parameters(estimator)
        taken |= known
    for unknown in sorted(set(parameters) - taken):
        raise InputError(f"{unknown!r} is no parameter of {', '.join(names)}. Choose from {', '.join(sorted(taken))}.")
    for unused in sorted(set(shared) - taken):
        warn(f"--{unused.replace('_', '-')} has no effect on {', '.join(names)}.")
    return estimators


def _look_up(name: str, for_survival: bool) -> tuple[Method, Any]:
    if name in METHODS and (estimator := METHODS[name].estimator_name(for_survival)):
        return METHODS[name], getattr(pathsieve, estimator)(**METHODS[name].settings)
    fitting = [other for other, method in METHODS.items() if method.estimator_name(for_survival)]
    kind = "survival" if for_survival else "classes"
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
