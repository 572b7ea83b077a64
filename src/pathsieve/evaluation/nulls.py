"""Null controls: the same fitting with random pathways, random genes or permuted outcomes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from pathsieve.domain.gene_sets import GeneSets
from pathsieve.estimators.priors import MODULES, as_gene_sets
from pathsieve.evaluation.fold_fit import Experiment, FoldResult, Task
from pathsieve.evaluation.splits import SplitPlan
from pathsieve.messages import quietly

NullKind = Literal["shuffled-sets", "random-genes", "permuted-outcome"]

FEWEST_REFITS = 99


def why_not(kind: str, estimator: Any, results: Sequence[FoldResult]) -> str | None:
    """Why a control does not apply to a method, if it does not."""
    if kind == "shuffled-sets" and not _has_given_sets(estimator):
        return "it is given no gene sets"
    if kind == "random-genes":
        if any(result.signature is None for result in results):
            return "it has no signature"
        if not any(result.signature and result.signature.genes for result in results):
            return "its signatures are empty"
    return None


def null_tasks(
    kind: str,
    experiment: Experiment,
    plan: SplitPlan,
    tasks: Sequence[Task],
    results: Sequence[FoldResult],
    n_refits: int,
) -> Iterator[list[Task]]:
    """For each refit, the counterparts of one method's real `tasks`."""
    rows, contender = experiment.rows, experiment.contenders[tasks[0].method]
    if kind == "permuted-outcome":
        for refit in range(n_refits):
            order = permute_outcomes(rows.y, rows.groups, np.random.default_rng([plan.seed, refit, 1]))
            with quietly():
                splits = plan.split(rows.y[order], rows.groups)
            yield [replace(tasks[0], train=train, test=test, outcome_order=order) for train, test in splits]
    elif kind == "shuffled-sets":
        clinical = contender.estimator.clinical_columns()
        genes = sorted(rows.table.columns[contender.columns].difference(clinical))
        with quietly():
            members = as_gene_sets(contender.estimator.gene_sets).index(genes, "drop").members
        for refit in range(n_refits):
            shuffle = partial(shuffled_sets, genes, members, [plan.seed, refit, 2])
            yield [replace(task, shuffle_sets=shuffle) for task in tasks]
    else:
        pools = [_selectable(contender.estimator, result.eligible_genes) for result in results]
        sizes = [len(result.signature.genes) if result.signature else 0 for result in results]
        universe = pd.Index(sorted(set().union(*pools)))
        for refit in range(n_refits):
            # One random order serves all splits: a real signature, too, keeps many genes from split to split.
            order = universe[np.random.default_rng([plan.seed, refit, 3]).permutation(len(universe))]
            yield [
                replace(task, candidate_genes=order[order.isin(pool)][:size].tolist()) if size else task
                for task, pool, size in zip(tasks, pools, sizes, strict=True)
            ]


def shuffled_sets(genes: Sequence[str], members: Sequence[np.ndarray], seed: Sequence[int]) -> GeneSets:
    """The sets after the genes have swapped names at random, which keeps their sizes and overlaps."""
    renamed = np.random.default_rng(seed).permutation(np.array(genes, dtype=object))
    return GeneSets({f"random {number}": renamed[columns] for number, columns in enumerate(members)})


def permute_outcomes(y: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """For each row, whose outcome it takes. Groups swap outcomes if each has one; else rows swap within a group."""
    if groups is None:
        return rng.permutation(len(y))
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    if (y == y[first[group]]).all():
        return rng.permutation(first)[group]
    order = np.empty(len(y), dtype=np.int64)
    order[np.argsort(group, kind="stable")] = np.lexsort((rng.random(len(y)), group))
    return order


def empirical_p(observed: float, null: np.ndarray) -> float:
    """A refit that gave no score counts against the real one."""
    return float((1 + np.sum(~(null < observed - 1e-12))) / (1 + len(null)))


def _has_given_sets(estimator: Any) -> bool:
    gene_sets = getattr(estimator, "gene_sets", None)
    is_given = gene_sets is not None and not (isinstance(gene_sets, str) and gene_sets == MODULES)
    return is_given and hasattr(estimator, "clinical_columns")


def _selectable(estimator: Any, eligible: list[str]) -> list[str]:
    if not _has_given_sets(estimator) or getattr(estimator, "ungrouped", None) in ("singletons", "group"):
        return eligible
    if getattr(estimator, "_uses_every_gene", False):
        return eligible
    with quietly():
        members = as_gene_sets(estimator.gene_sets).index(eligible, "drop").members
    return [eligible[column] for column in np.unique(np.concatenate(members))]
