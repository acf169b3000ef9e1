"""One whole reading, from paths to a Dataset."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from wsui.data.chance import chance_warning
from wsui.data.dataset import Dataset
from wsui.data.gold_table import with_gold_table
from wsui.data.provenance import Origin
from wsui.errors import InputError, listed
from wsui.io.assembly import assemble
from wsui.io.files import read_rows
from wsui.io.gathering import Gathering, Source
from wsui.io.named import dataset_named, downloaded
from wsui.io.reading import Reading
from wsui.io.table import Table


def read_dataset(
    path: Source | Sequence[Source],
    reading: Reading,
    beside: Mapping[str, Source | None] | None = None,
    scratch: Path | None = None,
) -> Dataset:
    """Read ``path`` and the files ``beside`` it, keyed by what they hold. Archives are unpacked in ``scratch``."""
    sources = list(path) if isinstance(path, list | tuple) else [path]
    if isinstance(path, str | os.PathLike) and (name := dataset_named(str(path))) and not os.path.lexists(path):
        reading.progress(0, f"Fetching {name}")
        sources = [downloaded(name)]
    with ExitStack() as cleanup:
        gathering = Gathering(reading, cleanup, scratch)
        gathering.add(sources)
        for part, source in (beside or {}).items():
            if source is not None:
                gathering.add([source], part)
        reading.check_roles_were_used()
        reading.progress(0.9, "Putting the dataset together")
        data = assemble(gathering.joined(), gathering.proportions, reading)
    if gathering.gold_record is not None:
        data = with_gold_table(data, gathering.gold_record)
        if (data.origin == Origin.AUDIT).any():
            reading.warn(
                "Exported gold holds an audit's answers but not the labels that it checked, so they certify nothing "
                "here. To keep an audit, export the whole dataset on the Data page."
            )
    _point_out_gaps(data, reading)
    main = [source for source in sources if isinstance(source, Path) and reading.parts.get(source.name) == "votes"]
    return replace(data, name=_name([*main, *sources][0]), notes=tuple(reading.notes))


def read_frame(name: str, content: bytes) -> pd.DataFrame:
    """Any file of rows as trimmed strings, with "" for an empty cell and without empty rows."""
    table = read_rows(content, name, Reading())
    if not isinstance(table, Table):
        raise InputError(f"{name!r} holds no table. Give a CSV, Excel, Parquet or JSON Lines file.")
    return table.frame().drop(index=table.empty_rows()).reset_index(drop=True)


def _name(source: object) -> str:
    if not isinstance(source, str | os.PathLike):
        return "dataset"
    path = Path(source).resolve() if Path(source).name in ("", "..") else Path(source)
    name = path.name if path.is_dir() else re.sub(r"(\.(tar|csv|tsv|jsonl?))?\.\w+$", "", path.name)
    return name.encode(errors="replace").decode() or "dataset"


def _point_out_gaps(data: Dataset, reading: Reading) -> None:
    silent = np.ones(len(data.sources), bool)
    silent[data.votes.matrix.indices] = False
    if silent.any():
        reading.note(f"These sources never vote: {listed(compress(data.sources, silent))}.")
    absent = np.setdiff1d(np.arange(len(data.classes)), data.gold)
    if len(data.gold_items) and len(absent):
        reading.note(f"The gold has no item of the class {listed(data.classes[number] for number in absent)}.")
    if warning := chance_warning(data):
        reading.warn(warning)
