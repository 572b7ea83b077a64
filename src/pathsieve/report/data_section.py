"""The samples, genes and gene sets that went in, and all that was left out."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathsieve import plot
from pathsieve.domain.covariates import level_names
from pathsieve.domain.gene_sets import GeneSets
from pathsieve.estimators.inputs import Rows
from pathsieve.messages import counted, examples
from pathsieve.report.page import Page, Panel, Part
from pathsieve.report.run import Run


class Step(NamedTuple):
    number: int
    text: str
    is_loss: bool = False


def add_data(
    page: Page,
    run: Run,
    rows: Rows,
    subtype: str | None,
    genes: list[Step],
    used: tuple[int, str],
    coverage: Part = lambda page: None,
) -> None:
    """`genes` is their flow, and `used` the number of samples at the end of theirs, with what became of them."""
    lost = losses(run, "sample")
    samples = [Step(used[0] + sum(step.number for step in lost), "named in the files"), *lost, Step(*used)]
    caption = "excluded.tsv names each one that was left out."
    page.section(
        "Data",
        lambda page: page.add("flow", "Samples and genes", caption, {"Samples": samples, "Genes": genes}),
        partial(_outcomes, run, rows, subtype),
        partial(_follow_up, run, rows, subtype),
        coverage,
        partial(_repairs, run),
    )


def losses(run: Run, kind: str) -> list[Step]:
    sizes = run.left_out(kind).groupby("reason", sort=False).size()
    return [Step(size, reason, is_loss=True) for reason, size in sizes.items()]


def add_coverage(sets: GeneSets | None, genes: Sequence[str], page: Page) -> None:
    if sets is None:
        return
    found = sets.positions(genes)
    rows = [(name, len(members), min(len(found[name]), len(members))) for name, members in sets.items()]
    table = pd.DataFrame(rows, columns=["pathway", "listed", "measured"])
    caption = (
        f"How much of each set is among the {counted(len(genes), 'gene')} in use. {(table['measured'] > 0).sum():,} "
        f"of the {counted(len(table), 'set')} hold one or more, and together they cover "
        f"{len(set().union(*found.values())):,}."
    )
    page.figure("coverage", "Gene-set coverage", caption, [Panel(plot.coverage, table)])


def outcome_groups(rows: Rows, subtype: str | None) -> np.ndarray:
    """Each sample's class or, for survival, whether it had an event."""
    groups = np.where(rows.y["event"], "event", "censored") if rows.y.dtype.names else rows.y.astype(str)
    return groups if subtype is None else level_names(rows.table[subtype]) + ": " + groups.astype(object)


def outcome_counts(rows: Rows, subtype: str | None = None) -> pd.DataFrame:
    names, sizes = np.unique(outcome_groups(rows, subtype), return_counts=True)
    return pd.DataFrame({"group": names, "samples": sizes})


def _outcomes(run: Run, rows: Rows, subtype: str | None, page: Page) -> None:
    caption = "A censored sample had no event while it was followed." if run.is_survival else "Samples in each class."
    table = outcome_counts(rows, subtype)
    page.figure("outcomes", "Events" if run.is_survival else "Classes", caption, [Panel(plot.counts, table)])


def _follow_up(run: Run, rows: Rows, subtype: str | None, page: Page) -> None:
    caption = "Kaplan-Meier curves of the cohort itself, with 95% bands. No model is involved."
    if run.is_survival:
        times, grouping = rows.y, subtype
        groups = np.full(len(rows.y), "all") if subtype is None else level_names(rows.table[subtype])
    elif run.follow_up is not None:
        times, grouping, groups = run.follow_up[rows.used], "class", rows.y
        caption += " The classes were made from the vital status, so the curves are bound to differ."
    else:
        return
    table = plot.kaplan_meier_table(times["time"], times["event"], groups)
    page.figure(
        "survival",
        "Survival" if grouping is None else f"Survival by {grouping}",
        caption,
        [Panel(partial(plot.kaplan_meier, time_unit=run.options.get("time-unit")), table)],
    )


def _repairs(run: Run, page: Page) -> None:
    others = run.excluded.drop(run.left_out("sample").index.union(run.left_out("gene").index))
    rows = [
        (kind, reason, len(own), examples(own["name"], 3))
        for (kind, reason), own in others.groupby(["kind", "reason"], sort=False)
    ]
    table = pd.DataFrame(rows, columns=["what", "how", "number", "such as"])
    page.table("Other exclusions and repairs", "excluded.tsv lists them all.", table)
