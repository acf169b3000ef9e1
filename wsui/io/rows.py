"""Drafts from tables: wide ones with a row per item, and long ones with a row per answer."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp

from wsui.data.limits import check_limit
from wsui.data.spelling import folded
from wsui.data.votes import Votes
from wsui.errors import InputError, counted, listed
from wsui.io.draft import BLANKS, Draft, is_given, single_votes, spread
from wsui.io.names import TEST, TRAIN, VALIDATION, split_of
from wsui.io.reading import Reading
from wsui.io.roles import Roles
from wsui.io.table import Column
from wsui.io.words import natural

_TICKS = {"1": True, "yes": True, "x": True, "0": False, "no": False}
_LIST = re.compile(r"[^\[\],\"' ][^\[\],\"']*")
_NUMBERED_SPLITS = {"0": TRAIN, "1": VALIDATION, "2": TEST}


def table_draft(roles: Roles, part: str, reading: Reading) -> Draft:
    """The draft of a table whose columns have roles."""
    if any(roles.having(role) for role in ("id", "text", "image")) and len(empty := roles.table.empty_rows()):
        roles.table = roles.table.take(np.setdiff1d(np.arange(len(roles.table)), empty))
    if not len(roles.table):
        raise InputError(f"{roles.table.file!r} has no rows of data. Export it again.")
    _describe(roles, part, reading)
    return _long(roles, reading) if roles.one("worker") else _wide(roles, part, reading)


def sparse_words(words: np.ndarray) -> sp.csr_array:
    """Items x sources words, where -1 is no vote, in the form of a draft's votes."""
    check_limit("sources", words.shape[1], "Are the items and the sources swapped?")
    return Votes.from_dense(words, 0).matrix


def splits(column: Column, file: str) -> np.ndarray:
    """The split of each row."""
    numbers = [_NUMBERED_SPLITS.get(folded(value), split_of(value)) for value in column.values[:20]]
    if None in numbers or len(column.values) > 20:
        raise InputError(f"{column.name!r} in {file!r} holds {listed(column.values)}, not train, validation or test.")
    return np.array([*numbers, -1], np.int8)[column.codes]


def _wide(roles: Roles, part: str, reading: Reading) -> Draft:
    table, item, voters = roles.table, roles.one("id"), roles.having("vote")
    check_limit("items", len(table))
    draft = Draft(table.file, len(table), columns=_per_row(roles, reading))
    draft.feature_names = [column.name for column in roles.having("feature")] or None
    if item is not None:
        _require_filled(item, "id", table.file)
        draft.ids = item.values
        if len(item.values) < len(table):
            _merge_repeats(draft, item, part, reading)
    elif (image := roles.one("image")) and len(image.values) == len(table):
        draft.ids = image.values
    if voters:
        check_limit("sources", len(voters), "Are the items and the sources swapped?")
        words = np.stack([reading.vocabulary.encode(column, table.file) for column in voters])
        draft.sources, draft.votes = [column.name for column in voters], sparse_words(np.ascontiguousarray(words.T))
    return draft


def _merge_repeats(draft: Draft, item: Column, part: str, reading: Reading) -> None:
    repeated = item.values[np.bincount(item.codes) > 1]
    if part != "gold":
        raise InputError(
            f"Each item needs its own row, but these ids repeat in {draft.file!r}: {listed(repeated)}. Remove the "
            "repeats; or, if each row is one answer, set roles to give the workers' column the role 'worker'."
        )
    reading.note(f"These ids repeat in {draft.file!r}: {listed(repeated)}.")
    _per_item(draft, item, reading)


def _long(roles: Roles, reading: Reading) -> Draft:
    table, item, worker, answer = roles.table, roles.one("id"), roles.one("worker"), roles.one("vote")
    assert item is not None and worker is not None and answer is not None
    _require_filled(item, "id", table.file)
    check_limit("items", len(item.values))
    kept = worker.codes >= 0
    if status := roles.one("status"):
        rejected = np.append(status.values.str.casefold() == "rejected", False)[status.codes]
        if rejected.any():
            reading.note(f"Skipped {counted(int(rejected.sum()), 'rejected answer')}.")
        kept &= ~rejected
    if len(nameless := np.flatnonzero((worker.codes < 0) & (answer.codes >= 0))):
        raise InputError(f"Data row {nameless[0] + 1:,} of {table.file!r} has an answer but no {worker.name!r}.")
    rows = np.flatnonzero(kept)
    words = reading.vocabulary.encode(answer if len(rows) == len(table) else answer.take(rows), table.file)
    check_limit("sources", len(worker.values), f"Is {worker.name!r} really the column of the workers?")
    active = worker.values[np.bincount(worker.codes[rows], minlength=len(worker.values)) > 0]
    sources = sorted(active.tolist(), key=natural)
    source_of = pd.Index(sources, dtype="str").get_indexer(worker.values).astype(np.int32)
    answers = pd.DataFrame({"item": item.codes[rows], "source": source_of[worker.codes[rows]], "word": words})
    draft = Draft(table.file, len(table), item.values, _per_row(roles, reading), sources, in_rows=False)
    draft.feature_names = [column.name for column in roles.having("feature")] or None
    draft.votes = single_votes(answers, item.values, sources, reading)
    _per_item(draft, item, reading)
    return draft


