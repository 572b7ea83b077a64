"""Read a gene network from an edge list."""

from os import PathLike
from pathlib import Path

from pathsieve.domain.network import Network
from pathsieve.io.delimited import read_table


def read_network(path: str | PathLike[str]) -> Network:
    """Read a delimited table whose first two columns are the ends of each edge."""
    table = read_table(Path(path))
    return Network(zip(table.ids, table.column(1), strict=True))
