"""Refuse new samples that a signature cannot score honestly."""

import numpy as np
import pandas as pd

from pathsieve.domain.scaling import Scaling
from pathsieve.messages import InputError, counted, examples, warn

MOST_MISSING_WEIGHT = 0.25
_MOST_OUTSIDE = 1 / 3
_ENOUGH_TO_JUDGE = 3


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
                f"{examples(table.columns, 3)}: use the model's kind of id, or refit on the genes that are measured."
            )
        warn(f"{problem} They count as the training mean.")
    missing = np.isnan(expression)
    if len(genes) >= _ENOUGH_TO_JUDGE and (empty := missing.all(axis=0)).any():
        raise InputError(
            f"There is no value for any gene of the signature in {examples(table.index[empty])}."
        )
    if (n_cells := int(missing[~absent].sum())) > 0:
        share = weight @ missing
        warn(
            f"{counted(n_cells, 'missing value')} counted as the training mean. Sample "
            f"{str(table.index[share.argmax()])!r} lacks the most: {share.max():.0%} of the signature's weight."
        )


def check_scale(expression: np.ndarray, scaling: Scaling, samples: pd.Index) -> None:
    outside, observed = scaling.is_outside(expression), ~np.isnan(expression)
    if outside.sum() > max(_MOST_OUTSIDE * observed.sum(), _ENOUGH_TO_JUDGE):
        gene = int(outside.sum(axis=1).argmax())
        raise InputError(
            f"The data are on another scale than the model's: {outside.sum() / observed.sum():.0%} of the values "
            f"of its genes lie outside their training range. {scaling.names[gene]!r} has median "
            f"{np.nanmedian(expression[gene]):.3g}, against {scaling.centre[gene]:.3g} in training. "
            "Give values in the units of the training file."
        )
    if (strange := outside.sum(axis=0) > observed.sum(axis=0) / 2).any():
        warn(
            f"Most of the signature's genes lie outside their training range in {examples(samples[strange])}."
        )
