"""pathsieve enrich and pathsieve overlap. Each imports its work only when it runs, so that --help is quick."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def enrich(model: Path, expression: Path, *, gene_sets: str) -> None:
    """Test which gene sets are over-represented in a signature, as TSV on standard output.

    Parameters
    ----------
    model
        A model.json written by fit.
    expression
        The training matrix. Its genes are the background.
    gene_sets
        A file, or hallmark, reactome, go-cc or go-bp.
    """
    import pathsieve as ps

    _print(ps.over_representation(ps.load(model), gene_sets, ps.read_expression(expression)))


def overlap(first: Path, second: Path, expression: Path | None = None, *, gene_sets: str | None = None) -> None:
    """Count the genes and pathways that two signatures share, as TSV on standard output.

    Parameters
    ----------
    first
        A model.json written by fit.
    second
        Another.
    expression
        The training matrix. Its genes are the background for a p-value.
    gene_sets
        Compare the over-represented sets of this collection, rather than the selected ones. Needs EXPRESSION.
    """
    import pathsieve as ps

    background = None if expression is None else ps.read_expression(expression)
    _print(ps.signature_overlap(ps.load(first), ps.load(second), gene_sets, background))


def _print(table: "pd.DataFrame") -> None:
    from pathsieve.io.tables import format_table

    sys.stdout.write(format_table(table))
