"""From a delimited file to a rectangle with a header and ids in its first column."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from statistics import median_high, mode
from typing import Self

from pathsieve.io.binary import sheet_rows
from pathsieve.io.cells import MISSING, counts_rows, is_id_heading, is_number
from pathsieve.io.rows import ROWS_INSPECTED, Row, detect_separator, row_of, split_rows
from pathsieve.io.text import Format, Source
from pathsieve.messages import InputError, counted, examples, note_excluded


@dataclass(frozen=True)
class Table:
    """Every row is as wide as the header. Only the header's first cell may be empty."""

    path: Path
    separator: str
    header: list[str]
    rows: list[Row]

    @cached_property
    def ids(self) -> list[str]:
        return [row.text[: row.text.find("\t")].strip() for row in self.rows]

    def column(self, position: int) -> list[str]:
        if position == 0:
            return self.ids
        return [row.text.split("\t", position + 1)[position].strip() for row in self.rows]

    def with_ids(self, ids: list[str], positions: list[int]) -> Self:
        """These ids, then the columns at these positions."""
        kept = self.without_columns(set(range(len(self.header))).difference(positions))
        for at, (name, row) in enumerate(zip(ids, kept.rows, strict=True)):
            kept.rows[at] = Row(row.line, f"{name}\t{row.text}")
        return replace(kept, header=["id", *kept.header])

    def transposed(self) -> Self:
        header, *cells = zip(self.header, *(row.cells for row in self.rows), strict=True)
        return replace(self, header=["id", *header[1:]], rows=[row_of(self.rows[0].line, row) for row in cells])

    def without_columns(self, positions: Collection[int]) -> Self:
        if not positions:
            return self

        def kept(cells: list[str]) -> list[str]:
            return [cell for position, cell in enumerate(cells) if position not in positions]

        splits = max(positions) + 1
        rows = [Row(row.line, "\t".join(kept(row.text.split("\t", splits)))) for row in self.rows]
        return replace(self, header=kept(self.header), rows=rows)


def read_table(path: Path) -> Table:
    return table_from_rows(path, *rows_and_separator(Source(path, "a table", Format.TEXT, Format.WORKBOOK)))


def rows_and_separator(source: Source, sheet: str | None = None) -> tuple[list[Row], str]:
    if source.format == Format.WORKBOOK:
        return sheet_rows(source, sheet), "\t"
    if sheet is not None:
        raise InputError(f"{source.path} is {source.format}, which has no sheets.")
    lines = source.take_lines()
    separator = detect_separator(lines)
    return split_rows(source.path, lines, separator), separator


def table_from_rows(path: Path, rows: list[Row], separator: str) -> Table:
    start = _find_header(path, rows)
    note_excluded("line", (f"{path.name}:{row.line}" for row in rows[:start]), "skipped (above the header)")
    body = [row for row in rows[start + 1 :] if not (row.text.startswith("#") and row.filled_width == 1)]
    table = table_under_header(path, separator, _align_header(path, rows[start], body) if body else [], body)
    table = _without_row_numbers(_without_empty_columns(table))
    _require_header(table, rows[start].line)
    return table


def table_under_header(path: Path, separator: str, header: list[str], body: list[Row]) -> Table:
    if not body:
        raise InputError(f"{path} has a header and no rows of data.")
    if len(header) < 2:
        raise _no_table(path)
    return Table(path, separator, header, [_fit_to_header(path, row, len(header)) for row in body])


def position_of(name: str, header: Sequence[str], path: Path) -> int:
    if name not in header:
        close = get_close_matches(name, header, n=3)
        hint = f"Did you mean {examples(close)}?" if close else f"It has {examples(header, 20)}."
        raise InputError(f"{path} has no column {name!r}. {hint}")
    return header.index(name)


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def require_sample_ids(path: Path, ids: list[str]) -> None:
    """Refuse ids that are empty or repeated."""
    if "" in ids:
        raise InputError(f"{path}: sample number {ids.index('') + 1} has no id.")
    if twice := repeated(ids):
        raise InputError(f"{path} has a sample id more than once: {examples(twice)}.")


