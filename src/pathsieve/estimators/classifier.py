"""What every estimator of classes shares."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import msgspec
import numpy as np
from sklearn.base import ClassifierMixin

from pathsieve.domain.links import Classes
from pathsieve.domain.signature import Signature
from pathsieve.estimators.base import FEWEST_PER_CLASS, SignatureEstimator
from pathsieve.estimators.cohort import Cohort
from pathsieve.estimators.folds import count_units
from pathsieve.estimators.inputs import Rows, by_sample_id, sample_ids
from pathsieve.messages import InputError, counted, examples
from pathsieve.numerics.losses import Loss, class_loss
from pathsieve.numerics.training import Balance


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
    _link: ClassVar[Literal["softmax", "one-vs-rest"]] = "softmax"

    def predict(self, X: Any) -> np.ndarray:
        return super().predict(X).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> np.ndarray:
        table = self._new_table(X)
        return self.signature_.predict_proba(table)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        y, sample_weight = (by_sample_id(values, sample_ids(X)) for values in (y, sample_weight))
        return super().score(X, y, sample_weight)

    def _loss_and_strata(self, rows: Rows) -> tuple[Loss, np.ndarray]:
        self.classes_, classes = np.unique(rows.y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"The outcome has only one class, {examples(self.classes_)}.")
        counts, unit = count_units(classes, rows.groups), "sample" if rows.groups is None else "group"
        if small := [
            f"{str(self.classes_[k])!r} has {counted(n, unit)}" for k, n in enumerate(counts) if n < FEWEST_PER_CLASS
        ]:
            more = f" and {len(small) - 5} more are as small" if len(small) > 5 else ""
            raise InputError(
                f"Class {', '.join(small[:5])}{more}; each class needs at least {FEWEST_PER_CLASS}. "
                "Leave out or merge the small classes."
            )
        return class_loss(classes, len(self.classes_), rows.weights), classes

    def _outcome(self, loss: Loss) -> Classes:
        shares = np.bincount(loss.outcome, loss.weights).tolist()
        return Classes(self.classes_.tolist(), shares, link=self._link)

    def _finish(self, signature: Signature, cohort: Cohort, variables: np.ndarray) -> Signature:
        outcome = signature.outcome
        if self.balance == "none" or not isinstance(outcome, Classes):
            return signature
        shares = np.array(outcome.shares)
        if len(shares) == 2:
            shift = np.log(shares[1:] / shares[0])
        else:
            shift = np.log(shares if outcome.link == "softmax" else (len(shares) - 1) * shares / (1 - shares))
        # With no terms, the balanced probabilities are all equal and could not call a class.
        outcome = msgspec.structs.replace(outcome, balanced=len(signature.terms) > 0)
        return msgspec.structs.replace(signature, outcome=outcome, intercepts=(signature.intercepts + shift).tolist())
