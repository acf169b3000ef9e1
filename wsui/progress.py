"""The callback through which long computations report, knowing nothing of pages, jobs or terminals."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and a few words. It may raise to stop the computation."""


def silent(done: float, message: str) -> None:
    """The default: report nowhere."""
