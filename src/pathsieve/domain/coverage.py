"""Refuse new samples that a signature cannot score honestly."""

import numpy as np
import pandas as pd

from pathsieve.domain.scaling import Scaling
from pathsieve.messages import InputError, counted, examples, warn

MOST_MISSING_WEIGHT = 0.25
_USUALLY_OUTSIDE, _MOST_OUTSIDE, _MOST_RANKS_OUTSIDE = 0.1, 1 / 3, 0.6
_COHORT, _LARGEST_SHIFT, _SMALLEST_SPREAD = 10, 1.0, 0.25
_ENOUGH_TO_JUDGE = 3
_OTHER_UNIT = 5  # times the training limits


def check_missing(expression: np.ndarray, genes: list[str], weight: np.ndarray, table: pd.DataFrame) -> None:
    """`weight` is each gene's share of the model. What is missing counts as the training mean."""
    absent = ~pd.Index(genes).isin(table.columns)
    if absent.any():
        problem = (
            f"The data lack {absent.sum()} of the signature's {counted(len(genes), 'gene')}, with "
            f"{weight[absent].sum():.0%} of its weight: {examples(np.array(genes)[absent])}."
        )
        if weight[absent].sum() > MOST_MISSING_WEIGHT:
            raise InputError(
                f"{problem} At most {MOST_MISSING_WEIGHT:.0%} may be missing. The data name "
                f"{examples(table.columns, 3)}: use the model's kind of id, or refit on the genes "
                "that are measured (--platform)."
            )
        warn(f"{problem} They count as the training mean.")
    missing = np.isnan(expression)
    if len(genes) >= _ENOUGH_TO_JUDGE and (empty := missing.all(axis=0)).any():
        raise InputError(f"There is no value for any gene of the signature in {examples(table.index[empty])}.")
    if (n_cells := int(missing[~absent].sum())) > 0:
        share = weight @ missing
        warn(
            f"{counted(n_cells, 'missing value')} counted as the training mean. Sample "
            f"{str(table.index[share.argmax()])!r} lacks the most: {share.max():.0%} of the signature's weight."
        )


def check_scale(expression: np.ndarray, scaling: Scaling, samples: pd.Index, uses_ranks: bool) -> None:
    """Ranks leave each gene some offset between platforms, so they are allowed further from the training range."""
    outside, observed = scaling.is_outside(expression), ~np.isnan(expression)
    remedy = (
        "Give values in the units of the training file. For another platform, fit with --normalize rank and "
        "--platform, or validate with --rescale cohort."
    )
    # A few genes of one patient say little, unless most are of another order of magnitude.
    is_mostly_huge = 2 * _is_huge(expression, scaling).sum() > observed.sum()
    if is_mostly_huge or outside.sum() > max(_USUALLY_OUTSIDE * observed.sum(), _ENOUGH_TO_JUDGE):
        gene, share = int(outside.sum(axis=1).argmax()), outside.sum() / observed.sum()
        evidence = (
            f"{share:.0%} of the values of its genes lie outside their training range. {scaling.names[gene]!r} "
            f"has median {np.nanmedian(expression[gene]):.3g}, against {scaling.centre[gene]:.3g} in training."
        )
        if share > (_MOST_RANKS_OUTSIDE if uses_ranks else _MOST_OUTSIDE):
            raise InputError(f"The data are on another scale than the model's: {evidence} {remedy}")
        warn(
            f"The data may be on another scale than the model's, which would shift every prediction: {evidence} "
            + ("The order of the samples is safer than their probabilities." if uses_ranks else remedy)
        )
    elif (strange := outside.sum(axis=0) > observed.sum(axis=0) / 2).any():
        warn(f"Most of the signature's genes lie outside their training range in {examples(samples[strange])}.")
    elif len(samples) >= _COHORT and observed.any():
        standardised = scaling.apply(expression.copy())[observed.any(axis=1)]
        shift, spread = np.median(np.abs(standardised.mean(axis=1))), np.median(standardised.std(axis=1))
        if shift > _LARGEST_SHIFT or spread < _SMALLEST_SPREAD:
            warn(
                f"The cohort is unlike the training samples: a typical gene of the signature has moved by {shift:.2g} "
                f"standard deviations, and has {spread:.2g} times the spread. Unless the cohort is of one class, "
                f"it is on another scale. {remedy}"
            )


def check_covariates(values: np.ndarray, scaling: Scaling) -> None:
    """Clipping would hide an age in days where the model has years. `values` is variables x samples."""
    lower, upper = np.array([scaling.lower, scaling.upper])
    in_other_unit = _is_huge(values, scaling) | ((lower[:, None] > 0) & (values < lower[:, None] / _OTHER_UNIT))
    outside = scaling.is_outside(values)
    for at in np.flatnonzero(lower < upper):
        name, known = repr(scaling.names[at]), values[at][~np.isnan(values[at])]
        limits = f"the model's range, {lower[at]:.3g} to {upper[at]:.3g}"
        if 2 * in_other_unit[at].sum() > len(known):
            raise InputError(
                f"{name} seems to be in another unit: its median, {np.median(known):g}, is far from {limits}."
            )
        if len(known) == 0 and values.shape[1] >= _COHORT:
            raise InputError(f"The model needs {name}, but no sample has a value.")
        if n_missing := values.shape[1] - len(known):
            warn(f"{name} is missing for {counted(n_missing, 'sample')}, and counts as the training mean.")
        if outside[at].sum() > _USUALLY_OUTSIDE * len(known):
            warn(f"{name} is clipped to {limits}, in {counted(int(outside[at].sum()), 'sample')}.")


def _is_huge(values: np.ndarray, scaling: Scaling) -> np.ndarray:
    largest = np.abs([scaling.lower, scaling.upper]).max(axis=0, initial=0.0)
    return np.abs(values) > _OTHER_UNIT * np.maximum(largest, 1.0)[:, None]
