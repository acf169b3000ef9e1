"""Gives a role to each column that has none yet: by its name where its values agree, else by its values."""

import re

import numpy as np

from wsui.data.ids import IMAGE_NAME
from wsui.data.spelling import folded
from wsui.io.build.rows import repeated_ids
from wsui.io.names import mentions, named, plain, split_of
from wsui.io.suggest.layout import find_answers, find_workers
from wsui.io.suggest.roles import Roles, may_be_ids
from wsui.io.suggest.sources import class_word, find_probabilities, find_sources
from wsui.io.table import Column
from wsui.io.words import is_whole

_FEATURE = re.compile(r"(features?|feat|emb|embedding|pixel|pix|px|dim)\d+")
_NOT_THIS = re.compile(r"(not|complementary|comp)(label|class|y)?s?\d*")
_ORIGINS = {"imported", "random", "targeted", "audit"}


def give_roles(roles: Roles) -> None:
    if roles.part == "proportions":
        totals = [name for name in roles.free if plain(name) in ("total", "sum", "size", "bagsize", "n", "items")]
        index = _index_columns(roles)
        roles.give("bag", named(roles.free, "bag") or named(roles.free, "id") or roles.free)
        roles.give_all("proportion", [name for name in roles.free if name not in index + totals])
    elif roles.part != "votes":
        _of_further_file(roles, roles.part)
    else:
        roles.give_all("feature", [name for name in roles.free if _FEATURE.fullmatch(plain(name))])
        find_workers(roles)
        roles.give("id", named(roles.free, "id"))
        _by_name(roles)
        if roles.having("worker"):
            roles.give_all("ignore", _index_columns(roles))
            find_answers(roles)
        else:
            _of_wide(roles)
        roles.give_all("text", _texts(roles))
        if roles.options.expected_roles is not None:
            _ignore_strange_labels(roles)


def _ignore_strange_labels(roles: Roles) -> None:
    """New items need no labels, so a column or subfolders with other words than the classes don't stop them."""
    for column in roles.having("gold", "truth"):
        words = {class_word(value, roles.options) for value in column.values[:2000]} - roles.others.classes - {""}
        if column.name not in roles.chosen and not all(map(is_whole, words)):
            roles.of[column.name] = "ignore"


def _by_name(roles: Roles) -> None:
    columns = roles.table.columns
    roles.give("gold", named(roles.free, "gold"))
    roles.give("truth", named(roles.free, "truth"))
    roles.give_all("ignore", named(roles.free, "gold") + named(roles.free, "bookkeeping"))
    roles.give("image", (name for name in roles.free if columns[name].sample.share(IMAGE_NAME) > 0.5))
    content = [name for kind in ("text", "heading", "image") for name in named(roles.free, kind)]
    roles.give_all("ignore", [name for name in content if columns[name].is_empty])
    roles.give("text", named(roles.free, "text"))
    roles.give("split", (name for name in named(roles.free, "split") if _holds_splits(columns[name])))
    roles.give("origin", (name for name in named(roles.free, "origin") if _holds_origins(columns[name])))
    roles.give("bag", named(roles.free, "bag"))
    roles.give_all("complementary", [name for name in roles.free if _NOT_THIS.fullmatch(plain(name))])


def _texts(roles: Roles) -> list[str]:
    """Unless a column is named as the text, all prose is: a title and a body, a premise and a hypothesis."""
    if roles.having("text"):
        return []
    columns, headings = roles.table.columns, named(roles.free, "heading")
    prose = [name for name in roles.free if name in headings or columns[name].is_prose]
    item = next(iter(roles.having("id")), None) if roles.having("worker") else None
    prose = [name for name in prose if item is None or columns[name].follows(item)]
    varied = [name for name in prose if len(columns[name].sample.values) > 1]
    return varied or prose[:1]


