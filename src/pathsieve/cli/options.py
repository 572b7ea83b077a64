"""Options that several commands share. Importing this must stay cheap, for --help."""

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

Repeatable = Annotated[tuple[str, ...], Parameter(negative=(), show_default=False, json_list=False)]


def listed(text: str | None) -> list[str]:
    """The items of an option such as `A,B`."""
    return list(dict.fromkeys(item.strip() for item in (text or "").split(",") if item.strip()))


@Parameter(name="*", group="Outcome")
@dataclass(frozen=True, kw_only=True)
class OutcomeOptions:
    """The outcome, and the samples to use.

    Parameters
    ----------
    outcome
        The column of SAMPLES that holds the classes.
    time
        For survival, the column of follow-up times.
    event
        For survival, the column that is 1 for an event and 0 for a censored time.
    where
        COL=A,B keeps the samples with one of these values. May be repeated.
    group
        A column, such as the patient, whose samples must never be split between folds.
    """

    outcome: str | None = None
    time: str | None = None
    event: str | None = None
    where: Repeatable = ()
    group: str | None = None


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """How models are fitted.

    Parameters
    ----------
    gene_sets
        A GMT file, or hallmark, reactome, go-cc or go-bp.
    covariates
        A,B: columns of SAMPLES that enter the model unpenalised.
    top_genes
        Keep only this many genes, the most variable in training.
    normalize
        auto takes log-CPM of counts and log2 of other unlogged values.
    balance
        Give the classes equal say, inside each training fold.
    param
        NAME=VALUE sets a parameter of the method's estimator. May be repeated.
    seed
        Seeds everything random.
    jobs
        Cores to use; -1 is all. The result does not depend on it.
    """

    gene_sets: str | None = None
    covariates: str | None = None
    top_genes: int | None = None
    normalize: Literal["auto", "none", "log2", "log-cpm"] = "auto"
    balance: Literal["none", "weights", "rose"] = "none"
    param: Repeatable = ()
    seed: int = 0
    jobs: int = -1
