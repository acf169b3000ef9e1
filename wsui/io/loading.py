"""One whole load: files become tables, each table gets a reading, and the readings are carried out."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.io.build.dataset import build
from wsui.io.files import Input, Inputs
from wsui.io.images import images_table
from wsui.io.named import dataset_named, downloaded
from wsui.io.reading import Report
from wsui.io.suggest import suggest


def read_dataset(
    path: Input | Sequence[Input],
    report: Report,
    beside: Mapping[str, Input | Sequence[Input] | None] | None = None,
    scratch: Path | None = None,
) -> Dataset:
    """Read ``path`` and the files ``beside`` it, keyed by what they hold. Archives are unpacked in ``scratch``."""
    given = _as_list(path)
    if isinstance(path, str | os.PathLike) and (name := dataset_named(str(path))) and not os.path.lexists(path):
        report.progress(0, f"Fetching {name}")
        given = [downloaded(name)]
    with ExitStack() as cleanup:
        inputs = Inputs(report, cleanup, scratch)
        inputs.add(given)
        for part, more in (beside or {}).items():
            if more is not None:
                inputs.add(_as_list(more), part)
    tables, images = inputs.tables, inputs.images
    if images and all(table.holds not in (None, "votes") or table.from_wsui for table in tables):
        tables, images = [images_table(images, inputs.test_images, report), *tables], []
    if not tables:
        raise InputError("There are no votes and no items in these files. Add a table of votes, or images.")
    readings = suggest(tables, bool(images), report)
    report.progress(0.9, "Putting the dataset together")
    data = build(tables, readings, images, report)
    main = [source for source in given if isinstance(source, Path) and report.parts.get(source.name) == "votes"]
    return replace(data, name=_name([*main, *given][0]), notes=(*report.notes, *data.notes))


def _as_list(given: Input | Sequence[Input]) -> list[Input]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _name(source: object) -> str:
    if not isinstance(source, str | os.PathLike):
        return "dataset"
    path = Path(source).resolve() if Path(source).name in ("", "..") else Path(source)
    name = path.name if path.is_dir() else re.sub(r"(\.(tar|csv|tsv|jsonl?))?\.\w+$", "", path.name)
    return name.encode(errors="replace").decode() or "dataset"
