"""The record of one reading: what was asked for, what was found, and what the user should know."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from wsui.errors import WARNING, unknown
from wsui.io.options import Options
from wsui.io.words import Vocabulary
from wsui.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Preview:
    """The first rows of a table, or the first values of some arrays, and the role that each column was given."""

    file: str
    rows: pd.DataFrame
    roles: dict[str, str]


class Reading:
    """Filled in as files are read. It outlives a refusal, so that a page can show how far the reading came."""

    def __init__(self, options: Options | None = None, progress: Progress = silent) -> None:
        self.options = options or Options()
        self.progress = progress
        self.vocabulary = Vocabulary(self.options.abstain or (), self.options.merge)
        self.notes: list[str] = []
        self.previews: list[Preview] = []
        self.parts: dict[str, str] = {}
        """What each file was taken to hold."""
        self.beside: set[str] = set()
        """Files given with ``gold=`` and the like, to which an option applies only where it names them."""

    @property
    def warnings(self) -> list[str]:
        return [note.removeprefix(WARNING) for note in self.notes if note.startswith(WARNING)]

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def warn(self, sentence: str) -> None:
        self.note(WARNING + sentence)

    def allow(self, folder: Path) -> None:
        """Let the reading into a folder that it has made itself."""
        if self.options.within is not None:
            self.options = replace(self.options, within=[*self.options.within, folder])

    def option(self, name: str, file: str) -> Any:
        """The value for one file of an option that may be given per file."""
        value = getattr(self.options, name)
        if isinstance(value, Mapping):
            return value.get(file)
        return None if file in self.beside else value

    def check_roles_were_used(self) -> None:
        """Refuse a role for a column that no file has."""
        known = [name for preview in self.previews for name in preview.roles]
        known += [f"{preview.file}:{name}" for preview in self.previews for name in preview.roles]
        for name in self.options.roles.keys() - set(known):
            raise unknown("column", name, known)
