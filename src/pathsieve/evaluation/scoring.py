"""Score a table of predictions against the truth that it carries."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathsieve.evaluation import class_metrics, survival_metrics
from pathsieve.evaluation.class_metrics import Scores

LOWER_IS_BETTER = class_metrics.LOWER_IS_BETTER | survival_metrics.LOWER_IS_BETTER


class Headline(NamedTuple):
    """The metric on which a verdict rests."""

    metric: str
    title: str
    chance: float


@dataclass(frozen=True)
class ClassScorer:
    """Reads the columns `truth`, `predicted` and, if they are there, `p_<class>`."""

    labels: list[str]

    @property
    def probability_columns(self) -> list[str]:
        return [f"p_{label}" for label in self.labels]

    @property
    def headlines(self) -> list[Headline]:
        """In order of preference. The AUC sees a signal that is too weak to change the calls of a rare class."""
        return [
            Headline("auc", "AUC", 0.5),
            Headline("balanced_accuracy", "balanced accuracy", 1 / len(self.labels)),
        ]

    def truth(self, y: np.ndarray, table: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"sample": table.index, "truth": y})

    def positions(self, classes: pd.Series) -> np.ndarray:
        return pd.Index(self.labels).get_indexer(classes.astype(str))

    def probabilities(self, predictions: pd.DataFrame) -> np.ndarray | None:
        values = predictions.reindex(columns=self.probability_columns).to_numpy(dtype=float)
        return None if np.isnan(values).all() else values

    def score(self, predictions: pd.DataFrame) -> Scores:
        truth, called = self.positions(predictions["truth"]), self.positions(predictions["predicted"])
        return class_metrics.class_scores(truth, called, self.probabilities(predictions), self.labels)


@dataclass(frozen=True)
class SurvivalScorer:
    """Reads the columns `time`, `event`, `risk` and, if they are there, `survival` and `stratum`."""

    cohort: np.ndarray  # Censoring is estimated from all the samples; no model sees that estimate.
    horizon: float | None
    strata: str | None  # Pooling would credit a model with the gap between subtypes.

    @property
    def headlines(self) -> list[Headline]:
        return [Headline("c_index", "C-index", 0.5)]

    def truth(self, y: np.ndarray, table: pd.DataFrame) -> pd.DataFrame:
        truth = pd.DataFrame({"sample": table.index, "time": y["time"], "event": y["event"].astype(int)})
        return truth if self.strata is None else truth.assign(stratum=table[self.strata].to_numpy())

    def score(self, predictions: pd.DataFrame) -> Scores:
        column = {name: values.to_numpy() for name, values in predictions.items() if name != "sample"}
        return survival_metrics.survival_scores(
            column["time"],
            column["event"],
            column["risk"],
            horizon=self.horizon,
            survival=column.get("survival"),
            reference=(self.cohort["time"], self.cohort["event"]),
            strata=column.get("stratum"),
        )


Scorer = ClassScorer | SurvivalScorer
