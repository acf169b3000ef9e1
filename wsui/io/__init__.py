"""Reads the files that people have. ``load`` is the way in; docs/formats.md describes every format and option."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from wsui.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

    from wsui.data.dataset import Dataset
    from wsui.io.gathering import Source


class InputWarning(UserWarning):
    """Input that was read, but may not be what was meant. The dataset's notes repeat it."""


def load(
    path: Source | Sequence[Source],
    *,
    gold: Source | None = None,
    features: Source | None = None,
    bags: Source | None = None,
    proportions: Source | None = None,
    images: Source | None = None,
    name: str | None = None,
    roles: Mapping[str, str] | None = None,
    files: Mapping[str, str] | None = None,
    coding: str | None = None,
    classes: Sequence[object] | None = None,
    abstain: Sequence[object] | None = None,
    merge: Mapping[str, str] | None = None,
    field: str | None = None,
    decimal: str | None = None,
    header: int | Mapping[str, int] | None = None,
    sheet: str | Mapping[str, str] | None = None,
    separator: str | Mapping[str, str] | None = None,
    encoding: str | Mapping[str, str] | None = None,
    within: Sequence[Path] | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Read a file, a folder, an archive, a DataFrame, a list of these, or a name such as "mnist".

    ``gold``, ``features``, ``bags``, ``proportions`` and ``images`` are further files, joined by id. The dataset's
    ``notes`` say how it was read. What is ambiguous raises ``InputError``, naming the option that settles it:

    - ``roles``: the role of a column, such as ``{"verdict": "gold", "other.csv:row": "id"}``.
    - ``files``: what a file in a folder holds, such as ``{"checked.csv": "gold", "old.csv": "ignore"}``.
    - ``coding``: "snorkel" (-1 abstains), "flyingsquid" (0 abstains) or "classes" (every value is a class).
    - ``classes``: the class names, in the order of their numbers.
    - ``abstain``: values that mean no vote. ``merge``: values to read as others, such as ``{"spma": "spam"}``.
    - ``field``: the Label Studio field with the labels. ``decimal``: "." or ",".
    - ``header`` (the row of column names, from 1, or 0 for none), ``sheet``, ``separator`` and ``encoding``: for
      ``path``, or a mapping from file names to values.
    - ``within``: the folders outside which nothing is read.

    >>> import pandas as pd
    >>> load(pd.DataFrame({"rule": ["Spam", None, "ham"], "model": ["spam", "ham", "ham"], "gold": ["spam", "", ""]}))
    Dataset(3 items, 2 sources, 2 classes, 1 gold)
    """
    from wsui.io.loading import read_dataset
    from wsui.io.options import Options
    from wsui.io.reading import Reading

    options = Options(
        roles or {},
        files or {},
        coding,
        classes,
        abstain,
        merge or {},
        field,
        decimal,
        header,
        sheet,
        separator,
        encoding,
        within,
    )
    reading = Reading(options, progress)
    beside = {"gold": gold, "features": features, "bags": bags, "proportions": proportions, "images": images}
    data = read_dataset(path, reading, beside)
    for sentence in reading.warnings:
        warnings.warn(sentence, InputWarning, stacklevel=2)
    return data if name is None else replace(data, name=name)


def read_frame(name: str, content: bytes) -> pd.DataFrame:
    """Any file of rows as trimmed strings, with "" for an empty cell and without empty rows."""
    from wsui.io import loading

    return loading.read_frame(name, content)
