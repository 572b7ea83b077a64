"""Show the library's notes, warnings and progress on standard error."""

import logging
import sys
import warnings
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self

from pathsieve.messages import PathsieveWarning, logger

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


class Messages(logging.Handler):
    """While it is entered, notes and warnings are printed once each and, on a terminal, progress is a bar."""

    def __enter__(self) -> Self:
        self._bar: tuple[Progress, TaskID] | None = None
        self._said: set[str] = set()
        self._restore = ExitStack()
        self._restore.enter_context(warnings.catch_warnings())
        warnings.simplefilter("always", PathsieveWarning)
        warnings.showwarning = self._show_warning
        self._restore.callback(logger.setLevel, logger.level)
        self._restore.callback(logger.removeHandler, self)
        self._restore.callback(self._close_bar)
        logger.setLevel(logging.DEBUG if sys.stderr.isatty() else logging.INFO)
        logger.addHandler(self)
        return self

    def __exit__(self, *error: object) -> None:
        self._restore.close()

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, "progress"):
            self._show_progress(*record.progress)
        else:
            self._say(record.getMessage())

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            print(message, file=sys.stderr)

    def _show_warning(self, message: Warning | str, *origin: Any, **more: Any) -> None:
        self._say(f"Warning: {message}")

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        if done >= total:
            self._close_bar()
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress

            progress = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            progress.start()
            self._bar = progress, progress.add_task(stage)
        progress, task = self._bar
        progress.update(task, description=stage, completed=done, total=total)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar[0].stop()
            self._bar = None
