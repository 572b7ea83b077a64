"""GenePattern's formats: GCT 1.2 and 1.3 for expression, and CLS for classes."""

import re
from dataclasses import replace
from itertools import takewhile

from pathsieve.io.delimited import Table, rows_and_separator, table_under_header
from pathsieve.io.rows import row_of
from pathsieve.io.text import Source
from pathsieve.messages import InputError, counted, examples

_GCT_MISSING = ("na", "-666")


def gct_expression(source: Source) -> tuple[Table, list[str]]:
    """The rows of genes, and the names of the columns that annotate them."""
    table, n_annotations, n_descriptions = _read_gct(source)
    return replace(table, rows=table.rows[n_descriptions:]), table.header[1 : 1 + n_annotations]


def gct_samples(source: Source) -> Table:
    table, n_annotations, n_descriptions = _read_gct(source)
    if not n_descriptions:
        raise InputError(f"{source.path} is a GCT file that describes no samples. Give a CLS file or a sample table.")
    rows = [
        row_of(row.line, ("" if cell in _GCT_MISSING else cell for cell in row.cells))
        for row in table.rows[:n_descriptions]
    ]
    return replace(table, rows=rows).without_columns(range(1, 1 + n_annotations)).transposed()


def cls_labels(source: Source) -> list[str]:
    """The class of each sample, in the order of the expression matrix."""
    path = source.path
    lines = [words for line in source.take_lines() if (words := re.findall(r"[^\s,;]+", line.lstrip("# ")))]
    if lines[0] == ["numeric"]:
        raise InputError(f"{path} is a CLS file of continuous values, and pathsieve needs classes.")
    if len(lines) < 3 or not all(map(str.isdecimal, lines[0])):
        raise InputError(f"{path} is not a whole CLS file: it needs a line of counts, of class names and of labels.")
    (n_samples, n_classes, _), names, labels = map(int, lines[0]), lines[1], [w for line in lines[2:] for w in line]
    used = list(dict.fromkeys(labels))
    if len(labels) != n_samples or len(names) != n_classes or len(used) > n_classes:
        raise InputError(
            f"{path} announces {counted(n_samples, 'sample')} in {n_classes} classes, but names {len(names)} classes "
            f"and has {counted(len(labels), 'label')} of {len(used)} kinds."
        )
    if set(used) <= set(names):
        return labels
    # GenePattern gives the first name to the label 0, and GSEA to the label that comes first.
    if len(used) < n_classes or (all(map(str.isdecimal, used)) and used != sorted(used, key=int)):
        raise InputError(
            f"{path}: it is unclear which of the labels {examples(used)} is which of the classes {examples(names)}. "
            "Write the names in place of the labels on the third line."
        )
    return [names[used.index(label)] for label in labels]


def _read_gct(source: Source) -> tuple[Table, int, int]:
    """The table, and how many of its columns describe genes and how many of its rows describe samples."""
    rows, separator = rows_and_separator(source)
    sizes = rows[1].text.split() if len(rows) > 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 12 for size in sizes):
        raise InputError(f"{source.path} is not a whole GCT file: it needs a line of sizes, a header and data.")
    n_genes, n_samples, n_annotations, n_descriptions = [*map(int, sizes), 1, 0][:4]
    table = table_under_header(source.path, separator, rows[2].cells[: rows[2].filled_width], rows[3:])
    if len(sizes) == 4 and n_annotations:
        # Such rows show themselves by their filler, which is surer than the count: cmapR's own example miscounts.
        is_filled = (set(row.cells[1 : 1 + n_annotations]) <= set(_GCT_MISSING) for row in table.rows)
        if len(table.rows) - n_genes == sum(takewhile(bool, is_filled)):
            n_descriptions = len(table.rows) - n_genes
    found = len(table.rows) - n_descriptions, len(table.header) - 1 - n_annotations
    if found != (n_genes, n_samples):
        raise InputError(
            f"{source.path} announces {n_genes:,} genes x {n_samples:,} samples, but holds {found[0]:,} x "
            f"{found[1]:,}. Is the file cut short? If it was edited, correct its second line."
        )
    return table, n_annotations, n_descriptions
