"""Finished cells on disk, a line each, so that a stopped or a widened sweep computes only what is missing."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from wsui.experiments.sweep.cells import SCORES, Cell, Scores

_PACKAGES = ("analysis", "data", "experiments", "learning", "methods")


def recall(path: Path, cells: Iterable[Cell]) -> dict[Cell, Scores]:
    """The scores of those cells that the file holds. A torn or damaged line is passed over."""
    wanted, found = {_name(cell): cell for cell in cells}, {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, LookupError, TypeError):
            name, scores = json.loads(line)
            if name in wanted:
                found[wanted[name]] = {key: float(scores[key]) for key in SCORES if scores.get(key) is not None}
    return found


def record(path: Path, cell: Cell, scores: Scores) -> None:
    """Add a cell, unless it failed: that one is tried again next time."""
    if "failure" not in scores:
        with path.open("a") as file:
            file.write(f"\n{json.dumps([_name(cell), scores])}")  # A torn line ends where the next begins.


def _name(cell: Cell) -> str:
    return hashlib.sha256(f"{_code()} {cell!a}".encode()).hexdigest()[:24]


@cache
def _code() -> str:
    """Cells from another version of the methods must not pass for this one's."""
    root = Path(__file__).parents[2]
    files = sorted(file for package in _PACKAGES for file in (root / package).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
