"""Cox-filter (Tian, Wang and An 2015), and its forward and backward forms for gene sets (Tian 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from pathsieve.domain.gene_sets import IndexedSets, UngroupedPolicy
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.grids import Levels, grid_of
from pathsieve.estimators.parameters import UNCHECKED, Count
from pathsieve.estimators.pathways import pathway_table
from pathsieve.estimators.priors import GeneSetsLike, index_sets
from pathsieve.estimators.subtypes import Subtypes, SubtypeSurvival, model_of_slopes
from pathsieve.messages import InputError, note_excluded, note_progress, warn
from pathsieve.numerics.concordance import concordance
from pathsieve.numerics.cox_filter import CoxFilter, Order, Selection, SetTest
from pathsieve.numerics.cox_models import Effects, of_rows, strata_of, times_of
from pathsieve.numerics.elastic_net import elastic_net
from pathsieve.numerics.membership import membership_matrix
from pathsieve.numerics.replicates import average_replicates
from pathsieve.numerics.training import Fold, Training
from pathsieve.numerics.tuning import fit_tuned

_FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS = 1000, 200_000
_NO_INFORMATION = 1e4  # A standard error this large belongs to a term that does not vary.


@dataclass(repr=False, eq=False, kw_only=True)
class CoxFilterSurvival(SubtypeSurvival):
    """Find the genes that predict survival in each subtype, by one Cox model for each gene.

    Each model holds the covariates, the subtypes, and the gene's slope in each subtype. The risk is a ridge Cox
    model of the selected slopes. With `groups`, the tests average a group's samples that share an outcome.

    Parameters
    ----------
    order
        "plain" keeps the significant genes. "forward" keeps the significant sets, then their significant genes.
        "backward" keeps the significant genes, then those of them whose sets are significant.
    gene_sets
        A mapping from set name to genes, a GMT file, or the name of a bundled collection.
    gene_q, set_q
        The Benjamini-Hochberg cut-offs, within each subtype. Of several values, cross-validation chooses one.
    set_test
        "permutation" refits the signs of a set's sign average for each permuted outcome. "wald" is the published
        test, which ignores that the signs were fitted and passes nearly every set.
    n_permutations
        By default, enough for the strongest sets to reach `set_q`, from 1,000 to 200,000.
    ungrouped
        Genes in no set are left out ("drop"), enter alone ("singletons"), or form one more "group".

    Attributes
    ----------
    tables_
        "gene_effects" and "set_effects" have a row for each gene or set in each subtype: `effect`,
        `standard_error`, `p`, `q`, `selected`, the test that the subtypes differ (`p_differ`, `q_differ`), and the
        `label`: "specific" if it is selected in one subtype, "shared" if in more.
    """

    order: Order = "plain"
    gene_sets: GeneSetsLike | None = field(default=None, metadata=UNCHECKED)
    gene_q: Levels = 0.05
    set_q: Levels = 0.05
    set_test: SetTest = "permutation"
    n_permutations: Count | None = None
    ungrouped: UngroupedPolicy = "drop"
    cv: Any = field(default=5, metadata=UNCHECKED)

    _why_empty = "No gene was selected: none is significant at the cut-offs."

    def _learn(self, cohort: Cohort) -> LinearModel:
        training, subtypes, sets = cohort.training, self._subtypes(cohort), self._sets(cohort)
        gene_q, set_q = self._cutoffs(cohort, subtypes, sets)
        evidence, rows = self._evidence(cohort, subtypes, sets, np.ones(len(training.X), dtype=bool))
        selection = evidence.select(gene_q, set_q)
        model = model_of_slopes(training, subtypes, _ridge_slopes(training, subtypes, selection.genes))

        genes = evidence.gene_effects
        note_excluded(
            "gene", np.compress(genes.is_unbounded, cohort.genes), "with an infinite estimate (score test used)"
        )
        self.tables_["gene_effects"] = _effect_table(
            "gene", cohort.genes, subtypes, genes, genes.p, evidence.gene_q, genes.p_differ, selection.genes
        )
        if sets.members:
            effects = evidence.set_effects(gene_q, [test[rows] for _, test in training.folds])
            self.tables_["set_effects"] = _effect_table(
                "pathway", [names[0] for names in sets.names], subtypes, effects,
                selection.set_p, selection.set_q, evidence.set_p_differ(), selection.sets,
            )  # fmt: skip
            self.pathways_ = _pathways(sets, selection, subtypes, cohort, model)
        return model

    def _sets(self, cohort: Cohort) -> IndexedSets:
        if (self.order == "plain") != (self.gene_sets is None):
            raise InputError('The orders "forward" and "backward" need gene_sets, and "plain" takes none.')
        if self.gene_sets is None:
            return IndexedSets([], [])
        if self.set_test == "wald":
            warn(
                "The Wald test of a sign average is circular: the sets' p and q are far too small, and only rank them."
            )
        return index_sets(self.gene_sets, cohort, self.ungrouped)

    def _evidence(
        self, cohort: Cohort, subtypes: Subtypes, sets: IndexedSets, mask: np.ndarray
    ) -> tuple[CoxFilter, np.ndarray]:
        """The tests on the rows that `mask` marks, and which rows stand for their replicates."""
        training, loss, n_genes = cohort.training, cohort.training.loss, len(cohort.genes)
        groups = None if cohort.rows.groups is None else cohort.rows.groups[mask]
        labels = (values[mask] for values in (times_of(loss), loss.outcome, subtypes.of_sample))
        X, first = average_replicates(training.X if mask.all() else training.X[mask], groups, *labels)
        rows = np.flatnonzero(mask)[first]
        return CoxFilter(
            X[:, :n_genes], X[:, n_genes:], subtypes.of_sample[rows], of_rows(loss, rows),
            membership_matrix(sets.members, n_genes),
            self.order, self.set_test, self._permutation_range(len(sets.members)), training.seed, self.n_jobs,
        ), rows  # fmt: skip

    def _permutation_range(self, n_sets: int) -> tuple[int, int]:
        if self.n_permutations is not None:
            return self.n_permutations, self.n_permutations
        # Backward selection adjusts only over sets that hold a significant gene, which nearly all pass.
        needed = 2 * n_sets / np.min(self.set_q) if self.order == "forward" else 0
        return _FEWEST_PERMUTATIONS, int(np.clip(needed, _FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS))

    def _cutoffs(self, cohort: Cohort, subtypes: Subtypes, sets: IndexedSets) -> tuple[float, float]:
        """Those whose genes, as a sign average, order the held-out samples of each subtype best."""
        grid = grid_of(gene_q=self.gene_q, set_q=self.set_q if sets.members else np.min(self.set_q))
        if len(grid) > 1:
            training, scores = cohort.training, []
            for number, fold in enumerate(training.folds):
                note_progress("Tuning the cut-offs", number, len(training.folds))
                if len(np.unique(subtypes.of_sample[fold.train])) == len(subtypes.names):
                    evidence, _ = self._evidence(cohort, subtypes, sets, fold.train)
                    signs = (
                        np.sign(evidence.gene_effects.slopes) * evidence.select(*row).genes for row in grid.to_numpy()
                    )
                    scores.append([_held_out_concordance(training, subtypes, fold, own) for own in signs])
            note_progress("Tuning the cut-offs", len(training.folds), len(training.folds))
            self.tables_["cutoffs"] = grid.assign(c_index=pd.DataFrame(scores, columns=grid.index, dtype=float).mean())
            self.chosen_ = grid.iloc[self.tables_["cutoffs"]["c_index"].fillna(0).argmax()].to_dict()
        return self.chosen_.get("gene_q", grid["gene_q"][0]), self.chosen_.get("set_q", grid["set_q"][0])


def _held_out_concordance(training: Training, subtypes: Subtypes, fold: Fold, signs: np.ndarray) -> float:
    """Harrell's C within each subtype and stratum, weighted by events."""
    loss, risks = training.loss, training.X[:, : training.n_genes] @ signs
    time, event, strata = times_of(loss), loss.outcome > 0, strata_of(loss)
    total = n_events = 0.0
    for subtype, stratum in np.unique(np.column_stack([subtypes.of_sample, strata])[fold.test], axis=0):
        rows = fold.test & (subtypes.of_sample == subtype) & (strata == stratum)
        if not np.isnan(value := concordance(time[rows], event[rows], risks[rows, subtype])):
            total, n_events = total + value * event[rows].sum(), n_events + event[rows].sum()
    return total / n_events if n_events else np.nan


