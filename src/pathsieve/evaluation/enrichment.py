"""Which gene sets a signature draws on, and what two signatures have in common."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, hypergeom

from pathsieve.domain.signature import Signature
from pathsieve.estimators.priors import GeneSetsLike, as_gene_sets
from pathsieve.messages import InputError, counted, examples, warn

Genes: TypeAlias = Signature | pd.DataFrame | Iterable[object]

ENRICHED_Q = 0.05


def over_representation(genes: Genes, gene_sets: GeneSetsLike, background: Genes) -> pd.DataFrame:
    """Test whether each set holds more of `genes` than a random draw from `background` would.

    Parameters
    ----------
    genes
        A signature, or a list of genes.
    gene_sets
        A mapping from set name to genes, a GMT file, or the name of a bundled collection.
    background
        The genes that could have been selected: a list, such as `eligible_genes_`, or an expression matrix.

    Returns
    -------
    One row for each set with a measured gene, by rising p: `pathway`, `n_genes` (measured), `n_overlap`,
    `fold_enrichment`, the hypergeometric `p`, Benjamini-Hochberg's `q`, and the `genes` of the overlap.
    """
    measured = _names(background)
    chosen, sets = _within(_names(genes), measured), as_gene_sets(gene_sets)
    ordered = sorted(measured)
    members = {name: {ordered[at] for at in found} for name, found in sets.positions(ordered).items() if found}
    if not members:
        raise InputError(
            f"The gene sets match none of the measured genes. The background names {examples(ordered, 3)}; "
            f"the sets name {examples(sets.genes, 3)}."
        )
    overlaps = [tuple(sorted(own & chosen)) for own in members.values()]
    n_genes, n_overlap = (np.array(list(map(len, lists))) for lists in (members.values(), overlaps))
    p = hypergeom.sf(n_overlap - 1, len(measured), n_genes, len(chosen)).clip(0, 1)
    table = pd.DataFrame(
        {
            "pathway": list(members),
            "n_genes": n_genes,
            "n_overlap": n_overlap,
            "fold_enrichment": n_overlap / n_genes * len(measured) / (len(chosen) or np.nan),
            "p": p,
            "q": false_discovery_control(p),
            "genes": overlaps,
        }
    )
    return table.sort_values(["p", "pathway"], ignore_index=True)


def signature_overlap(
    a: Genes, b: Genes, gene_sets: GeneSetsLike | None = None, background: Genes | None = None
) -> pd.DataFrame:
    """The genes and the pathways that two signatures share.

    A signature's pathways are the sets that its method selected or, given `gene_sets` and `background`, those
    in which its genes are over-represented at q = 0.05.

    Returns
    -------
    A row for each `level`, "gene" and "pathway": `n_a`, `n_b`, `n_shared`, `jaccard`, `p` and the `shared` names.
    `p` needs `background`. It is the chance that random genes share as many; pathways overlap, and get none.
    """
    genes, p = (_names(a), _names(b)), np.nan
    if background is not None:
        measured = _names(background)
        first, second = (_within(own, measured) for own in genes)
        p = hypergeom.sf(len(first & second) - 1, len(measured), len(first), len(second))
    if gene_sets is None:
        pathways = [set(own.pathways) if isinstance(own, Signature) else set() for own in (a, b)]
    elif background is None:
        raise InputError("To find the over-represented pathways, give the measured genes as the background.")
    else:
        sets = as_gene_sets(gene_sets)
        tables = (over_representation(own, sets, measured) for own in (first, second))
        pathways = [set(table["pathway"][table["q"] <= ENRICHED_Q]) for table in tables]
    return pd.DataFrame(
        [_overlap("gene", genes[0], genes[1], p), _overlap("pathway", pathways[0], pathways[1], np.nan)]
    )


def _overlap(level: str, a: set[str], b: set[str], p: float) -> dict[str, object]:
    counts = {"n_a": len(a), "n_b": len(b), "n_shared": len(a & b)}
    jaccard = len(a & b) / (len(a | b) or np.nan)
    return {"level": level, **counts, "jaccard": jaccard, "p": p, "shared": tuple(sorted(a & b))}


def _names(genes: Genes) -> set[str]:
    if isinstance(genes, Signature):
        return set(genes.genes)
    if not pd.api.types.is_list_like(genes):
        raise InputError(f"Give a signature or a list of genes, not {genes!r}.")
    return set(map(str, genes))


def _within(genes: set[str], measured: set[str]) -> set[str]:
    if not measured:
        raise InputError("The background has no genes.")
    if absent := sorted(genes - measured):
        problem = f"The background lacks {len(absent):,} of the {counted(len(genes), 'gene')}: {examples(absent)}."
        if len(absent) == len(genes):
            raise InputError(f"{problem} It names {examples(sorted(measured), 3)}.")
        warn(f"{problem} They are left out of the test.")
    return genes & measured
