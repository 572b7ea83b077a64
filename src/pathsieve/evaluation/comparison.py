"""Out-of-fold predictions and each fold's signature, and all that is derived from them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathsieve.domain.notebook import notebook_html
from pathsieve.domain.signature import Signature
from pathsieve.estimators.inputs import Rows
from pathsieve.evaluation.contenders import CLINICAL_ONLY, ELASTIC_NET, MAJORITY
from pathsieve.evaluation.fold_fit import Columns, FoldResult, Task
from pathsieve.evaluation.intervals import Replicates
from pathsieve.evaluation.nulls import empirical_p
from pathsieve.evaluation.scoring import Headline, Scorer
from pathsieve.evaluation.splits import Split, SplitPlan
from pathsieve.evaluation.stability import choices, jaccard_by_kind, stability_table
from pathsieve.evaluation.verdict import choose_headline, comparison_verdict, null_verdict, overview


class NullControl(NamedTuple):
    method: str
    kind: str
    scores: np.ndarray  # the headline metric of each refit


class Comparison:
    """The result of `pathsieve.compare`. Its tables are DataFrames."""

    def __init__(
        self,
        rows: Rows,
        splits: Sequence[Split],
        results: Mapping[str, Sequence[FoldResult]],
        scorer: Scorer,
        requested: Sequence[str],
        plan: SplitPlan,
    ) -> None:
        self.splits, self.scorer, self.requested = list(splits), scorer, list(requested)
        self.design = plan.describe(len(splits))
        self.null_controls: list[NullControl] = []
        # The splits that a method survived are no fair sample of the others.
        failures = {name: [fold.failure for fold in folds if fold.failure] for name, folds in results.items()}
        self.failures = {name: causes[0] for name, causes in failures.items() if causes}
        self._results = {name: folds for name, folds in results.items() if name not in self.failures}
        self._y, self._seed = rows.y, plan.seed
        self._clinical = rows.table[[name for name in [getattr(scorer, "strata", None)] if name]]
        self._units = np.arange(len(rows.y)) if rows.groups is None else rows.groups

    def __repr__(self) -> str:
        return f"{self.verdict}\n\n{self.summary.to_string()}"

    def _repr_html_(self) -> str:
        return notebook_html(self.verdict, self.summary, f"On held-out samples, by {self.design}, with 95% intervals.")

    @property
    def methods(self) -> list[str]:
        """Those that did not fail, baselines included."""
        return list(self._results)

    @property
    def verdict(self) -> str:
        """One line on whether any method beats chance and the baselines, and on its null controls."""
        best, sentence = comparison_verdict(self._replicates, self.headline, self.requested)
        failed = f" Failed: {', '.join(self.failures)}." if self.failures else ""
        return sentence + null_verdict(self.nulls[self.nulls["method"] == best]) + failed

    @cached_property
    def headline(self) -> Headline:
        return choose_headline(self._replicates, self.scorer)

    @property
    def summary(self) -> pd.DataFrame:
        """The main metrics as text, one row for each method."""
        return overview(self.metrics)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """`method metric mean low high`: the mean over splits, with its 95% interval."""
        rows = [(name, self.headline.metric, np.nan, np.nan, np.nan) for name in self.failures]
        for name, signatures in self.signatures.items():
            rows += [(name, metric, value, np.nan, np.nan) for metric, value in jaccard_by_kind(signatures).items()]
        table = self._replicates.metric_table()
        table = pd.DataFrame([*table.itertuples(index=False), *rows], columns=table.columns)
        order = {name: at for at, name in enumerate([*self.methods, *self.failures])}
        return table.sort_values("method", key=lambda names: names.map(order), kind="stable", ignore_index=True)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """`method baseline metric difference low high p`: each method minus each later one, paired by split."""
        ordered = sorted(self.methods, key=lambda name: (name == MAJORITY, name == CLINICAL_ONLY, name == ELASTIC_NET))
        return self._replicates.difference_table(
            (name, baseline) for at, name in enumerate(ordered) for baseline in ordered[at + 1 :]
        )

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Every held-out prediction, beside the truth."""
        return self._stacked(held_out=True)

    @cached_property
    def training_predictions(self) -> pd.DataFrame:
        """Those of each split's own training rows. They show overfitting, and are no measure of performance."""
        return self._stacked(held_out=False)

    @cached_property
    def signatures(self) -> dict[str, list[Signature]]:
        """For each method that has them, the signature of each split."""
        fitted = {name: [fold.signature for fold in folds if fold.signature] for name, folds in self._results.items()}
        return {name: signatures for name, signatures in fitted.items() if signatures}

    @cached_property
    def stability(self) -> pd.DataFrame:
        """`method kind name frequency fits key`, for genes, pairs and pathways. Key ones are in 90% of the fits."""
        return stability_table(self.signatures)

    def key_genes(self, method: str) -> list[str]:
        table = self.stability
        return table["name"][(table["method"] == method) & (table["kind"] == "gene") & table["key"]].tolist()

    @property
    def nulls(self) -> pd.DataFrame:
        """`method null metric observed null_mean refits p`."""
        rows = []
        for method, kind, scores in self.null_controls:
            observed, scored = self._replicates.metric(method, self.headline.metric).mean, scores[~np.isnan(scores)]
            mean = scored.mean() if len(scored) else np.nan
            rows.append(
                (method, kind, self.headline.metric, observed, mean, len(scored), empirical_p(observed, scores))
            )
        return pd.DataFrame(rows, columns=["method", "null", "metric", "observed", "null_mean", "refits", "p"])

    @cached_property
    def notes(self) -> pd.DataFrame:
        """`method metric note`: failures, warnings from the fits, and why a metric is missing."""
        rows = [(name, "", f"Failed: {cause}") for name, cause in self.failures.items()]
        for name, folds in self._results.items():
            counts = Counter(warning for fold in folds for warning in fold.warnings)
            rows += [(name, "", f"In {count} of {len(folds)} splits: {text}") for text, count in counts.items()]
        return pd.DataFrame(rows + self._replicates.reasons(), columns=["method", "metric", "note"])

    def null_score(self, refit: Sequence[tuple[Task, FoldResult]]) -> float:
        """The headline metric of one null refit of every split."""
        if any(result.failure for _, result in refit):
            return np.nan
        frames = (self._with_truth(result.held_out, task.test, task.outcome_order) for task, result in refit)
        return float(pd.Series([self.scorer.score(frame).values[self.headline.metric] for frame in frames]).mean())

    def _with_truth(self, columns: Columns, rows: np.ndarray, order: np.ndarray | None = None) -> pd.DataFrame:
        truth = self.scorer.truth(self._y[rows if order is None else order[rows]], self._clinical.iloc[rows])
        return pd.concat([truth, pd.DataFrame(columns)], axis=1)

    def _frames(self, method: str, held_out: bool = True) -> list[pd.DataFrame]:
        return [
            self._with_truth(fold.held_out, test) if held_out else self._with_truth(fold.training, train)
            for fold, (train, test) in zip(self._results[method], self.splits, strict=True)
        ]

    def _stacked(self, held_out: bool) -> pd.DataFrame:
        frames = {
            (method, number): frame
            for method in self.methods
            for number, frame in enumerate(self._frames(method, held_out), start=1)
        }
        return pd.concat(frames, names=["method", "split"]).reset_index(["method", "split"]).reset_index(drop=True)

    @cached_property
    def _replicates(self) -> Replicates:
        frames = {method: self._frames(method) for method in self.methods}
        tested = self._units[np.concatenate([test for _, test in self.splits])]
        if len(self.splits) == 1:
            only = {method: own[0] for method, own in frames.items()}
            replicates = Replicates.of_bootstrap(only, self.scorer, tested, self._seed)
        else:
            scores = {method: list(map(self.scorer.score, own)) for method, own in frames.items()}
            ratio = float(np.mean([len(test) / len(train) for train, test in self.splits]))
            replicates = Replicates(scores, ratio, len(set(tested)))
        for method, signatures in self.signatures.items():
            for signature, (values, _) in zip(signatures, replicates.scores[method], strict=False):
                values.update({f"{kind}s": len(names) for kind, names in choices(signature).items()})
        return replicates
