"""Small named JSON records of one kind, such as a dataset's saved subsets."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wsui.errors import InputError
from wsui.workspace.files import StorageError, now, read_json, reading, write_json, writing


@dataclass(frozen=True)
class Records:
    """A file per record, so two tabs that save at once both succeed. Any text is a valid name."""

    folder: Path

    def save(self, name: str, value: Mapping[str, Any]) -> None:
        """Store a record, or replace it in its place in the order."""
        if not name.strip():
            raise InputError("Give it a name.")
        try:
            created = self._read(self._path(name))[0]
        except StorageError:
            created = now()
        with writing(self.folder):
            self.folder.mkdir(exist_ok=True)
        write_json(self._path(name), {"name": name, "created": created, "value": dict(value)})

    def get(self, name: str) -> dict[str, Any] | None:
        """A record, or None where there is none of that name."""
        path = self._path(name)
        return self._read(path)[2] if path.exists() else None

    def all(self) -> dict[str, dict[str, Any]]:
        """The readable records by name, oldest first."""
        return {name: value for _, name, value in sorted(self._scan()[0], key=lambda record: record[:2])}

    def problems(self) -> list[str]:
        """A sentence for each damaged record."""
        return self._scan()[1]

    def delete(self, name: str) -> None:
        """Remove a record, if it is there."""
        with writing(self.folder):
            self._path(name).unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self.folder / f"{hashlib.sha256(ascii(name).encode()).hexdigest()[:20]}.json"

    def _read(self, path: Path) -> tuple[str, str, dict[str, Any]]:
        with reading(path):
            record = read_json(path)
            return str(record["created"]), str(record["name"]), dict(record["value"])

    def _scan(self) -> tuple[list[tuple[str, str, dict[str, Any]]], list[str]]:
        records, problems = [], []
        for path in self.folder.glob("*.json"):
            try:
                records.append(self._read(path))
            except StorageError as error:
                if path.exists():
                    problems.append(str(error))
        return records, problems
