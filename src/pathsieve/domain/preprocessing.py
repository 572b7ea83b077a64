"""Everything between a table of samples and a model's variables: learned in training, then frozen."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from pathsieve.domain.columns import numbers_of
from pathsieve.domain.covariates import Covariate, code_covariates
from pathsieve.domain.normalization import Normalization, Normalize, learn_normalization
from pathsieve.domain.scaling import Scaling, learn_scaling
from pathsieve.messages import InputError, counted, logger, note_excluded
from pathsieve.numerics.integrative_correlation import integrative_correlation

_FEWEST_EXPRESSING = 3


class Preprocessing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The variables are `genes`, then `clinical`, which are the coded `covariates`."""

    required_genes: list[str]
    normalization: Normalization
    genes: Scaling
    covariates: list[Covariate]
    clinical: Scaling

    def __post_init__(self) -> None:
        required = set(self.required_genes)
        if len(required) < len(self.required_genes) or not required.issuperset(self.genes.names):
            raise ValueError("required_genes repeats a gene, or lacks one of the model's")
        if self.normalization.reads_all_genes and len(self.normalization.reference) != len(required):
            raise ValueError("the normalization does not match required_genes")
        if self.clinical.names != [name for covariate in self.covariates for name in covariate.variables]:
            raise ValueError("the clinical variables do not match the covariates")

    @property
    def variables(self) -> list[str]:
        return self.genes.names + self.clinical.names

    def of_genes(self, positions: np.ndarray) -> "Preprocessing":
        genes = self.genes.take(positions)
        if genes.names and self.normalization.reads_all_genes:
            return msgspec.structs.replace(self, genes=genes)
        normalization = self.normalization if genes.names else Normalization("none")
        return Preprocessing(genes.names, normalization, genes, self.covariates, self.clinical)

    def rescaled_to(self, table: pd.DataFrame) -> "Preprocessing":
        """Normalise a table of genes as its own units need, and standardise each gene within it."""
        required = sorted({*table.columns, *self.genes.names})
        normalization, values, _ = normalise_cohort(table, required, self.normalization.counterpart)
        values = values[pd.Index(required).get_indexer(self.genes.names)]
        genes, _ = learn_scaling(values, self.genes.names, np.ones(len(table)))
        whole = Preprocessing(required, normalization, genes, self.covariates, self.clinical)
        return whole.of_genes(np.arange(len(genes.names)))

    def expression(self, table: pd.DataFrame) -> np.ndarray:
        """`genes` x samples, normalised but not yet scaled."""
        values = self.normalization.apply(table, self.required_genes)
        return values[pd.Index(self.required_genes).get_indexer(self.genes.names)]

    def standardise(self, expression: np.ndarray, table: pd.DataFrame) -> np.ndarray:
        """Variables x samples."""
        clinical = self.clinical.apply(code_covariates(table, self.covariates))
        scaled = self.genes.apply(expression)
        return np.vstack([scaled, clinical]) if len(clinical) else scaled


class GeneFilter(NamedTuple):
    """Which genes may enter a model. They are chosen after normalisation, in this order."""

    candidates: Collection[str] | None = None
    other_cohort: pd.DataFrame | None = None  # for the integrative correlation
    top_genes: int | None = None


def learn_preprocessing(
    table: pd.DataFrame,
    genes: list[str],
    covariates: Sequence[Covariate],
    normalize: Normalize,
    gene_filter: GeneFilter,
    weights: np.ndarray,
) -> tuple[Preprocessing, np.ndarray]:
    """The preprocessing of the training rows, and its result on them (variables x samples)."""
    normalization, values, is_silent = normalise_cohort(table, genes, normalize)
    scaling, spread = learn_scaling(values, genes, weights)
    kept = _choose_genes(values, scaling, np.where(is_silent, 0.0, spread), gene_filter, normalization)

    clinical_values = code_covariates(table, covariates)
    names = [name for covariate in covariates for name in covariate.variables]
    clinical, _ = learn_scaling(clinical_values, names, weights, is_clinical=True)
    indicators = {name for covariate in covariates if covariate.is_subtype for name in covariate.variables}
    centre = [0.0 if name in indicators else mean for name, mean in zip(names, clinical.centre, strict=True)]
    clinical = msgspec.structs.replace(clinical, centre=centre)

    preprocessing = Preprocessing(genes, normalization, scaling, list(covariates), clinical).of_genes(kept)
    values = values if len(kept) == len(values) else values[kept]
    _note_repairs("gene", preprocessing.genes, values)
    _note_repairs("covariate", clinical, clinical_values)
    return preprocessing, preprocessing.standardise(values, table)


def normalise_cohort(
    table: pd.DataFrame, genes: list[str], normalize: Normalize
) -> tuple[Normalization, np.ndarray, np.ndarray]:
    """The normalisation that suits a cohort, its result (genes x samples), and a mask of the silent genes."""
    values = numbers_of(table, genes)
    normalization = learn_normalization(values, normalize)
    # A gene that never changes would otherwise stand in for the library size.
    is_silent = normalization.reads_all_genes and ~(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))
    return normalization, normalization.transform(values, genes, table.index), np.broadcast_to(is_silent, len(genes))


def _choose_genes(
    values: np.ndarray, scaling: Scaling, spread: np.ndarray, gene_filter: GeneFilter, normalization: Normalization
) -> np.ndarray:
    genes, kept = np.array(scaling.names, dtype=object), np.arange(len(spread))

    def keep(passes: np.ndarray, reason: str) -> np.ndarray:
        note_excluded("gene", genes[kept[~passes]], f"left out ({reason})")
        return kept[passes]

    kept = keep(spread > 0, "constant, but for any outlier")
    if normalization.method == "log-cpm":  # Standardised, a gene of a few stray reads would follow the library size.
        is_expressed = np.count_nonzero(values >= 0, axis=1) >= _FEWEST_EXPRESSING
        kept = keep(is_expressed[kept], f"fewer than {_FEWEST_EXPRESSING} samples reach 1 count per million")
    if gene_filter.candidates is not None:
        kept = keep(pd.Index(genes[kept]).isin(gene_filter.candidates), "not among the candidates")
    if (other := gene_filter.other_cohort) is not None:
        _, theirs, _ = normalise_cohort(other, scaling.names, normalization.counterpart)
        their_scaling, _ = learn_scaling(theirs, scaling.names, np.ones(len(other)))
        agreement = integrative_correlation(
            scaling.take(kept).apply(values[kept]).T, their_scaling.apply(theirs)[kept].T
        )
        if np.isnan(agreement).all():
            raise InputError("The integrative correlation needs three genes that vary in both cohorts.")
        kept = keep(agreement >= np.nanmedian(agreement), "integrative correlation below the median")
    if (top := gene_filter.top_genes) is not None:
        rank = np.argsort(np.argsort(-spread[kept], kind="stable"))
        kept = keep(rank < top, f"not among the {top:,} most variable")
    return kept


def _note_repairs(kind: str, scaling: Scaling, values: np.ndarray) -> None:
    names = np.array(scaling.names, dtype=object)
    for cells, repair in [
        (np.isnan(values), "missing values imputed by the training mean"),
        (scaling.is_outside(values), "outliers clipped"),
    ]:
        if cells.any():
            logger.info("%s: %s", repair.capitalize(), counted(int(cells.sum()), "cell"))
            note_excluded(kind, names[cells.any(axis=1)], f"with {repair}")
