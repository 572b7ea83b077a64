"""The fitted model: the only code that predicts, and the content of a model file."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import pandas as pd

from pathsieve.atomic import write_atomically
from pathsieve.domain.columns import as_table
from pathsieve.domain.coverage import check_missing, check_scale
from pathsieve.domain.preprocessing import Preprocessing
from pathsieve.messages import InputError, counted

FORMAT = "pathsieve-signature"
FORMAT_VERSION = 1

_CELLS_AT_ONCE = 1_000_000

Samples = pd.DataFrame | pd.Series | np.ndarray


class Classes(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag="classes", tag_field="kind"):
    """Two classes have one linear predictor, the log odds of the second. More have one each, and a softmax."""

    labels: Annotated[list[str | bool | int | float], msgspec.Meta(min_length=2)]
    shares: list[Annotated[float, msgspec.Meta(gt=0, le=1)]]
    balanced: bool = False  # Call the class as if all were equally common.

    def __post_init__(self) -> None:
        if not len(set(map(str, self.labels))) == len(self.labels) == len(self.shares):
            raise ValueError("there must be one share for each class, and no class twice")

    @property
    def targets(self) -> list[str]:
        return [str(label) for label in (self.labels[1:] if len(self.labels) == 2 else self.labels)]

    def probabilities(self, eta: np.ndarray) -> np.ndarray:
        logits = np.column_stack([np.zeros(len(eta)), eta]) if len(self.labels) == 2 else eta
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def call(self, probabilities: np.ndarray) -> np.ndarray:
        evidence = probabilities / self.shares if self.balanced else probabilities
        return np.array(self.labels)[evidence.argmax(axis=1)]


class Survival(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag="survival", tag_field="kind"):
    """One linear predictor: the log hazard ratio against the average training sample."""

    @property
    def targets(self) -> list[str]:
        return ["risk"]


class Term(msgspec.Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """A variable, or its product with a partner, and its coefficient for each target."""

    gene: str
    partner: str | None
    coefficients: tuple[float, ...]


class _Header(msgspec.Struct):
    format: str
    version: int


class Signature(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, dict=True):
    """Frozen preprocessing, terms and a link. Genes are matched by name, and each sample is scored alone."""

    format: str = FORMAT
    version: int = FORMAT_VERSION
    outcome: Classes | Survival
    intercepts: list[float]
    terms: list[Term]
    preprocessing: Preprocessing
    provenance: dict[str, Any]

    def __post_init__(self) -> None:
        if {len(self.intercepts), *(len(term.coefficients) for term in self.terms)} != {
            len(self.outcome.targets)
        }:
            raise ValueError("there must be one intercept, and one coefficient of each term, for each target")
        used = {name for term in self.terms for name in (term.gene, term.partner) if name is not None}
        variables = self.preprocessing.variables
        if len(set(variables)) < len(variables) or not set(self.genes) <= used <= set(variables):
            raise ValueError("the terms do not match the variables of the preprocessing")

    def __repr__(self) -> str:
        counts = f"{counted(len(self.genes), 'gene')}, {counted(len(self.pairs), 'pair')}"
        return f"<Signature for {', '.join(self.outcome.targets)}: {counts}>"

    @property
    def genes(self) -> list[str]:
        """The genes in use, alone or in a pair."""
        return list(self.preprocessing.genes.names)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(term.gene, term.partner) for term in self.terms if term.partner is not None]

    @property
    def covariates(self) -> list[str]:
        return [covariate.name for covariate in self.preprocessing.covariates]

    @property
    def required_genes(self) -> list[str]:
        """The genes that scoring reads: more than `genes` where a step looks at the whole sample."""
        return list(self.preprocessing.required_genes)

    def to_frame(self) -> pd.DataFrame:
        """The non-zero coefficients, largest first for each target. A gene's is per training standard deviation."""
        coefficients = self._coefficients
        target, term = np.nonzero(coefficients)
        order = np.lexsort((-np.abs(coefficients[target, term]), target))
        target, term = target[order], term[order]
        return pd.DataFrame(
            {
                "target": np.array(self.outcome.targets, dtype=object)[target],
                "gene": np.array([self.terms[at].gene for at in term], dtype=object),
                "partner": np.array([self.terms[at].partner for at in term], dtype=object),
                "coefficient": coefficients[target, term],
            }
        )

    def predict(self, X: Samples) -> np.ndarray:
        """The class of each sample or, for survival, its risk (higher is worse)."""
        eta = self.linear_predictor(X)
        return (
            eta[:, 0]
            if isinstance(self.outcome, Survival)
            else self.outcome.call(self.outcome.probabilities(eta))
        )

    def predict_proba(self, X: Samples) -> np.ndarray:
        """Samples x classes, in the order of `outcome.labels`."""
        if isinstance(self.outcome, Survival):
            raise InputError("A survival model has no class probabilities; use predict.")
        return self.outcome.probabilities(self.linear_predictor(X))

    def predict_frame(self, X: Samples) -> pd.DataFrame:
        """For each sample, `predicted` and `p_<class>`, or `risk`."""
        table = as_table(X)
        eta, samples = self.linear_predictor(table), table.index.rename("sample")
        if isinstance(self.outcome, Survival):
            return pd.DataFrame({"risk": eta[:, 0]}, index=samples)
        probabilities = self.outcome.probabilities(eta)
        frame = pd.DataFrame(
            probabilities, index=samples, columns=[f"p_{label}" for label in self.outcome.labels]
        )
        frame.insert(0, "predicted", self.outcome.call(probabilities))
        return frame

    def linear_predictor(self, X: Samples) -> np.ndarray:
        """Samples x targets."""
        table = as_table(X)
        expression = self.preprocessing.expression(table)
        check_missing(expression, self.genes, self._gene_weights, table)
        check_scale(expression, self.preprocessing.genes, table.index)
        variables = np.vstack(
            [self.preprocessing.standardise(expression, table), np.ones(len(table))]
        ).T.copy()
        left, right = self._factors
        eta = np.empty((len(table), len(self.intercepts)))
        for rows in np.array_split(np.arange(len(table)), 1 + len(table) * len(left) // _CELLS_AT_ONCE):
            values = variables[rows].take(left, axis=1) * variables[rows].take(right, axis=1)
            for target, coefficients in enumerate(self._coefficients):
                # A matrix product would round differently for different batches.
                eta[rows, target] = (values * coefficients).sum(axis=1) + self.intercepts[target]
        return eta

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"

    def save(self, path: str | PathLike[str]) -> None:
        write_atomically({Path(path): self.to_json()})

    @cached_property
    def _coefficients(self) -> np.ndarray:
        return np.array([term.coefficients for term in self.terms]).reshape(-1, len(self.intercepts)).T.copy()

    @cached_property
    def _factors(self) -> np.ndarray:
        """The two variables of each term. The one after the last is the constant 1."""
        position = {name: at for at, name in enumerate([*self.preprocessing.variables, None])}
        factors = [(position[term.gene], position[term.partner]) for term in self.terms]
        return np.array(factors, dtype=np.int64).reshape(-1, 2).T

    @cached_property
    def _gene_weights(self) -> np.ndarray:
        """Each gene's share of the absolute coefficients; the two genes of a pair take half each."""
        n_genes, (left, right) = len(self.genes), self._factors
        halves = np.abs(self._coefficients).sum(axis=0) / 2
        other = np.where(right < n_genes, right, left)
        weights = np.bincount(np.r_[left, other], np.r_[halves, halves], n_genes)[:n_genes]
        return weights / (weights.sum() or 1.0)


def load(path: str | PathLike[str]) -> Signature:
    """Open a model file. It is checked in full, and nothing in it is executed."""
    try:
        content = Path(path).read_bytes()
        header = msgspec.json.decode(content, type=_Header)
        if header.format == FORMAT and header.version == FORMAT_VERSION:
            return msgspec.json.decode(content, type=Signature)
    except OSError as error:
        raise InputError(f"Cannot read the model file {path}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a model file: {error}.") from None
    if header.format != FORMAT:
        raise InputError(f"{path} is not a pathsieve model file.")
    raise InputError(
        f"{path} has format version {header.version}, but this release reads up to {FORMAT_VERSION}. Upgrade pathsieve."
    )
