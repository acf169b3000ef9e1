"""Reads every file that was given, each with its own reader, and joins what they hold."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from wsui.errors import InputError, listed
from wsui.io import awa2, domainnet
from wsui.io.access import checked, files_under, parsing
from wsui.io.archives import is_archive, unpacked
from wsui.io.array_files import ARRAY_SUFFIXES, PICKLE_SUFFIXES, pickled, read_arrays
from wsui.io.arrays import arrays_draft
from wsui.io.draft import Draft
from wsui.io.files import DATA_SUFFIXES, part_by_name, part_of_table, read_rows
from wsui.io.image_folders import attach_images, images_draft, is_image_name
from wsui.io.joining import join, merge, stack
from wsui.io.names import TEST, TRAIN, named, split_of
from wsui.io.proportions import Proportions, read_proportions
from wsui.io.reading import Reading
from wsui.io.records import frame_table
from wsui.io.role_guesses import assign_roles
from wsui.io.rows import table_draft
from wsui.io.table import Table
from wsui.io.wrench import read_wrench_folder, wrench_draft

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame
_MOST_FILES = 2000


@dataclass(eq=False)
class Gathering:
    """The drafts of one reading, by what they add."""

    reading: Reading
    cleanup: ExitStack
    scratch: Path | None
    drafts: list[Draft] = field(default_factory=list)
    sides: list[Draft] = field(default_factory=list)
    proportions: Proportions | None = None
    gold_record: pd.DataFrame | None = None
    """A table of gold that wsui exported, with the record of how each label was chosen."""
    images: list[Path] = field(default_factory=list)
    test_images: set[str] = field(default_factory=set)
    folder: Path | None = None
    """From where the image paths in the tables are seen."""

    def add(self, sources: Sequence[Source], part: str | None = None) -> None:
        """Read files, folders, archives or DataFrames. Without ``part``, each file shows what it holds."""
        files = []
        for source in sources:
            if isinstance(source, pd.DataFrame):
                self._add_table(frame_table(source, f"the {part or 'votes'} table"), part or "votes")
            elif isinstance(source, str | os.PathLike):
                files += self._files(checked(os.path.expanduser(source), self.reading.options.within))  # noqa: PTH111
            else:
                raise InputError(
                    f"Give a path or a DataFrame, not a {type(source).__name__}. Dataset.from_arrays takes arrays."
                )
        if part == "images":
            files = [path for path in files if path.suffix.lower() in ARRAY_SUFFIXES and not self.images]
            if not files and not self.images:
                raise InputError("images must be a folder or an archive of image files, or an array of images.")
        names = [path.name for path in files]
        if len(files) > _MOST_FILES or len(set(names)) < len(names):
            raise InputError(f"These files seem to be several datasets: {listed(sorted(set(names)))}. Name one.")
        if part:
            self.reading.beside.update(names)
        chosen = self.reading.options.files
        self.reading.parts.update({name: "ignore" for name in names if chosen.get(name) == "ignore"})
        files = [path for path in files if chosen.get(path.name) != "ignore"]
        alone = len(files) == 1 and not self.drafts
        self._add_files(files, {path.name: part or chosen.get(path.name, "votes" if alone else None) for path in files})

    def joined(self) -> Draft:
        """Everything that was read, as one draft."""
        reading, root = self.reading, Path(os.path.commonpath([path.parent for path in self.images] or [Path()]))
        main, sides = self._main(), self.sides
        if main is None and self.images:
            main = images_draft(root, self.images, reading)
            if self.test_images:
                main.columns["split"] = np.where(
                    pd.Index(main.columns["image_paths"]).isin(self.test_images), TEST, TRAIN
                )
        elif main is None and not sides:
            raise InputError("There are no votes and no items in these files. Add a table of votes, or images.")
        else:
            main = main or sides.pop(0)
            if "image_paths" in main.columns or (self.images and "images" not in main.columns):
                attach_images(main, self.folder, root, self.images, reading)
        for side in sides:
            join(main, side, reading)
        return main

    def _main(self) -> Draft | None:
        drafts, reading = self.drafts, self.reading
        splits = [split_of(Path(draft.file).stem) for draft in drafts]
        if len(drafts) > 1 and None not in splits and len(set(splits)) == len(splits):
            order = sorted(range(len(drafts)), key=lambda place: splits[place] or 0)
            for draft, split in zip(drafts, splits, strict=True):
                draft.columns["split"] = np.full(draft.size, split, np.int8)
            return stack(
                [drafts[place] for place in order], [Path(drafts[place].file).stem for place in order], reading
            )
        voting = [draft for draft in drafts if draft.sources] or drafts[:1]
        self.sides[:0] = [draft for draft in drafts if draft not in voting]
        return merge(voting, reading) if voting else None

    def _files(self, path: Path) -> list[Path]:
        """The data files at a path. Its images are set aside, and a layout of several files is read at once."""
        if is_archive(path):
            folder = unpacked(path, self.scratch, self.cleanup, self.reading.progress)
            self.reading.allow(folder)
            return self._folder(folder, path.name, nested=False)
        if path.is_dir():
            return self._folder(path, path.name, nested=True)
        if is_image_name(path):
            self.images.append(path)
            return []
        return [path]

    def _folder(self, folder: Path, name: str, nested: bool) -> list[Path]:
        within = self.reading.options.within
        files = files_under(folder, within)
        if matrix := next((path for path in files if path.name == awa2.MATRIX), None):
            self.images += map(Path, awa2.read_awa2(matrix.parent, within).paths)
            return []
        if len(lists := [path for path in files if domainnet.is_list(path)]) > 1:
            domains = domainnet.read_domains(lists[0].parent, within)
            self.images += map(Path, domains.paths)
            self.test_images.update(domains.paths[domains.test])
            return []
        data = [path for path in files if path.suffix.lower() in DATA_SUFFIXES or (nested and is_archive(path))]
        images = list(filter(is_image_name, files))
        if not data and not images:
            data = [path for path in files if path.suffix.lower() in (".txt", ".dat", *PICKLE_SUFFIXES)]
        if not data and not images:
            raise InputError(f"{name!r} holds no table, array or image that wsui reads.")
        self.images += images
        top = min((len(path.parts) for path in data), default=0)
        data = [path for path in data if len(path.parts) == top]
        if len({path.parent for path in data}) > 1:
            raise InputError(
                f"{name!r} holds several datasets: {listed(sorted({p.parent.name for p in data}))}. Name one."
            )
        return [file for path in data for file in self._files(checked(path, within))]

    def _add_files(self, files: list[Path], parts: dict[str, str | None]) -> None:
        reading = self.reading
        if len(files) > 1 and (draft := read_wrench_folder(files, reading)):
            self.drafts.append(draft)
            files = [path for path in files if path.suffix.lower() != ".json"]
        loose = [path for path in files if path.suffix.lower() == ".npy" and parts[path.name] is None]
        if len(loose) > 1:
            self._add_arrays({path.stem: next(iter(read_arrays(path).values())) for path in loose}, "*.npy", "votes")
            files = [path for path in files if path not in loose]
        files.sort(key=lambda path: (parts[path.name] or part_by_name(path.name)) != "votes")
        for count, path in enumerate(files):
            reading.progress(0.1 + 0.7 * count / len(files), f"Reading {path.name}")
            self._add_file(path, parts[path.name])

    def _add_file(self, path: Path, part: str | None) -> None:
        file, reading = path.name, self.reading
        reading.parts[file] = part or part_by_name(file)
        if path.suffix.lower() in PICKLE_SUFFIXES:
            raise pickled(file)
        if path.suffix.lower() in ARRAY_SUFFIXES:
            self._add_arrays(read_arrays(path), file, reading.parts[file])
            return
        with parsing(file, "a file"):
            content = path.read_bytes()
        rows = read_rows(content, file, reading)
        del content
        if not isinstance(rows, Table):
            self.drafts.append(wrench_draft(rows, file, reading))
            return
        reading.parts[file] = part or part_of_table(rows)
        if part is None and reading.parts[file] == "votes" and split_of(path.stem) is None and not self.images:
            rows = _named_after_file(rows, path.stem)
        self.folder = self.folder or path.parent
        self._add_table(rows, reading.parts[file])

    def _add_arrays(self, arrays: dict[str, Any], file: str, part: str) -> None:
        draft, proportions = arrays_draft(arrays, file, part, self.reading)
        self.proportions = proportions or self.proportions
        if draft is None:
            return
        rivals = [other.file for other in self.drafts if other.numbered and other.sources and other.ids is None]
        if rivals and draft.sources and split_of(Path(file).stem) is None:
            raise InputError(f"{rivals[0]!r} and {file!r} are datasets of their own. Name one of them.")
        (self.drafts if part == "votes" else self.sides).append(draft)

    def _add_table(self, table: Table, part: str) -> None:
        roles = assign_roles(table, part, self.reading)
        if part == "proportions":
            self.proportions = read_proportions(roles, self.reading)
            return
        if part == "gold" and roles.having("origin") and {"id", "label", "record"} <= table.columns.keys():
            self.gold_record = table.frame()
        (self.drafts if part == "votes" else self.sides).append(table_draft(roles, part, self.reading))


def _named_after_file(table: Table, name: str) -> Table:
    """A table of ids and labels among several is one source, and no gold."""
    names = [column for column in table.columns if column not in table.unnamed]
    labels = named(names, "answer") + named(names, "label")
    if len(names) != 2 or not labels or name in table.columns:
        return table
    return table.renamed(labels[0], name)
