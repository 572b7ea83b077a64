"""What pathsieve tells its user: errors, warnings, notes, exclusions and progress."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

logger = logging.getLogger("pathsieve")
progress_logger = logger.getChild("progress")

_held_warnings: ContextVar[list[str] | None] = ContextVar("held_warnings", default=None)

for _logger in (logger, progress_logger):
    _logger.addFilter(lambda record: _held_warnings.get() is None or hasattr(record, "is_urgent"))


class InputError(ValueError):
    """The data, a file or an option cannot be used. The message names the cause."""


class PathsieveWarning(UserWarning):
    """The result stands, but needs the user's attention."""


def warn(message: str) -> None:
    if (held := _held_warnings.get()) is None:
        warnings.warn(message, PathsieveWarning, stacklevel=2)
    else:
        held.append(message)


@contextmanager
def quietly() -> Iterator[list[str]]:
    """In this thread, drop notes and progress, and collect warnings in a list: for fits inside a larger job."""
    held: list[str] = []
    token = _held_warnings.set(held)
    try:
        yield held
    finally:
        _held_warnings.reset(token)


def examples(names: Iterable[object], limit: int = 5) -> str:
    """The first few names, quoted, for a message."""
    listed = list(names)
    shown = ", ".join(repr(str(name)) for name in listed[:limit])
    return shown if len(listed) <= limit else f"{shown} and {len(listed) - limit:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def note_excluded(kind: str, names: Iterable[object], reason: str) -> None:
    """Log what was left out or repaired. The command line collects these records in excluded.tsv."""
    rows = [(kind, str(name), reason) for name in names]
    if rows:
        shown = examples((name for _, name, _ in rows), limit=3)
        logger.info("%s %s: %s", counted(len(rows), kind), reason, shown, extra={"excluded": rows})


def note_progress(stage: str, done: int, total: int) -> None:
    """Log how far a stage has come. The command line draws these records as bars."""
    progress_logger.debug("%s: %d of %d", stage, done, total, extra={"progress": (stage, done, total)})
