"""Logistic models on screened genes and the edges of their network: MLR-HomoNet and LR-HeteNet (Chen 2022)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from pathsieve.estimators.classifier import SignatureClassifier
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.grids import Positives
from pathsieve.messages import note_progress
from pathsieve.numerics.elastic_net import elastic_net
from pathsieve.numerics.losses import class_loss
from pathsieve.numerics.neighbourhoods import select_edges
from pathsieve.numerics.screened import Screened
from pathsieve.numerics.threads import map_on_threads
from pathsieve.numerics.training import Training
from pathsieve.numerics.tuning import walk_folds
from pathsieve.numerics.xi import XiScreen

MOST_NETWORK_GENES = 2000

_GeneCount = Annotated[int, msgspec.Meta(ge=1, le=MOST_NETWORK_GENES)]
_GeneCounts = Literal["published"] | _GeneCount | Annotated[Sequence[_GeneCount], msgspec.Meta(min_length=1)]
_LAMBDAS = np.geomspace(10, 1e-4, 11)


class _Graph(NamedTuple):
    genes: np.ndarray
    edges: np.ndarray  # pairs of positions in `genes`


class _Part(NamedTuple):
    """One logistic model: its outcome, and the rows that its network is learned from."""

    target: str
    training: Training
    network_rows: np.ndarray


@dataclass(repr=False, eq=False, kw_only=True)
class _NetworkClassifier(SignatureClassifier):
    n_genes: _GeneCounts = (30, 100)
    main_effects: bool = True
    pair_weight: Positives = (1.0, 4.0)
    lambdas: Positives | None = None

    def _parts(self, cohort: Cohort) -> list[_Part]:
        raise NotImplementedError

    def _learn(self, cohort: Cohort) -> LinearModel:
        training, parts = cohort.training, self._parts(cohort)
        screen = XiScreen(training.X[:, : training.n_genes])
        n_genes, pair_weight, strength = self._tune(parts, screen)
        fitted = [self._terms(part, self._networks(part, screen, [n_genes], None)[0], pair_weight) for part in parts]
        edges = [
            (part.target, cohort.genes[a], cohort.genes[b])
            for part, terms in zip(parts, fitted, strict=True)
            for a, b in terms.genes[terms.pairs]
        ]
        self.network_ = self.tables_["network"] = pd.DataFrame(edges, columns=["target", "gene_a", "gene_b"])
        self.screened_genes_ = {
            part.target: [cohort.genes[at] for at in terms.genes] for part, terms in zip(parts, fitted, strict=True)
        }
        self.chosen_ = {"n_genes": n_genes, "pair_weight": pair_weight, "lambda": strength}
        models = [
            LinearModel.of_design(
                terms.coefficients(part.training, strength), np.r_[terms.genes, training.covariate_columns], terms.pairs
            )
            for part, terms in zip(parts, fitted, strict=True)
        ]
        return _one_for_each_target(models, training.loss.n_targets)

    def _tune(self, parts: list[_Part], screen: XiScreen) -> tuple[int | str, float, float]:
        """The classes share their settings: a small class has too few samples to choose its own."""
        counts = np.unique(self.n_genes).tolist()
        weights = np.unique(self.pair_weight)[::-1].astype(float).tolist() if self.main_effects else [1.0]
        lambdas = _LAMBDAS if self.lambdas is None else np.unique(self.lambdas).astype(float)[::-1].copy()
        settings = list(product(counts, weights, lambdas.tolist()))
        if len(settings) == 1:
            return settings[0]
        deviance = np.zeros((len(counts), len(weights), len(lambdas)))
        for number, part in enumerate(parts):
            note_progress("Tuning the network model", number, len(parts))
            folds = range(len(part.training.folds))
            networks = map_on_threads(partial(self._networks, part, screen, counts), folds, self.n_jobs)
            for at, weight_at in np.ndindex(deviance.shape[:2]):
                terms = [self._terms(part, of_fold[at], weights[weight_at]) for of_fold in networks]
                deviance[at, weight_at] += _held_out_deviance(part.training, terms, lambdas)
        note_progress("Tuning the network model", len(parts), len(parts))
        table = pd.DataFrame(settings, columns=["n_genes", "pair_weight", "lambda"]).assign(deviance=deviance.ravel())
        self.tables_["tuning"] = table[np.isfinite(table["deviance"])].reset_index(drop=True)
        return settings[np.argmin(deviance)]

    def _networks(self, part: _Part, screen: XiScreen, counts: Sequence[int | str], fold: int | None) -> list[_Graph]:
        """One for each count of genes, from the fold's training rows."""
        rows, graphs = part.training.rows(fold), []
        ranking = screen.ranking(part.training.loss.outcome, getattr(self, "ordered", False), rows)
        for count in counts:
            genes = np.sort(ranking[: published_count(part.network_rows.sum()) if isinstance(count, str) else count])
            graphs.append(_Graph(genes, select_edges(part.training.X[np.ix_(rows & part.network_rows, genes)])))
        return graphs

    def _terms(self, part: _Part, graph: _Graph, pair_weight: float) -> Screened:
        # Shrinking a column by w is the same as multiplying its ridge weight by w^2.
        factors = np.repeat(
            [1.0 if self.main_effects else np.inf, pair_weight**2], [len(graph.genes), len(graph.edges)]
        )
        return Screened(*graph, elastic_net(part.training.of_genes(graph.genes), 0.0, factors))


