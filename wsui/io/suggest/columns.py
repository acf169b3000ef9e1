"""Gives a role to each column that has none yet: by its name where its values agree, else by its values."""

import re

import numpy as np

from wsui.io.build.rows import repeated_ids
from wsui.io.names import mentions, named, plain, split_of, tokens
from wsui.io.suggest.draft import Draft
from wsui.io.suggest.layout import find_answers, find_workers
from wsui.io.suggest.scores import find_confidences, find_probabilities
from wsui.io.suggest.sources import find_sources
from wsui.io.table import Column
from wsui.io.words import is_whole

_FEATURE = re.compile(r"(features?|feat|emb|embedding|pixel|pix|px|dim)\d+")
_OPTIONAL = ("id", "confidence", "ignore")
_NOT_THIS = re.compile(r"(not|complementary|comp)(label|class|y)?s?\d*")


def give_roles(draft: Draft) -> None:
    index = _index_columns(draft)
    if draft.part == "proportions":
        draft.give("bag", draft.named("bag", "id") or draft.free)
        draft.give_all("proportion", set(draft.free) - {*index, *draft.named("total")})
    elif draft.part != "votes":
        _of_further_file(draft, index)
    else:
        draft.give_all("feature", [name for name in draft.free if _FEATURE.fullmatch(plain(name))])
        find_workers(draft)
        _by_name(draft, index)
        (find_answers if draft.having("worker") else _of_wide)(draft)
        draft.give_all("text", [] if draft.having("text") else _prose(draft))
    if draft.options.expected_roles is not None:  # New items need no labels, so strange ones don't stop them.
        for name in draft.having("gold", "truth"):
            if name not in draft.chosen and not all(map(is_whole, draft.words(name).keys() - draft.classes)):
                draft.roles[name] = "ignore"


def _by_name(draft: Draft, index: list[str]) -> None:
    columns = draft.columns
    for role in ("id", "gold", "truth", "bag"):
        draft.give(role, draft.named(role))
    draft.give("image", (name for name in draft.free if columns[name].names_images))
    draft.give("id", (name for name in draft.free if re.search(r"(?i)[_ ]id$", name) and columns[name].is_unique))
    draft.give("id", [name for name in index if name in draft.free and not draft.having("image")])
    empty = [name for name in draft.named("text", "heading", "image") if columns[name].is_empty]
    draft.give_all("ignore", draft.named("gold", "bookkeeping") + empty + [it for it in index if it in draft.free])
    if not draft.having("text"):
        draft.give("text", draft.named("text"))
        titles = [name for name in draft.named("title") if columns[name].is_prose and len(columns[name].values) > 1]
        draft.give_all("text", titles if draft.having("text") and not draft.having("worker") else [])
    splits = [name for name in draft.named("split") if None not in map(split_of, columns[name].values[:20])]
    draft.give("split", splits)
    draft.give("origin", _origins(draft))
    draft.give_all("complementary", [name for name in draft.free if _NOT_THIS.fullmatch(plain(name))])


def _prose(draft: Draft) -> list[str]:
    """Unless a column is named as the text, all prose is: a title and a body, a premise and a hypothesis."""
    columns, headings = draft.columns, draft.named("heading")
    prose = [name for name in draft.free if name in headings or columns[name].is_prose]
    if draft.having("worker"):
        prose = [name for name in prose if columns[name].follows(columns[draft.having("id")[0]])]
    prose = [name for name in prose if columns[name].sample.share(r"^\[.*\]$") < 1] or prose  # Lists may be labels.
    return [name for name in prose if len(columns[name].sample.values) > 1] or prose[:1]


