"""Reads the files that people have. ``load`` is the way in; docs/formats.md describes every format and option.

``formats`` turns files into tables, ``suggest`` describes each table as a ``Reading`` or asks, and ``build`` carries
the readings out.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from wsui.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

    from wsui.data.dataset import Dataset
    from wsui.io.files import Input
    from wsui.io.options import Options


class InputWarning(UserWarning):
    """Input that was read, but may not be what was meant. The dataset's notes repeat it."""


def load(
    path: Input | Sequence[Input],
    *,
    gold: Input | None = None,
    votes: Input | Sequence[Input] | None = None,
    features: Input | None = None,
    bags: Input | None = None,
    proportions: Input | None = None,
    images: Input | None = None,
    random_gold: bool | None = None,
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
    quotes: bool | Mapping[str, bool] | None = None,
    transpose: bool | Mapping[str, bool] | None = None,
    within: Sequence[Path] | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Read a dataset. Where a file leaves doubt, ``InputError`` asks a question that one option settles.

    Parameters
    ----------
    path : path, DataFrame, a list of these, or str
        A file, a folder, an archive, or a name such as "mnist".
    gold, votes, features, bags, proportions, images : path or DataFrame, optional
        Further files, joined by id.
    random_gold : bool, optional
        Your word that the gold is a random sample of the items, and that no source was made with it. Only then
        does it certify.
    name : str, optional
        The dataset's name, in place of the file's.
    roles : dict, optional
        The role of a column, such as ``{"verdict": "gold", "other.csv:row": "id"}``.
    files : dict, optional
        What a file among several holds, such as ``{"checked.csv": "gold", "old.csv": "ignore"}``.
    coding : {"snorkel", "flyingsquid", "classes"}, optional
        -1 abstains, 0 abstains, or every value is a class.
    classes : list, optional
        The class names, in the order of their numbers. Items without any label need them.
    abstain : list, optional
        Values that mean no vote. An empty list says that there are none.
    merge : dict, optional
        Values to read as others, such as ``{"spma": "spam"}``.
    field : str, optional
        The field of a Label Studio or Toloka export with the labels.
    decimal : {".", ","}, optional
    header, sheet, separator, encoding, quotes, transpose : optional
        For ``path``, or a dict by file name: the row of column names (from 1, or 0 for none), the sheet, the
        separator, the encoding, whether quotes enclose cells, and whether a row or a JSON key is a source.
    within : list of paths, optional
        The folders outside which nothing is read.
    progress : callable, optional
        Called with the share that is done and a message.

    Returns
    -------
    Dataset
        Its ``notes`` say how it was read.

    Examples
    --------
    >>> import pandas as pd
    >>> load(pd.DataFrame({"rule": ["Spam", None, "ham"], "model": ["spam", "ham", "ham"], "gold": ["spam", "", ""]}))
    Dataset(3 items, 2 sources, 2 classes, 1 gold)
    """
    given = dict(locals())
    from wsui.io.options import BESIDE, Options

    options = {option.name: given[option.name] for option in fields(Options) if given.get(option.name) is not None}
    data = read_with_warnings(path, Options(**options), {part: given[part] for part in BESIDE}, progress)
    return data if name is None else replace(data, name=name)


def read_with_warnings(
    path: Input | Sequence[Input], options: Options, beside: Mapping | None = None, progress: Progress = silent
) -> Dataset:
    """Read a dataset, and give each warning about it as an ``InputWarning``."""
    from wsui.io.loading import read_dataset
    from wsui.io.reading import Report

    data = read_dataset(path, report := Report(options, progress), beside)
    for sentence in report.warnings:
        warnings.warn(sentence, InputWarning, stacklevel=3)
    return data


def read_frame(name: str, content: bytes) -> pd.DataFrame:
    """Any file of rows as trimmed strings, with "" for an empty cell and without empty rows."""
    from tempfile import TemporaryDirectory

    from wsui.errors import InputError
    from wsui.io.formats import read_tables
    from wsui.io.reading import File, Report

    with TemporaryDirectory() as folder:
        path = Path(folder) / f"table{Path(name).suffix}"
        path.write_bytes(content)
        tables = read_tables(File(name, path), Report(), exports=False)
    if len(tables) != 1 or tables[0].numbered:
        raise InputError(f"{name!r} holds no table. Give a CSV, Excel, Parquet or JSON Lines file.")
    return tables[0].without_empty_rows().frame()
