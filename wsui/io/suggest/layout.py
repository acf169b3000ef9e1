"""Tells a long table from a wide one, and finds its items, workers and answers.

In a long table the items repeat, but hardly ever with the same worker, and the answers differ within an item.
"""

from itertools import islice

import numpy as np

from wsui.io.names import mentions, named, plain
from wsui.io.suggest.roles import Roles
from wsui.io.suggest.sources import class_words
from wsui.io.table import Column

_MOST_ROWS = 50_000
_MOST_COLUMNS = 16
_NO_PERSON = ("source", "user", "userid")
"""Names of workers that as often describe an item."""


def find_workers(roles: Roles) -> None:
    """Give the roles "id" and "worker" if a row is one answer. Asks unless a column's name agrees with the values."""
    columns, file = roles.table.columns, roles.table.file
    if len(columns) < 3 or (roles.having("id") and (roles.having("worker") or roles.having("id")[0].is_unique)):
        return
    fixed_item, fixed_worker = ([column.name for column in roles.having(role)] for role in ("id", "worker"))
    items, workers = fixed_item or named(roles.free, "id"), fixed_worker or named(roles.free, "worker")[:1]
    answered = [name for name in items if workers and _answered_by_several(columns[name], columns[workers[0]])]
    pairs = [(item, workers[0]) for item in answered] or _crossed_columns(roles, fixed_item, fixed_worker)
    if pairs:
        item, worker = max(pairs, key=lambda pair: _likelihood(*(columns[name] for name in pair)))
        rivals = [other for other, by in pairs if by == worker and not columns[other].follows(columns[item])]
        if not answered and (rivals or not (fixed_worker or mentions(worker, "worker"))):
            ways = [(item, worker), *((other, worker) for other in rivals), *[(worker, item)] * (not fixed_worker)]
            choices = {f"An answer of {by!r} on the item {on!r}": {on: "id", by: "worker"} for on, by in ways}
            neither = {by: "ignore" for _, by in pairs}
            raise roles.question(f"What is a row of {file!r}?", choices | {"An item": neither})
        roles.give("id", [item])
        roles.give("worker", [worker])
    elif items and workers and _answers_once(roles, items, workers[0]):
        roles.give("worker", workers)


def find_answers(roles: Roles) -> None:
    """The answers are the column of few values that differs within an item, and not merely between the workers."""
    columns = roles.table.columns
    roles.settle("id", [], "the item's id")
    roles.give("status", (name for name in named(roles.free, "status") if columns[name].share("^rejected$")))
    item, worker = roles.having("id")[0], roles.having("worker")[0]
    free = [name for name in roles.free if name.lower().startswith("answer.")] or roles.free
    words = {name: set(class_words(columns[name], roles.options)) for name in roles.free if len(roles.free) > 1}
    candidates = [name for name in free if words.get(name)] or free
    if len(candidates) > 1:
        varying = [name for name in candidates if not columns[name].follows(item)]
        varying = [name for name in varying if not columns[name].follows(worker)] or varying
        by_name = named(candidates, "answer")
        likely = named(varying or candidates, "answer") or varying[:1] * (len(varying) == 1)
        if likely:  # Its rivals share its words. So does a column named as the answers, if it is the gold.
            rivals = [name for name in varying or candidates if words[name] & words[likely[0]]]
            candidates = rivals + [
                it for it in by_name[:1] if likely[0] not in by_name and not words[it] & words[likely[0]]
            ]
        else:
            candidates = varying or candidates
    roles.settle("vote", candidates, "the answers")
    answers = set(class_words(roles.having("vote")[0], roles.options))
    shared = [name for name in roles.free if answers & set(class_words(columns[name], roles.options))]
    roles.ask_if_gold([name for name in shared if columns[name].follows(item)])


def _answered_by_several(item: Column, worker: Column) -> bool:
    pairs = item.codes[:20_000].astype(np.int64) * (len(worker.values) + 1) + worker.codes[:20_000]
    return len(item.values) <= 0.75 * item.filled and 3 * len(np.unique(pairs)) > len(pairs)


def _answers_once(roles: Roles, items: list[str], worker: str) -> bool:
    """Whether a table with a row per item is long all the same. A wide table's "annotator" holds classes."""
    columns = roles.table.columns
    rest = [name for name in columns if name not in (*items, worker)]
    if any(plain(name) in ("annotationid", "assignmentid") for name in rest):
        return True
    if plain(worker) in _NO_PERSON or not (named(rest, "answer") + named(rest, "category") or len(rest) == 1):
        return False
    people = set(class_words(columns[worker], roles.options))
    classes = set().union(*(class_words(columns[name], roles.options) for name in rest))
    return not people or 2 * len(people & classes) < len(people)


def _crossed_columns(roles: Roles, items: list[str], workers: list[str]) -> list[tuple[str, str]]:
    """Pairs of an item and a worker column: rows with the same item have the same worker far less than by chance."""
    columns = roles.table.columns
    free = sorted(roles.free, key=lambda name: not (mentions(name, "worker") or mentions(name, "id")))[:100]
    keys = [
        name
        for name in free
        if columns[name].sample.filled > 0.9 * len(columns[name].sample) and not columns[name].is_fractional
        if 1 < len(columns[name].values) <= 0.75 * columns[name].filled
    ]
    pairs = []
    for item in items or islice((name for name in keys if len(columns[name].values) > 4), _MOST_COLUMNS):
        codes = columns[item].codes
        rows = np.flatnonzero((codes >= 0) & (codes <= len(columns[item].values) * _MOST_ROWS // len(codes)))
        others = [name for name in keys if name != item][: 2 * _MOST_COLUMNS]
        matches = {name: _matches(codes[rows], columns[name].codes[rows]) for name in {*others, *workers}}
        agree = any(seen > chance + 2 * chance**0.5 for seen, chance in matches.values())
        for worker in workers or others:
            seen, chance = matches[worker]
            if chance >= 6 and seen <= 0.2 * chance and (agree or len(others) <= 2 or mentions(worker, "worker")):
                pairs.append((item, worker))
    return pairs


def _matches(items: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """How many pairs of rows with the same item have the same value, and how many would by chance."""

    def equal_pairs(keys: np.ndarray) -> float:
        counts = np.unique(keys, return_counts=True)[1].astype(float)
        return float(counts @ (counts - 1)) / 2

    by_chance = equal_pairs(items) * equal_pairs(values) / max(equal_pairs(np.zeros(len(items))), 1)
    return equal_pairs(items.astype(np.int64) * (values.max(initial=0) + 2) + values), by_chance


def _likelihood(item: Column, worker: Column) -> tuple[bool, int, bool, int, bool]:
    """Sorts pairs of columns. Items are many; of two columns for the same workers, names say more than numbers."""
    return (
        mentions(worker.name, "worker"),
        len(item.values),
        not item.is_prose,
        len(worker.values),
        not worker.is_numeric,
    )