def _held_out_deviance(training: Training, terms: list[Screened], lambdas: np.ndarray) -> np.ndarray:
    """Each fold has its own terms. The deviance is infinite at lambdas that some fold did not reach."""
    reached, _ = walk_folds(
        training, lambda fold: terms[fold].path(training, fold), lambdas, lambda _: None, len(lambdas)
    )
    return np.r_[reached, np.full(len(lambdas) - len(reached), np.inf)]


def published_count(n_samples: int) -> int:
    return math.ceil(n_samples / math.log(n_samples))


def _one_for_each_target(models: list[LinearModel], n_targets: int) -> LinearModel:
    if len(models) == 1:
        return models[0]
    terms, coefficients, intercepts = LinearModel.stacked(models)
    if n_targets == 1:  # A signature has one log odds for two classes: the mean of the two models' estimates.
        return LinearModel(terms, np.diff(coefficients, axis=0) / 2, np.diff(intercepts) / 2)
    return LinearModel(terms, coefficients, intercepts)


@dataclass(repr=False, eq=False, kw_only=True)
class HomoNetClassifier(_NetworkClassifier):
    """One set of genes and one network for all classes.

    1. Keep the genes with the largest Chatterjee's xi.
    2. Join two of them where each is in the other's lasso regression, tuned by BIC.
    3. Fit a multinomial ridge regression to the genes and to the product along each edge.

    Tuning repeats all three steps in each fold. The published recipe is
    `n_genes="published", main_effects=False, ordered=True`, with `lambdas=1e-6` for its unpenalised fit.

    Parameters
    ----------
    n_genes
        How many to keep; "published" is n / ln n, rounded up. Of several values, cross-validation chooses one.
    main_effects
        Without them the model has only the edges.
    pair_weight
        How much more an edge is penalised than a gene. Of several values, cross-validation chooses one.
    lambdas
        The ridge strengths to try; by default from 10 to 0.0001. Any keeps the fit finite when classes separate.
    ordered
        Use xi for an ordered outcome, on the sorted class names. The genes then depend on those names.

    Attributes
    ----------
    network_
        The edges, as the table `target gene_a gene_b`. The target of the pooled network is "".
    screened_genes_
        The network's nodes, by target.
    """

    n_genes: _GeneCounts = (30, 100, 300)
    ordered: bool = False

    def _parts(self, cohort: Cohort) -> list[_Part]:
        return [_Part("", cohort.training, cohort.training.rows(None))]


@dataclass(repr=False, eq=False, kw_only=True)
class HeteNetClassifier(_NetworkClassifier):
    """For each class: its own genes, a network from its own samples, and a logistic model against the rest.

    The steps, parameters and attributes are those of `HomoNetClassifier`. `n_genes` counts each class's genes,
    and "published" takes n to be the size of the class.
    """

    _link = "one-vs-rest"

    def _parts(self, cohort: Cohort) -> list[_Part]:
        training, loss = cohort.training, cohort.training.loss
        return [
            _Part(str(label), replace(training, loss=class_loss(loss.outcome == k, 2, loss.weights)), loss.outcome == k)
            for k, label in enumerate(self.classes_)
        ]
