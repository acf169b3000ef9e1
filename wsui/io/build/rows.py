"""The rows of one table as arrays, as its reading describes them."""

from dataclasses import dataclass, field
from functools import reduce

import numpy as np
import pandas as pd

from wsui.data import validation
from wsui.data.limits import check_limit
from wsui.data.votes import VoteList, Votes
from wsui.errors import InputError, counted, listed
from wsui.io.names import split_in
from wsui.io.reading import Reading, Report
from wsui.io.table import Column, Matrix, Table
from wsui.io.words import natural, ruled_out

CONTENT = {"features", "texts", "images", "image_paths"}
OTHER = "other column "
"""Starts the key of a column that is only kept with the items."""


@dataclass(eq=False)
class Rows:
    """What a table says, row by row. Once tables are joined, there is one row for each item."""

    file: str
    item: np.ndarray
    """For each row, the number of its item."""
    ids: pd.Index | None
    columns: dict[str, np.ndarray]
    """An array for each kind of value. Labels are class numbers, and "imported" is the gold that nobody chose."""
    feature_names: tuple[str, ...] = ()
    sources: list[str] = field(default_factory=list)
    votes: Votes | None = None
    confidences: list[pd.DataFrame] = field(default_factory=list)
    """How ``sure`` a ``source`` is of its vote, indexed by the row."""

    @property
    def names(self) -> pd.Index:
        """The ids, or else the row numbers from 0."""
        return pd.RangeIndex(len(self.item)).astype(str) if self.ids is None else self.ids


def read_rows(table: Table, reading: Reading, report: Report) -> Rows:
    keys = ("id", "text", "image") if report.options.expected_roles is None else ("id",)  # Each new row gets a label.
    if reading.columns(table, *keys) and not table.numbered and not table.arrays:
        table = table.without_empty_rows()
    rows = Rows(table.file, *_items(table, reading, report), _columns(table, reading, report))
    check_limit("items", int(rows.item.max()) + 1)
    if "features" in rows.columns:
        names = table.names.get("feature names") or [column.name for column in reading.columns(table, "feature")]
        rows.feature_names = validation.names(names or None, rows.columns["features"].shape[1], "features", "feature ")
    if reading.layout == "long":
        rows.sources, rows.votes = _answers(table, reading, report)
    elif "soft" in table.arrays or isinstance(table.columns.get("vote"), Matrix):
        rows.sources, rows.votes = _matrix(table, reading)
    elif reading.sources or reading.left_out:
        rows.sources, rows.votes = _column_votes(table, reading, report)
    for column in reading.columns(table, "confidence"):
        sure, worker = column.numbers(table.file, report.options.decimal), reading.column(table, "worker")
        source = worker.strings() if worker else reading.sources[column.name]
        frame = pd.DataFrame({"source": source, "sure": sure / (100 if (sure > 2).any() else 1)})
        rows.confidences.append(frame[~reading.rejected(table)])
    return rows


def repeated_ids(item: Column, file: str) -> InputError:
    return InputError(
        f"Each item needs its own row, but these ids repeat in {file!r}: {listed(item.values[item.counts > 1])}. "
        "Remove the repeats; or, if each row is one answer, set roles to give the workers the role 'worker'."
    )


def _items(table: Table, reading: Reading, report: Report) -> tuple[np.ndarray, pd.Index | None]:
    """Each row's item, and the ids. The names of the images do for ids where each row has its own."""
    item, image = reading.column(table, "id"), reading.column(table, "image")
    if item is None:
        return np.arange(len(table)), image.values if image and len(image.values) == len(table) else None
    if item.filled < len(item):
        row = item.codes.argmin() + 1
        raise InputError(f"Data row {row:,} of {table.file!r} has no id in {item.name!r}. Fill it in or remove it.")
    if reading.layout == "wide" and not item.is_unique:
        if reading.holds != "gold":
            raise repeated_ids(item, table.file)
        report.note(f"These ids repeat in {table.file!r}: {listed(item.values[item.counts > 1])}.")
    return item.codes, item.values


def _columns(table: Table, reading: Reading, report: Report) -> dict[str, np.ndarray]:
    columns = {key: array for key, array in table.arrays.items() if key != "soft"}
    columns |= {OTHER + name: table.columns[name].strings() for name in reading.kept}
    for column in reading.columns(table, "gold", "truth"):
        columns[reading.roles[column.name]] = column.coded(reading.label_coding)
    if "gold" in columns:
        origin = reading.column(table, "origin")
        columns["imported"] = np.where(origin.matches("^imported$") if origin else True, columns["gold"], -1)
    for role, key in (("image", "image_paths"), ("bag", "bags")):
        if found := reading.column(table, role):
            columns[key] = found.strings()
    if split := reading.column(table, "split"):
        numbers = {value: number for value in split.values[:20] if (number := split_in(value)) is not None}
        if len(numbers) < len(split.values):
            raise InputError(f"{split.name!r} in {table.file!r} holds {listed(split.values)}, not train or test.")
        columns["split"] = split.coded(numbers)
    prose_ids = [column for column in reading.columns(table, "id") if reading.layout == "long" and column.is_prose]
    if texts := reading.columns(table, "text") or prose_ids:
        columns["texts"] = reduce(lambda above, below: above + "\n" + below, (text.strings() for text in texts))
    if features := reading.columns(table, "feature"):
        with np.errstate(over="ignore"):
            numbers_of = [column.numbers(table.file, report.options.decimal).astype(np.float32) for column in features]
        columns["features"] = np.stack(numbers_of, axis=1)
    if masks := [_complementary(column, reading, len(table)) for column in reading.columns(table, "complementary")]:
        columns["complementary"] = np.any(masks, axis=0)
    return columns


