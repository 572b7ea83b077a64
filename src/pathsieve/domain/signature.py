"""The fitted model: the only code that predicts, and the content of a model file."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np
import pandas as pd

from pathsieve.atomic import write_atomically
from pathsieve.domain.columns import as_table
from pathsieve.domain.covariates import code_covariates
from pathsieve.domain.coverage import check_covariates, check_missing, check_scale
from pathsieve.domain.links import Classes, Survival, check_horizon
from pathsieve.domain.notebook import notebook_html
from pathsieve.domain.preprocessing import Preprocessing
from pathsieve.domain.sample_record import SampleRecord
from pathsieve.messages import InputError, counted

FORMAT = "pathsieve-signature"
FORMAT_VERSION = 1

_CELLS_AT_ONCE = 1_000_000

Samples: TypeAlias = pd.DataFrame | pd.Series | np.ndarray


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
    provenance: dict[str, Any] = {}
    pathways: dict[str, list[str]] = {}  # each selected set's genes in the signature
    training_samples: SampleRecord = SampleRecord()
    clinical_only: "Signature | None" = None  # the model of the covariates alone, on the same samples

    def __post_init__(self) -> None:
        if {len(self.intercepts), *(len(term.coefficients) for term in self.terms)} != {len(self.outcome.targets)}:
            raise ValueError("there must be one intercept, and one coefficient of each term, for each target")
        used = {name for term in self.terms for name in (term.gene, term.partner) if name is not None}
        variables = self.preprocessing.variables
        if len(set(variables)) < len(variables) or not set(self.genes) <= used <= set(variables):
            raise ValueError("the terms do not match the variables of the preprocessing")
        if self.clinical_only is not None and self.clinical_only.outcome.targets != self.outcome.targets:
            raise ValueError("the clinical-only model has another outcome")

    def __repr__(self) -> str:
        counts = f"{counted(len(self.genes), 'gene')}, {counted(len(self.pairs), 'pair')}"
        return f"<Signature for {', '.join(self.outcome.targets)}: {counts}>"

    def _repr_html_(self) -> str:
        terms = self.to_frame()
        largest = terms.loc[terms["coefficient"].abs().nlargest(20).index].fillna({"partner": ""})
        note = f"The largest {len(largest)} of {len(terms):,} coefficients; to_frame() has all."
        return notebook_html(repr(self)[1:-1], largest, note if len(largest) < len(terms) else "", index=False)

    @property
    def genes(self) -> list[str]:
        """The genes in use, alone or in a pair."""
        return list(self.preprocessing.genes.names)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The products of two genes."""
        genes = set(self.genes)
        return [(term.gene, str(term.partner)) for term in self.terms if term.partner in genes]

    @property
    def covariates(self) -> list[str]:
        return [covariate.name for covariate in self.preprocessing.covariates]

    @property
    def subtype(self) -> str | None:
        """The covariate between whose values a gene's effect may differ."""
        return next((covariate.name for covariate in self.preprocessing.covariates if covariate.is_subtype), None)

    @property
    def clinical_columns(self) -> list[str]:
        """The covariates, and any column that chooses the baseline hazard."""
        strata = self.outcome.strata if isinstance(self.outcome, Survival) else None
        return list(dict.fromkeys([*self.covariates, *filter(None, [strata])]))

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
        return eta[:, 0] if isinstance(self.outcome, Survival) else self.outcome.call(self.outcome.probabilities(eta))

    def predict_proba(self, X: Samples) -> np.ndarray:
        """Samples x classes, in the order of `outcome.labels`."""
        if isinstance(self.outcome, Survival):
            raise InputError("A survival model has no class probabilities; use predict.")
        return self.outcome.probabilities(self.linear_predictor(X))

    def predict_survival(self, X: Samples, horizon: float) -> np.ndarray:
        """The probability of outliving `horizon`, which is in the unit of the training times."""
        return self.predict_frame(X, horizon)["survival"].to_numpy()

    def predict_frame(self, X: Samples, horizon: float | None = None) -> pd.DataFrame:
        """For each sample, `predicted` and `p_<class>`; or `risk`, `risk_group` and, at a horizon, `survival`."""
        table, outcome = self.table_of(X), self.outcome
        eta, samples = self.linear_predictor(table), table.index.rename("sample")
        if isinstance(outcome, Classes):
            if horizon is not None:
                raise InputError("Only a survival model has a horizon.")
            probabilities = outcome.probabilities(eta)
            frame = pd.DataFrame(probabilities, index=samples, columns=[f"p_{label}" for label in outcome.labels])
            frame.insert(0, "predicted", outcome.call(probabilities))
            return frame
        frame = pd.DataFrame({"risk": eta[:, 0], "risk_group": outcome.risk_groups(eta[:, 0])}, index=samples)
        if (horizon := outcome.horizon if horizon is None else horizon) is not None:
            check_horizon(horizon, outcome.follow_up, outcome.time_unit)
            frame["survival"] = outcome.survival(eta[:, 0], table, horizon)
        return frame

    def explain(self, X: Samples) -> pd.DataFrame:
        """Each sample's contributions, against the training mean: `sample target kind name contribution`.

        Leaving out the kind "pathway", they add up to the linear predictor. A pathway's row regroups those of its
        genes, each of which is divided equally among the selected pathways that hold it.
        """
        from pathsieve.domain.explanation import explanation_table  # It needs SciPy, which scoring does not.

        table = self.table_of(X)
        contributions = self._term_values(self._variables(table).T)[:, None, :] * self._coefficients
        terms = [(term.gene, term.partner) for term in self.terms]
        return explanation_table(
            table.index, self.outcome.targets, self.intercepts, terms, contributions, self.genes, self.pathways
        )

    def missing_weight(self, X: Samples) -> float:
        """The share of the absolute coefficients that belongs to genes that X lacks."""
        return float(self._gene_weights[~pd.Index(self.genes).isin(self.table_of(X).columns)].sum())

    def rescaled_to(self, X: Samples) -> "Signature":
        """This model with each gene standardised within the cohort X, which must resemble the training cohort."""
        table = self.table_of(X)
        preprocessing = self.preprocessing.rescaled_to(table.drop(columns=self.clinical_columns, errors="ignore"))
        return msgspec.structs.replace(self, preprocessing=preprocessing)

    def table_of(self, X: Samples) -> pd.DataFrame:
        """X as a table that calls genes what the model calls them."""
        return as_table(X, self.required_genes, self.clinical_columns)

    def linear_predictor(self, X: Samples) -> np.ndarray:
        """Samples x targets."""
        with np.errstate(over="ignore", invalid="ignore"):
            eta = self.combine(self._variables(self.table_of(X)))
        if not np.isfinite(eta).all():  # Values are clipped, so only the model's own numbers can overflow.
            raise InputError("The model is damaged: its numbers are too large to give a finite score.")
        return eta

    def combine(self, variables: np.ndarray) -> np.ndarray:
        """The linear predictor, from the standardised variables x samples."""
        n_samples = variables.shape[1]
        eta = np.empty((n_samples, len(self.intercepts)))
        for rows in np.array_split(np.arange(n_samples), 1 + n_samples * len(self.terms) // _CELLS_AT_ONCE):
            values = self._term_values(variables.T[rows])
            for target, coefficients in enumerate(self._coefficients):
                # A matrix product would round differently for different batches.
                eta[rows, target] = (values * coefficients).sum(axis=1) + self.intercepts[target]
        return eta

    def _variables(self, table: pd.DataFrame) -> np.ndarray:
        expression = self.preprocessing.expression(table)
        check_missing(expression, self.genes, self._gene_weights, table)
        check_scale(expression, self.preprocessing.genes, table.index, self.preprocessing.normalization.uses_ranks)
        check_covariates(code_covariates(table, self.preprocessing.covariates), self.preprocessing.clinical)
        return self.preprocessing.standardise(expression, table)

    def _term_values(self, variables: np.ndarray) -> np.ndarray:
        """Samples x terms, from samples x variables."""
        padded = np.ascontiguousarray(np.column_stack([variables, np.ones(len(variables))]))
        return padded.take(self._factors[0], axis=1) * padded.take(self._factors[1], axis=1)

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self, enc_hook=np.generic.item), indent=1) + b"\n"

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
