"""Write a command's results to its folder, all or none."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from pathsieve.atomic import write_atomically
from pathsieve.estimators.priors import MODULES
from pathsieve.io.gene_sets import BUNDLED
from pathsieve.io.tables import format_table
from pathsieve.messages import InputError, logger
from pathsieve.version import __version__

_MACHINE_OPTIONS = ("jobs", "scheduler")
_FILE_OPTIONS = ("gene_sets", "network", "platform")


class Exclusions(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._rows: dict[tuple[str, str, str], None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self._rows.update(dict.fromkeys(getattr(record, "excluded", [])))

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(list(self._rows), columns=["kind", "name", "reason"])


@contextmanager
def recording_exclusions() -> Iterator[Exclusions]:
    exclusions = Exclusions()
    logger.addHandler(exclusions)
    try:
        yield exclusions
    finally:
        logger.removeHandler(exclusions)


def check_folder(out: Path) -> None:
    """Fail before the work rather than after it."""
    nearest = next(folder for folder in (out.absolute(), *out.absolute().parents) if folder.exists())
    if not nearest.is_dir():
        raise InputError(f"--out needs a folder, but {nearest} is a file.")


def write_results(out: Path, results: Mapping[str, pd.DataFrame | bytes], inputs: list[Path]) -> None:
    for name in results:
        if (out / name).exists() and any((out / name).samefile(path) for path in inputs):
            raise InputError(f"The results would replace the input {out / name}. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    contents = {out / name: data if isinstance(data, bytes) else _as_tsv(data) for name, data in results.items()}
    write_atomically(contents)
    logger.info("Wrote %s to %s", ", ".join(results), out)


def _as_tsv(table: pd.DataFrame) -> bytes:
    lists = [name for name, column in table.items() if len(column) and isinstance(column.iloc[0], tuple)]
    return format_table(table.assign(**{name: table[name].map("; ".join) for name in lists})).encode()


def run_toml(command: str, **arguments: Any) -> bytes:
    """The options of a run, as --config reads them. Paths are absolute, so that it replays from anywhere."""
    options: dict[str, Any] = {}
    for name, value in arguments.items():
        options |= asdict(value) if is_dataclass(value) and not isinstance(value, type) else {name: value}
    written = {}
    for name, value in options.items():
        if value not in (None, ()) and name not in _MACHINE_OPTIONS:
            is_path = isinstance(value, Path) or (name in _FILE_OPTIONS and value not in (*BUNDLED, MODULES))
            written[name.replace("_", "-")] = str(Path(value).absolute()) if is_path else value
    heading = f"# pathsieve {__version__}. Replay with: pathsieve {command} --config run.toml"
    return f"{heading}\n{tomli_w.dumps(written)}".encode()
