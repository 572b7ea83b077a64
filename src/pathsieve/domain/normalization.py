"""Put expression on a log scale. Each step reads one sample at a time. Arrays are genes x samples."""

from typing import Literal

import msgspec
import numpy as np
import pandas as pd

from pathsieve.domain.columns import numbers_of
from pathsieve.messages import InputError, counted, examples, logger, warn

Normalize = Literal["auto", "none", "log2", "log-cpm", "quantile", "rank"]

_LARGEST_LOG_VALUE = 30  # 2^30 is beyond any count or intensity.
_LIBRARY_NEEDED = 0.9
_ENOUGH_TO_RANK = 500


class Normalization(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The step that a model applies to new samples, as it did to its training samples."""

    method: Literal["none", "log2", "log-cpm", "quantile", "rank"]
    # Each required gene's value in a typical training sample, to make up for the genes that a new one lacks.
    # log-cpm: its share of the library. quantile and rank: the normalised value at its place in the order.
    reference: list[float] = []

    @property
    def reads_all_genes(self) -> bool:
        return self.method == "log-cpm" or self.uses_ranks

    @property
    def uses_ranks(self) -> bool:
        return self.method in ("quantile", "rank")

    @property
    def counterpart(self) -> Normalize:
        """What makes a cohort in other units comparable."""
        return self.method if self.uses_ranks else "auto"

    def apply(self, table: pd.DataFrame, required_genes: list[str]) -> np.ndarray:
        return self.transform(numbers_of(table, required_genes), required_genes, table.index)

    def transform(self, values: np.ndarray, genes: list[str], samples: pd.Index) -> np.ndarray:
        """May overwrite `values`."""
        if self.method == "none":
            return values
        if self.uses_ranks:
            return self._by_rank(values, genes, samples)
        _refuse_negative(values, genes, samples, self.method)
        if self.method == "log-cpm":
            scale = 1e6 / (self._library_sizes(values, genes, samples) + 1)
            values += 0.5
            values *= scale
        else:
            values += 1
        return np.log2(values, out=values)

    def _by_rank(self, values: np.ndarray, genes: list[str], samples: pd.Index) -> np.ndarray:
        """Give a sample's genes the reference values of those same genes, in its own order. Ties share their mean."""
        order = np.argsort(self.reference, kind="stable")
        ordered = np.array(self.reference)[order]
        for position, sample in enumerate(samples):
            present = ~np.isnan(values[:, position])
            if present.sum() < min(_LIBRARY_NEEDED * len(genes), _ENOUGH_TO_RANK):
                raise InputError(
                    f"{self.method} normalisation orders {counted(len(genes), 'required gene')} within each sample, "
                    f"but sample {str(sample)!r} has only {present.sum():,} of them. It lacks "
                    f"{examples(np.array(genes)[~present], 3)}. Give the whole matrix, not only the panel."
                )
            _, level, ties = np.unique(values[present, position], return_inverse=True, return_counts=True)
            totals = np.add.reduceat(ordered[present[order]], np.cumsum(ties) - ties)
            values[present, position] = (totals / ties)[level]
        return values

    def _library_sizes(self, counts: np.ndarray, genes: list[str], samples: pd.Index) -> np.ndarray:
        shares = np.array(self.reference)
        sizes = np.empty(len(samples))
        for position, sample in enumerate(samples):
            library = counts[:, position].copy()
            missing = np.isnan(library)
            covered = 1 - shares[missing].sum()
            if covered < _LIBRARY_NEEDED:
                raise InputError(
                    f"log-CPM needs each sample's total count over {counted(len(genes), 'required gene')}, but "
                    f"sample {str(sample)!r} lacks {missing.sum():,} of them ({1 - covered:.0%} of the counts): "
                    f"{examples(np.array(genes)[missing], 3)}. Give the whole count matrix, not only the panel."
                )
            sizes[position] = library[~missing].sum() / covered
        if (sizes == 0).any():
            raise InputError(f"There are no counts at all for sample {examples(samples[sizes == 0])}.")
        return sizes


def learn_normalization(values: np.ndarray, normalize: Normalize) -> Normalization:
    typical_largest = np.median(np.fmax.reduce(values, axis=0, initial=0.0))
    looks_unlogged = typical_largest > _LARGEST_LOG_VALUE and not (values < 0).any()
    if normalize in ("quantile", "rank"):
        return Normalization(normalize, _typical_sample(np.log2(values + 1) if looks_unlogged else values, normalize))
    if normalize == "auto":
        normalize = "none" if not looks_unlogged else "log-cpm" if _are_counts(values) else "log2"
        logger.info(
            {
                "none": "The values do not look like counts or unlogged abundances: using them as they are",
                "log2": "The values look unlogged: using log2(value + 1)",
                "log-cpm": "The values look like counts: using log2 counts per million",
            }[normalize]
        )
    elif normalize != "none" and typical_largest <= _LARGEST_LOG_VALUE and not _are_counts(values):
        warn(f"{normalize} was asked for, but values this small look logged already.")
    if normalize != "log-cpm":
        return Normalization(normalize)
    totals = np.nansum(values, axis=1).clip(min=0)
    return Normalization("log-cpm", (totals / max(totals.sum(), 1.0)).tolist())


def _typical_sample(values: np.ndarray, method: str) -> list[float]:
    """The target distribution, dealt out to the genes in the order of their means."""
    missing = np.isnan(values)
    means = np.where(missing, 0.0, values).sum(axis=1) / np.maximum((~missing).sum(axis=1), 1)
    if method == "rank":
        target = (np.arange(len(values)) + 0.5) / len(values)
    else:
        target = np.sort(np.where(missing, means[:, None], values), axis=0).mean(axis=1)
    return target[np.argsort(np.argsort(means, kind="stable"))].tolist()


def _are_counts(values: np.ndarray) -> bool:
    # Estimated counts, such as RSEM's, are whole for most genes but not for all.
    positive = values > 0
    return bool(2 * np.count_nonzero(positive & (values == np.rint(values))) > np.count_nonzero(positive))


def _refuse_negative(values: np.ndarray, genes: list[str], samples: pd.Index, method: str) -> None:
    if (values < 0).any():
        gene, sample = np.argwhere(values < 0)[0]
        raise InputError(
            f"{method} needs values that are not logged yet, but {genes[gene]!r} of sample "
            f"{str(samples[sample])!r} is {values[gene, sample]:g}."
        )
