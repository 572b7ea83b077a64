"""Sieve: pathways, single genes, pairs and ridge in one model, each only as far as the data support it."""

from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar

import msgspec
import numpy as np
import pandas as pd

from pathsieve.domain.gene_sets import IndexedSets
from pathsieve.estimators.base import SignatureEstimator
from pathsieve.estimators.classifier import SignatureClassifier
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.parameters import UNCHECKED, Count
from pathsieve.estimators.pathways import pathway_table
from pathsieve.estimators.priors import GeneSetsLike, NetworkLike, as_network, index_sets
from pathsieve.estimators.survival import SignatureSurvival
from pathsieve.messages import logger, note_progress
from pathsieve.numerics.design import NO_PAIRS
from pathsieve.numerics.elastic_net import covariates_only
from pathsieve.numerics.global_test import global_test
from pathsieve.numerics.sieve_search import Candidate, Point, Search
from pathsieve.numerics.sieve_terms import Structure, TermSpace
from pathsieve.numerics.tuning import DECISIVE_DEVIANCE

REWEIGHTING_SCALES = (0.3, 0.1, 0.1, 0.1)
NET_RATIOS = (0.5, 0.1)
DIFFUSE_LEVEL = 0.025
UNPROVEN_GENES = 10
ENOUGH_OF_THE_GAIN = 0.95

_STAGE = "Sieving"


@dataclass(repr=False, eq=False, kw_only=True)
class _Sieve(SignatureEstimator):
    gene_sets: GeneSetsLike | None = field(default=None, metadata=UNCHECKED)
    network: NetworkLike | None = field(default=None, metadata=UNCHECKED)
    subtype: str | None = None
    max_genes: Count | None = None
    pairs: bool = True
    rounds: Annotated[int, msgspec.Meta(ge=0, le=len(REWEIGHTING_SCALES))] = len(REWEIGHTING_SCALES)
    ridge: bool = True

    _uses_every_gene: ClassVar[bool] = True

    def _learn(self, cohort: Cohort) -> LinearModel:
        training = cohort.training
        if not cohort.genes:
            return LinearModel.of_design(covariates_only(training), training.covariate_columns, NO_PAIRS)
        sets = self._sets(cohort)
        search = Search(self._term_space(cohort, sets))
        diffuse_p = _test_for_diffuse_signal(cohort)
        sparse = self._best_sparse_model(search)
        parts = self._weigh_against_ridge(search, sparse, diffuse_p <= DIFFUSE_LEVEL)
        note_progress(_STAGE, 1, 1)
        model = LinearModel.mean([_model(search.space, part) for part in parts])
        self._describe(cohort, sets, search, parts, model, diffuse_p)
        return model

    def _sets(self, cohort: Cohort) -> IndexedSets:
        """Those of two genes or more. Every gene is on offer alone in any case."""
        if self.gene_sets is None:
            return IndexedSets([], [])
        sets = index_sets(self.gene_sets, cohort, "singletons")
        kept = [at for at, members in enumerate(sets.members) if len(members) > 1]
        return IndexedSets([sets.names[at] for at in kept], [sets.members[at] for at in kept])

    def _term_space(self, cohort: Cohort, sets: IndexedSets) -> TermSpace:
        edges, degrees = NO_PAIRS, None
        if self.network is not None:
            network = as_network(self.network)
            edges, degrees = network.index(cohort.genes), network.degrees(cohort.genes)
        return TermSpace(cohort.training, sets.members, edges, degrees, list(cohort.subtype_columns.values()))

    def _best_sparse_model(self, search: Search) -> Point:
        """Add each kind of term in turn, and then reweight, for as long as the score gains."""
        space, cap = search.space, self.max_genes or np.inf
        on_offer = {
            "pathways": len(space.sets) > 0,
            "network": space.degrees is not None,
            "subtypes": len(space.subtype_columns) > 1,
            "pairs": self.pairs and space.n_genes > 1,
        }
        additions = [name for name, is_offered in on_offer.items() if is_offered]
        n_steps = 2 * (1 + len(additions)) + self.rounds + len(NET_RATIOS) + 1

        def tune(structure: Structure, parent: Candidate | None = None, scale: float | None = None) -> Point:
            note_progress(_STAGE, len(search.tried), n_steps)
            return search.tune(structure, parent, scale).best(cap)

        def reweight(point: Point) -> Point:
            candidate = point.candidate
            if candidate.rounds == self.rounds or not len(candidate.folds[None].active):
                return point
            return _better(point, tune(candidate.structure, candidate, REWEIGHTING_SCALES[candidate.rounds]))

        # A kind of term may pay only once reweighting has thinned out its false members.
        best = reweight(tune(Structure()))
        for name in additions:
            structure = best.candidate.structure._replace(**{name: True})
            best = _better(best, reweight(tune(structure, best.candidate)))
        while best.candidate.rounds and (further := reweight(best)) is not best:
            best = further
        return _better(best, *(tune(Structure(ratio)) for ratio in NET_RATIOS if self.ridge))

    def _weigh_against_ridge(self, search: Search, sparse: Point, is_diffuse: bool) -> list[Point]:
        """The models to average."""
        n_genes, cap, luck = search.space.n_genes, self.max_genes or np.inf, search.selection_luck(sparse)
        if not is_diffuse:
            if sparse.score > luck:
                return [sparse]
            small = (point for candidate in search.tried for point in candidate.points(min(cap, UNPROVEN_GENES)))
            return [max(small, key=lambda point: point.gain)]
        by_subtype = (False, True) if len(search.space.subtype_columns) > 1 else (False,)
        if not self.ridge or cap < n_genes or (len(by_subtype) == 1 and _breadth_clearly_costs(search)):
            return [sparse]
        ridges = (search.tune(Structure(0.0, subtypes=is_specific)).best(cap) for is_specific in by_subtype)
        ridge = max(ridges, key=lambda point: point.gain)
        if sparse.gain - luck >= max(ENOUGH_OF_THE_GAIN * ridge.gain, 0.0):
            return [sparse]
        blended = search.blended_deviance(sparse.candidate, ridge.candidate)
        return [sparse, ridge] if sparse.n_genes and blended < ridge.deviance else [ridge]

    def _describe(
        self,
        cohort: Cohort,
        sets: IndexedSets,
        search: Search,
        parts: list[Point],
        model: LinearModel,
        diffuse_p: float,
    ) -> None:
        leading, n_genes = parts[0].candidate, len(cohort.genes)
        strength = search.space.set_strengths(leading.structure, leading.path, parts[0].solution)
        is_gene = (model.terms[:, 0] < n_genes) & (model.terms[:, 1] < 0)
        weight = np.bincount(model.terms[is_gene, 0], np.abs(model.coefficients[:, is_gene]).sum(axis=0), n_genes)
        shares = [weight[members].sum() / (weight.sum() or 1.0) for members in sets.members]
        self.pathways_ = pathway_table(sets, strength, cohort.genes, model.terms, weight_share=shares)
        names = [_name(part.candidate) for part in parts]
        self.chosen_ = {
            "model": names[0] if len(parts) == 1 else f"the mean of {names[1]} and {names[0]}",
            **leading.structure._asdict(),
            "rounds": leading.rounds,
            "lambda": parts[0].solution.strength,
            "ridge_share": sum(part.candidate.structure.is_ridge for part in parts) / len(parts),
            "diffuse_p": diffuse_p,
        }
        self.tables_["tuning"] = pd.concat(
            [
                pd.DataFrame({"candidate": _name(one), "lambda": one.lambdas, "deviance": one.deviance})
                for one in search.tried
            ],
            ignore_index=True,
        )
        logger.info("Inner cross-validation chose %s", self.chosen_["model"])


