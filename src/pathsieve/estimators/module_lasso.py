"""Multinomial sparse group lassos whose groups are gene modules, learned for each class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from pathsieve.domain.gene_sets import GeneSets, IndexedSets
from pathsieve.estimators.classifier import SignatureClassifier
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.grids import Shares
from pathsieve.estimators.modules import NO_MODULE, clusterings_at_once, coexpression_modules
from pathsieve.estimators.pathways import pathway_table
from pathsieve.messages import note_progress
from pathsieve.numerics.design import NO_PAIRS, make_design
from pathsieve.numerics.elastic_net import elastic_net
from pathsieve.numerics.information_weights import equal_width_bins, information_weights
from pathsieve.numerics.penalty import Penalty, grouped, joined, separable
from pathsieve.numerics.threads import map_on_threads
from pathsieve.numerics.training import Training
from pathsieve.numerics.tuning import cross_validate, fit_tuned

# On separable classes the deviance is still falling at 0.05, where group lasso paths usually end.
_LAMBDA_RATIOS = np.geomspace(1, 0.01, 48)


@dataclass(repr=False, eq=False, kw_only=True)
class ClassModuleClassifier(SignatureClassifier):
    """On standardised genes, minimises the mean negative log-likelihood plus lambda times

        (1 - alpha) sum_J sqrt(size_J) ||B_J||  +  alpha sum_kj w_j |B_kj|

    Each class's modules J cover all genes, so a gene has one latent copy for each class, and its coefficient is
    their sum. B_J holds a module's coefficients for all classes.

    Parameters
    ----------
    alpha
        1 is the lasso and 0 the group lasso. Of several values, cross-validation chooses one.

    Attributes
    ----------
    modules_
        The table `target module gene`.
    """

    alpha: Shares = (0.5, 0.8, 0.95)

    def _class_modules(
        self, cohort: Cohort, X: np.ndarray, cluster: Callable[[np.ndarray, list[str]], dict[str, list[str]]]
    ) -> IndexedSets:
        """Cluster the genes of X in each class's rows."""
        classes, rows = cohort.training.loss.outcome, []
        note_progress("Clustering genes", 0, 1)
        n_workers = clusterings_at_once(len(cohort.genes), self.n_jobs)
        found = map_on_threads(lambda k: cluster(X[classes == k], cohort.genes), np.unique(classes), n_workers)
        note_progress("Clustering genes", 1, 1)
        for label, modules in zip(self.classes_, found, strict=True):
            modules[NO_MODULE] = sorted(set(cohort.genes).difference(*modules.values()))
            rows += [(str(label), f"{label}: {name}", gene) for name, genes in modules.items() for gene in genes]
        self.modules_ = self.tables_["modules"] = pd.DataFrame(rows, columns=["target", "module", "gene"])
        return GeneSets(self.modules_.groupby("module")["gene"].agg(list).to_dict()).index(cohort.genes, "drop")

    def _fit_modules(
        self, cohort: Cohort, training: Training, sets: IndexedSets, weights: list[np.ndarray], alphas: Sequence[float]
    ) -> LinearModel:
        """`weights` has the w of each module's genes."""
        penalties = [sparse_group_penalty(training, sets.members, weights, alpha) for alpha in alphas]
        model, strength = self._fit_best(training, penalties, alphas)
        self.pathways_ = pathway_table(sets, strength[: len(sets.members)], cohort.genes, model.terms)
        return model

    def _fit_best(
        self, training: Training, penalties: list[Penalty], alphas: Sequence[float]
    ) -> tuple[LinearModel, np.ndarray]:
        """The model at the least cross-validated deviance, and the norm of each group."""
        design, curves = make_design(training.X), []
        for number, penalty in enumerate(penalties):
            note_progress("Tuning the penalty", number, len(penalties))
            lambdas = max(training.path(design, penalty, None).largest_lambda, 1e-9) * _LAMBDA_RATIOS
            curves.append(cross_validate(training, design, penalty, lambdas, lambda _: None, stop_early=True))
        note_progress("Tuning the penalty", len(penalties), len(penalties))
        self.tables_["tuning"] = pd.concat(
            [
                pd.DataFrame({"alpha": alpha, "lambda": curve.lambdas, "deviance": curve.deviance})
                for alpha, curve in zip(alphas, curves, strict=True)
            ],
            ignore_index=True,
        )
        choice = int(np.argmin([curve.deviance.min() for curve in curves]))
        best = curves[choice].lambdas[[curves[choice].best]]
        fit = fit_tuned(replace(training, folds=[]), [penalties[choice]], "Fitting all samples", lambdas=best)
        self.chosen_ = {"alpha": float(alphas[choice]), "lambda": fit.solution.strength}
        model = LinearModel.of_design(fit.coefficients, np.arange(training.X.shape[1]), NO_PAIRS)
        return model, fit.path.group_norms(fit.solution)


def sparse_group_penalty(
    training: Training, modules: Sequence[np.ndarray], weights: Sequence[np.ndarray], alpha: float
) -> Penalty:
    targets = training.loss.targets
    l1 = alpha * np.concatenate([np.tile(part, len(targets)) for part in weights])
    return joined(grouped(modules, targets, 1 - alpha)._replace(l1=l1), separable(training.covariate_columns, targets))


@dataclass(repr=False, eq=False, kw_only=True)
class ModuleLassoClassifier(ClassModuleClassifier):
    """The relatives of RAMRSGL, whose groups are each class's WGCNA modules.

    Parameters
    ----------
    variant
        "l1-mr" is the lasso, with no modules. "mrgl" is the group lasso. "mrsgl" is the sparse group lasso.
        "amrsgl" (Li, Wang, Song and Xiao 2018) also weights genes by conditional mutual information.
        Only the last two use `alpha`.
    """

    variant: Literal["l1-mr", "mrgl", "mrsgl", "amrsgl"] = "amrsgl"

    def _learn(self, cohort: Cohort) -> LinearModel:
        training = cohort.training
        if self.variant == "l1-mr" or not cohort.genes:
            lasso = elastic_net(training, 1.0, np.ones(training.n_genes))
            return self._fit_best(training, [lasso], [1.0])[0]
        genes = training.X[:, : training.n_genes]
        sets = self._class_modules(cohort, genes, coexpression_modules)
        if self.variant == "amrsgl":
            bins = equal_width_bins(genes)
            # Seeded by the members, so that neither the names of the classes nor their order matters.
            weights = [
                information_weights(bins[at], np.random.default_rng([training.seed, at[0]])) for at in sets.members
            ]
        else:
            weights = [np.ones(len(members)) for members in sets.members]
        alphas = [0.0] if self.variant == "mrgl" else np.atleast_1d(self.alpha).tolist()
        return self._fit_modules(cohort, training, sets, weights, alphas)
