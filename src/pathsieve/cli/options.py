"""Options that several commands share. Importing this must stay cheap, for --help."""

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

Repeatable = Annotated[tuple[str, ...], Parameter(negative=(), show_default=False, json_list=False)]
Switch = Annotated[bool, Parameter(negative=(), show_default=False)]


def listed(text: str | None) -> list[str]:
    """The items of an option such as `A,B`."""
    return list(dict.fromkeys(item.strip() for item in (text or "").split(",") if item.strip()))


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """How models are fitted.

    Parameters
    ----------
    gene_sets
        A file; hallmark, reactome, go-cc or go-bp; or modules, for co-expression modules learned in each fit.
    network
        An edge list, SIF or STRING file of genes known to interact.
    min_score
        Keep the edges of --network with at least this score. STRING's count from 0 to 1.
    covariates
        A,B: columns of SAMPLES that enter the model unpenalised.
    subtype
        A column of SAMPLES. A gene's effect may differ between its values.
    platform
        The expression matrix of another platform. Only the genes that it measures are used.
    integrative_filter
        Also drop the half of the genes whose correlations differ most from those in --platform.
    top_genes
        Keep only this many genes, the most variable in training.
    normalize
        auto takes log-CPM of counts and log2 of other unlogged values. rank and quantile carry across platforms.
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
    network: str | None = None
    min_score: float | None = None
    covariates: str | None = None
    subtype: str | None = None
    platform: str | None = None
    integrative_filter: Switch = False
    top_genes: int | None = None
    normalize: Literal["auto", "none", "log2", "log-cpm", "quantile", "rank"] = "auto"
    balance: Literal["none", "weights", "rose"] = "none"
    param: Repeatable = ()
    seed: int = 0
    jobs: int = -1


@Parameter(name="*", group="Resampling")
@dataclass(frozen=True, kw_only=True)
class ResamplingOptions:
    """How samples are held out.

    Parameters
    ----------
    folds
        The number of stratified folds.
    repeats
        How many times the folds, or the hold-out, are drawn.
    holdout
        Hold out this share of the samples, in place of folds.
    fold_column
        A column of SAMPLES that names each sample's fold, or says train and test.
    null
        A,B: controls among shuffled-sets, random-genes and permuted-outcome.
    null_refits
        How many times each control refits every split.
    scheduler
        The address of a Dask scheduler, to run on its workers.
    """

    folds: int = 5
    repeats: int = 1
    holdout: float | None = None
    fold_column: str | None = None
    null: str | None = None
    null_refits: int = 99
    scheduler: str | None = None
