"""Write a command's results to its folder, all or none."""

import logging
import warnings
from collections.abc import Callable, Mapping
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
from pathsieve.messages import InputError, PathsieveWarning, examples, logger, quietly, warn
from pathsieve.report.run import Run
from pathsieve.version import __version__

Files: TypeAlias = Mapping[str, pd.DataFrame | bytes]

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
        warned, times = tuple(self._warnings), self._follow_up(study)
        run = Run(self.command, options, study.X, study.y, study.groups, excluded, estimators, warned, times)
        # The results are saved first, so that nothing that befalls the report can cost them.
        try:
            if self.with_report:
                from pathsieve.report import pages  # It takes a second to import.

                self._save(report := draw(pages, run))
                files |= report
        except Exception as error:
            warn(f"The results are saved, but the report could not be written ({type(error).__name__}: {error}).")
        finally:
            self._note_stale(files)
        logger.info("Wrote %s to %s", ", ".join(dict.fromkeys(name.split("/")[0] for name in files)), self.out)

    def _follow_up(self, study: Study) -> Any:
        """The survival behind classes that were made from a vital status, if its times were given."""
        target = self._target
        as_survival = replace(target, event=target.vital_status, vital_status=None, tumor_status=None, merge=())
        if target.vital_status and target.time:
            with quietly(), suppress(InputError):  # No sample may have a time.
                return take_outcome(study.samples, as_survival, self._options["samples"])[0]
        return None

    def _save(self, files: Files) -> None:
        contents = {self.out / name: data if isinstance(data, bytes) else _as_tsv(data) for name, data in files.items()}
        self._spare_other_files(contents)
        for folder in {path.parent for path in contents}:
            folder.mkdir(parents=True, exist_ok=True)
        write_atomically(contents)

    def _spare_other_files(self, contents: Mapping[Path, bytes]) -> None:
        inputs = [value for name, value in self._options.items() if isinstance(value, Path) and name != "out"]
        for path in contents:
            if path.exists() and any(path.samefile(source) for source in inputs):
                raise InputError(f"The results would replace the input {path}. Choose another --out.")

    def _note_stale(self, files: Files) -> None:
        written = {self.out / name for name in files}
        earlier = [self.out / "report.html", *sorted(self.out.glob("figures/*.svg"))]
        if stale := [path.relative_to(self.out) for path in earlier if path.exists() and path not in written]:
            warn(f"{self.out} still holds {examples(stale, 3)} from an earlier run.")


def _as_tsv(table: pd.DataFrame) -> bytes:
    lists = [name for name, column in table.items() if len(column) and isinstance(column.iloc[0], tuple)]
    return format_table(table.assign(**{name: table[name].map("; ".join) for name in lists})).encode()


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
