"""Gives a role to each column that the user has not: by its name, else by what it holds."""

import re

import numpy as np

from wsui.data.ids import IMAGE_NAME
from wsui.data.spelling import folded
from wsui.io.names import named, plain, split_of
from wsui.io.reading import Preview, Reading
from wsui.io.roles import Roles
from wsui.io.table import Column, Table
from wsui.io.voters import few_words, is_measured, sort_columns

PREVIEW_ROWS = 8
_FEATURE = re.compile(r"(features?|feat|emb|embedding|pixel|pix|px|dim)\d+")
_NOT_THIS = re.compile(r"(not|complementary|comp)(label|class|y)?s?\d*")
_ORIGINS = {"imported", "random", "targeted", "audit"}


def assign_roles(table: Table, part: str, reading: Reading) -> Roles:
    """The roles in a table that holds ``part``. They are recorded for the preview, even where a question is left."""
    roles = Roles(table, part, reading)
    try:
        {"votes": _of_votes, "proportions": _of_proportions}.get(part, _of_side_table)(roles, part, reading)
    finally:
        roles.give_all("ignore", roles.free)
        shown = {name: roles.of[name] for name in table.columns}
        reading.previews.append(Preview(table.file, table.frame(PREVIEW_ROWS), shown))
    return roles


def is_long(table: Table) -> bool:
    """Whether a row is one answer. A wide table too may have a column named "annotator", but it holds classes."""
    names = list(table.columns)
    items, workers = named(names, "id"), named(names, "worker")
    if not items or not workers or len(names) < 3:
        return False
    if any(plain(name) in ("annotationid", "assignmentid", "hitid") for name in names):
        return True
    rest = [name for name in names if name not in (*items, workers[0])]
    if any(_answered_by_several(table.columns[name], table.columns[workers[0]]) for name in items):
        return True
    if plain(workers[0]) in ("source", "user", "userid") or not (named(rest, "answer") or len(rest) == 1):
        return False
    people = few_words(table.columns[workers[0]])
    classes = set().union(*(few_words(table.columns[name]) or () for name in rest))
    return people is None or 2 * len(people & classes) < len(people)


def _answered_by_several(item: Column, worker: Column) -> bool:
    """Whether the items repeat, but seldom with the same worker."""
    pairs = item.codes[:20_000].astype(np.int64) * (len(worker.values) + 1) + worker.codes[:20_000]
    return len(item.values) <= 0.75 * item.filled and 3 * len(np.unique(pairs)) > len(pairs)


def _of_votes(roles: Roles, part: str, reading: Reading) -> None:
    if not roles.chosen.intersection(workers := named(list(roles.table.columns), "worker")[:1]) and is_long(
        roles.table
    ):
        roles.give("worker", workers)
    long = bool(roles.having("worker"))
    items = named(roles.free, "id")
    repeating = [name for name in items if long and len(roles.table.columns[name].values) < len(roles.table)]
    roles.give("id", repeating or items)
    if long and any(plain(name) == "hitid" for name in roles.table.columns):
        roles.give("status", named(roles.free, "status"))
        roles.give_all("ignore", [name for name in roles.free if not name.lower().startswith(("input.", "answer."))])
    _by_name(roles, long)
    if long:
        _of_long(roles)
    else:
        _of_wide(roles, reading)
    prose = [name for name in roles.free if roles.table.columns[name].sample.share(r"\pL\S* \S+ ") > 0.5]
    roles.give("text", prose)


def _by_name(roles: Roles, long: bool) -> None:
    columns = roles.table.columns
    roles.give("gold", named(roles.free, "gold"))
    roles.give("truth", named(roles.free, "truth"))
    roles.give_all("ignore", named(roles.free, "gold") + named(roles.free, "bookkeeping"))
    roles.give("image", [name for name in roles.free if columns[name].sample.share(IMAGE_NAME) > 0.5])
    content = named(roles.free, "text") + named(roles.free, "image")
    roles.give_all("ignore", [name for name in content if not columns[name].sample.filled and not columns[name].filled])
    roles.give("text", named(roles.free, "text"))
    roles.give("split", [name for name in named(roles.free, "split") if _holds_splits(columns[name])])
    roles.give("origin", [name for name in named(roles.free, "origin") if _holds_origins(columns[name])])
    roles.give("bag", named(roles.free, "bag"))
    roles.give_all("feature", [name for name in roles.free if _FEATURE.fullmatch(plain(name))])
    roles.give_all("complementary", [name for name in roles.free if _NOT_THIS.fullmatch(plain(name))])
    index = _index_columns(roles)
    if not long:
        roles.give(
            "id", [name for name in roles.free if re.search(r"[_ ](id|ID|Id)$", name) and _unique(columns[name])]
        )
        roles.give("id", [name for name in index if not roles.having("image")])
    roles.give_all("ignore", [name for name in index if name not in roles.of])


