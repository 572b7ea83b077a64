"""Gene modules learned from the training rows, and their names."""

from collections.abc import Sequence

import numpy as np

from pathsieve.domain.gene_sets import GeneSets
from pathsieve.estimators.cohort import Cohort
from pathsieve.messages import InputError, counted, logger, warn
from pathsieve.numerics.correlation import unit_columns
from pathsieve.numerics.threads import count_workers

MOST_CLUSTERED_GENES = 25_000
NO_MODULE = "(genes in no module)"


def check_cluster_size(n_genes: int) -> None:
    if n_genes > MOST_CLUSTERED_GENES:
        raise InputError(
            f"Clustering holds every pair of genes in memory, so it takes at most {MOST_CLUSTERED_GENES:,} genes; "
            f"there are {n_genes:,}. Keep fewer (top_genes)."
        )


def clusterings_at_once(n_genes: int, n_jobs: int | None) -> int:
    """Together they may hold no more pairs than one at the limit."""
    return max(min(count_workers(n_jobs), MOST_CLUSTERED_GENES**2 // n_genes**2), 1)


def named_modules(modules: Sequence[np.ndarray], X: np.ndarray, genes: Sequence[str]) -> dict[str, list[str]]:
    """Largest first. A module is also named for its hub: the gene with the most squared correlation to the rest."""
    named = {}
    for number, members in enumerate(sorted(modules, key=lambda members: (-len(members), members[0])), 1):
        unit = unit_columns(X[:, members])
        hub = members[np.einsum("sg,sg->g", unit, np.linalg.multi_dot([unit, unit.T, unit])).round(9).argmax()]
        named[f"module {number} ({genes[hub]})"] = [genes[at] for at in members]
    return named


def coexpression_modules(X: np.ndarray, genes: Sequence[str]) -> dict[str, list[str]]:
    """WGCNA modules of these rows. Genes may be in none."""
    from pathsieve.numerics.wgcna import wgcna_modules  # Every method imports this file; few need the clustering.

    check_cluster_size(len(genes))
    members, power = wgcna_modules(X)
    logger.info("Found %s in %s, at power %d", counted(len(members), "module"), counted(len(X), "sample"), power)
    return named_modules(members, X, genes)


def modules_as_gene_sets(cohort: Cohort) -> GeneSets:
    modules = coexpression_modules(cohort.training.X[:, : len(cohort.genes)], cohort.genes)
    if not modules:
        warn("The training samples show no co-expression module, so all genes form one set.")
    return GeneSets(modules or {NO_MODULE: cohort.genes})