def _find_header(path: Path, rows: list[Row]) -> int:
    """The position of the first row that is neither a comment nor a title."""
    inspected = [position for position, row in enumerate(rows) if row.text[0] != "#"][:ROWS_INSPECTED]
    widths = [rows[position].filled_width for position in inspected]
    if max(widths, default=0) < 2:
        raise _no_table(path)
    usual_width = median_high(width for width in widths if width > 1)
    first = next(position for position in inspected if rows[position].filled_width >= usual_width)
    if first == 0 or _starts_with_heading(rows[first]):
        return first
    # A header can look like a title or a comment: R's is one cell short, and some start with #.
    above = rows[first - 1]
    if _starts_with_heading(above):
        return first - 1
    if above.text.startswith("#"):
        fits = above.filled_width >= usual_width and not above.text.startswith("# ")
    else:
        is_padded_title = above.filled_width == 1 and above.width >= rows[first].width
        fits = above.filled_width >= usual_width - 1 and not is_padded_title
    return first - 1 if fits and not _names_numbers(rows[first : first + 2]) else first


def _starts_with_heading(row: Row) -> bool:
    return row.filled_width > 1 and row.text[0] != "#" and (not row.cells[0] or is_id_heading(row.cells[0]))


def _names_numbers(rows: list[Row]) -> bool:
    """Whether the first row is all names and the last holds numbers."""
    names, values = rows[0].cells[1 : rows[0].filled_width], rows[-1].cells[1:]
    return not any(is_number(name) or name in MISSING for name in names) and any(map(is_number, values))


def _align_header(path: Path, header: Row, body: list[Row]) -> list[str]:
    """The header's cells, with the first one restored where R's write.table left it out."""
    names = header.cells[: header.filled_width]
    usual_width = mode(row.width for row in body[:ROWS_INSPECTED])
    if usual_width != header.width + 1:
        return names
    overflows = any(row.filled_width > len(names) for row in body)
    if is_id_heading(names[0]):
        # Row names come before an id column only as row numbers, or beside ids that are text.
        if not overflows:
            return names
        if body[0].cells[0] == "1" or not any(map(is_number, body[0].cells[1:2])):
            return ["", *names]
    elif overflows:
        return ["", *names]
    elif not names[0]:
        return names
    raise InputError(
        f"{path}: the rows have one cell more than the header, and it is unclear which column has no name. "
        "Give the header one cell for each column."
    )


def _fit_to_header(path: Path, row: Row, width: int) -> Row:
    found = row.width
    if found == width:
        return row
    if found > width >= row.filled_width:
        return Row(row.line, row.text.rsplit("\t", found - width)[0])
    cause = "Is the file cut short?" if found < width else "Is a name missing, or a separator inside a cell?"
    raise InputError(
        f"{path}, line {row.line}: the row {row.cells[0]!r} has {counted(found, 'cell')} "
        f"where the header names {width:,}. {cause}"
    )


def _without_empty_columns(table: Table) -> Table:
    unnamed = [position for position, name in enumerate(table.header) if not name]
    return table.without_columns({position for position in unnamed if not any(table.column(position))})


def _without_row_numbers(table: Table) -> Table:
    """R and pandas write row numbers before the ids unless told not to."""
    if table.header[0] or not any(map(is_id_heading, table.header[1:2])):
        return table
    if not counts_rows(table.ids):
        return table
    note_excluded("column", [f"{table.path.name}:1"], "left out (row numbers)")
    return table.without_columns({0})


def _require_header(table: Table, line: int) -> None:
    corner, *names = table.header
    if not names:
        raise _no_table(table.path)
    if corner and not is_id_heading(corner) and all(is_number(name) or name in MISSING for name in names):
        raise missing_header(table)
    if "" in names:
        raise InputError(f"{table.path}, line {line}: column {names.index('') + 2} has values and no name.")


def _no_table(path: Path) -> InputError:
    return InputError(f"{path} holds no table: it needs a column of ids and a column of values.")


def missing_header(table: Table) -> InputError:
    return InputError(
        f"{table.path} seems to have no header: its table starts with {examples(table.header, 3)}. "
        "Add a row of column names, or call the first column 'id' if this row is one."
    )
