"""Run tasks on local cores or on a Dask cluster, and keep finished ones on disk."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import joblib
import msgspec
import numpy as np
from sklearn.base import clone

from pathsieve.atomic import write_atomically
from pathsieve.evaluation.fold_fit import Experiment, FoldResult, Task, run_task
from pathsieve.messages import InputError, counted, logger, note_progress
from pathsieve.version import __version__

_CONNECTION_SECONDS = 10


class FoldCache:
    """One file for each task, named by a hash of everything that could change its result."""

    def __init__(self, folder: Path, experiment: Experiment) -> None:
        self._folder, rows = folder, experiment.rows
        versions = [__version__, *map(version, ["numpy", "scipy", "scikit-learn", "numba"])]
        data = joblib.hash((rows.table, rows.y, rows.groups, experiment.horizon, versions), "sha1")
        self._keys = {
            name: joblib.hash((data, _without_jobs(contender.estimator), contender.columns), "sha1")
            for name, contender in experiment.contenders.items()
        }

    def get(self, task: Task) -> FoldResult | None:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.msgpack.decode(self._path(task).read_bytes(), type=FoldResult)
        return None

    def put(self, task: Task, result: FoldResult) -> None:
        if result.failure is None:  # It may have been for want of memory, so it is tried again.
            self._folder.mkdir(parents=True, exist_ok=True)
            write_atomically({self._path(task): msgspec.msgpack.encode(result, enc_hook=np.generic.item)})

    def _path(self, task: Task) -> Path:
        return self._folder / f"{joblib.hash((self._keys[task.method], task), 'sha1')}.msgpack"


def _without_jobs(estimator: Any) -> Any:
    return clone(estimator).set_params(**{name: None for name in estimator.get_params() if name.endswith("n_jobs")})


class Executor(ExitStack):
    def __init__(self, experiment: Experiment, n_jobs: int | None, scheduler: str | None, cache: Path | None) -> None:
        super().__init__()
        self._experiment, self._n_jobs, self._scheduler = experiment, n_jobs, scheduler
        self._cache = None if cache is None else FoldCache(cache, experiment)

    def run(self, tasks: Sequence[Task], stage: str) -> list[FoldResult]:
        cached = [] if self._cache is None else map(self._cache.get, tasks)
        results = {number: result for number, result in enumerate(cached) if result is not None}
        if results:
            logger.info("Resuming: %s of %s already done", f"{len(results):,}", counted(len(tasks), "fit"))
        waiting = {number: task for number, task in enumerate(tasks) if number not in results}
        if waiting:
            note_progress(stage, len(results), len(tasks))
            for number, result in (self._on_cores if self._scheduler is None else self._on_cluster)(waiting):
                if self._cache is not None:
                    self._cache.put(tasks[number], result)
                results[number] = result
                note_progress(stage, len(results), len(tasks))
        return [results[number] for number in range(len(tasks))]

    def _on_cores(self, tasks: dict[int, Task]) -> Iterator[tuple[int, FoldResult]]:
        # The last is a quick baseline. Run here, it compiles the solver once and aloud, not in every worker.
        *others, last = tasks.items()
        yield _run_numbered(self._experiment, *last)
        parallel = joblib.Parallel(self._n_jobs, return_as="generator_unordered", batch_size=1)
        yield from parallel(joblib.delayed(_run_numbered)(self._experiment, *item) for item in others)

    def _on_cluster(self, tasks: dict[int, Task]) -> Iterator[tuple[int, FoldResult]]:
        client, experiment = self._cluster
        import distributed

        numbers = {client.submit(_run_numbered, experiment, *item, pure=False): item[0] for item in tasks.items()}
        for future in distributed.as_completed(numbers, loop=client.loop):
            try:
                yield future.result()
            except distributed.KilledWorker:
                yield numbers[future], FoldResult(failure="Its workers died each time, perhaps for want of memory.")

    @cached_property
    def _cluster(self) -> tuple[Any, Any]:
        if find_spec("distributed") is None:
            raise InputError("A scheduler needs Dask: pip install 'dask[distributed]'.")
        import distributed

        try:
            client = self.enter_context(
                distributed.Client(self._scheduler, timeout=_CONNECTION_SECONDS, set_as_default=False)
            )
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {self._scheduler}: {error}") from None
        logger.info("Sending the work to %s, which has %s", self._scheduler, counted(len(client.nthreads()), "worker"))
        # As a task's result, each worker fetches it once, and unlike scattered data it outlives the workers.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return client, client.submit(_Constant(self._experiment), pure=False)


class _Constant:
    """Hides a value from Dask, which would otherwise search it for tasks."""

    def __init__(self, value: Experiment) -> None:
        self._value = value

    def __call__(self) -> Experiment:
        return self._value


def _run_numbered(experiment: Experiment, number: int, task: Task) -> tuple[int, FoldResult]:
    return number, run_task(experiment, task)
