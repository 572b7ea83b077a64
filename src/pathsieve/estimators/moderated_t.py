"""Genes chosen by the moderated t (Smyth 2004), and a linear SVM."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.grids import PUBLISHED_CUTOFFS, Levels, grid_of
from pathsieve.estimators.svm import LinearSVMClassifier, unclipped_expression
from pathsieve.numerics.calibrated_svm import Part, has_both, memberships
from pathsieve.numerics.differential import moderated_t
from pathsieve.numerics.replicates import average_replicates


@dataclass(repr=False, eq=False, kw_only=True)
class ModeratedTSVMClassifier(LinearSVMClassifier):
    """Keep the genes that limma's moderated t finds significant for some class against the rest, and fit an SVM.

    With `groups`, the test averages a group's samples of one class.

    Parameters
    ----------
    q
        The Benjamini-Hochberg cut-off. Of several values, cross-validation chooses one.

    Attributes
    ----------
    tables_
        "gene_statistics" has each gene's t, p and q, and "cutoffs" the held-out deviance of each cut-off.
    """

    q: Levels = PUBLISHED_CUTOFFS

    def _learn(self, cohort: Cohort) -> LinearModel:
        expression, grid = unclipped_expression(cohort), grid_of(q=self.q)

        def learn(part: Part, candidates: Sequence[int]) -> list[np.ndarray]:
            tests = _test_genes(expression, cohort, part.rows)
            q = np.min([np.ones(len(cohort.genes)), *(test["q"] for test in tests)], axis=0)
            return part.svm_slopes([np.flatnonzero(q <= grid["q"][at]) for at in candidates], self.cost)

        model = self._tuned_model(cohort, learn, grid)
        tests = _test_genes(expression, cohort, np.ones(len(expression), dtype=bool))
        self.tables_["gene_statistics"] = pd.concat(tests).sort_values("p", kind="stable", ignore_index=True)
        return model


def _test_genes(expression: np.ndarray, cohort: Cohort, rows: np.ndarray) -> list[pd.DataFrame]:
    groups = None if cohort.rows.groups is None else cohort.rows.groups[rows]
    X, first = average_replicates(expression[rows], groups, cohort.training.loss.outcome[rows])
    tests = []
    for target, y in zip(cohort.targets, memberships(cohort.training)[:, rows][:, first], strict=True):
        if has_both(y):
            t, p = moderated_t(X, y)
            columns = {"target": target, "gene": cohort.genes, "t": t, "p": p, "q": false_discovery_control(p)}
            tests.append(pd.DataFrame(columns))
    return tests