def _test_for_diffuse_signal(cohort: Cohort) -> float:
    training = replace(cohort.training, balance="none")
    coefficients = covariates_only(training)
    eta = coefficients[:, :-1] @ training.X[:, training.covariate_columns].T + coefficients[:, -1:]
    genes = training.X[:, : training.n_genes].T.astype(np.float32)
    subtypes = training.X[:, list(cohort.subtype_columns.values())].T if len(cohort.subtype_columns) > 1 else None
    rng = np.random.default_rng([training.seed, 3])
    return global_test(genes, training.loss.residual(eta), cohort.rows.groups, rng, subtypes)


def _breadth_clearly_costs(search: Search) -> bool:
    """If so, ridge is further along a falling trend, and with thousands of samples it is the slowest candidate."""
    narrow, broad = (candidate.gains.max() for candidate in search.tried[-len(NET_RATIOS) :])
    return bool(narrow - broad > DECISIVE_DEVIANCE)


def _better(*points: Point) -> Point:
    return max(points, key=lambda point: point.score)


def _model(space: TermSpace, point: Point) -> LinearModel:
    coefficients = space.spread_means(point.candidate.path.coefficients(point.solution))
    pairs = space.gene_first(point.candidate.products)
    return LinearModel.of_design(coefficients, np.arange(coefficients.shape[1] - 1 - len(pairs)), pairs)


def _name(candidate: Candidate) -> str:
    structure = candidate.structure
    if structure.is_ridge:
        return "ridge with subtype-specific effects" if structure.subtypes else "ridge"
    if structure.l1_ratio < 1:
        return f"an elastic net (l1_ratio {structure.l1_ratio})"
    kinds = ["pathways", "network weights", "subtype-specific effects", "pairs"]
    offered = " + ".join(["genes", *(kind for kind, is_on in zip(kinds, structure[1:], strict=True) if is_on)])
    return offered + (f", reweighted {candidate.rounds}x" if candidate.rounds else "")


@dataclass(repr=False, eq=False, kw_only=True)
class SieveClassifier(_Sieve, SignatureClassifier):
    """One joint model of single genes, pathways and gene pairs, sparse or broad as the data support.

    Inner cross-validation adds each kind of term, and rounds of reweighting, only where they gain. The sparse
    model then has to stand up to ridge: where the signal is diffuse the result is ridge, or the mean of the two.
    With no evidence of any signal it has at most 10 genes.

    Parameters
    ----------
    gene_sets
        A mapping from set name to genes, a file, or the name of a bundled collection. Genes in no set still enter.
    network
        A Network, an edge list or its file. Its edges are searched as pairs, and its hubs may be penalised less.
    subtype
        A column of X. Each gene may have an effect in one subtype, on top of the shared one.
    max_genes
        The most genes that the signature may use.
    pairs, rounds, ridge
        Whether to search gene pairs; the most rounds of reweighting; whether to consider ridge and elastic nets.

    Attributes
    ----------
    chosen_
        What cross-validation chose; `chosen_["model"]` says it in words.
    """


@dataclass(repr=False, eq=False, kw_only=True)
class SieveSurvival(_Sieve, SignatureSurvival):
    """Sieve for Cox's model. The parameters and attributes are those of `SieveClassifier`."""
