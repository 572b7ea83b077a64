"""scikit-learn's classifiers as baselines, with the preprocessing and inner folds of every other method."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

import msgspec
import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import clone
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import ParameterGrid
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import has_fit_parameter

from pathsieve.domain.columns import as_table
from pathsieve.domain.coverage import check_missing, check_scale
from pathsieve.estimators.classifier import SignatureClassifier
from pathsieve.estimators.parameters import UNCHECKED
from pathsieve.numerics.balance import balanced_weights, rose_sample
from pathsieve.numerics.threads import map_on_threads, single_threaded_blas
from pathsieve.numerics.training import Training

Model = Literal["svm", "lda", "random-forest", "knn", "naive-bayes", "mlp", "bagging", "boosting", "logistic"]


@dataclass(frozen=True)
class _Rbf:
    """libsvm's own kernel, but by matrix products: many times faster on thousands of genes."""

    gamma: float

    def __call__(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return rbf_kernel(first, second, self.gamma)


def _model_and_grid(model: Model, training: Training) -> tuple[Any, Any]:
    """Each grid starts at its smoothest setting."""
    seed, n_columns = training.seed, training.X.shape[1]
    n_rows = min(np.count_nonzero(train) for train, _ in training.folds)
    # With more genes than samples, the components hold all of the rows and spare a genes x genes covariance.
    components = KernelPCA(eigen_solver="dense") if n_columns > n_rows else "passthrough"
    lda = Pipeline([("pca", components), ("lda", LinearDiscriminantAnalysis(solver="lsqr"))])
    return {
        "svm": (SVC(break_ties=True), {"kernel": [_Rbf(0.1 / n_columns), _Rbf(1 / n_columns)], "C": [1, 10, 100]}),
        "lda": (lda, {"lda__shrinkage": [0.9, 0.5, 0.1]}),
        "random-forest": (RandomForestClassifier(200, random_state=seed), {"min_samples_leaf": [3, 1]}),
        "knn": (KNeighborsClassifier(), {"n_neighbors": [k for k in (15, 9, 5, 3, 1) if k <= n_rows]}),
        "naive-bayes": (GaussianNB(), {"var_smoothing": [0.1, 1e-3, 1e-9]}),
        "mlp": (
            MLPClassifier(32, learning_rate_init=0.01, tol=1e-3, max_iter=1000, random_state=seed),
            {"alpha": [1, 0.01]},
        ),
        "bagging": (BaggingClassifier(n_estimators=50, random_state=seed), {"max_samples": [0.5, 1.0]}),
        "boosting": (GradientBoostingClassifier(max_features="sqrt", random_state=seed), {"max_depth": [1, 3]}),
        "logistic": (LogisticRegression(max_iter=1000), {"C": [0.001, 0.01, 0.1, 1, 10]}),
    }[model]


@dataclass(repr=False, eq=False, kw_only=True)
class BaselineClassifier(SignatureClassifier):
    """A scikit-learn classifier, tuned over a small grid. It has no signature: it can be compared, but not saved.

    The setting with the fewest held-out errors wins; of those, the one with the least Brier score.
    Covariates enter as further standardised columns. `top_genes` gives the variance filter that the papers use.

    Attributes
    ----------
    model_, chosen_
        The fitted scikit-learn model, and its tuned parameters.
    """

    model: Model = "svm"
    cv: Any = field(default=3, metadata=UNCHECKED)

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self.predict_proba(X)
        return self._classes.call(probabilities).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> np.ndarray:
        table = self._new_table(X)
        return self._probabilities(self._scores(self.model_, self._variables(table)), self._temperature)

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Self:
        with single_threaded_blas():
            cohort = self._prepare(X, y, sample_weight, groups)
            training, self._preprocessing = cohort.training, cohort.preprocessing
            self._classes = msgspec.structs.replace(self._outcome(training.loss), balanced=self.balance != "none")
            self._scaler = StandardScaler().fit(training.X)
            model, grid = _model_and_grid(self.model, training)
            # A model that takes no weights is balanced only in how its class is called.
            self._learns_balanced = self.balance == "rose" or (
                self.balance == "weights" and has_fit_parameter(model, "sample_weight")
            )
            settings = list(ParameterGrid(grid))
            results = [self._cross_validate(clone(model).set_params(**setting), training) for setting in settings]
            (_, _, self._temperature), self.chosen_ = min(zip(results, settings, strict=True), key=lambda r: r[0][:2])
            self.model_ = self._fit_rows(model.set_params(**self.chosen_), training, None)
        return self

    def _cross_validate(self, model: Any, training: Training) -> tuple[float, float, float]:
        """The held-out error rate and Brier score, and the temperature that turns an SVM's margins into logits."""

        def held_out(fold: int) -> np.ndarray:
            fitted, test = self._fit_rows(model, training, fold), training.folds[fold].test
            scores = np.full((test.sum(), len(self.classes_)), -np.inf)
            scores[:, fitted.classes_] = self._scores(fitted, training.X[test])
            return scores

        scores = np.vstack(map_on_threads(held_out, range(len(training.folds)), self.n_jobs))
        rows = training.held_out_rows
        y, weights = training.loss.outcome[rows], training.scoring_weights[rows]
        temperature = _best_temperature(scores, y, weights) if self.model == "svm" else 1.0
        probabilities = self._probabilities(scores, temperature)
        errors = self._classes.call(probabilities) != np.array(self._classes.labels)[y]
        brier = np.square(probabilities - np.eye(len(self.classes_))[y]).sum(axis=1)
        return round(np.average(errors, weights=weights), 12), np.average(brier, weights=weights), temperature

    def _fit_rows(self, model: Any, training: Training, fold: int | None) -> Any:
        rows, options = training.rows(fold), {}
        X, y = training.X[rows], training.loss.outcome[rows]
        if self.balance == "rose":
            X, y = rose_sample(X, y, np.ones(len(y)), training.n_genes, training.rng(fold))
        elif self._learns_balanced:
            weights = balanced_weights(y, np.ones(len(y)))
            options["sample_weight"] = weights / weights.mean()
        return clone(model).fit(self._scaler.transform(X), y, **options)

    def _scores(self, model: Any, X: np.ndarray) -> np.ndarray:
        """Samples x classes: log probabilities, or an SVM's margins."""
        X = self._scaler.transform(X)
        if self.model != "svm":
            return np.log(np.maximum(model.predict_proba(X), 1e-300))
        margins = model.decision_function(X)
        return margins if margins.ndim == 2 else np.column_stack([np.zeros(len(X)), margins])

    def _probabilities(self, scores: np.ndarray, temperature: float) -> np.ndarray:
        return softmax(scores / temperature + (np.log(self._classes.shares) if self._learns_balanced else 0), axis=1)

    def _variables(self, X: pd.DataFrame | pd.Series) -> np.ndarray:
        preprocessing, genes = self._preprocessing, self._preprocessing.genes
        table = as_table(X, preprocessing.required_genes)
        expression = preprocessing.expression(table)
        check_missing(expression, genes.names, np.ones(len(expression)) / max(len(expression), 1), table)
        check_scale(expression, genes, table.index, preprocessing.normalization.uses_ranks)
        return preprocessing.standardise(expression, table).T


def _best_temperature(margins: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """Unlike a sigmoid for each class, one temperature never changes which class the SVM calls."""

    def loss(log_temperature: float) -> float:
        observed = log_softmax(margins / np.exp(log_temperature), axis=1)[np.arange(len(y)), y]
        return -np.maximum(observed, -30) @ weights

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 5), method="bounded").x))
