"""A locked model on a new cohort."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd

from pathsieve.domain.covariates import level_names, require_columns, spelled_as
from pathsieve.domain.links import DAYS_IN, Classes, Survival, TimeUnit
from pathsieve.domain.notebook import notebook_html
from pathsieve.domain.outcomes import is_survival
from pathsieve.domain.signature import Signature
from pathsieve.estimators.inputs import Rows, line_up, refuse_outcome_as_covariate
from pathsieve.estimators.parameters import check_seed
from pathsieve.evaluation.association import SCORE, association_table
from pathsieve.evaluation.contenders import CLINICAL_ONLY
from pathsieve.evaluation.intervals import Replicates
from pathsieve.evaluation.scoring import ClassScorer, Headline, Scorer, SurvivalScorer
from pathsieve.evaluation.verdict import LEVEL, against, choose_headline, overview, with_interval
from pathsieve.messages import InputError, counted, examples, note_excluded, quietly, warn
from pathsieve.numerics.losses import class_loss, cox_loss

MODEL = "model"


@dataclass(frozen=True, repr=False)
class Validation:
    """The result of `pathsieve.validate`.

    Attributes
    ----------
    verdict
        One line on what the cohort shows.
    metrics
        `method metric mean low high`, with bootstrap intervals; also `missing_weight` and `training_overlap`.
    differences
        The model minus the clinical-only model that was saved with it, if it has covariates.
    association
        Hazard or odds ratios of the genes' score and of the clinical variables, each allowing for the others.
    predictions
        Every sample's prediction beside the truth. Those marked `scored` make up the metrics.
    notes
        Why a metric is missing.
    """

    verdict: str
    metrics: pd.DataFrame
    differences: pd.DataFrame
    association: pd.DataFrame
    predictions: pd.DataFrame
    notes: pd.DataFrame
    scorer: Scorer
    headline: Headline
    is_independent: bool

    @property
    def summary(self) -> pd.DataFrame:
        return overview(self.metrics)

    def __repr__(self) -> str:
        return f"{self.verdict}\n\n{self.summary.to_string()}"

    def _repr_html_(self) -> str:
        return notebook_html(self.verdict, self.summary, "With 95% bootstrap intervals.")


def validate(
    model: Any,
    X: Any,
    y: Any,
    *,
    covariates: Sequence[str] = (),
    groups: Any = None,
    time_unit: TimeUnit | None = None,
    horizon: float | None = None,
    rescale: Literal["none", "cohort"] = "none",
    random_state: int = 0,
) -> Validation:
    """Score a fitted model on a new cohort. Nothing in the model is refitted, and no outcome reaches it.

    Parameters
    ----------
    model
        A Signature, or a fitted estimator that has one.
    covariates
        Clinical columns of X to allow for in `association`, besides the model's own.
    groups
        Samples that share a value are resampled together.
    time_unit, horizon
        The unit of the times in y, and a horizon in that unit. By default the horizon is the model's.
    rescale
        "cohort" standardises each gene within this cohort, to cross platforms. It assumes a similar mix of
        patients, and makes each prediction depend on the other samples.
    """
    signature: Signature = getattr(model, "signature_", model)
    _check_choices(signature, y, time_unit, rescale)
    check_seed(random_state)
    covariates = [covariates] if isinstance(covariates, str) else covariates
    table, outcome = signature.table_of(X), signature.outcome
    clinical = list(dict.fromkeys([*signature.covariates, *covariates]))
    require_columns(table, [*clinical, *signature.clinical_columns])
    rows = line_up(table, y, None, groups, is_survival(y), signature.subtype)
    refuse_outcome_as_covariate(rows, clinical)

    scorer: Scorer
    notes, model_horizon = [], None
    if isinstance(outcome, Survival):
        horizon, model_horizon = _horizons(outcome, time_unit, horizon)
        scorer = SurvivalScorer(rows.y, horizon, signature.subtype or outcome.strata)
        if horizon is None and outcome.horizon is not None:
            notes.append((MODEL, "", "No figure is given at the model's horizon, as a unit of time is unknown."))
    else:
        rows = rows._replace(y=_known_classes(rows.y, outcome, horizon))
        scorer = ClassScorer([str(label) for label in outcome.labels])

    seen = _training_samples(signature, rows.table)
    is_independent = not seen["is_certain"].all()
    scored = ~seen["is_certain"].to_numpy() | (not is_independent)
    note_excluded("sample", rows.table.index[~scored], "left out of the metrics (the model was trained on it)")
    models = {MODEL: signature, CLINICAL_ONLY: signature.clinical_only}
    if rescale == "cohort":
        models[MODEL] = signature.rescaled_to(rows.table.drop(columns=[*set(clinical) - set(signature.covariates)]))
    truth = scorer.truth(rows.y, rows.table)
    frames = {
        name: pd.concat([truth, _predict(one, rows.table, model_horizon)], axis=1)
        for name, one in models.items()
        if one is not None
    }
    units = (np.arange(len(truth)) if rows.groups is None else rows.groups)[scored]
    replicates = Replicates.of_bootstrap(
        {name: frame[scored] for name, frame in frames.items()}, scorer, units, random_state
    )
    headline = choose_headline(replicates, scorer)
    association = association_table(
        _gene_scores(models[MODEL] or signature, rows, scored, scorer), rows.table[scored], clinical
    )
    facts = {
        "samples": scored.sum(),
        "genes": len(signature.genes),
        "missing_weight": signature.missing_weight(rows.table),
        "training_overlap": seen.any(axis=1).sum(),
    }
    metrics = replicates.metric_table()
    return Validation(
        verdict=_verdict(replicates, headline, association if clinical else None, seen),
        metrics=pd.concat(
            [metrics, pd.DataFrame({"method": MODEL, "metric": facts.keys(), "mean": facts.values()})],
            ignore_index=True,
        ),
        differences=replicates.difference_table((MODEL, name) for name in frames if name != MODEL),
        association=association,
        predictions=frames[MODEL].assign(in_training=seen.any(axis=1).to_numpy(), scored=scored),
        notes=pd.DataFrame(notes + replicates.reasons(), columns=["method", "metric", "note"]),
        scorer=scorer,
        headline=headline,
        is_independent=is_independent,
    )


def _check_choices(signature: Signature, y: Any, time_unit: str | None, rescale: str) -> None:
    if not isinstance(signature, Signature):
        raise InputError("model must be a Signature, or a fitted estimator that has one.")
    if is_survival(y) != isinstance(signature.outcome, Survival):
        needed = "times and events" if isinstance(signature.outcome, Survival) else "classes"
        raise InputError(f"The model predicts another kind of outcome: it needs {needed}.")
    if time_unit not in (None, *DAYS_IN):
        raise InputError(f"time_unit cannot be {time_unit!r}: choose from {', '.join(DAYS_IN)}.")
    if rescale not in ("none", "cohort"):
        raise InputError(f"rescale cannot be {rescale!r}: choose from none, cohort.")


def _horizons(outcome: Survival, unit: TimeUnit | None, horizon: float | None) -> tuple[float | None, float | None]:
    """The horizon in the cohort's unit, and in the model's."""
    if unit is None or outcome.time_unit is None:
        if horizon is not None:
            whose = "this cohort's" if outcome.time_unit else "the model's (set when it is fitted)"
            raise InputError(f"Figures at a horizon need both units of time, but {whose} is unknown. Give --time-unit.")
        return None, None
    ratio = DAYS_IN[unit] / DAYS_IN[outcome.time_unit]
    if horizon is not None:
        return horizon, horizon * ratio
    return outcome.horizon and outcome.horizon / ratio, outcome.horizon


def _known_classes(y: np.ndarray, outcome: Classes, horizon: float | None) -> np.ndarray:
    """The classes of y, spelt as the model spells them."""
    if horizon is not None:
        raise InputError("Only a survival model has a horizon.")
    labels = dict(zip(level_names(pd.Series(outcome.labels, dtype=object)), outcome.labels, strict=True))
    given = spelled_as(pd.Series(y, dtype=object), list(labels))
    if unknown := sorted(set(given) - set(labels)):
        raise InputError(f"The model knows the classes {examples(outcome.labels, 20)}, but not {examples(unknown)}.")
    return np.array([labels[name] for name in given])


def _training_samples(signature: Signature, table: pd.DataFrame) -> pd.DataFrame:
    try:
        expression = signature.preprocessing.expression(table)
    except InputError:  # In other units, so these are not the training values.
        expression = np.empty((0, len(table)))
    seen = signature.training_samples.recognise(table.index, expression)
    if seen["is_certain"].all():
        warn("The model was trained on every one of these samples, so the figures are no measure of performance.")
    elif (doubtful := seen["same_id"] & ~seen["is_certain"]).any():
        warn(
            f"A training sample had the same id as {examples(table.index[doubtful])}. If they are the same "
            "patients, leave them out: they make the figures too good."
        )
    return seen


def _predict(signature: Signature, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
    if isinstance(signature.outcome, Survival):
        signature = msgspec.structs.replace(
            signature, outcome=msgspec.structs.replace(signature.outcome, horizon=horizon)
        )
    return signature.predict_frame(table).reset_index(drop=True)


def _gene_scores(signature: Signature, rows: Rows, scored: np.ndarray, scorer: Scorer) -> dict[str, Any]:
    """For each target, the part of the linear predictor that involves genes, and the loss of its outcome."""
    genes = set(signature.genes)
    of_genes = msgspec.structs.replace(signature, terms=[term for term in signature.terms if term.gene in genes])
    with quietly():
        eta, y = of_genes.linear_predictor(rows.table)[scored], rows.y[scored]
    if isinstance(scorer, SurvivalScorer):
        strata = None if scorer.strata is None else pd.factorize(rows.table[scorer.strata])[0][scored]
        return {"risk": (eta[:, 0], cox_loss(y["time"], y["event"], strata))}
    contrasts = eta - (eta.mean(axis=1, keepdims=True) if eta.shape[1] > 1 else 0)
    return {
        target: (contrast, class_loss(y.astype(str) == target, 2))
        for target, contrast in zip(signature.outcome.targets, contrasts.T, strict=True)
    }


def _verdict(replicates: Replicates, headline: Headline, association: pd.DataFrame | None, seen: pd.DataFrame) -> str:
    estimate = replicates.metric(MODEL, headline.metric)
    figure = f"{headline.title} {with_interval(estimate)}"
    if seen["is_certain"].all():
        return (
            "This is no validation: the model was trained on every one of these samples. Use a new cohort, or compare."
        )
    if np.isnan(estimate.mean):
        return f"This cohort gives no {headline.title}: {replicates.scores[MODEL][0].reasons[headline.metric]}."
    if estimate.low > headline.chance:
        sentence = f"The model predicts better than chance in this cohort ({figure})"
    elif estimate.high < headline.chance:
        sentence = f"The model points the wrong way in this cohort ({figure})"
    else:
        sentence = f"The model cannot be told from chance in this cohort ({figure})"
    if CLINICAL_ONLY in replicates.scores:
        gain = replicates.difference(MODEL, CLINICAL_ONLY, headline.metric)
        sentence += f"; it {against(gain, 'the clinical variables alone')}"
    elif association is not None:
        scores = association[association["variable"] == SCORE]
        p = min(np.where(scores["ratio"] < 1, 1.0, scores["p"]).min() * len(scores), 1.0)
        sentence += f"; it {'adds' if p < LEVEL else 'is not shown to add'} to the clinical variables (p = {p:.2g})"
    shared = (seen["same_id"] & ~seen["is_certain"]).sum()
    return sentence + (f". {counted(shared, 'sample id')} also named a training sample." if shared else ".")
