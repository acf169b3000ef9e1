"""The description of how a file is read, the forms that a file passes through, and the report on a whole load."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wsui.errors import WARNING
from wsui.io.access import parsing
from wsui.io.options import Options
from wsui.io.table import Column, Table
from wsui.progress import Progress, silent


@dataclass(frozen=True)
class Reading:
    """How one table is read. ``wsui.io.suggest`` makes it or asks, and ``wsui.io.build`` only carries it out."""

    holds: str
    """One of ``PARTS``."""
    roles: Mapping[str, str]
    """One of ``ROLES`` for each column."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """In a wide table, the source of each column of votes, probabilities or confidences."""
    class_columns: Mapping[str, str] = field(default_factory=dict)
    """For each column of probabilities or proportions, its class as written."""
    left_out: tuple[str, ...] = ()
    """Columns of votes that the user ignores. They are read and then left out, which certificates pay for."""
    kept: tuple[str, ...] = ()
    """Columns without a role that are kept with the items."""
    split: int | None = None
    """The split that the whole table is, beside tables of the others."""
    classes: tuple[str, ...] = ()
    vote_coding: Mapping[str, int] = field(default_factory=dict)
    """The class number of each vote as written. Any other value abstains."""
    label_coding: Mapping[str, int] = field(default_factory=dict)
    """The same for true and complementary labels."""

    @property
    def layout(self) -> str:
        """Either "long", with a row per answer, or "wide", with a row per item."""
        return "long" if "worker" in self.roles.values() else "wide"

    def columns(self, table: Table, *roles: str) -> list[Column]:
        """The columns that have one of these roles."""
        return [column for name, column in table.columns.items() if self.roles[name] in roles]

    def column(self, table: Table, role: str) -> Column | None:
        """The column that has one of the roles in ``ONE_COLUMN``."""
        return next(iter(self.columns(table, role)), None)

    def rejected(self, table: Table) -> np.ndarray:
        """For each row, whether its answer was rejected."""
        statuses = [status.matches("^rejected$") for status in self.columns(table, "status")]
        return np.any([np.zeros(len(table), bool), *statuses], axis=0)


@dataclass(frozen=True, eq=False)
class File:
    """A file under the name by which options and messages know it. ``beside`` has the files that came with it."""

    name: str
    path: Path
    beside: Mapping[str, Path] = field(default_factory=dict)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def content(self, size: int = -1) -> bytes:
        with parsing(self.name, "a file"), self.path.open("rb") as file:
            return file.read(size)


@dataclass(frozen=True, eq=False)
class Json:
    file: File
    value: Any


@dataclass(frozen=True, eq=False)
class Arrays:
    file: str
    named: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Preview:
    """The first rows of a table, or the shapes of some arrays, and the role that each column was given."""

    file: str
    cells: Mapping[str, Any]
    roles: dict[str, str]

    @property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame(self.cells, dtype="str").fillna("")


@dataclass(eq=False)
class Report:
    """What one load was told and has found. It outlives a refusal, so that a page can show how far it came."""

    options: Options = field(default_factory=Options)
    progress: Progress = silent
    notes: list[str] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    """The notes that say how each file was read, and what was left out."""
    previews: dict[str, Preview] = field(default_factory=dict)
    parts: dict[str, str | None] = field(default_factory=dict)
    """What each file holds, or None while that is open."""
    beside: set[str] = field(default_factory=set)
    """Files given with ``gold=`` and the like, to which an option applies only where it names them."""
    labels: list[str] = field(default_factory=list)
    """The different votes and labels that were met."""

    @property
    def warnings(self) -> list[str]:
        return [note.removeprefix(WARNING) for note in self.notes if note.startswith(WARNING)]

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def warn(self, sentence: str) -> None:
        self.note(WARNING + sentence)

    def describe(self, sentence: str) -> None:
        """A note that commands print too."""
        if sentence not in self.notes:
            self.notes.append(sentence)
            self.summary.append(sentence)

    def option(self, name: str, file: str) -> Any:
        """The value for one file of an option that may be given per file."""
        value = getattr(self.options, name)
        if isinstance(value, Mapping):
            return value.get(file)
        return None if file in self.beside else value
