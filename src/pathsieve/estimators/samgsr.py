"""SAMGSR (Dinu et al. 2009; Zhang et al. 2016), and its weighted form (Tian, Chang and Wang 2016)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from pathsieve.domain.columns import as_table
from pathsieve.domain.gene_sets import IndexedSets, UngroupedPolicy
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.grids import PUBLISHED_CUTOFFS, Levels, Shares, grid_of
from pathsieve.estimators.parameters import UNCHECKED
from pathsieve.estimators.pathways import pathway_table
from pathsieve.estimators.priors import GeneSetsLike, NetworkLike, as_network
from pathsieve.estimators.single_gene_sets import sets_or_single_genes
from pathsieve.estimators.svm import LinearSVMClassifier, unclipped_expression
from pathsieve.messages import InputError, examples, warn
from pathsieve.numerics.calibrated_svm import Part, has_both, memberships
from pathsieve.numerics.permutation import draw_orders
from pathsieve.numerics.sam_gs import SetTests, sam_gs


@dataclass(repr=False, eq=False, kw_only=True)
class SAMGSRClassifier(SelectorMixin, LinearSVMClassifier):
    """Test gene sets, reduce the significant ones to their core genes, and fit a linear SVM to those.

    1. SAM-GS compares each set's sum of squared SAM statistics with that under permuted labels.
    2. A significant set gives up its strongest genes, one by one, until the rest are no longer significant.
    3. The SVM is fitted to the union of these cores. With more than two classes, each is tested against the rest.

    It is also a selector: `transform` keeps the cores, for any other model to use.

    Parameters
    ----------
    gene_sets
        A mapping from set name to genes, a GMT file, or the name of a bundled collection.
        With None, every gene is a set of its own.
    network
        Weights each gene's statistic by `(1 + its neighbours) ** weight_power`.
    alpha
        A set is significant at or below this. Of several values, cross-validation chooses one.
    core_cutoff
        The reduction stops when the p-value of the remaining genes exceeds this. Tuned like `alpha`.
    significance
        Whether `alpha` applies to a set's "p" or to its Benjamini-Hochberg "q".
    n_permutations
        Shared by all sets and cut-offs. With `groups`, they keep each group's samples together.
    ungrouped
        Genes in no set are left out ("drop"), enter alone ("singletons"), or form one more "group".

    Attributes
    ----------
    pathways_
        Each set's statistic, p, q and core genes. With more classes, those of its best class, with Bonferroni's p.
    core_genes_
        The union of the cores.
    tables_
        "gene_statistics" has each gene's d, and "cutoffs" the held-out deviance of each pair of cut-offs.
    """

    gene_sets: GeneSetsLike | None = field(default=None, metadata=UNCHECKED)
    network: NetworkLike | None = field(default=None, metadata=UNCHECKED)
    weight_power: Annotated[float, msgspec.Meta(ge=0, le=4)] = 0.5
    alpha: Levels = PUBLISHED_CUTOFFS[:5]
    core_cutoff: Shares = PUBLISHED_CUTOFFS
    significance: Literal["p", "q"] = "p"
    n_permutations: Annotated[int, msgspec.Meta(ge=1, le=100_000)] = 1000
    ungrouped: UngroupedPolicy = "drop"

    def transform(self, X: Any) -> np.ndarray:
        """The core genes' columns of X, as given. Named columns are matched by name."""
        table = self._new_table(X)
        if not self._is_named or not isinstance(X, pd.DataFrame):
            return np.asarray(X)[:, self.get_support()]
        table = as_table(table, self.core_genes_)
        if absent := [gene for gene in self.core_genes_ if gene not in table.columns]:
            raise InputError(f"The data lack the selected genes {examples(absent)}.")
        return table[self.get_feature_names_out()].to_numpy()

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "core_genes_")
        return self._columns.isin(self.core_genes_)

    def _learn(self, cohort: Cohort) -> LinearModel:
        sets = sets_or_single_genes(self.gene_sets, cohort, self.ungrouped)
        grid = grid_of(alpha=self.alpha, core_cutoff=self.core_cutoff)
        self._check_resolution(grid["alpha"].min(), len(sets.members))
        degrees = (
            np.zeros(len(cohort.genes)) if self.network is None else as_network(self.network).degrees(cohort.genes)
        )
        weights = (1.0 + degrees) ** (2 * self.weight_power)
        expression, classes, groups = unclipped_expression(cohort), memberships(cohort.training), cohort.rows.groups
        whole: list[SetTests] = []

        def learn(part: Part, candidates: Sequence[int]) -> list[np.ndarray]:
            X, own_groups = expression[part.rows], None if groups is None else groups[part.rows]
            orders = draw_orders(self.n_permutations, len(X), own_groups, part.rng)
            tests = [sam_gs(X, y, sets.members, orders, weights) for y in classes[:, part.rows] if has_both(y)]
            if part.rows.all():
                whole[:] = tests
            return part.svm_slopes([self._cores(tests, *grid.iloc[at]) for at in candidates], self.cost)

        model = self._tuned_model(cohort, learn, grid)
        self.core_genes_ = [
            cohort.genes[at] for at in self._cores(whole, self.chosen_["alpha"], self.chosen_["core_cutoff"])
        ]
        self.pathways_ = self._evidence(whole, sets, cohort, model)
        self.tables_["gene_statistics"] = pd.concat(
            pd.DataFrame(
                {"target": target, "gene": cohort.genes, "d": test.d, "s0": test.s0, "weight": np.sqrt(weights)}
            )
            for target, test in zip(cohort.targets, whole, strict=True)
        ).sort_values("d", key=lambda d: -d.abs(), kind="stable", ignore_index=True)
        return model

    def _check_resolution(self, alpha: float, n_sets: int) -> None:
        needed = (n_sets if self.significance == "q" else 1) / alpha - 1
        if self.n_permutations < needed:
            warn(
                f"With {self.n_permutations:,} permutations, no lone set can reach {self.significance} = {alpha:g}. "
                f"That takes n_permutations={int(np.ceil(needed))}."
            )

    def _passes(self, test: SetTests, alpha: float) -> np.ndarray:
        return (test.p if self.significance == "p" else false_discovery_control(test.p)) <= alpha

    def _cores(self, tests: list[SetTests], alpha: float, cutoff: float) -> np.ndarray:
        cores = [test.core_genes(self._passes(test, alpha), cutoff) for test in tests]
        return np.unique(np.concatenate([np.empty(0, dtype=np.int64), *cores]))

    def _evidence(self, tests: list[SetTests], sets: IndexedSets, cohort: Cohort, model: LinearModel) -> pd.DataFrame:
        passed = np.array([self._passes(test, self.chosen_["alpha"]) for test in tests])
        each_p, start = np.array([test.p for test in tests]), tests[0].start
        p = np.minimum(len(tests) * each_p.min(axis=0), 1.0)
        in_core = [test.in_core(self.chosen_["core_cutoff"]) for test in tests]

        def core_of(number: int) -> tuple[str, ...]:
            own = slice(start[number], start[number + 1])
            cores = (tests[k].ranked[own][in_core[k][own]] for k in np.flatnonzero(passed[:, number]))
            return tuple(dict.fromkeys(cohort.genes[at] for core in cores for at in core))

        table = pathway_table(
            sets,
            np.where(passed.any(axis=0), np.maximum(-np.log10(each_p.min(axis=0)), 1e-9), 0.0),
            cohort.genes,
            model.terms,
            statistic=np.array([test.statistics for test in tests])[each_p.argmin(axis=0), np.arange(len(p))],
            p=p,
            q=false_discovery_control(p),
            targets=["; ".join(np.compress(column, cohort.targets)) for column in passed.T],
            core_genes=[core_of(number) for number in range(len(p))],
        )
        # Many sets share the smallest p that the permutations allow.
        order = np.lexsort((-table["statistic"] / table["n_genes"], table["p"], -table["strength"]))
        return table.iloc[order].reset_index(drop=True)