def _complementary(column: Column, reading: Reading, size: int) -> np.ndarray:
    """Rows x classes: whether the column rules a class out."""
    masks = np.zeros((len(column.values) + 1, len(reading.classes) + 1), bool)
    for value, labels in enumerate(ruled_out(column)):
        masks[value, [reading.label_coding.get(label, -1) for label in labels]] = True
    return np.asarray(masks[column.codes.reshape(size, -1), :-1].any(axis=1))


def _answers(table: Table, reading: Reading, report: Report) -> tuple[list[str], Votes]:
    (worker,), (answer,) = reading.columns(table, "worker"), reading.columns(table, "vote")
    if (rejected := reading.rejected(table)).any():
        report.describe(f"Skipped {counted(int(rejected.sum()), 'rejected answer')}.")
    if len(nameless := np.flatnonzero((worker.codes < 0) & (answer.codes >= 0))):
        raise InputError(f"Data row {nameless[0] + 1:,} of {table.file!r} has an answer but no {worker.name!r}.")
    check_limit("sources", len(worker.values), f"Is {worker.name!r} really the column of the workers?")
    sources = sorted(worker.values[np.unique(worker.codes[(worker.codes >= 0) & ~rejected])], key=natural)
    source, labels = pd.Index(sources, dtype="str").get_indexer(worker.values), answer.coded(reading.vote_coding)
    rows = np.flatnonzero((labels >= 0) & ~rejected)
    cast = VoteList(rows, source[worker.codes[rows]], labels[rows])
    return sources, Votes.from_list(cast, (len(table), len(sources)), len(reading.classes))


def _matrix(table: Table, reading: Reading) -> tuple[list[str], Votes]:
    n_classes, matrix = len(reading.classes), table.columns.get("vote")
    if not isinstance(matrix, Matrix):
        votes = validation.hold_votes(table.arrays["soft"], len(table), n_classes)
    elif matrix.places is None:
        votes = Votes.from_dense(matrix.coded(reading.vote_coding).reshape(matrix.shape), n_classes)
    else:
        labels = matrix.coded(reading.vote_coding)
        cast = VoteList(*(part[labels >= 0] for part in (*matrix.places, labels)))
        votes = Votes.from_list(cast, matrix.shape, n_classes)
    check_limit("sources", width := votes.shape[1], "Are the items and the sources swapped?")
    names = table.names.get("source names") or ([table.stem] if width == 1 else None)
    return list(validation.names(names, width, "sources", "source ")), votes


def _column_votes(table: Table, reading: Reading, report: Report) -> tuple[list[str], Votes]:
    n_classes, coding = len(reading.classes), reading.vote_coding
    voters = [name for name, role in reading.roles.items() if role == "vote" or name in reading.left_out]
    sources = list(dict.fromkeys([*(reading.sources.get(name, name) for name in voters), *reading.sources.values()]))
    check_limit("sources", len(sources), "Are the items and the sources swapped?")
    labels = np.full((len(sources), len(table)), -1, np.int16)
    for place, name in enumerate(voters):
        labels[place] = table.columns[name].coded(coding)
    if not (probabilities := reading.columns(table, "probability")):
        return sources, Votes.from_dense(np.ascontiguousarray(labels.T), n_classes)
    check_limit("cells in a table", labels.size * n_classes)
    soft = np.eye(n_classes + 1, n_classes, dtype=np.float32)[labels.T]
    for source in {reading.sources[column.name] for column in probabilities}:
        own = [column for column in probabilities if reading.sources[column.name] == source]
        shares = np.stack([column.numbers(table.file, report.options.decimal) for column in own])
        shares /= 100 if (shares > 2).any() else 1
        votes = soft[:, sources.index(source)]
        votes[:] = 1 - shares.T if (len(own), n_classes) == (1, 2) else 0
        for column, share in zip(own, shares, strict=True):
            if (label := coding.get(reading.class_columns[column.name])) is not None:
                votes[:, label] = share
        votes[np.isnan(votes).any(axis=1)] = 0
    return sources, validation.hold_votes(validation.votes(soft), len(table), n_classes)
