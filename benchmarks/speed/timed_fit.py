"""Run `pathsieve fit`, and note the CPU seconds of the estimator's own `fit` within it.

Arguments: the file for the note, a limit in CPU seconds, and the options of the command.
"""

import os
import resource
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from pathsieve.cli import fit
from pathsieve.cli.app import main

note, limit, *options = sys.argv[1:]
make_estimators = fit.make_estimators


def finish(text: str) -> None:
    Path(note).write_text(text)
    os._exit(0)


def make_timed_estimators(*arguments: Any) -> dict[str, Any]:
    ((method, estimator),) = make_estimators(*arguments).items()
    plain_fit, is_baseline = estimator.fit, not fit.METHODS[method].can_be_saved
    fit.METHODS[method] = replace(fit.METHODS[method], can_be_saved=True)

    def timed_fit(*data: Any, **more: Any) -> Any:
        start = time.process_time()
        plain_fit(*data, **more)
        Path(note).write_text(f"{time.process_time() - start:.2f}")
        return sys.exit(0) if is_baseline else estimator  # A baseline has nothing to write.

    estimator.fit = timed_fit
    return {method: estimator}


fit.make_estimators = make_timed_estimators
signal.signal(signal.SIGXCPU, lambda *_: finish(f"over {limit}"))
resource.setrlimit(resource.RLIMIT_CPU, (int(limit), resource.RLIM_INFINITY))
if main(["fit", *options]):
    finish("refused")
