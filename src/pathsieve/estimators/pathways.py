"""The table of evidence for each gene set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pathsieve.domain.gene_sets import IndexedSets


def pathway_table(
    sets: IndexedSets,
    strength: np.ndarray,
    genes: Sequence[str],
    terms: np.ndarray,
    **evidence: Sequence[object] | np.ndarray,
) -> pd.DataFrame:
    """One row for each set, strongest first. A set is selected where its `strength` is not 0."""
    in_signature = np.isin(np.arange(len(genes)), terms)
    table = pd.DataFrame(
        {
            "pathway": [names[0] for names in sets.names],
            "selected": np.asarray(strength) > 0,
            "strength": strength,
            **evidence,
            "n_genes": [len(members) for members in sets.members],
            "signature_genes": [tuple(genes[at] for at in members[in_signature[members]]) for members in sets.members],
            "same_genes_as": [tuple(names[1:]) for names in sets.names],
        }
    )
    return table.sort_values(["strength", "pathway"], ascending=[False, True], ignore_index=True)
