"""pathsieve inspect."""

import logging
import shlex
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from pathsieve.cli.candidates import Candidate, candidate_outcomes
from pathsieve.cli.study import read_matrix_with
from pathsieve.cli.study_options import ReadingOptions
from pathsieve.domain.gene_ids import kinds_of_id
from pathsieve.domain.gene_sets import GeneSets
from pathsieve.domain.normalization import learn_normalization
from pathsieve.domain.sample_ids import barcode, is_primary_tumour, join_samples, patients
from pathsieve.io.expression import Matrix
from pathsieve.io.gene_sets import read_gene_sets
from pathsieve.io.samples import SampleFile
from pathsieve.io.text import Format
from pathsieve.messages import InputError, counted, examples, logger, quietly
from pathsieve.shell import option_words

_MOST_CANDIDATES = 25
_DEFAULT_SETS = "hallmark"
_USEFUL_COVERAGE = 0.05
_UNITS = {
    "log-cpm": "counts; a fit takes log2 counts per million",
    "log2": "unlogged abundances or intensities; a fit takes log2(value + 1)",
    "none": "logged or standardised; a fit uses them as they are",
}


class _Repairs(logging.Filter):
    """Takes the notes of what was left out or repaired from standard error, to be printed with the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.notes: list[str] = []

    def filter(self, record: logging.LogRecord) -> bool:
        if is_repair := hasattr(record, "excluded"):
            self.notes.append(record.getMessage())
        return not is_repair


def run_inspect(expression: Path, samples: Path | None, gene_sets: str | None, reading: ReadingOptions) -> None:
    logger.addFilter(repairs := _Repairs())
    try:
        sets = read_gene_sets(gene_sets or _DEFAULT_SETS)
        file = None if samples is None else SampleFile(samples, reading.sheet)
        matrix = read_matrix_with(expression, reading, file.possible_ids() if file else ())
        _print(f"Expression: {expression}", _describe_matrix(matrix))
        coverage, are_useful = _describe_sets(sets, matrix.X.columns.tolist())
        _print(f"Gene sets: {gene_sets or _DEFAULT_SETS}", coverage)
        file, candidates = file or _own_samples(expression, matrix), []
        if file is not None:
            whole = file.indexed(matrix.X.index.tolist(), reading.sample_column)
            _, table = join_samples(matrix.X.iloc[:, :0], whole)
            _print(f"Samples: {file.path}", _describe_samples(file, whole, table, len(matrix.X)))
            candidates = candidate_outcomes(table, file.path)
    finally:
        logger.removeFilter(repairs)
    _print("Repairs and exclusions", repairs.notes or ["none"])
    if file is not None:
        _print("Candidate outcomes", _describe_candidates(candidates))
    options = {**asdict(reading), "gene_sets": (gene_sets or _DEFAULT_SETS) if are_useful else None}
    if file is None or not candidates:
        print("To fit a signature, put in a sample table and its outcome:")
        print(_fit_command(expression, file.path if file else Path("SAMPLES"), {"outcome": "COLUMN", **options}))
    else:
        print("To fit a signature of the first candidate:")
        print(_fit_command(expression, file.path, {**asdict(candidates[0].options), **options}))


def _print(heading: str, lines: list[str]) -> None:
    print(heading, *(f"  {line}" for line in lines), "", sep="\n")


def _own_samples(expression: Path, matrix: Matrix) -> SampleFile | None:
    try:
        return SampleFile(expression) if matrix.format in (Format.GEO_SERIES, Format.GCT, Format.H5AD) else None
    except InputError:  # These formats need not describe their samples.
        return None


def _describe_matrix(matrix: Matrix) -> list[str]:
    X, values = matrix.X, matrix.X.to_numpy()
    kinds = kinds_of_id(X.columns.tolist()).most_common()
    with quietly():
        method = learn_normalization(values.T, "auto").method
    least, most = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    units = _UNITS[method]
    if method == "none" and least < 0 and most > 30:
        units = "unlogged, with negative values (z-scores or intensities); a fit uses them as they are"
    return [
        f"Format: {matrix.format}",
        f"Orientation: {counted(X.shape[1], 'gene')} in {'rows' if matrix.genes_in_rows else 'columns'}, "
        f"{counted(len(X), 'sample')} in {'columns' if matrix.genes_in_rows else 'rows'}",
        f"Sample ids: {examples(X.index, 3)}",
        f"Gene ids: {examples(X.columns, 3)}",
        f"Id type: {'; '.join(f'{count:,} {kind}' for kind, count in kinds)}",
        f"Values: {least:.4g} to {most:.4g}, with {counted(int(np.isnan(values).sum()), 'missing cell')}",
        f"Likely units: {units}",
    ]


def _describe_sets(sets: GeneSets, genes: list[str]) -> tuple[list[str], bool]:
    """The lines, and whether the sets cover enough genes to be worth suggesting."""
    positions = sets.positions(genes)
    n_covered, n_matched = len(set().union(*positions.values())), sum(map(bool, positions.values()))
    lines = [
        f"Coverage: {n_covered:,} of {counted(len(genes), 'gene')} ({n_covered / len(genes):.0%}) are in a set",
        f"{n_matched:,} of {counted(len(sets), 'set')} have a measured gene",
    ]
    if not (are_useful := n_covered > _USEFUL_COVERAGE * min(len(genes), len(sets.genes))):
        lines.append(
            f"The ids hardly match: the data name {examples(genes, 3)}; the sets name {examples(sets.genes, 3)}. "
            "For probes, give --probes or --gene-column. For another species, give its own --gene-sets."
        )
    return lines, are_useful


def _describe_samples(file: SampleFile, whole: pd.DataFrame, table: pd.DataFrame, n_measured: int) -> list[str]:
    lines = [
        f"Format: {file.format}",
        f"{counted(len(whole), 'row')} and {counted(whole.shape[1], 'variable')}, with ids in {whole.index.name!r}",
        f"Matched: {len(table):,} of the matrix's {counted(n_measured, 'sample')}",
    ]
    if codes := list(filter(barcode, table.index)):
        n_others, n_patients = sum(not is_primary_tumour(code) for code in codes), len(set(patients(codes)))
        lines.append(
            f"TCGA: {counted(n_patients, 'patient')}, and {counted(n_others, 'sample')} other than primary tumours. "
            "An outcome of the patient takes one primary tumour for each."
        )
    return lines


def _describe_candidates(candidates: list[Candidate]) -> list[str]:
    lines = [f"{' '.join(option_words(asdict(one.options)))}: {one.counts}" for one in candidates[:_MOST_CANDIDATES]]
    if others := [one.options.outcome or one.options.event for one in candidates[_MOST_CANDIDATES:]]:
        lines.append(f"Also: {examples(others, 100)}")
    return lines or ["none: no column has a few classes of several samples each, or times with their events"]


def _fit_command(expression: Path, samples: Path, options: dict[str, object]) -> str:
    files = (shlex.quote(f"./{path}" if str(path).startswith("-") else str(path)) for path in (expression, samples))
    return " ".join(["pathsieve fit", *files, *option_words({**options, "out": _unused_folder()})])


def _unused_folder() -> str:
    """So that the command, pasted, replaces no earlier result."""
    name, number = "results", 1
    while Path(name).exists():
        name = f"results-{(number := number + 1)}"
    return name
