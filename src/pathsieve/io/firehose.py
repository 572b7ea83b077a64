"""The Broad's Firehose matrices, whose second header row says what each column measures."""

from dataclasses import replace

from pathsieve.domain.sample_ids import barcode
from pathsieve.io.cells import MISSING, is_number
from pathsieve.io.delimited import Table
from pathsieve.messages import InputError, examples, logger

CORNER = "Hybridization REF"

_COUNTS = ("raw_count", "raw_counts", "read_count")


def is_firehose(table: Table) -> bool:
    if table.header[0] != CORNER and (barcode(table.header[0]) or not barcode(table.header[1])):
        return False
    return len(table.rows) > 1 and not any(is_number(cell) or cell in MISSING for cell in table.rows[0].cells[1:])


def one_measure(table: Table) -> Table:
    """Where each sample has several columns, its counts."""
    measures = table.rows[0].cells[1:]
    kinds = list(dict.fromkeys(measures))
    chosen = kinds[0] if len(kinds) == 1 else next((kind for kind in kinds if kind in _COUNTS), None)
    if chosen is None:
        raise InputError(f"{table.path} measures {examples(kinds)} for each sample. Keep the columns of one.")
    logger.info("Reading the columns %r of %s", chosen, table.path.name)
    others = {at for at, measure in enumerate(measures, start=1) if measure != chosen}
    return replace(table, header=["gene", *table.header[1:]], rows=table.rows[1:]).without_columns(others)
