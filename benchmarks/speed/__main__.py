"""Time pathsieve beside its peers, on one thread. Exits 1 if a target is missed."""

import argparse
import importlib
import os
import pkgutil
import sys
from pathlib import Path

from benchmarks.speed import rows
from benchmarks.speed.peers import ENVIRONMENTS, Peers


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(rows.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(known)} (default: all)")
    parser.add_argument("--data", type=Path, help="the folder of cohorts, for the rows that need one")
    for name, environment in ENVIRONMENTS.items():
        variable = f"PATHSIEVE_BENCH_{name.upper()}"
        parser.add_argument(
            f"--{name}",
            default=os.environ.get(variable),
            metavar=environment.program.upper(),
            help=f"an existing {environment.program} that has {name} (default: ${variable}, else install one)",
        )
    arguments = parser.parse_args()
    if unknown := [row for row in arguments.rows if row not in known]:
        parser.error(f"unknown row {unknown[0]!r}; choose from {', '.join(known)}")

    peers, all_met = Peers({name: getattr(arguments, name) for name in ENVIRONMENTS}, arguments.data), True
    for row in arguments.rows or known:
        print(f"Running {row}", file=sys.stderr)
        report = importlib.import_module(f"{rows.__name__}.{row}").run(peers)
        print(report, end="\n\n", flush=True)
        all_met &= report.is_met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