def _per_row(roles: Roles, reading: Reading) -> dict[str, np.ndarray]:
    file, columns = roles.table.file, {}
    for role in ("gold", "truth"):
        if column := roles.one(role):
            columns[role] = reading.vocabulary.encode(column, file)
    for role, key in (("image", "image_paths"), ("bag", "bags")):
        if column := roles.one(role):
            columns[key] = column.strings()
    if column := roles.one("split"):
        columns["split"] = splits(column, file)
    if column := roles.one("origin"):
        columns["chosen"] = np.append(column.values.str.casefold() != "imported", True)[column.codes]
    for column in roles.having("text"):
        columns["texts"] = columns["texts"] + "\n" + column.strings() if "texts" in columns else column.strings()
    if found := roles.having("feature"):
        with np.errstate(over="ignore"):
            numbers = [column.numbers(file, reading.options.decimal).astype(np.float32) for column in found]
        columns["features"] = np.stack(numbers, axis=1)
    if found := roles.having("complementary"):
        columns["complementary"] = np.hstack([_ruled_out(column, file, reading) for column in found])
    return columns


def _ruled_out(column: Column, file: str, reading: Reading) -> np.ndarray:
    """Rows x labels. A cell names classes, such as "cat" or "cat|dog", or is a tick under "not cat"."""
    check_limit("classes", len(column.values) // 100, f"{column.name!r} in {file!r} doesn't hold classes.")
    name = re.fullmatch(r"(?i)not[_ ](?!(?:label|class|y)?s?[_ ]?\d*$)(.+)", column.name)
    if name and all(folded(value) in _TICKS for value in column.values):
        labels = [[name[1]] * _TICKS[folded(value)] for value in column.values]
    else:
        labels = [_LIST.findall(value) if value.startswith("[") else re.split("[|;]", value) for value in column.values]
    parts = pd.DataFrame([*labels, [""]], dtype="str").fillna("")
    words = [reading.vocabulary.encode(Column(column.name, pa.array(cells)), file) for _, cells in parts.items()]
    return np.stack(words, axis=1)[column.codes]


def _per_item(draft: Draft, item: Column, reading: Reading) -> None:
    """Keep one of each item's rows. Where its true labels differ it has none."""
    draft.size = len(item.values)
    for key, values in draft.columns.items():
        given = np.flatnonzero(is_given(key, values))[::-1]
        row = np.full(draft.size, -1)
        row[item.codes[given]] = given
        draft.columns[key] = spread(key, values, row)
        if key in ("gold", "truth"):
            torn = np.unique(item.codes[given][values[given] != draft.columns[key][item.codes[given]]])
            draft.columns[key][torn] = BLANKS[key]
            if len(torn):
                reading.warn(
                    f"{draft.file!r} gives several true labels to {listed(item.values[torn])}, so none is used."
                )


def _require_filled(column: Column, what: str, file: str) -> None:
    if column.filled < len(column):
        row = int(np.argmax(column.codes < 0)) + 1
        raise InputError(
            f"Data row {row:,} of {file!r} has no {what} in column {column.name!r}. Fill it in or remove it."
        )


def _describe(roles: Roles, part: str, reading: Reading) -> None:
    file, long = roles.table.file, bool(roles.having("worker"))
    nouns = {"id": "ids", "worker": "workers", "vote": "answers" if long else "sources", "gold": "gold"}
    nouns |= {"truth": "hidden truth", "text": "text", "image": "images", "feature": "features", "split": "split"}
    nouns |= {"bag": "bags", "complementary": "complementary labels"}
    found = {noun: [column.name for column in roles.having(role)] for role, noun in nouns.items()}
    parts = "; ".join(f"{noun}: {listed(names, 3)}" for noun, names in found.items() if names)
    reading.note(f"{file!r} has a row per {'answer' if long else 'item'} ({parts}).")
    left = [column.name for column in roles.having("ignore") if column.name not in roles.chosen | roles.table.unnamed]
    if left and part == "votes":
        reading.note(f"Left out of {file!r}, as they don't look like votes: {listed(left)}.")
