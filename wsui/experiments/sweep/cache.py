"""Finished cells on disk, a line each, so that a stopped or a widened sweep computes only what is missing."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wsui.experiments.sweep.cells import SCORES, Cell, Scores

METHODS_VERSION = 3
"""Raise it when a change to a method, a certificate or the draws changes a score. Older cells are then redone."""


def read(path: Path, cells: Iterable[Cell]) -> dict[Cell, Scores]:
    """The scores of those cells that the file holds. A torn or damaged line is passed over."""
    wanted, found = {_name(cell): cell for cell in cells}, {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, LookupError, TypeError):
            name, scores = json.loads(line)
            if name in wanted:
                found[wanted[name]] = {key: float(scores[key]) for key in SCORES if scores.get(key) is not None}
    return found


def append(path: Path, cell: Cell, scores: Scores) -> None:
    """Add a cell, unless it failed: that one is tried again next time."""
    if "failure" not in scores:
        with path.open("a") as file:
            file.write(f"\n{json.dumps([_name(cell), scores])}")  # A torn line ends where the next begins.


def _name(cell: Cell) -> str:
    return hashlib.sha256(f"{METHODS_VERSION} {cell!a}".encode()).hexdigest()[:24]
