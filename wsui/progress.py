"""The callback through which long computations report, knowing nothing of pages, jobs or terminals."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and a few words. It may raise to stop the computation."""


def silent(done: float, message: str) -> None:
    """The default: report nowhere."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The callback for one stage, which covers the span from ``start`` to ``end`` of the whole."""
    return lambda done, message: progress(start + (end - start) * done, message)
