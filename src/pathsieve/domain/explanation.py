"""Divide each sample's linear predictor among genes, pairs and pathways."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array


def explanation_table(
    samples: pd.Index,
    targets: Sequence[str],
    intercepts: Sequence[float],
    terms: Sequence[tuple[str, str | None]],
    contributions: np.ndarray,
    genes: Sequence[str],
    pathways: Mapping[str, Sequence[str]],
) -> pd.DataFrame:
    """One row for each sample, target and part. `contributions` is (samples, targets, terms)."""
    is_gene = set(genes).__contains__
    parts = [("intercept", "")]
    parts += [(_kind(is_gene(gene), partner, is_gene(partner)), _name(gene, partner)) for gene, partner in terms]
    parts += [("pathway", name) for name in pathways]
    flat = contributions.reshape(len(samples) * len(targets), len(terms))
    values = np.column_stack([np.tile(intercepts, len(samples)), flat, flat @ _shares(terms, genes, pathways)])
    row, part = np.nonzero(values)
    kinds, names = np.array(parts, dtype=object).T
    order = np.lexsort((-np.abs(values[row, part]), kinds[part] == "pathway", row))
    row, part = row[order], part[order]
    return pd.DataFrame(
        {
            "sample": samples[row // len(targets)],
            "target": np.array(targets, dtype=object)[row % len(targets)],
            "kind": kinds[part],
            "name": names[part],
            "contribution": values[row, part],
        }
    )


def _kind(is_gene: bool, partner: str | None, partner_is_gene: bool) -> str:
    if partner is None:
        return "gene" if is_gene else "covariate"
    return "pair" if partner_is_gene else "gene by covariate"


def _name(gene: str, partner: str | None) -> str:
    return gene if partner is None else f"{gene} x {partner}"


def _shares(
    terms: Sequence[tuple[str, str | None]], genes: Sequence[str], pathways: Mapping[str, Sequence[str]]
) -> csr_array:
    """Terms x pathways. A term is divided equally among its genes, and a gene among the pathways that hold it."""
    holders, known = defaultdict(list), set(genes)
    for column, members in enumerate(pathways.values()):
        for gene in members:
            holders[gene].append(column)
    shares: defaultdict[tuple[int, int], float] = defaultdict(float)
    for row, term in enumerate(terms):
        own = [name for name in term if name in known]
        for gene in own:
            for column in holders[gene]:
                shares[row, column] += 1 / len(own) / len(holders[gene])
    cells = np.array(list(shares), dtype=np.int64).reshape(-1, 2).T
    return csr_array((list(shares.values()), tuple(cells)), shape=(len(terms), len(pathways)))
