"""Finds the files behind the paths, folders and archives that were given, and reads each into tables."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from wsui.errors import InputError, listed
from wsui.io import awa2, domainnet
from wsui.io.access import checked, files_under
from wsui.io.archives import is_archive, unpacked
from wsui.io.formats import FILES, array_files, read_tables
from wsui.io.formats.delimited import as_utf8
from wsui.io.formats.records import frame_table
from wsui.io.images import common_folder, folder_table, is_image_name
from wsui.io.reading import Arrays, File, Report
from wsui.io.table import Table

Input: TypeAlias = str | os.PathLike[str] | pd.DataFrame
_MOST_FILES = 2000


@dataclass(eq=False)
class Inputs:
    """The tables and the image files of one load. Archives are unpacked in ``scratch``, or until ``cleanup``."""

    report: Report
    cleanup: ExitStack
    scratch: Path | None
    tables: list[Table] = field(default_factory=list)
    images: list[Path] = field(default_factory=list)
    test_images: set[str] = field(default_factory=set)

    def add(self, inputs: Sequence[Input], part: str | None = None) -> None:
        """Read files, folders, archives or DataFrames, which hold ``part`` if that is given."""
        paths, named = [], set()
        for given in inputs:
            if isinstance(given, pd.DataFrame):
                name = f"the {part or 'votes'} table"
                name += f" {len(self.tables) + 1}" * (name in self.report.parts)
                self.tables += self._read(frame_table(given, name), name, part)
            elif isinstance(given, str | os.PathLike):
                named.add(path := checked(os.path.expanduser(given), self.report.options.within))  # noqa: PTH111
                paths += self._files(path)
            else:
                raise InputError(f"Give a path or a DataFrame, not a {type(given).__name__}. from_arrays takes arrays.")
        if part == "images":
            paths = [path for path in paths if path.suffix.lower() in array_files.SUFFIXES and not self.images]
            if not paths and not self.images:
                raise InputError("images must be a folder or an archive of image files, or an array of images.")
        files = self._named(list(dict.fromkeys(paths)))
        loose = [name for name in files if name.endswith(".npy") and name not in self.report.options.files]
        if part is None and len(loose) > 1 and len({files[name].parent for name in loose}) == 1:
            found = [array_files.read(File(name, files.pop(name)), self.report)[0] for name in loose]
            arrays = {name: array for one in found for name, array in one.named.items()}
            self.tables += self._read(Arrays("*.npy", arrays), "*.npy", None)
        tables = []
        for count, (name, path) in enumerate(files.items()):
            self.report.progress(0.1 + 0.7 * count / len(files), f"Reading {name}")
            tables += [replace(table, folder=path.parent) for table in self._read(File(name, path, files), name, part)]
        outputs = [table.file for table in tables if table.from_wsui and files[table.file] not in named]
        outputs = [name for name in outputs if name not in self.report.options.files]
        if outputs and (len(outputs) < len(tables) or self.tables or self.images):
            self.report.describe(f"Left out {listed(outputs)}, which wsui wrote.")
            self.report.parts.update(dict.fromkeys(outputs, "ignore"))
        self.tables += [table for table in tables if self.report.parts[table.file] != "ignore"]

    def _read(self, source: File | Arrays | Table, name: str, part: str | None) -> list[Table]:
        report = self.report
        if part:
            report.beside.add(name)
        report.parts[name] = part = report.options.files.get(name, part)
        if part == "ignore":
            return []
        tables = read_tables(source, report)
        if not tables:
            del report.parts[name]
        return [replace(table, holds=table.holds or part) for table in tables]

    def _named(self, paths: list[Path]) -> dict[str, Path]:
        """Files by their names, with their folder's where those are alike."""
        uses = Counter([*self.report.parts, *(path.name for path in paths)])
        files = {path.name if uses[path.name] == 1 else f"{path.parent.name}/{path.name}": path for path in paths}
        if len(paths) > _MOST_FILES or len(files) < len(paths):
            raise InputError(f"These files seem to be several datasets: {listed(sorted(files))}. Name one.")
        return files

    def _files(self, path: Path, nested: bool = True) -> list[Path]:
        """The data files at a path. Its images and documents are set aside."""
        report = self.report
        if is_archive(path):
            folder = unpacked(path, self.scratch, self.cleanup, report.progress)
            if report.options.within is not None:
                report.options = replace(report.options, within=[*report.options.within, folder])
            return self._files(folder, nested=False)
        if not path.is_dir():
            self.images += [path] * is_image_name(path)
            return [path] * (not is_image_name(path))
        within = report.options.within
        files = files_under(path, within)
        if matrix := next((file for file in files if file.name == awa2.MATRIX), None):
            self.images += map(Path, awa2.read_awa2(matrix.parent, within).paths)
            return []
        if len(lists := [file for file in files if domainnet.is_list(file)]) > 1:
            domains = domainnet.read_domains(lists[0].parent, within)
            self.images += map(Path, domains.paths)
            self.test_images.update(domains.paths[domains.test])
            return []
        data = [file for file in files if file.suffix.lower() in FILES or (nested and is_archive(file))]
        images = list(filter(is_image_name, files))
        if not data and not images:
            data = [file for file in files if file.suffix.lower() in (".txt", ".dat", *array_files.PICKLE_SUFFIXES)]
            if not data:
                raise InputError(f"{path.name!r} holds no table, array, image or text that wsui reads.")
            if len(data) >= 4 and all(file.suffix.lower() == ".txt" for file in data):  # Each is a document.
                texts = [as_utf8(File(file.name, file), Report(report.options)).decode() for file in data]
                self.tables.append(folder_table(common_folder(data), data, {"text": texts}))
                return []
        self.images += images
        top = min((len(file.parts) for file in data), default=0)
        data = [file for file in data if len(file.parts) == top]
        if len(folders := {file.parent.name for file in data}) > 1 and len({file.name for file in data}) > 1:
            raise InputError(f"{path.name!r} holds several datasets: {listed(sorted(folders))}. Name one.")
        return [found for file in data for found in self._files(checked(file, within))]
