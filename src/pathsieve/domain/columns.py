"""Take named columns of a samples x genes table as numbers."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pathsieve.domain.gene_ids import match_genes
from pathsieve.messages import InputError, examples, note_excluded

MOST_CELLS = 1_000_000_000


def as_table(
    X: pd.DataFrame | pd.Series | ArrayLike, genes: Sequence[str] = (), clinical: Collection[str] = ()
) -> pd.DataFrame:
    """X with distinct text labels on its columns. A Series is one sample; an array's columns are "0", "1", ...

    A column that holds one of `genes` under another id takes that gene's name, unless it is `clinical`.
    """
    if is_anndata(X):
        X = _with_observations(X, clinical)
    table = X.to_frame().T.infer_objects() if isinstance(X, pd.Series) else pd.DataFrame(X, copy=False)
    table = table.copy(deep=False)
    table.columns = table.columns.astype(str)
    if not table.columns.is_unique:
        twice = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"More than one column has the same name: {examples(twice)}.")
    return table if pd.Index(genes).isin(table.columns).all() else _renamed_to(table, genes, clinical)


def is_anndata(X: object) -> bool:
    """Told by its attributes, as anndata is optional and slow to import."""
    return hasattr(type(X), "obs_names") and hasattr(type(X), "var_names")


def anndata_frame(data: Any, layer: str | None = None) -> pd.DataFrame:
    """The samples x genes of an AnnData object, dense."""
    if data.X is None if layer is None else layer not in data.layers:
        problem = "no X" if layer is None else f"no layer {layer!r}"
        raise InputError(f"The AnnData has {problem}. Its layers are: {examples(data.layers, 20) or 'none'}.")
    require_size("The AnnData", *data.shape)
    return data.to_df(layer)


def require_size(what: object, n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MOST_CELLS:
        raise InputError(
            f"{what} has {n_rows:,} x {n_columns:,} values, which need {8e-9 * n_rows * n_columns:,.0f} GB. "
            f"The limit is {MOST_CELLS:,} values."
        )


def average_repeats(by_gene: pd.DataFrame) -> pd.DataFrame:
    """The one rule for a gene on several rows: their mean within each sample, which no other sample affects."""
    repeats = by_gene.index.duplicated(keep=False)
    if not repeats.any():
        return by_gene
    means = by_gene[repeats].groupby(level=0, sort=False).mean()
    note_excluded("gene", means.index, "listed more than once (averaged within each sample)")
    first = ~by_gene.index.duplicated()
    values, genes = by_gene.to_numpy(dtype=float)[first], by_gene.index[first]
    values[genes.get_indexer(means.index)] = means.to_numpy()
    return pd.DataFrame(values, genes, by_gene.columns, copy=False)


def _with_observations(data: Any, clinical: Collection[str]) -> pd.DataFrame:
    table = average_repeats(anndata_frame(data).T).T
    return table.assign(**{name: data.obs[name] for name in clinical if name in data.obs})


def _renamed_to(table: pd.DataFrame, genes: Sequence[str], clinical: Collection[str]) -> pd.DataFrame:
    names, wanted = table.columns.difference(list(clinical), sort=False).tolist(), set(genes)
    matches = match_genes(genes, names)
    claims = Counter(at for positions in matches.values() for at in positions)
    new_names = {
        names[at]: gene
        for gene, positions in matches.items()
        for at in positions
        if names[at] not in wanted and claims[at] == 1
    }
    if not new_names:
        return table
    note_excluded("gene", (f"{old} as {new}" for old, new in new_names.items()), "matched through the id table")
    by_gene = pd.DataFrame(numbers_of(table, list(new_names)), list(new_names.values()), table.index, copy=False)
    return pd.concat([table.drop(columns=list(new_names)), average_repeats(by_gene).T], axis=1)


def numbers_of(table: pd.DataFrame, names: list[str] | pd.Index) -> np.ndarray:
    """A fresh array with one row for each name. Missing cells and absent columns are NaN."""
    chosen = table if names is table.columns else table.reindex(columns=names)
    try:
        values = np.ascontiguousarray(chosen.to_numpy(dtype=float, na_value=np.nan, copy=True).T)
        wrong = np.isinf(values)
    except (TypeError, ValueError):
        values = chosen.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float, na_value=np.nan).T.copy()
        wrong = ~np.isfinite(values) & chosen.notna().to_numpy().T
    if wrong.any():
        column, row = np.argwhere(wrong)[0]
        raise InputError(
            f"{names[column]!r} of sample {str(table.index[row])!r} is {str(chosen.iat[row, column])!r}, "
            "which is not a finite number."
        )
    return values
