"""The options that say how to read a study. Importing this must stay cheap, for --help."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from pathsieve.cli.options import Repeatable, Switch

_READING = Parameter(group=Group("Reading"))
_Name = Annotated[str | None, _READING]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """What the files cannot say for themselves.

    Parameters
    ----------
    probes
        A GEO platform table or a .chip file, which gives each probe its gene.
    gene_column
        The column of EXPRESSION that names the genes, where it is not the first.
    expression_sheet
        The sheet of EXPRESSION, in a workbook that has several.
    layer
        The layer of an h5ad file to read in place of X.
    sample_column
        The column of SAMPLES that holds the ids. By default, the one that matches EXPRESSION best.
    sheet
        The sheet of SAMPLES, in a workbook that has several.
    """

    probes: Annotated[Path | None, _READING] = None
    gene_column: _Name = None
    expression_sheet: _Name = None
    layer: _Name = None
    sample_column: _Name = None
    sheet: _Name = None


@Parameter(name="*", group="Outcome")
@dataclass(frozen=True, kw_only=True)
class OutcomeOptions(ReadingOptions):
    """The outcome, and the samples to use.

    Parameters
    ----------
    outcome
        The column of SAMPLES that holds the classes.
    merge
        NEW=A,B makes one class of A and B. May be repeated.
    time
        The column of follow-up times. With A,B, a sample that has no A takes its B.
    event
        For survival, the column that tells an event (1, TRUE, Dead) from a censored time.
    event_value
        A,B: the values of --event or --vital-status that mean an event, where that is unclear.
    vital_status
        With --tumor-status, the columns that make the classes alive, dead_tumor_free and dead_with_tumor.
    tumor_status
        The column that says WITH TUMOR or TUMOR FREE.
    time_unit
        That of --time. A model stores it, so that it can be validated on a cohort in another unit.
    horizon
        The time, in the unit of --time, at which survival is predicted and scored, or --vital-status is taken.
    where
        COL=A,B keeps the samples with one of these values. May be repeated.
    group
        A column, such as the patient, whose samples must never be split between folds.
    all_samples
        Keep TCGA normals, metastases and repeats even for an outcome of the patient. A patient's stay in one fold.
    """

    outcome: str | None = None
    merge: Repeatable = ()
    time: str | None = None
    event: str | None = None
    event_value: str | None = None
    vital_status: str | None = None
    tumor_status: str | None = None
    time_unit: Literal["days", "months", "years"] | None = None
    horizon: float | None = None
    where: Repeatable = ()
    group: str | None = None
    all_samples: Switch = False
