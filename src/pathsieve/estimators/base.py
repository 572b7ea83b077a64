"""What every estimator shares: preparing the training rows, and predicting through a Signature."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from pathsieve.domain.columns import as_table
from pathsieve.domain.covariates import level_names, require_columns
from pathsieve.domain.gene_sets import GeneSets, IndexedSets, UngroupedPolicy
from pathsieve.domain.normalization import Normalize
from pathsieve.domain.outcomes import as_survival
from pathsieve.domain.preprocessing import Preprocessing, learn_preprocessing
from pathsieve.domain.signature import Classes, Signature, Survival, Term
from pathsieve.estimators.folds import count_units, given_splits, stratified_splits
from pathsieve.estimators.inputs import Rows, line_up
from pathsieve.estimators.parameters import UNCHECKED, Count, check_parameters, plain_value
from pathsieve.io.gene_sets import read_gene_sets
from pathsieve.messages import InputError, counted, examples, logger, warn
from pathsieve.numerics.concordance import concordance
from pathsieve.numerics.losses import Loss, class_loss, cox_loss
from pathsieve.numerics.threads import single_threaded_blas
from pathsieve.numerics.tuning import Balance, Fold, Training
from pathsieve.version import __version__

GeneSetsLike = Mapping[str, Iterable[object]] | str | PathLike[str]

FEWEST_PER_CLASS = 3


class Cohort(NamedTuple):
    """The training rows after preprocessing, with the names that the numerics do without."""

    training: Training
    genes: list[str]
    targets: list[str]
    columns: pd.Index  # of X, as given


class LinearModel(NamedTuple):
    """Terms as pairs of training columns, -1 standing for no partner; coefficients are (targets, terms)."""

    terms: np.ndarray
    coefficients: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def of_design(cls, coefficients: np.ndarray, variables: np.ndarray, pairs: np.ndarray) -> "LinearModel":
        """From the coefficients of a design on the training columns `variables`, and `pairs` of positions in it."""
        terms = np.vstack([np.column_stack([variables, np.full(len(variables), -1)]), variables[pairs]])
        used = coefficients[:, :-1].any(axis=0)
        return cls(terms[used], coefficients[:, :-1][:, used], coefficients[:, -1])


def index_sets(gene_sets: GeneSetsLike, genes: list[str], ungrouped: UngroupedPolicy) -> IndexedSets:
    if isinstance(gene_sets, str | PathLike):
        gene_sets = read_gene_sets(gene_sets)
    if not isinstance(gene_sets, Mapping):
        raise InputError(
            "gene_sets must map set names to genes, or be a GMT file or the name of a collection."
        )
    return (gene_sets if isinstance(gene_sets, GeneSets) else GeneSets(gene_sets)).index(genes, ungrouped)


@dataclass(repr=False, eq=False, kw_only=True)
class SignatureEstimator(BaseEstimator):
    """The parameters of every method.

    Parameters
    ----------
    covariates
        Columns of X that are clinical variables, numbers or categories. They are never penalised.
    normalize
        The transform of the genes. "auto" takes log-CPM of counts and log2 of other unlogged values.
    top_genes
        Keep only this many genes, those most variable in the training rows.
    cv
        Inner cross-validation: a number of stratified folds (fewer if a class is smaller), a splitter, or splits.
    random_state
        Seeds everything random in a fit.
    n_jobs
        Threads. They never change the result.
    """

    covariates: Sequence[str] | None = None
    normalize: Normalize = "auto"
    top_genes: Count | None = None
    cv: Any = field(default=10, metadata=UNCHECKED)
    random_state: int | np.random.RandomState | None = field(default=0, metadata=UNCHECKED)
    n_jobs: int | None = None

    _is_survival: ClassVar[bool]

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

    def _finish(self, model: LinearModel, outcome: Any) -> tuple[LinearModel, Classes | Survival]:
        return model, outcome

    def clinical_columns(self) -> list[str]:
        """The columns of X that are not genes."""
        return list(dict.fromkeys(self.covariates or []))

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Self:
        check_parameters(self)
        rows = line_up(self._training_table(X), y, sample_weight, groups, self._is_survival)
        require_columns(rows.table, self.clinical_columns())
        loss, strata = self._loss_and_strata(rows)
        self._refuse_outcome_as_covariate(rows)
        genes = sorted(set(rows.table.columns.tolist()).difference(self.clinical_columns()))
        outcome, seed = self._outcome(loss), self._seed()
        folds = self._folds(rows, strata, seed)
        with single_threaded_blas():
            preprocessing, variables = learn_preprocessing(
                rows.table, genes, list(dict.fromkeys(self.covariates or [])), self.normalize, self.top_genes, rows.weights
            )  # fmt: skip
            in_use = preprocessing.genes.names
            if genes and not in_use:
                raise InputError("No gene varies among the samples.")
            training = Training(
                variables.T, len(in_use), loss, folds, seed, getattr(self, "balance", "none"), self.n_jobs
            )
            model = self._learn(Cohort(training, in_use, outcome.targets, rows.table.columns))
        self.signature_ = self._signature(*self._finish(model, outcome), preprocessing, rows)
        if genes and not self.signature_.genes:
            warn("No gene was selected: in cross-validation, none improved on the model without genes.")
        return self

    def _training_table(self, X: Any) -> pd.DataFrame:
        self._is_named = isinstance(X, pd.DataFrame)
        # scikit-learn's own checks are slow on 20,000 columns, and refuse clinical variables that are text.
        table = as_table(
            X if self._is_named else validate_data(self, X, dtype=float, ensure_all_finite="allow-nan")
        )
        self.n_features_in_, self._columns = table.shape[1], table.columns
        if self._is_named:
            self.feature_names_in_ = np.asarray(table.columns, dtype=object)
        return table

    def _new_table(self, X: Any) -> pd.DataFrame | pd.Series:
        """Named columns are matched by name; others must come in the training order."""
        check_is_fitted(self, "signature_")
        if self._is_named and isinstance(X, pd.DataFrame | pd.Series):
            return X
        values = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        return pd.DataFrame(values, columns=self._columns, copy=False)

    def _seed(self) -> int:
        try:
            return int(check_random_state(self.random_state).randint(2**31))
        except ValueError:
            raise InputError(
                f"The seed must be a whole number from 0 to 2^32 - 1, not {self.random_state!r}."
            ) from None

    def _folds(self, rows: Rows, strata: np.ndarray, seed: int) -> list[Fold]:
        positions = np.arange(len(strata))
        if isinstance(self.cv, int | np.integer):
            if self.cv < 2:
                raise InputError(f"cv must be at least 2, not {self.cv}.")
            n_folds = min(int(self.cv), count_units(strata, rows.groups).min())
            if n_folds < self.cv:
                logger.info(
                    "Tuning on %d folds rather than %d, as one outcome has no more samples", n_folds, self.cv
                )
            splits = stratified_splits(strata, rows.groups, n_folds, seed)
        else:
            splits = list(given_splits(self.cv, strata, rows.groups))
            if not hasattr(self.cv, "split"):  # Listed splits count all the rows that were given.
                positions = np.flatnonzero(rows.used)
        return [Fold(np.isin(positions, train), np.isin(positions, test)) for train, test in splits]

    def _refuse_outcome_as_covariate(self, rows: Rows) -> None:
        outcomes = [rows.y["time"], rows.y["event"]] if self._is_survival else [rows.y]
        for name in self.covariates or []:
            known = rows.table[name].notna().to_numpy()
            column = rows.table[name].to_numpy()[known]
            for outcome in (values[known] for values in outcomes):
                if len(set(outcome)) > 1 and _is_renaming(column, outcome):
                    raise InputError(
                        f"Covariate {name!r} is the outcome itself, so it cannot be a predictor."
                    )

    def _signature(
        self, model: LinearModel, outcome: Classes | Survival, preprocessing: Preprocessing, rows: Rows
    ) -> Signature:
        names = [*preprocessing.variables, None]
        terms = [
            Term(names[gene], names[partner], tuple(coefficients))
            for (gene, partner), coefficients in zip(
                model.terms.tolist(), model.coefficients.T.tolist(), strict=True
            )
        ]
        used = np.intersect1d(model.terms, np.arange(len(preprocessing.genes.names)))
        settings = {
            name: plain_value(value)
            for name, value in self.get_params().items()
            if name not in ("n_jobs", "cv")
        }
        return Signature(
            outcome=outcome,
            intercepts=model.intercepts.tolist(),
            terms=terms,
            preprocessing=preprocessing.of_genes(used),
            provenance={
                "pathsieve": __version__,
                "estimator": type(self).__name__,
                "parameters": settings,
                "n_samples": len(rows.y),
            },
        )


def _is_renaming(column: np.ndarray, outcome: np.ndarray) -> bool:
    """Whether the two split the samples alike. Where most values are unique, they must also be in proportion."""
    if not np.array_equal(pd.factorize(column)[0], pd.factorize(outcome)[0]):
        return False
    if len(set(outcome)) <= len(outcome) / 2:
        return True
    return (
        column.dtype.kind in "iuf"
        and outcome.dtype.kind == "f"
        and np.corrcoef(column, outcome)[0, 1] > 0.9999
    )


@dataclass(repr=False, eq=False, kw_only=True)
class SignatureClassifier(ClassifierMixin, SignatureEstimator):
    """An estimator of classes.

    Parameters
    ----------
    balance
        Give the classes equal say, by "weights" or by "rose" oversampling, inside each training fold.
        Probabilities are shifted back to the real class shares; the called class uses the unshifted ones.
    """

    balance: Balance = "none"

    _is_survival = False

    def predict(self, X: Any) -> np.ndarray:
        return super().predict(X).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> np.ndarray:
        table = self._new_table(X)
        return self.signature_.predict_proba(table)

    def _loss_and_strata(self, rows: Rows) -> tuple[Loss, np.ndarray]:
        self.classes_, classes = np.unique(rows.y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"The outcome has only one class, {examples(self.classes_)}.")
        counts, unit = count_units(classes, rows.groups), "sample" if rows.groups is None else "group"
        if small := [
            f"{str(self.classes_[k])!r} has {counted(counts[k], unit)}"
            for k in np.flatnonzero(counts < FEWEST_PER_CLASS)
        ]:
            raise InputError(
                f"Class {', '.join(small[:5])}{f' and {len(small) - 5} more are as small' if len(small) > 5 else ''}; "
                f"each class needs at least {FEWEST_PER_CLASS}. Leave out or merge the small classes."
            )
        return class_loss(classes, len(self.classes_), rows.weights), classes

    def _outcome(self, loss: Loss) -> Classes:
        return Classes(self.classes_.tolist(), np.bincount(loss.outcome, loss.weights).tolist())

    def _finish(self, model: LinearModel, outcome: Classes) -> tuple[LinearModel, Classes]:
        if self.balance == "none":
            return model, outcome
        shift = np.log(outcome.shares)
        shift = shift[1:] - shift[0] if len(shift) == 2 else shift
        # With no terms, the balanced probabilities are all equal and could not call a class.
        balanced = Classes(outcome.labels, outcome.shares, balanced=len(model.terms) > 0)
        return model._replace(intercepts=model.intercepts + shift), balanced


@dataclass(repr=False, eq=False, kw_only=True)
class SignatureSurvival(SignatureEstimator):
    """An estimator of risk, by Cox's model with Efron's ties. y comes from `pathsieve.survival`.

    Parameters
    ----------
    strata
        A column of X. Each of its values has its own baseline hazard.
    """

    strata: str | None = None

    _is_survival = True

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C."""
        outcome = as_survival(y)
        return concordance(outcome["time"], outcome["event"], self.predict(X))

    def clinical_columns(self) -> list[str]:
        return super().clinical_columns() + ([] if self.strata is None else [self.strata])

    def _loss_and_strata(self, rows: Rows) -> tuple[Loss, np.ndarray]:
        event = rows.y["event"].astype(np.int64)
        n_events = count_units(event, rows.groups)[1] if event.any() else 0
        if n_events < FEWEST_PER_CLASS:
            raise InputError(
                f"There {'is' if n_events == 1 else 'are'} {counted(n_events, 'event')}; at least {FEWEST_PER_CLASS} are needed."
            )
        strata = None
        if self.strata is not None:
            column = rows.table[self.strata]
            if column.isna().any():
                raise InputError(f"{self.strata!r} is missing for {examples(column.index[column.isna()])}.")
            strata = np.unique(level_names(column), return_inverse=True)[1]
        # A few censored samples are no reason for fewer folds.
        labels = event if count_units(event, rows.groups)[0] >= min(n_events, 10) else np.zeros_like(event)
        return cox_loss(rows.y["time"], event, strata, rows.weights), labels

    def _outcome(self, loss: Loss) -> Survival:
        return Survival()
