"""How often the signatures of several fits choose the same genes, pairs and pathways."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from pathsieve.domain.signature import Signature

KEY_SHARE = 0.9


def choices(signature: Signature) -> dict[str, set[str]]:
    return {
        "gene": set(signature.genes),
        "pair": {" x ".join(sorted(pair)) for pair in signature.pairs},
        "pathway": set(signature.pathways),
    }


def jaccard_stability(lists: Sequence[set[str]]) -> float:
    """The mean overlap of two lists. Two empty lists say nothing, so they are not counted."""
    overlaps = [len(first & second) / len(first | second) for first, second in combinations(lists, 2) if first | second]
    return float(np.mean(overlaps)) if overlaps else np.nan


def jaccard_by_kind(signatures: Sequence[Signature]) -> dict[str, float]:
    chosen = [choices(signature) for signature in signatures]
    return {f"jaccard_{kind}s": jaccard_stability([one[kind] for one in chosen]) for kind in chosen[0]}


def stability_table(signatures: Mapping[str, Sequence[Signature]]) -> pd.DataFrame:
    rows = []
    for method, fits in signatures.items():
        counts = Counter((kind, name) for fit in fits for kind, names in choices(fit).items() for name in names)
        ranked = sorted(counts.items(), key=lambda item: (item[0][0], -item[1], item[0][1]))
        rows += [(method, kind, name, count / len(fits), len(fits)) for (kind, name), count in ranked]
    table = pd.DataFrame(rows, columns=["method", "kind", "name", "frequency", "fits"])
    return table.assign(key=(table["frequency"] >= KEY_SHARE) & (table["fits"] > 1))