def _of_wide(draft: Draft) -> None:
    table, columns = draft.table, draft.columns
    flags = [name for name in draft.free if name.lower().startswith(("not_", "not "))]
    draft.give_all("complementary", flags if len(flags) > 2 or flags == draft.free else [])
    for item in (columns[name] for name in draft.having("id")):
        if not item.is_unique and len(table.without_empty_rows()) > len(item.values) > 0:
            raise repeated_ids(item, table.file)
    needed = {name for name, role in (draft.options.expected_roles or {}).items() if role not in _OPTIONAL}
    if needed and needed <= columns.keys():  # All that a model was fitted on is here.
        return find_confidences(draft)
    find_probabilities(draft)
    labels = [] if draft.having("gold", "truth") else draft.named("label")[:1]
    draft.give("gold", labels)
    find_sources(draft)
    first = next(iter(columns))
    if first in draft.free and _may_be_ids(columns[first]) and (len(table) > 2 or draft.having("vote", "probability")):
        is_key = not columns[first].is_quantity or _counts_up(columns[first]) or first in draft.other_columns
        draft.give("id", [first] if is_key or len(table) >= 30 else [])
    draft.give_all("vote", [label for label in labels if _labels_are_votes(draft, label)])
    find_confidences(draft)
    draft.give_all("feature", [name for name in draft.free if columns[name].is_quantity])


def _labels_are_votes(draft: Draft, label: str) -> bool:
    """A column named "label" is the gold of a dataset, but the votes of a model's or an annotator's file."""
    others, is_alone = draft.other_roles, not draft.having("vote", "probability")
    if label in draft.copies:
        return is_alone or draft.copies[label]
    if draft.adds_sources or not is_alone or "gold" in others:
        return draft.adds_sources or is_alone
    words = [word for word in tokens(draft.table.stem) if split_of(word) is None]
    is_bare = len(draft.columns) == 1 + len(draft.having("id") + draft.named("confidence"))
    beside_votes, of_a_model = bool(others & {"vote", "probability"}), mentions(draft.table.stem, "model")
    if not is_bare:
        is_doubtful = beside_votes or of_a_model or bool(draft.named("confidence"))
    elif of_a_model or not others or (beside_votes and not mentions(draft.table.stem, "label")):
        return True
    else:  # The file "labels" or "train" beside images or texts is their gold.
        is_doubtful = beside_votes or named(words, "label") != words
    if is_doubtful:
        raise draft.what_is([label], ["vote", "gold"])
    return False


def _of_further_file(draft: Draft, index: list[str]) -> None:
    """A file of gold, features or bags."""
    columns, role = draft.columns, {"gold": "gold", "features": "feature", "bags": "bag"}[draft.part]
    if role != "feature":
        draft.give(role, draft.named(role, "label", "answer"))
    rest = [name for name in draft.free if name not in index]
    shared = [name for name in rest if name in draft.other_columns and _may_be_ids(columns[name])]
    draft.give("id", draft.named("id") + [name for name in rest if columns[name].names_images] + shared)
    if role == "feature":
        draft.give("id", (name for name in rest[:1] if not columns[name].is_numeric and columns[name].is_unique))
    elif len(rest) > (not draft.having(role)):
        draft.give("id", [max(rest[:2], key=lambda name: len(columns[name].values))])
    draft.give("id", index)
    draft.give_all("ignore", [name for name in index if name in draft.free])
    if role == "feature":
        draft.give("text", draft.named("text"))
        draft.give_all("ignore", draft.named("gold", "label"))
        draft.give_all(role, [name for name in draft.free if columns[name].is_numeric])
    elif not draft.having("truth"):
        draft.give("origin", _origins(draft))
        draft.settle(role, draft.free, "the gold labels" if role == "gold" else "each item's bag")


def _index_columns(draft: Draft) -> list[str]:
    """The row names that pandas and R write, in the one column without a name."""
    first, unnamed = next(iter(draft.columns)), draft.table.unnamed
    lone = [name for name in draft.free if unnamed == {name} and len(draft.columns) > 1]
    return [name for name in lone if name == first or _counts_up(draft.columns[name])] + draft.named("index")


def _may_be_ids(column: Column) -> bool:
    return column.is_unique and not (column.is_prose or column.is_fractional or named([column.name], "text"))


def _counts_up(column: Column) -> bool:
    is_whole = column.is_unique and column.share(r"^\d{1,15}$") == 1
    return is_whole and np.ptp(column.values.astype(np.int64)) == len(column.values) - 1


def _origins(draft: Draft) -> list[str]:
    return [
        name for name in draft.named("origin") if draft.columns[name].share("^(imported|random|targeted|audit)$") == 1
    ]
