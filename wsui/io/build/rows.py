"""The items of one table, as its reading describes it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from wsui.data import validation
from wsui.data.limits import check_limit
from wsui.data.spelling import folded
from wsui.data.votes import VoteList, Votes
from wsui.errors import InputError, counted, listed
from wsui.io.build.items import OTHER, Items, is_given, single_votes, spread
from wsui.io.names import TEST, TRAIN, VALIDATION, split_of
from wsui.io.reading import Reading, Report
from wsui.io.table import Column, Matrix, Table
from wsui.io.words import natural, ruled_out

_NUMBERED_SPLITS = {"0": TRAIN, "1": VALIDATION, "2": TEST}


def table_items(table: Table, reading: Reading, report: Report) -> Items:
    keys = ("id", "text", "image") if report.options.expected_roles is None else ("id",)  # Each row gets a label.
    if reading.columns(table, *keys) and not table.numbered and not table.arrays:
        table = table.without_empty_rows()
    one = {reading.roles[name]: column for name, column in table.columns.items()}
    items = Items(table.file, len(table), columns={**table.arrays, **_per_row(table, reading, one, report)})
    soft = items.columns.pop("soft", None)
    items.feature_names = (
        table.names.get("feature names") or [it.name for it in reading.columns(table, "feature")] or None
    )
    if item := one.get("id"):
        if item.filled < len(item):
            row = int(np.argmax(item.codes < 0)) + 1
            raise InputError(
                f"Data row {row:,} of {table.file!r} has no id in column {item.name!r}. Fill it in or remove it."
            )
        items.ids = item.values
    elif "image" in one and len(one["image"].values) == len(table):
        items.ids = one["image"].values
    check_limit("items", len(items.names if item else table))
    if item and reading.layout == "long":
        if item.is_prose:
            items.columns.setdefault("texts", item.strings())
        _keep_a_row_per_item(items, item, report)
        _add_answers(items, table, reading, one, report)
    elif item and not item.is_unique:
        if reading.holds != "gold":
            raise repeated_ids(item, table.file)
        report.note(f"These ids repeat in {table.file!r}: {listed(item.values[item.counts > 1])}.")
        _keep_a_row_per_item(items, item, report)
    elif soft is not None or isinstance(one.get("vote"), Matrix):
        _add_matrix(items, table, reading, soft)
    elif reading.sources or reading.left_out:
        _add_columns(items, table, reading, report)
    return items


def repeated_ids(item: Column, file: str) -> InputError:
    return InputError(
        f"Each item needs its own row, but these ids repeat in {file!r}: {listed(item.values[item.counts > 1])}. "
        "Remove the repeats; or, if each row is one answer, set roles to give the workers the role 'worker'."
    )


def coded(column: Column, coding: Mapping[str, int]) -> np.ndarray:
    """The class number of each cell, or -1."""
    return np.array([*(coding.get(value, -1) for value in column.values.tolist()), -1], np.int16)[column.codes]


def _add_columns(items: Items, table: Table, reading: Reading, report: Report) -> None:
    n_classes, voters = len(reading.classes), [column.name for column in reading.columns(table, "vote")]
    voters = [name for name in table.columns if name in {*voters, *reading.left_out}] if reading.left_out else voters
    items.sources = [reading.sources.get(name, name) for name in voters]
    check_limit("sources", len(voters), "Are the items and the sources swapped?")
    if voters:
        votes = np.stack([coded(table.columns[name], reading.vote_coding) for name in voters])
        items.votes = Votes.from_dense(np.ascontiguousarray(votes.T), n_classes)
    if columns := reading.columns(table, "probability"):
        sources = list(dict.fromkeys(reading.sources[column.name] for column in columns))
        soft = np.zeros((len(table), len(sources), n_classes), np.float32)
        for column in columns:
            source, label = (
                sources.index(reading.sources[column.name]),
                reading.vote_coding.get(reading.class_columns[column.name]),
            )
            shares = column.numbers(table.file, report.options.decimal)
            if label is not None:
                soft[:, source, label] = shares
            if label is not None and n_classes == 2 and list(reading.sources.values()).count(sources[source]) == 1:
                soft[:, source, 1 - label] = 1 - shares
        soft[np.isnan(soft).any(axis=2)] = 0
        soft /= np.where(soft.sum(axis=2, keepdims=True) > 50, 100, 1)
        held = validation.hold_votes(validation.votes(soft), len(table), n_classes)
        items.sources, items.votes = items.sources + sources, held if items.votes is None else items.votes.beside(held)


def _add_matrix(items: Items, table: Table, reading: Reading, soft: np.ndarray | None) -> None:
    n_classes, matrix = len(reading.classes), table.columns.get("vote")
    if isinstance(matrix, Matrix):
        check_limit("sources", matrix.shape[1], "Are the items and the sources swapped?")
        labels = coded(matrix, reading.vote_coding)
        if matrix.places is None:
            items.votes = Votes.from_dense(labels.reshape(matrix.shape), n_classes)
        else:
            cast = VoteList(*(part[labels >= 0] for part in (*matrix.places, labels)))
            items.votes = Votes.from_list(cast, matrix.shape, n_classes)
    else:
        items.votes = validation.hold_votes(soft, len(table), n_classes)
    width, names = items.votes.shape[1], table.names.get("source names")
    if names is None and width == 1 and reading.sources.get("vote", "vote") != "vote":
        names = [reading.sources["vote"]]
    items.sources = list(validation.names(names, width, "sources", "source "))


def _add_answers(items: Items, table: Table, reading: Reading, one: dict[str, Column], report: Report) -> None:
    worker, answer = one["worker"], one["vote"]
    rejected = reading.rejected(table)
    if rejected.any():
        report.describe(f"Skipped {counted(int(rejected.sum()), 'rejected answer')}.")
    if len(nameless := np.flatnonzero((worker.codes < 0) & (answer.codes >= 0))):
        raise InputError(f"Data row {nameless[0] + 1:,} of {table.file!r} has an answer but no {worker.name!r}.")
    check_limit("sources", len(worker.values), f"Is {worker.name!r} really the column of the workers?")
    rows = np.flatnonzero((worker.codes >= 0) & ~rejected)
    active = worker.values[np.bincount(worker.codes[rows], minlength=len(worker.values)) > 0]
    items.sources, items.in_rows = sorted(active.tolist(), key=natural), False
    source_of = pd.Index(items.sources, dtype="str").get_indexer(worker.values).astype(np.int32)
    answers = VoteList(one["id"].codes[rows], source_of[worker.codes[rows]], coded(answer, reading.vote_coding)[rows])
    items.votes = single_votes(answers, items, len(reading.classes), report)


def _per_row(table: Table, reading: Reading, one: dict[str, Column], report: Report) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {
        role: coded(one[role], reading.label_coding) for role in ("gold", "truth") if role in one
    }
    columns |= {key: one[role].strings() for role, key in (("image", "image_paths"), ("bag", "bags")) if role in one}
    columns |= {OTHER + name: table.columns[name].strings() for name in reading.kept}
    if "split" in one:
        columns["split"] = _splits(one["split"], table.file)
    if origin := one.get("origin"):
        columns["chosen"] = np.append(origin.values.str.casefold() != "imported", True)[origin.codes]
    for column in reading.columns(table, "text"):
        columns["texts"] = columns["texts"] + "\n" + column.strings() if "texts" in columns else column.strings()
    if found := reading.columns(table, "feature"):
        with np.errstate(over="ignore"):
            numbers = [column.numbers(table.file, report.options.decimal).astype(np.float32) for column in found]
        columns["features"] = np.stack(numbers, axis=1)
    if found := reading.columns(table, "complementary"):
        columns["complementary"] = np.hstack([_complementary(it, reading).reshape(len(table), -1) for it in found])
    return columns


def _splits(column: Column, file: str) -> np.ndarray:
    numbers = [_NUMBERED_SPLITS.get(folded(value), split_of(value)) for value in column.values[:20]]
    if None in numbers or len(column.values) > 20:
        raise InputError(f"{column.name!r} in {file!r} holds {listed(column.values)}, not train, validation or test.")
    return np.array([*numbers, -1], np.int8)[column.codes]


def _complementary(column: Column, reading: Reading) -> np.ndarray:
    numbers = [[reading.label_coding.get(label, -1) for label in labels] for labels in ruled_out(column)]
    return pd.DataFrame([*numbers, [-1]]).fillna(-1).to_numpy(np.int16)[column.codes]


def _keep_a_row_per_item(items: Items, item: Column, report: Report) -> None:
    """An item whose rows give different true labels has none."""
    items.size = len(item.values)
    for key, values in items.columns.items():
        given = np.flatnonzero(is_given(key, values))[::-1]
        row = np.full(items.size, -1)
        row[item.codes[given]] = given
        items.columns[key] = kept = spread(key, values, row)
        if key in ("gold", "truth") and len(
            torn := np.unique(item.codes[given][values[given] != kept[item.codes[given]]])
        ):
            kept[torn] = -1
            report.warn(f"{items.file!r} gives several true labels to {listed(item.values[torn])}, so none is used.")
