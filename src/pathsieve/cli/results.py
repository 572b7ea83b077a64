"""Write a command's results to its folder, all or none."""

import logging
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, is_dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any, Self, TypeAlias

import pandas as pd
import tomli_w

from pathsieve.atomic import write_atomically
from pathsieve.cli.study import Study, take_outcome
from pathsieve.estimators.priors import MODULES
from pathsieve.io.gene_sets import BUNDLED
from pathsieve.io.tables import format_table
from pathsieve.messages import InputError, PathsieveWarning, logger, quietly, warn
from pathsieve.report.run import Run
from pathsieve.version import __version__

Files: TypeAlias = Mapping[str, pd.DataFrame | bytes]

_MANIFEST = ".pathsieve-files"
_MACHINE_OPTIONS = ("jobs", "scheduler")
_FILE_OPTIONS = ("gene_sets", "network", "platform")


class Results(logging.Handler):
    """One run of a command. While it is entered, it collects what the library leaves out or repairs."""

    def __init__(self, command: str, out: Path, report: bool, **arguments: Any) -> None:
        super().__init__()
        self.command, self.out, self.with_report = command, out, report
        self._options = _replayable({**arguments, "out": out, "report": report})
        self._target = arguments["target"]
        self._excluded: dict[tuple[str, str, str], None] = {}
        self._warnings: dict[str, None] = {}
        # Fail before the work rather than after it.
        nearest = next(folder for folder in (out.absolute(), *out.absolute().parents) if folder.exists())
        if not nearest.is_dir():
            raise InputError(f"--out needs a folder, but {nearest} is a file.")
        owner, *self._earlier = self._read_manifest()
        if owner != command:
            raise InputError(
                f"{out} holds the results of {owner}, which {command} would replace. Choose another --out."
            )

    def _read_manifest(self) -> list[str]:
        """The command that last wrote to the folder, and its files."""
        path = self.out / _MANIFEST
        return (path.read_text("utf-8", "replace").splitlines() if path.is_file() else []) or [self.command]

    def __enter__(self) -> Self:
        logger.addHandler(self)
        self._show_warning, warnings.showwarning = warnings.showwarning, self._keep_warning
        return self

    def __exit__(self, *error: object) -> None:
        logger.removeHandler(self)
        warnings.showwarning = self._show_warning

    def _keep_warning(self, message: Warning | str, *origin: Any, **more: Any) -> None:
        """The report repeats pathsieve's warnings, for readers who never saw the terminal."""
        if isinstance(message, PathsieveWarning):
            self._warnings[str(message)] = None
        self._show_warning(message, *origin, **more)

    def emit(self, record: logging.LogRecord) -> None:
        self._excluded.update(dict.fromkeys(getattr(record, "excluded", [])))

    def write(
        self, files: Files, study: Study, estimators: Mapping[str, Any], draw: Callable[[ModuleType, Run], Files]
    ) -> None:
        """Write `files`, the exclusions, the options, and whatever `draw` makes with the module of report pages."""
        excluded = pd.DataFrame(list(self._excluded), columns=["kind", "name", "reason"])
        options = {name: str(value) if isinstance(value, Path) else value for name, value in self._options.items()}
        heading = f"# pathsieve {__version__}. Replay with: pathsieve {self.command} --config run.toml\n"
        files = {**files, "excluded.tsv": excluded, "run.toml": (heading + tomli_w.dumps(options)).encode()}
        self._save(files)
        self._remove_leftovers(files)
        warned, times = tuple(self._warnings), self._follow_up(study)
        run = Run(self.command, options, study.X, study.y, study.groups, excluded, estimators, warned, times)
        # The results are saved first, so that nothing that befalls the report can cost them.
        try:
            if self.with_report:
                from pathsieve.report import pages  # It takes a second to import.

                self._save(report := draw(pages, run), besides=files)
                files |= report
        except Exception as error:
            warn(f"The results are saved, but the report could not be written ({type(error).__name__}: {error}).")
        logger.info("Wrote %s to %s", ", ".join(dict.fromkeys(name.split("/")[0] for name in files)), self.out)

    def _follow_up(self, study: Study) -> Any:
        """The survival behind classes that were made from a vital status, if its times were given."""
        target = self._target
        as_survival = replace(target, event=target.vital_status, vital_status=None, tumor_status=None, merge=())
        if target.vital_status and target.time:
            with quietly(), suppress(InputError):  # No sample may have a time.
                return take_outcome(study.samples, as_survival, self._options["samples"])[0]
        return None

    def _save(self, files: Files, besides: Iterable[str] = ()) -> None:
        files = {**files, _MANIFEST: "\n".join([self.command, *besides, *files]).encode()}
        contents = {
            self.out / name: data if isinstance(data, bytes) else format_table(data).encode()
            for name, data in files.items()
        }
        for path in filter(self._is_input, contents):
            raise InputError(f"The results would replace the input {path}. Choose another --out.")
        for folder in {path.parent for path in contents}:
            folder.mkdir(parents=True, exist_ok=True)
        write_atomically(contents)

    def _is_input(self, path: Path) -> bool:
        inputs = (value for name, value in self._options.items() if isinstance(value, Path) and name != "out")
        return path.exists() and any(map(path.samefile, inputs))

    def _remove_leftovers(self, files: Files) -> None:
        """Those of the run that this one replaces, which would pass for its own."""
        for path in (self.out / name for name in self._earlier if name not in files):
            if path.is_file() and path.resolve().is_relative_to(self.out.resolve()) and not self._is_input(path):
                path.unlink()


def _replayable(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The options as --config reads them. Paths are absolute, so that a run replays from anywhere."""
    options: dict[str, Any] = {}
    for name, value in arguments.items():
        options |= asdict(value) if is_dataclass(value) and not isinstance(value, type) else {name: value}
    written = {}
    for name, value in options.items():
        if value not in (None, ()) and name not in _MACHINE_OPTIONS:
            is_path = isinstance(value, Path) or (name in _FILE_OPTIONS and value not in (*BUNDLED, MODULES))
            written[name.replace("_", "-")] = Path(value).absolute() if is_path else value
    return written
