"""Everything between a table of samples and a model's variables: learned in training, then frozen."""

from collections.abc import Sequence

import msgspec
import numpy as np
import pandas as pd

from pathsieve.domain.columns import numbers_of
from pathsieve.domain.covariates import Covariate, code_covariates, learn_covariate
from pathsieve.domain.normalization import Normalization, Normalize, learn_normalization
from pathsieve.domain.scaling import Scaling, learn_scaling
from pathsieve.messages import counted, logger, note_excluded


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
        required = self.required_genes if self.normalization.reads_all_genes else genes.names
        return msgspec.structs.replace(self, genes=genes, required_genes=required)

    def expression(self, table: pd.DataFrame) -> np.ndarray:
        """`genes` x samples, normalised but not yet scaled."""
        values = self.normalization.apply(table, self.required_genes)
        return values[pd.Index(self.required_genes).get_indexer(self.genes.names)]

    def standardise(self, expression: np.ndarray, table: pd.DataFrame) -> np.ndarray:
        """Variables x samples."""
        clinical = self.clinical.apply(code_covariates(table, self.covariates))
        scaled = self.genes.apply(expression)
        return np.vstack([scaled, clinical]) if len(clinical) else scaled


def learn_preprocessing(
    table: pd.DataFrame,
    genes: list[str],
    covariates: Sequence[str],
    normalize: Normalize,
    top_genes: int | None,
    weights: np.ndarray,
) -> tuple[Preprocessing, np.ndarray]:
    """The preprocessing of the training rows, and its result on them (variables x samples)."""
    values = numbers_of(table, genes)
    normalization = learn_normalization(values, normalize)
    # A gene with no counts would otherwise stand in for the library size.
    is_silent = ~(values > 0).any(axis=1) & normalization.reads_all_genes
    values = normalization.transform(values, genes, table.index)
    scaling, spread = learn_scaling(values, genes, weights)
    kept = _choose_genes(np.array(genes, dtype=object), np.where(is_silent, 0.0, spread), top_genes)

    coded = [learn_covariate(table[name]) for name in covariates]
    clinical_values = code_covariates(table, coded)
    names = [name for covariate in coded for name in covariate.variables]
    clinical, _ = learn_scaling(clinical_values, names, weights, is_clinical=True)

    preprocessing = Preprocessing(genes, normalization, scaling, coded, clinical).of_genes(kept)
    values = values if len(kept) == len(values) else values[kept]
    _note_repairs("gene", preprocessing.genes, values)
    _note_repairs("covariate", clinical, clinical_values)
    return preprocessing, preprocessing.standardise(values, table)


def _choose_genes(genes: np.ndarray, spread: np.ndarray, top_genes: int | None) -> np.ndarray:
    note_excluded("gene", genes[spread == 0], "left out (constant, but for any outlier)")
    ranked = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)]
    if top_genes is not None:
        note_excluded(
            "gene", genes[ranked[top_genes:]], f"left out (not among the {top_genes:,} most variable)"
        )
    return np.sort(ranked[:top_genes])


def _note_repairs(kind: str, scaling: Scaling, values: np.ndarray) -> None:
    names = np.array(scaling.names, dtype=object)
    for cells, repair in [
        (np.isnan(values), "missing values imputed by the training mean"),
        (scaling.is_outside(values), "outliers clipped"),
    ]:
        if cells.any():
            logger.info("%s: %s", repair.capitalize(), counted(int(cells.sum()), "cell"))
            note_excluded(kind, names[cells.any(axis=1)], f"with {repair}")