def _ridge_slopes(training: Training, subtypes: Subtypes, selected: np.ndarray) -> np.ndarray:
    slopes, (gene, subtype) = np.zeros(selected.shape), np.nonzero(selected)
    if len(gene):
        columns = training.X[:, gene] * (subtypes.of_sample[:, None] == subtype)
        reduced = replace(training, X=np.hstack([columns, training.X[:, training.n_genes :]]), n_genes=len(gene))
        fit = fit_tuned(reduced, [elastic_net(reduced, 0.0, np.ones(len(gene)))], "Fitting the risk")
        slopes[gene, subtype] = fit.coefficients[0, : len(gene)]
    return slopes


def _labels(selected: np.ndarray) -> np.ndarray:
    names = ["none", "prognostic"] if selected.shape[1] == 1 else ["none", "specific", "shared"]
    return np.array(names, dtype=object)[np.minimum(selected.sum(axis=1), 2)]


def _effect_table(
    kind: str, names: Sequence[str], subtypes: Subtypes, effects: Effects,
    p: np.ndarray, q: np.ndarray, p_differ: np.ndarray, selected: np.ndarray,
) -> pd.DataFrame:  # fmt: skip
    """The selected come first, by their smallest p-value."""
    n_subtypes, is_known = len(subtypes.names), effects.errors < _NO_INFORMATION
    order = np.lexsort((p.min(axis=1), ~selected.any(axis=1)))
    columns = {
        kind: np.array(names, dtype=object)[:, None],
        "subtype": np.array(subtypes.names, dtype=object),
        "effect": np.where(is_known, effects.slopes, np.nan),
        "standard_error": np.where(is_known, effects.errors, np.nan),
        "p": p,
        "q": q,
        "selected": selected,
        "p_differ": p_differ[:, None],
        "q_differ": (false_discovery_control(p_differ) if n_subtypes > 1 else p_differ)[:, None],
        "label": _labels(selected)[:, None],
    }
    return pd.DataFrame({name: np.broadcast_to(values, p.shape)[order].ravel() for name, values in columns.items()})


def _pathways(
    sets: IndexedSets, selection: Selection, subtypes: Subtypes, cohort: Cohort, model: LinearModel
) -> pd.DataFrame:
    """A set's p and q are those of its best subtype, with Bonferroni's correction."""
    p, q = (np.minimum(len(subtypes.names) * values.min(axis=1), 1.0) for values in (selection.set_p, selection.set_q))
    return pathway_table(
        sets,
        np.where(selection.sets.any(axis=1), -np.log10(selection.set_p.min(axis=1).clip(1e-300, 1 - 1e-9)), 0.0),
        cohort.genes,
        model.terms,
        p=p,
        q=q,
        subtypes=["; ".join(np.compress(row, subtypes.names)) for row in selection.sets],
        label=_labels(selection.sets),
    )