def _of_long(roles: Roles) -> None:
    columns = roles.table.columns
    roles.settle("id", [], "the item's id")
    roles.give("status", [name for name in named(roles.free, "status") if columns[name].share("^rejected$")])
    answers = [name for name in roles.free if name.lower().startswith("answer.")]
    candidates = answers or named(roles.free, "answer")[:1] or roles.free
    if len(candidates) > 1:
        candidates = [name for name in candidates if few_words(columns[name])] or candidates
    if len(candidates) > 1 and (item := roles.one("id")):
        candidates = [name for name in candidates if not _follows(columns[name], item)] or candidates
    roles.settle("vote", candidates, "the answers")


def _of_wide(roles: Roles, reading: Reading) -> None:
    columns = roles.table.columns
    if "from" in roles.free and "label" in roles.free and columns["from"].share("^model$"):
        roles.give_all("ignore", [name for name in roles.free if name == "from" or name.startswith("p_")])
        roles.of["label"] = "vote"  # These are exported labels, which a model made.
    if not roles.having("truth"):
        roles.give("gold", named(roles.free, "label"))
    flags = [name for name in roles.free if name.lower().startswith(("not_", "not "))]
    if len(flags) > 2 or (flags and flags == roles.free):
        roles.give_all("complementary", flags)
    labels = [column for role in ("gold", "truth") for column in roles.having(role)]
    known = {*map(folded, reading.options.classes or ()), *reading.vocabulary.words}
    known.update(*(few_words(column) or () for column in roles.having("vote")))
    voters, measurements = sort_columns([columns[name] for name in roles.free], labels, known)
    roles.give_all("vote", voters)
    first = next(iter(columns))
    if first in roles.free and _unique(columns[first]) and not columns[first].sample.share(r"\d[.,]\d|\S \S+ "):
        roles.give("id", [first] if first not in measurements or _counts_up(columns[first]) else [])
    roles.give_all("feature", [name for name in measurements if name not in roles.of])


def _of_side_table(roles: Roles, part: str, reading: Reading) -> None:
    columns = roles.table.columns
    shared = {name for preview in reading.previews for name, role in preview.roles.items() if role == "id"}
    roles.give("id", [name for name in roles.free if name in shared] or named(roles.free, "id"))
    roles.give("id", [name for name in roles.free if columns[name].sample.share(IMAGE_NAME) > 0.5])
    role = {"gold": "gold", "features": "feature", "bags": "bag"}[part]
    if part != "features":
        roles.give(
            role,
            named(roles.free, role) or (named(roles.free, "answer") + named(roles.free, "label")) * (part == "gold"),
        )
    index = _index_columns(roles)
    others = [name for name in roles.free if name not in index]
    if part == "features":
        roles.give("id", [name for name in others[:1] if not is_measured(columns[name]) and _unique(columns[name])])
    elif len(others) > (not roles.having(role)):
        roles.give("id", [max(others, key=lambda name: len(columns[name].values))] if len(others) <= 2 else others)
    roles.give("id", index)
    roles.give_all("ignore", [name for name in index if name not in roles.of])
    if part == "features":
        roles.give("text", named(roles.free, "text"))
        roles.give_all("ignore", named(roles.free, "gold") + named(roles.free, "label"))
        roles.give_all("feature", [name for name in roles.free if is_measured(columns[name])])
    elif not roles.having("truth"):
        roles.give("origin", [name for name in named(roles.free, "origin") if _holds_origins(columns[name])])
        roles.settle(role, roles.free, "the gold labels" if part == "gold" else "each item's bag")


def _of_proportions(roles: Roles, part: str, reading: Reading) -> None:
    index = _index_columns(roles)
    roles.give("bag", named(roles.free, "bag") or named(roles.free, "id") or roles.free)
    totals = [name for name in roles.free if plain(name) in ("total", "sum", "size", "bagsize", "n", "items")]
    roles.give_all("proportion", [name for name in roles.free if name not in index + totals])


def _index_columns(roles: Roles) -> list[str]:
    """The row names that pandas and R write, in the one column without a name."""
    table = roles.table
    unnamed = [name for name in roles.free if table.unnamed == {name} and len(table.columns) > 1]
    first = next(iter(table.columns))
    return [name for name in unnamed if name == first or _counts_up(table.columns[name])] + named(roles.free, "index")


def _unique(column: Column) -> bool:
    return len(column.sample.values) == column.sample.filled > 2 and len(column.values) == column.filled


def _counts_up(column: Column) -> bool:
    return (
        _unique(column)
        and column.share(r"^\d{1,15}$") == 1
        and bool((np.diff(column.values.astype(np.int64)) == 1).all())
    )


def _follows(column: Column, item: Column) -> bool:
    """Whether a column has one value per item, and so describes the item rather than answering it."""
    value = np.empty(len(item.values) + 1, column.codes.dtype)
    value[item.codes] = column.codes
    return bool((value[item.codes] == column.codes).all())


def _holds_splits(column: Column) -> bool:
    return 0 < len(column.values) < 10 and all(split_of(value) is not None for value in column.values)


def _holds_origins(column: Column) -> bool:
    return 0 < len(column.values) < 10 and set(map(folded, column.values)) <= _ORIGINS
