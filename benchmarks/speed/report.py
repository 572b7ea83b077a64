"""CPU time, and what a row prints."""

import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


class Report(NamedTuple):
    title: str
    table: list[list[str]]  # the header first
    targets: dict[str, bool]

    @property
    def is_met(self) -> bool:
        return all(self.targets.values())

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.table, strict=True)]
        rows = [self.table[0], ["-" * width for width in widths], *self.table[1:]]
        lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
        verdicts = [f"{'met' if met else 'MISSED'}: {target}" for target, met in self.targets.items()]
        return "\n".join([self.title, "", *lines, "", *verdicts])


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def timed_when_warm(work: Callable[[], Result]) -> tuple[float, Result]:
    """The second of two runs: the first compiles or loads the kernels."""
    work()
    return timed(work)


def allocated_mb(work: Callable[[], object]) -> float:
    """The most memory that `work` holds at once, beyond what was there before."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
