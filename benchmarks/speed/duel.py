"""The report of a row that has one peer."""

from benchmarks.speed.report import Report


def duel(title: str, ours: float, peer: str, theirs: float, factor: float, agreement: dict[str, bool]) -> Report:
    """The target is to be `factor` times as fast. The times are CPU seconds."""
    rows = [
        [name, f"{seconds:.3f}", f"{seconds / ours:.1f}"] for name, seconds in [("pathsieve", ours), (peer, theirs)]
    ]
    targets = {f"{factor:g}x as fast as {peer}": theirs >= factor * ours}
    return Report(title, [["", "CPU s", "x ours"], *rows], targets | agreement)
