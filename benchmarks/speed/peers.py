"""Find or install each peer's environment, and run a script in it."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_INSTALLED = Path(__file__).parents[1] / ".peers"
_SCRIPTS = Path(__file__).parent / "peer_scripts"


class Environment(NamedTuple):
    program: str
    packages: list[str]


ENVIRONMENTS = {
    "adelie": Environment("python", ["adelie==1.1.52"]),
    "glmnet": Environment("Rscript", ["r-base=4.4", "r-glmnet=5.0", "r-skat=2.2.5", "r-jsonlite"]),
    "grpreg": Environment("Rscript", ["r-grpreg=3.5.0", "r-jsonlite"]),
}


class Peers:
    def __init__(self, programs: Mapping[str, str | None], data: Path | None = None) -> None:
        self._programs = programs
        self.data = data  # the folder of cohorts

    def run(self, name: str, script: str, arrays: Mapping[str, np.ndarray], *options: str) -> dict[str, Any]:
        program = self._programs[name] or str(_install(name))
        if not shutil.which(program):
            sys.exit(f"--{name}: {program} is not a program.")
        return run_script([program, _SCRIPTS / script], arrays, *options)


def run_script(command: Sequence[str | Path], arrays: Mapping[str, np.ndarray], *options: str) -> dict[str, Any]:
    """The script gets a folder of column-major float64 files. It leaves `result.json`, and arrays as `NAME.out`."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for key, array in arrays.items():
            array.T.astype(np.float64, order="C", copy=False).tofile(folder / key)
        usage = metered(*command, folder, *options)
        outputs = {file.stem: np.fromfile(file) for file in folder.glob("*.out")}
        return usage | outputs | json.loads((folder / "result.json").read_text())


def metered(*command: str | Path) -> dict[str, float]:
    """The `process_seconds` and `peak_mb` of a command."""
    with tempfile.NamedTemporaryFile("r") as usage:
        _call(sys.executable, _SCRIPTS / "metered.py", usage.name, *command)
        return json.load(usage)


def _install(name: str) -> Path:
    (program, packages), prefix = ENVIRONMENTS[name], _INSTALLED / name
    receipt = prefix / "packages.txt"  # Written last, so that an interrupted install is done again.
    if not receipt.is_file() or receipt.read_text().split() != packages:
        if program == "Rscript" and not shutil.which("micromamba"):
            sys.exit(f"{name} needs R. Install micromamba, or give --{name} an Rscript with {' '.join(packages)}.")
        print(f"Installing {name} in {prefix}", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        if program == "python":
            _call(sys.executable, "-m", "venv", prefix)
            _call(prefix / "bin" / "python", "-m", "pip", "install", "--quiet", *packages)
        else:
            _call("micromamba", "create", "--yes", "--quiet", "-p", prefix, "-c", "conda-forge", *packages)
        receipt.write_text(" ".join(packages))
    return prefix / "bin" / program


def _call(*command: str | Path) -> None:
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
