"""The one join: every row of every table finds its item, and each item gathers what its rows say."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wsui.data import validation
from wsui.data.ids import locate, rows_by_id, rows_in_order
from wsui.data.limits import check_limit
from wsui.data.votes import VoteList, Votes
from wsui.errors import InputError, counted, listed
from wsui.io.build.rows import CONTENT, Rows, read_rows
from wsui.io.names import SPLIT_NAMES
from wsui.io.reading import Reading, Report
from wsui.io.table import Table

_BLANKS = {"O": "", "i": -1, "f": np.nan, "b": False, "u": 0}
"""What stands for no value in an array of each kind."""


def joined(tables: Sequence[Table], readings: Sequence[Reading], report: Report) -> Rows:
    """A row for each item. Splits and files of votes bring items, and other files only say more about those."""
    pairs = sorted(zip(tables, readings, strict=True), key=lambda pair: (pair[1].holds != "votes", pair[1].split or 0))
    read = {read_rows(table, reading, report): reading for table, reading in pairs if reading.holds != "proportions"}
    if not read:
        raise InputError("There are no votes and no items in these files. Add a table of votes, or images.")
    splits = {reading.split: rows for rows, reading in read.items() if reading.split is not None}
    restart = not pd.Index([], dtype="str").append([rows.names for rows in splits.values()]).is_unique
    for split, rows in splits.items():
        rows.ids = f"{SPLIT_NAMES[split]}-" + rows.names if restart else rows.names
        rows.columns["split"] = np.full(len(rows.item), split, np.int16)
    first = next(iter(read))
    bringing = [rows for rows in read if rows.sources or (rows is first and rows.columns.keys() & CONTENT)]
    bringing = list(dict.fromkeys([*splits.values(), *bringing])) or [first]
    further = [rows for rows in read if rows not in bringing]
    if read[bringing[0]].layout == "long" and (unnamed := [rows.file for rows in read if rows.ids is None]):
        raise InputError(f"{unnamed[0]!r} has no column of ids, and a long table's items have no order. Add one.")
    return join(bringing, further, report)


def join(bringing: Sequence[Rows], further: Sequence[Rows], report: Report) -> Rows:
    """The items of the ``bringing`` tables, with what all tables say of them. Later ones override earlier ones."""
    first, parts = bringing[0], [bringing[0]]
    ids, size = first.ids, int(first.item.max()) + 1
    for rows in [*bringing[1:], *further]:
        names = first.names if ids is None else ids
        if rows.ids is None or rows not in bringing:
            place = _places(rows, names, first, report)
        elif ids is None and len(rows.ids) == size and not rows.ids.isin(names).any():
            ids, place = rows.ids, np.arange(size)
            report.note(f"{first.file!r} has no ids, so its rows were matched to the items in order.")
        else:
            is_split = rows.columns.keys() >= {"split"} and not rows.ids.isin(names).any()
            place = np.full(len(rows.ids), -1) if is_split else locate(rows.ids, names)
            if len(new := rows.ids[place < 0]):
                place[place < 0] = size + np.arange(len(new))
                ids, size = names.append(new), size + len(new)
            if len(new) and not is_split:
                report.warn(f"{rows.file!r} adds {counted(len(new), 'item')} that earlier files lack: {listed(new)}.")
        parts.append(replace(rows, item=place[rows.item]))
    items = Rows(first.file, np.arange(size), ids, {})
    for key in dict.fromkeys(key for rows in parts for key in rows.columns if key != "features"):
        items.columns[key] = _gathered(key, [rows for rows in parts if key in rows.columns], items, report)
    if kinds := list(dict.fromkeys(rows.feature_names for rows in parts if rows.feature_names)):
        blocks = [_gathered("features", [it for it in parts if it.feature_names == k], items, report) for k in kinds]
        items.columns["features"] = np.hstack(blocks) if len(blocks) > 1 else blocks[0]
        items.feature_names = sum(kinds, ())
    items.sources = list(dict.fromkeys(name for rows in parts for name in rows.sources))
    items.votes = _votes(parts, items, report)
    if items.votes and (sure := [it.assign(item=rows.item[it.index]) for rows in parts for it in rows.confidences]):
        items.votes = _softened(items.votes, pd.concat(sure), items.sources)
    return items


def _places(rows: Rows, names: pd.Index, first: Rows, report: Report) -> np.ndarray:
    """For each item of a further file, its place among the ``names``, or -1: by id, else by text, else in order."""
    texts = [pd.Index(it.columns["texts"], dtype="str") for it in (first, rows) if "texts" in it.columns]
    if rows.ids is not None:
        are_texts = "texts" in first.columns and not rows.ids.isin(names).any() and rows.ids.isin(texts[0]).any()
        is_by_text = are_texts and texts[0].is_unique and len(texts[0]) == len(names)
        found, notes = rows_by_id(texts[0] if is_by_text else names, rows.ids, rows.file)
    elif len(texts) == 2 and not texts[0].equals(texts[1]):
        if not (texts[0].is_unique and texts[1].is_unique):
            raise InputError(f"{rows.file!r} has no ids, and its texts are in another order. Add a column 'id'.")
        found, notes = rows_by_id(texts[0], texts[1], rows.file)
    else:
        found, notes = rows_in_order(len(names), len(rows.item), rows.file)
    for note in notes:
        report.note(note)
    place = np.full(rows.item.max() + 1, -1)
    place[found[found >= 0]] = np.flatnonzero(found >= 0)
    return place


def _gathered(key: str, parts: list[Rows], items: Rows, report: Report) -> np.ndarray:
    """One column for all the items. A file whose rows give an item different true labels gives it none."""
    like = parts[0].columns[key]
    if len(parts) == 1 and np.array_equal(parts[0].item, items.item):
        return like
    whole = np.full((len(items.item), *like.shape[1:]), blank := _BLANKS[like.dtype.kind], like.dtype)
    for rows in parts:
        values = rows.columns[key]
        if values.shape[1:] != like.shape[1:]:
            raise InputError(f"{rows.file!r} and {parts[0].file!r} have different {key}. Give them in one file.")
        is_blank = np.isnan(values) if key == "features" else values == blank
        given = (rows.item >= 0) & ~is_blank.reshape(len(values), -1).all(axis=1)
        item, values = rows.item[given], values[given]
        before = whole[item]
        whole[item] = values | before if key == "complementary" else values
        if key in ("gold", "truth"):
            if len(torn := np.unique(item[whole[item] != values])):
                whole[torn] = -1
                report.warn(f"{rows.file!r} gives several true labels to {listed(items.names[torn])}, so none is used.")
            if len(changed := np.unique(item[(before >= 0) & (before != values)])):
                report.warn(f"{rows.file!r} overrides the true label of {listed(items.names[changed])}.")
    return whole


def _votes(parts: list[Rows], items: Rows, report: Report) -> Votes | None:
    """The votes of all tables. Sources of one name are one source."""
    voting = [(rows.votes, rows.item, rows.sources) for rows in parts if rows.votes is not None]
    if not voting or (len(voting) == 1 and np.array_equal(voting[0][1], items.item)):
        return voting[0][0] if voting else None
    shape, n_classes = (len(items.item), len(items.sources)), voting[0][0].n_classes
    check_limit("sources", shape[1], "Was another column taken for the workers?")
    place, frames = pd.Index(items.sources).get_indexer, []
    for votes, item, sources in voting:
        cast = votes.to_list()
        columns = {"item": item.astype(np.int32)[cast.item], "source": place(sources).astype(np.int32)[cast.source]}
        frames.append(pd.DataFrame(columns | {"label": cast.label}, copy=False))
    answers = pd.concat([frame[frame["item"] >= 0] for frame in frames], ignore_index=True)
    hard = Votes.from_list(VoteList(*(answers[name].to_numpy() for name in answers)), shape, n_classes)
    if hard.count < len(answers):
        answers = _without_repeats(answers, items, report)
        hard = Votes.from_list(VoteList(*(answers[name].to_numpy() for name in VoteList._fields)), shape, n_classes)
    if all(votes.soft is None for votes, *_ in voting):
        return hard
    check_limit("cells in a table", shape[0] * shape[1] * n_classes)
    soft = np.eye(n_classes + 1, n_classes, dtype=np.float32)[hard.dense()]
    for votes, item, sources in voting:
        if votes.soft is not None:
            soft[item[item >= 0, None], place(sources)] = votes.soft[item >= 0]
    return validation.hold_votes(soft, shape[0], n_classes)


def _softened(votes: Votes, confidences: pd.DataFrame, sources: list[str]) -> Votes:
    """The answer gets its confidence, but stays the likeliest class. The other classes share the rest."""
    n_classes = votes.n_classes
    check_limit("cells in a table", votes.shape[0] * votes.shape[1] * n_classes)
    means = confidences.groupby(["item", "source"])["sure"].mean().unstack()
    sure = means.reindex(range(votes.shape[0]), columns=sources).to_numpy(np.float32)[..., None]
    sure = sure.clip(1.001 / n_classes, 1)
    answers = np.eye(n_classes + 1, n_classes, dtype=np.float32)[votes.dense()]
    soft = np.where(answers, sure, (1 - sure) / (n_classes - 1)) * answers.any(axis=2, keepdims=True)
    soft = np.where(np.isnan(sure), answers if votes.soft is None else votes.soft, soft)
    return validation.hold_votes(soft, votes.shape[0], n_classes)


def _without_repeats(answers: pd.DataFrame, items: Rows, report: Report) -> pd.DataFrame:
    """One vote at most per item and source: the commonest answer, or none on a tie, so that no order matters."""
    pair = ["item", "source"]
    repeated = answers.duplicated(pair, keep=False)
    counts = answers[repeated].value_counts().reset_index()
    report.note(
        f"A source that answered an item again has one vote: {counted(answers.duplicated(pair).sum(), 'repeat')}."
    )
    if len(contradicted := counts[counts.duplicated(pair)].drop_duplicates(pair)):
        item, source = contradicted[pair].to_numpy()[0]
        report.warn(
            f"Sources contradict their own answer in {counted(len(contradicted), 'case')}, such as "
            f"{items.sources[source]!r} on item {items.names[item]!r}. The commonest answer counts, and on a tie the "
            "source abstains."
        )
    best = counts[counts["count"] == counts.groupby(pair)["count"].transform("max")]
    return pd.concat([answers[~repeated], best.drop_duplicates(pair, keep=False)])
