"""Run independent tasks on threads, with results that do not depend on how many there are."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")


def count_workers(n_jobs: int | None) -> int:
    """As in scikit-learn: None is 1, -1 is every core, -2 all but one."""
    n_jobs = n_jobs or 1
    return n_jobs if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1)


def map_on_threads(function: Callable[[Task], Result], tasks: Iterable[Task], n_jobs: int | None) -> list[Result]:
    n_workers = count_workers(n_jobs)
    if n_workers == 1:
        return [function(task) for task in tasks]
    with ThreadPoolExecutor(n_workers) as pool:
        return list(pool.map(function, tasks))


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[object]:
    """BLAS threads would fight ours for the cores, and change the order of sums."""
    return _controller().limit(limits=1, user_api="blas")
