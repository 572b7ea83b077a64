"""What every estimator shares: preparing the training rows, and predicting through a Signature."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from pathsieve.domain.columns import as_table, is_anndata
from pathsieve.domain.covariates import learn_covariate, require_columns
from pathsieve.domain.gene_ids import match_genes
from pathsieve.domain.gene_sets import IndexedSets
from pathsieve.domain.links import Classes, Survival
from pathsieve.domain.normalization import Normalize
from pathsieve.domain.preprocessing import GeneFilter, learn_preprocessing
from pathsieve.domain.sample_record import SampleRecord
from pathsieve.domain.signature import Signature, Term
from pathsieve.estimators.cohort import Cohort, LinearModel
from pathsieve.estimators.folds import count_units, given_splits, stratified_splits
from pathsieve.estimators.inputs import Rows, line_up, refuse_outcome_as_covariate, refuse_outcome_as_gene
from pathsieve.estimators.parameters import UNCHECKED, Count, check_parameters, check_seed, plain_value
from pathsieve.estimators.pathways import pathway_table
from pathsieve.messages import InputError, examples, logger, note_excluded, warn
from pathsieve.numerics.design import NO_PAIRS
from pathsieve.numerics.elastic_net import covariates_only
from pathsieve.numerics.losses import Loss
from pathsieve.numerics.threads import single_threaded_blas
from pathsieve.numerics.training import Fold, Training
from pathsieve.version import __version__

FEWEST_PER_CLASS = 3


@dataclass(repr=False, eq=False, kw_only=True)
class SignatureEstimator(BaseEstimator):
    """The parameters of every method.

    Parameters
    ----------
    covariates
        Columns of X that are clinical variables, numbers or categories. They are never penalised.
    normalize
        The transform of the genes. "auto" takes log-CPM of counts and log2 of other unlogged values.
        "rank" and "quantile" use only the order of the genes within a sample, which carries across platforms.
    platform
        The genes that the model's future samples will have: a list, or a table of such samples.
    integrative_filter
        Drop the half of the genes whose correlations differ most between X and the table `platform`.
        No outcome is used, but the model is then suited to that cohort.
    candidate_genes
        Only these may enter the model. Unlike with `platform`, the others still serve the normalisation.
    top_genes
        Keep only this many genes, those most variable in the training rows.
    cv
        Inner cross-validation: a number of stratified folds (fewer if a class is smaller), a splitter, or splits.
    random_state
        Seeds everything random in a fit.
    n_jobs
        Threads. They never change the result.

    Attributes
    ----------
    signature_, pathways_, tables_
        The model; the evidence for each set; and any further tables of the method, by name.
    chosen_
        What tuning chose, by name.
    eligible_genes_
        The genes that passed the filters.
    """

    covariates: Sequence[str] | None = None
    normalize: Normalize = "auto"
    platform: Any = field(default=None, metadata=UNCHECKED)
    integrative_filter: bool = False
    candidate_genes: Collection[object] | None = field(default=None, metadata=UNCHECKED)
    top_genes: Count | None = None
    cv: Any = field(default=10, metadata=UNCHECKED)
    random_state: int | np.random.RandomState | None = field(default=0, metadata=UNCHECKED)
    n_jobs: int | None = None

    _is_survival: ClassVar[bool]
    _why_empty: ClassVar[str] = "No gene was selected: in cross-validation, none improved on the model without genes."

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from X (samples x genes). Samples that share a value of `groups` stay in one inner fold."""
        return self._fit(X, y, None, groups)

    def predict(self, X: Any) -> np.ndarray:
        table = self._new_table(X)
        return self.signature_.predict(table)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _learn(self, cohort: Cohort) -> LinearModel:
        raise NotImplementedError

    def _loss_and_strata(self, rows: Rows) -> tuple[Loss, np.ndarray]:
        """Check the outcome. Return its loss, and the labels on which folds are stratified."""
        raise NotImplementedError

    def _outcome(self, loss: Loss) -> Classes | Survival:
        raise NotImplementedError

    def _finish(self, signature: Signature, cohort: Cohort, variables: np.ndarray) -> Signature:
        """Complete the link, given the signature's variables x training samples."""
        raise NotImplementedError

    def clinical_columns(self) -> list[str]:
        """The columns of X that are not genes."""
        return self._covariate_names()

    def _covariate_names(self) -> list[str]:
        return list(dict.fromkeys([*(self.covariates or []), *filter(None, [self._subtype()])]))

    def _subtype(self) -> str | None:
        return getattr(self, "subtype", None)

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Self:
        with single_threaded_blas():
            cohort = self._prepare(X, y, sample_weight, groups)
            signature = self._signature(self._learn(cohort), cohort, self._outcome(cohort.training.loss))
            clinical_only = self._clinical_only(cohort) if cohort.genes and signature.covariates else None
        selected = self.pathways_[self.pathways_["selected"] & self.pathways_["signature_genes"].map(bool)]
        settings = {
            name: plain_value(value) for name, value in self.get_params().items() if name not in ("n_jobs", "cv")
        }
        table = cohort.rows.table
        self.signature_ = msgspec.structs.replace(
            signature,
            provenance={
                "pathsieve": __version__,
                "estimator": type(self).__name__,
                "parameters": settings,
                "chosen": {name: plain_value(value) for name, value in self.chosen_.items()},
                "n_samples": len(table),
            },
            pathways=dict(zip(selected["pathway"], map(list, selected["signature_genes"]), strict=True)),
            training_samples=SampleRecord.of(table.index, signature.preprocessing.expression(table)),
            clinical_only=clinical_only,
        )
        if cohort.genes and not self.signature_.genes:
            warn(self._why_empty)
        return self

    def _prepare(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Cohort:
        check_parameters(self)
        table, subtype = self._training_table(X), self._subtype()
        require_columns(table, self.clinical_columns())
        rows = line_up(table, y, sample_weight, groups, self._is_survival, subtype)
        loss, strata = self._loss_and_strata(rows)
        refuse_outcome_as_covariate(rows, self._covariate_names())
        if self._is_named:
            refuse_outcome_as_gene(rows)
        seed = self._seed()
        folds = self._folds(rows, strata, seed)
        genes, gene_filter = self._genes_and_filter(table)
        covariates = [learn_covariate(rows.table[name], name == subtype) for name in self._covariate_names()]
        preprocessing, variables = learn_preprocessing(
            rows.table, genes, covariates, self.normalize, gene_filter, rows.weights
        )
        in_use = self.eligible_genes_ = preprocessing.genes.names
        if genes and not in_use:
            raise InputError(
                f"No {'gene' if self.candidate_genes is None else 'candidate gene'} varies among the samples."
            )
        self.pathways_ = pathway_table(IndexedSets([], []), np.empty(0), in_use, NO_PAIRS)
        self.tables_: dict[str, pd.DataFrame] = {}
        self.chosen_: dict[str, Any] = {}
        training = Training(variables.T, len(in_use), loss, folds, seed, getattr(self, "balance", "none"), self.n_jobs)
        return Cohort(training, self._outcome(loss).targets, preprocessing, rows)

    def _genes_and_filter(self, table: pd.DataFrame) -> tuple[list[str], GeneFilter]:
        genes = sorted(set(table.columns.tolist()).difference(self.clinical_columns()))
        is_cohort = isinstance(self.platform, pd.DataFrame)
        if self.integrative_filter and not (is_cohort and len(self.platform) > 2):
            raise InputError("The integrative filter needs platform to be an expression matrix of 3 samples or more.")
        target = None
        if self.platform is not None and genes:
            if not pd.api.types.is_list_like(self.platform):
                raise InputError(f"platform must be a list of genes or a table of samples, not {self.platform!r}.")
            target = as_table(
                self.platform if is_cohort else pd.DataFrame(columns=list(dict.fromkeys(self.platform))), genes
            )
            measured = pd.Index(genes).isin(target.columns)
            if not measured.any():
                raise InputError(
                    f"The platform names {examples(target.columns, 3)}; the data name {examples(genes, 3)}."
                )
            note_excluded("gene", np.compress(~measured, genes), "left out (not on the target platform)")
            genes = np.compress(measured, genes).tolist()
        return genes, GeneFilter(self._candidates(genes), target if self.integrative_filter else None, self.top_genes)

    def _candidates(self, genes: list[str]) -> list[str] | None:
        if self.candidate_genes is None:
            return None
        if not pd.api.types.is_list_like(self.candidate_genes):
            raise InputError(f"candidate_genes must be a list of genes, not {self.candidate_genes!r}.")
        matches = match_genes(sorted(set(map(str, self.candidate_genes))), genes)
        return [genes[at] for found in matches.values() for at in found]

    def _clinical_only(self, cohort: Cohort) -> Signature:
        training = cohort.training
        model = LinearModel.of_design(covariates_only(training), training.covariate_columns, NO_PAIRS)
        outcome = self._outcome(training.loss)
        if isinstance(outcome, Classes):  # Whatever the method's link, this is a multinomial fit.
            outcome = msgspec.structs.replace(outcome, link="softmax")
        return self._signature(model, cohort, outcome)

    def _training_table(self, X: Any) -> pd.DataFrame:
        self._is_named = isinstance(X, pd.DataFrame) or is_anndata(X)
        # scikit-learn's own checks are slow on 20,000 columns, and refuse clinical variables that are text.
        X = X if self._is_named else validate_data(self, X, dtype=float, ensure_all_finite="allow-nan")
        table = as_table(X, clinical=self.clinical_columns())
        self.n_features_in_, self._columns = table.shape[1], table.columns
        if self._is_named:
            self.feature_names_in_ = np.asarray(table.columns, dtype=object)
        return table

    def _new_table(self, X: Any) -> pd.DataFrame | pd.Series:
        """Named columns are matched by name; others must come in the training order."""
        check_is_fitted(self, "chosen_")
        X = as_table(X, clinical=self.clinical_columns()) if is_anndata(X) else X
        if self._is_named and isinstance(X, pd.DataFrame | pd.Series):
            return X
        values = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        return pd.DataFrame(values, columns=self._columns, copy=False)

    def _seed(self) -> int:
        if not isinstance(self.random_state, np.random.RandomState | None):
            check_seed(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def _folds(self, rows: Rows, strata: np.ndarray, seed: int) -> list[Fold]:
        positions = np.arange(len(strata))
        if isinstance(self.cv, int | np.integer):
            if self.cv < 2:
                raise InputError(f"cv must be at least 2, not {self.cv}.")
            n_folds = min(int(self.cv), count_units(strata, rows.groups).min())
            if n_folds < self.cv:
                logger.info("Tuning on %d folds rather than %d, as one outcome has no more samples", n_folds, self.cv)
            splits = stratified_splits(strata, rows.groups, n_folds, seed)
        else:
            splits = list(given_splits(self.cv, strata, rows.groups))
            if not hasattr(self.cv, "split"):  # Listed splits count all the rows that were given.
                positions = np.flatnonzero(rows.used)
        return [Fold(np.isin(positions, train), np.isin(positions, test)) for train, test in splits]

    def _signature(self, model: LinearModel, cohort: Cohort, outcome: Classes | Survival) -> Signature:
        training, names = cohort.training, [*cohort.preprocessing.variables, None]
        terms = [
            Term(names[gene], names[partner], tuple(coefficients))
            for (gene, partner), coefficients in zip(model.terms.tolist(), model.coefficients.T.tolist(), strict=True)
        ]
        used = np.intersect1d(model.terms, np.arange(training.n_genes))
        signature = Signature(
            outcome=outcome,
            intercepts=model.intercepts.tolist(),
            terms=terms,
            preprocessing=cohort.preprocessing.of_genes(used),
        )
        return self._finish(signature, cohort, training.of_genes(used).X.T)
