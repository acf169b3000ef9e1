"""The last step of a load: the joined items become a Dataset."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from wsui.data.chance import chance_warning
from wsui.data.dataset import Dataset
from wsui.data.gold_table import with_gold_table
from wsui.data.provenance import Origin
from wsui.data.table_form import TableForm
from wsui.errors import InputError, counted, listed
from wsui.io.build.attaching import bags_and_shares, with_images
from wsui.io.build.joining import joined
from wsui.io.build.rows import CONTENT, OTHER, Rows
from wsui.io.names import TEST, TRAIN, UNLABELED, VALIDATION
from wsui.io.reading import Reading, Report
from wsui.io.table import Table

_PLAIN_NUMBER = r"|[+-]?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][+-]?[0-9]+)?"
"""Codes such as 007, and numbers too long for a float, are text."""
_LONGEST_SPELLING = 40
"""A longer vote is a remark, which a model file should not carry."""


def build(tables: Sequence[Table], readings: Sequence[Reading], images: Sequence[Path], report: Report) -> Dataset:
    """The dataset in some tables. ``images`` has the files among which the items' images are looked for."""
    pairs, classes = list(zip(tables, readings, strict=True)), readings[0].classes
    items = joined(tables, readings, report)
    folders = [table.folder for table, reading in pairs if reading.column(table, "image")]
    if folders or (images and "images" not in items.columns):
        items = with_images(items, next(iter(folders), None), images, classes, report)
    columns, votes = items.columns, items.votes
    are_new = report.options.expected_roles is not None
    if not items.sources and not columns.keys() & CONTENT and not (are_new and readings[0].kept):
        raise InputError(
            f"Found no votes in {items.file!r}, and no text, images or features to learn from. If a column holds a "
            "source's votes, set roles to give it the role 'vote'."
        )
    bags = shares = None
    if proportions := [pair for pair in pairs if pair[1].holds == "proportions"]:
        bags, shares = bags_and_shares(items, *proportions[-1], report)
    elif "bags" in columns:
        report.warn("The items have bags, but no table gives the bags' proportions, so the bags were left out.")
    gold, truth = _gold_and_truth(columns.get("gold"), columns.get("truth"), columns.get("split"), report)
    data = Dataset.from_arrays(
        votes and (votes.to_sparse() if votes.soft is None else votes.soft),
        gold,
        truth=truth,
        classes=classes,
        sources=items.sources,
        ids=items.ids,
        features=_filled_features(items, report),
        feature_names=items.feature_names or None,
        bags=bags,
        proportions=shares,
        columns=_other_columns(items),
        random_gold=report.options.random_gold,
        texts=columns.get("texts"),
        images=columns.get("images"),
        image_paths=columns.get("image_paths"),
        complementary=columns.get("complementary"),
    )
    chosen = (data.gold >= 0) & (data.gold != columns.get("imported", data.gold))
    data = replace(data, form=_form(pairs, data), origin=np.where(chosen, np.int8(Origin.TARGETED), data.origin))
    for table, reading in pairs:
        if reading.holds == "gold" and {"id", "label", "origin", "record"} <= table.columns.keys():
            data = _with_exported_gold(data, table, report)
    left_out = {name for reading in readings for name in reading.left_out}
    if left_out := left_out - {name for reading in readings for name in reading.sources.values()}:
        data = data.take_sources([name for name in data.sources if name not in left_out])
    if not are_new:
        _point_out_gaps(data, report)
    return data


def _form(pairs: Sequence[tuple[Table, Reading]], data: Dataset) -> TableForm:
    pairs = [pair for pair in pairs if pair[1].holds == "votes"] or pairs
    reading = pairs[0][1]
    ids = [column for table, reading in pairs for column in reading.columns(table, "id")]
    votes = [column for table, reading in pairs for column in reading.columns(table, "vote")]
    written = {value for column in votes for value in column.values}
    names = {value: [*data.classes, ""][reading.vote_coding.get(value, -1)] for value in sorted(written)}
    return TableForm(
        id_type=ids[0].id_type if ids else data.form.id_type,
        roles={
            column.name: reading.roles[column.name]
            for table, reading in pairs
            for column in reading.columns(
                table, "id", "text", "confidence", *["worker", "vote"] * (reading.layout == "long")
            )
            if column.name not in table.unnamed
        },
        spellings={value: name for value, name in names.items() if value != name and len(value) < _LONGEST_SPELLING},
    )


def _gold_and_truth(
    gold: np.ndarray | None, truth: np.ndarray | None, split: np.ndarray | None, report: Report
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Test labels are hidden, and so are a fully labeled training split's where a validation split has labels."""
    if gold is not None and split is not None:
        hidden = np.isin(split, (TEST, UNLABELED))
        if (gold[split == VALIDATION] >= 0).any() and (gold[split == TRAIN] >= 0).all():
            hidden |= split == TRAIN
        if count := int(np.count_nonzero(hidden & (gold >= 0))):
            kept = "validation" if hidden[split == TRAIN].all() else "training"
            report.describe(f"The {kept} labels are the gold. The other {count:,} are hidden truth, for scoring only.")
            truth, gold = gold if truth is None else np.where(truth >= 0, truth, gold), np.where(hidden, -1, gold)
    if truth is None or not (truth >= 0).any():
        return gold, None
    return gold, truth if gold is None else np.where(truth >= 0, truth, gold)


def _filled_features(items: Rows, report: Report) -> np.ndarray | None:
    features = items.columns.get("features")
    if features is None or (finite := np.isfinite(features)).all():
        return features
    if report.options.expected_roles is not None and (empty := ~finite.any(axis=0)).any():
        raise InputError(f"The new items have no value of {listed(compress(items.feature_names, empty))}.")
    gaps = ~finite.all(axis=1)
    report.warn(
        f"Features are missing for {counted(int(gaps.sum()), 'item')} ({listed(items.names[gaps], 3)}). "
        "Each gap was filled with that feature's mean."
    )
    means = np.where(finite, features, 0).sum(axis=0, dtype=float) / np.maximum(finite.sum(axis=0), 1)
    return np.where(finite, features, means.astype(np.float32))


def _other_columns(items: Rows) -> pd.DataFrame | None:
    """Numbers as numbers, and the rest as text."""
    columns = {}
    for key in (key for key in items.columns if key.startswith(OTHER)):
        cells = pd.Series(items.columns[key], dtype="str")
        are_numbers = cells.str.fullmatch(_PLAIN_NUMBER).all() and (cells != "").any()
        columns[key.removeprefix(OTHER)] = pd.to_numeric(cells.replace("", None)) if are_numbers else cells
    return pd.DataFrame(columns) if columns else None


def _with_exported_gold(data: Dataset, table: Table, report: Report) -> Dataset:
    data = with_gold_table(data, table.frame())
    if (data.origin == Origin.AUDIT).any():
        report.warn(
            "Exported gold holds an audit's answers but not the labels that it checked, so they certify nothing "
            "here. To keep an audit, export the whole dataset on the Data page."
        )
    return data


def _point_out_gaps(data: Dataset, report: Report) -> None:
    if (silent := data.votes.cast == 0).any():
        report.note(f"These sources never vote: {listed(compress(data.sources, silent))}.")
    absent = np.setdiff1d(np.arange(len(data.classes)), data.gold)
    if len(data.gold_items) and len(absent):
        report.note(f"The gold has no item of the class {listed(data.classes[number] for number in absent)}.")
    if warning := chance_warning(data):
        report.warn(warning)
