"""Reads new items like those that a model was fitted on, so that even a single row needs no guess."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.data.dataset import Dataset
from wsui.data.images import load_images
from wsui.errors import InputError, listed
from wsui.io import read_with_warnings
from wsui.io.options import Options


@dataclass(frozen=True)
class ExpectedItems:
    """The columns of a dataset's table, and how its votes were written."""

    roles: dict[str, str] = field(default_factory=dict)
    """Of the columns, other than the sources that wsui made."""
    n_sources: int = 0
    spellings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def like(cls, data: Dataset, votes: bool = True) -> Self:
        """What further items of a dataset look like. Without ``votes``, an array of them is their content."""
        given = [source.name for source in data.all_sources if source.in_use and source.definition is None]
        roles = dict.fromkeys([] if data.columns is None else data.columns, "ignore")
        roles |= dict.fromkeys([] if data.form.is_long else given, "vote")
        roles |= dict.fromkeys(data.feature_names, "feature") | dict(data.form.roles)
        spellings = {written: name for written, name in data.form.spellings.items() if name in ("", *data.classes)}
        return cls(roles, len(data.sources) if votes else 0, spellings)

    def options(self, classes: tuple[str, ...], given: Options | None = None) -> Options:
        """The options that read new files in the same way, as far as the ``given`` ones say nothing else."""
        given = given or Options()
        as_before = given.coding is None and given.classes is None
        return replace(
            given,
            classes=given.classes or classes,
            coding=given.coding or ("snorkel" if as_before and "-1" not in classes else None),
            merge={**(self.spellings if as_before else {}), **given.merge},
            expected_roles=self.roles,
        )

    def read(self, items: Any, classes: tuple[str, ...], content: str | None) -> Dataset:
        """Any form of new items. An array or a list is votes, or else the kind of ``content`` that is read."""
        if isinstance(items, Dataset):
            return items
        if isinstance(items, pd.Series) and items.index.isin([*self.roles, "text"]).any():  # A row of a table.
            items = pd.DataFrame([items.to_dict()], None if items.name is None else [items.name])
        elif isinstance(items, Mapping):
            are_columns = all(map(pd.api.types.is_list_like, items.values()))
            items = pd.DataFrame(items if are_columns else [items])
        elif isinstance(items, list | tuple) and items and isinstance(items[0], Mapping):
            items = pd.DataFrame(items)
        if isinstance(items, pd.DataFrame):
            return self._from_frame(items, classes, content)
        if isinstance(items, str | os.PathLike):
            return read_with_warnings(items, self.options(classes))
        if _are_strings(items):
            return _from_paths(items, classes) if content == "images" else _from_content("texts", items, classes)
        if content is not None and (not self.n_sources or (content == "images" and _are_pixels(items))):
            return _from_content(content, items, classes)
        votes = Dataset.from_arrays(items, classes=classes)
        if len(votes.sources) != self.n_sources:
            raise InputError(f"The new votes have {len(votes.sources):,} columns, for {self.n_sources:,} sources.")
        return votes

    def _from_frame(self, frame: pd.DataFrame, classes: tuple[str, ...], content: str | None) -> Dataset:
        """Where the model or the frame has no names for its columns, they count by their place."""
        numbered = any(name in self.roles for name in ("source 0", "feature 0"))
        names = set(map(str, frame.columns))
        unnamed = (numbered or not self.roles or "0" in names) and not names & {"id", *self.roles}
        if unnamed and all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
            if content == "features" and not self.n_sources:
                return Dataset.from_arrays(None, classes=classes, features=frame)
            return self.read(frame.to_numpy(float, na_value=np.nan), classes, content)
        rows = frame if frame.index.is_unique and frame.index.nlevels == 1 else frame.reset_index(drop=True)
        return read_with_warnings(rows, self.options(classes))


def is_vote_matrix(items: Any) -> bool:
    """Whether new items are an array or rows of votes, and nothing else."""
    is_array = sp.issparse(items) or isinstance(items, np.ndarray | list | tuple)
    return is_array and not _are_strings(items) and not _are_pixels(items)


def _are_pixels(items: Any) -> bool:
    return isinstance(items, np.ndarray) and items.dtype == np.uint8 and items.ndim > 2


def _are_strings(items: Any) -> bool:
    is_flat = isinstance(items, list | tuple | pd.Series) or (isinstance(items, np.ndarray) and items.ndim == 1)
    return is_flat and any(isinstance(item, str | Path) for item in items)


def _from_content(kind: str, items: Any, classes: tuple[str, ...]) -> Dataset:
    content: dict[str, Any] = {kind: items}
    return Dataset.from_arrays(None, classes=classes, **content)


def _from_paths(paths: Any, classes: tuple[str, ...]) -> Dataset:
    """Images with their paths as ids, unless they are a Series, which has its own, or one repeats."""
    names = pd.Index([str(path) for path in paths])
    ids = names if names.is_unique and not isinstance(paths, pd.Series) else None
    data = Dataset.from_arrays(None, classes=classes, image_paths=names, ids=ids)
    if len(unreadable := load_images(data, 1)[1]):  # Or a mistyped name would get a label.
        raise InputError(f"These images cannot be read: {listed(Path(names[at]).name for at in unreadable)}.")
    return data
