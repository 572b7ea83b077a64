"""What a report knows of the command that it describes."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pathsieve.domain.outcomes import is_survival
from pathsieve.estimators.inputs import Rows, line_up
from pathsieve.evaluation.contenders import shared_setting
from pathsieve.shell import option_words

_LINE = 120


class Run(NamedTuple):
    command: str
    options: Mapping[str, Any]  # as in run.toml
    X: pd.DataFrame  # the samples with an outcome: genes, then clinical variables
    y: pd.Series | np.ndarray
    groups: pd.Series | None
    excluded: pd.DataFrame  # kind, name, reason
    estimators: Mapping[str, Any]  # by method name; fitted only for `fit`
    warnings: Sequence[str]
    follow_up: np.ndarray | None  # times and events, where the classes were made from them

    @property
    def is_survival(self) -> bool:
        return is_survival(self.y)

    @property
    def outcome(self) -> str:
        if self.is_survival:
            return f"survival ({self.options['time']})"
        return self.options.get("outcome", "vital and tumour status")

    @property
    def genes(self) -> list[str]:
        """The columns of X that neither a method nor, in validate, --covariates takes for a clinical variable."""
        clinical = {name for estimator in self.estimators.values() for name in estimator.clinical_columns()}
        if not self.estimators:
            clinical = {name.strip() for name in self.options.get("covariates", "").split(",")}
        return [name for name in self.X.columns if name not in clinical]

    @property
    def subtype(self) -> str | None:
        return shared_setting(self.estimators, "subtype")

    def rows(self, subtype: str | None) -> Rows:
        """The samples that a model was given."""
        return line_up(self.X, self.y, None, self.groups, self.is_survival, subtype)

    def left_out(self, kind: str) -> pd.DataFrame:
        return self.excluded[(self.excluded["kind"] == kind) & self.excluded["reason"].str.startswith("left out")]

    def compare_command(self) -> str:
        """For a POSIX shell: the command that measures this fit's method, on its data and with its options."""
        options = dict(self.options)
        words = [shlex.quote(options.pop(name)) for name in ("expression", "samples")]
        method, out = options.pop("method"), Path(options.pop("out"), "compare")
        lines = ["pathsieve compare"]
        for word in [*words, *option_words({"methods": method, **options, "report": None, "out": out})]:
            lines[-1:] = [f"{lines[-1]} {word}"] if len(lines[-1] + word) < _LINE else [lines[-1], word]
        return " \\\n  ".join(lines)