def _of_wide(roles: Roles) -> None:
    table, columns, index = roles.table, roles.table.columns, _index_columns(roles)
    roles.give("id", (name for name in roles.free if re.search(r"[_ ](id|ID|Id)$", name) and columns[name].is_unique))
    roles.give("id", [] if roles.having("image") else index)
    roles.give_all("ignore", [name for name in index if name not in roles.of])
    flags = [name for name in roles.free if name.lower().startswith(("not_", "not "))]
    if len(flags) > 2 or (flags and flags == roles.free):
        roles.give_all("complementary", flags)
    for item in roles.having("id"):
        if not item.is_unique and len(table.without_empty_rows()) > len(item.values) > 0:
            raise repeated_ids(item, table.file)
    if roles.is_as_expected:
        return
    find_probabilities(roles)
    label = next(iter([] if roles.having("gold", "truth") else named(roles.free, "label")), None)
    roles.give("gold", [label] if label else [])
    find_sources(roles)
    if label and _labels_are_votes(roles, label):
        roles.of[label] = "vote"
        roles.give_all("ignore", named(roles.free, "confidence"))
    numbers = [name for name in roles.free if columns[name].is_numeric and not columns[name].sample.share(r"^0\d")]
    first = next(iter(columns))
    if first in roles.free and may_be_ids(columns[first]):
        is_key = first not in numbers or _counts_up(columns[first]) or len(table) >= 30 or first in roles.others.names
        roles.give("id", [first] if is_key and (len(table) > 2 or roles.having("vote", "probability")) else [])
    roles.give_all("feature", [name for name in numbers if name not in roles.of])


def _labels_are_votes(roles: Roles, label: str) -> bool:
    """A column named "label" is the gold of a dataset, but the votes of a model's or an annotator's file."""
    others, alone = roles.others, not roles.having("vote", "probability")
    if label in others.copies:
        return alone or others.copies[label]
    if others.adds_sources or (alone and others.has_gold):
        return True
    if alone and (others.has_votes or named(roles.free, "confidence") or mentions(roles.table.stem, "model")):
        raise roles.question(
            f"What is {label!r} in {roles.table.file!r}?",
            {"A model's or a person's votes": {label: "vote"}, "The true labels": {label: "gold"}},
        )
    return False


def _of_further_file(roles: Roles, part: str) -> None:
    """A file of gold, features or bags."""
    columns, role = roles.table.columns, {"gold": "gold", "features": "feature", "bags": "bag"}[part]
    if part != "features":
        roles.give(role, named(roles.free, role) or named(roles.free, "label") or named(roles.free, "answer"))
    roles.give("id", named(roles.free, "id"))
    roles.give("id", (name for name in roles.free if columns[name].sample.share(IMAGE_NAME) > 0.5))
    index = _index_columns(roles)
    rest = [name for name in roles.free if name not in index]
    roles.give("id", (name for name in rest if name in roles.others.names and may_be_ids(columns[name])))
    if part == "features":
        roles.give("id", (name for name in rest[:1] if not columns[name].is_numeric and columns[name].is_unique))
    elif len(rest) > (not roles.having(role)):
        roles.give("id", [max(rest, key=lambda name: len(columns[name].values))] if len(rest) <= 2 else rest)
    roles.give("id", index)
    roles.give_all("ignore", [name for name in index if name not in roles.of])
    if part == "features":
        roles.give("text", named(roles.free, "text"))
        roles.give_all("ignore", named(roles.free, "gold") + named(roles.free, "label"))
        roles.give_all("feature", [name for name in roles.free if columns[name].is_numeric])
    elif not roles.having("truth"):
        roles.give("origin", (name for name in named(roles.free, "origin") if _holds_origins(columns[name])))
        roles.settle(role, roles.free, "the gold labels" if part == "gold" else "each item's bag")


def _index_columns(roles: Roles) -> list[str]:
    """The row names that pandas and R write, in the one column without a name."""
    table, first = roles.table, next(iter(roles.table.columns))
    unnamed = [name for name in roles.free if table.unnamed == {name} and len(table.columns) > 1]
    return [name for name in unnamed if name == first or _counts_up(table.columns[name])] + named(roles.free, "index")


def _counts_up(column: Column) -> bool:
    whole = column.is_unique and column.share(r"^\d{1,15}$") == 1
    return whole and bool((np.diff(np.sort(column.values.astype(np.int64))) == 1).all())


def _holds_splits(column: Column) -> bool:
    return 0 < len(column.values) < 10 and all(split_of(value) is not None for value in column.values)


def _holds_origins(column: Column) -> bool:
    return 0 < len(column.values) < 10 and set(map(folded, column.values)) <= _ORIGINS
