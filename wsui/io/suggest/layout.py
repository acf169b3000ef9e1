"""Tells a long table from a wide one, and finds its items, workers and answers.

In a long table the items repeat, but hardly ever with the same worker, and the answers differ within an item.
"""

import numpy as np

from wsui.io.names import mentions, named, plain
from wsui.io.suggest.draft import Draft
from wsui.io.suggest.scores import find_confidences
from wsui.io.table import Column

_MOST_ROWS, _MOST_COLUMNS = 50_000, 16


def find_workers(draft: Draft) -> None:
    """Give the roles "id" and "worker" if a row is one answer. Asks unless a column's name agrees with the values."""
    columns, item, worker = draft.columns, draft.having("id"), draft.having("worker")
    if len(columns) < 3 or (item and (worker or columns[item[0]].is_unique)):
        return
    items, workers = item or draft.named("id"), worker or draft.named("worker")[:1]
    pairs = [(on, by) for by in workers for on in items if _answered_by_several(columns[on], columns[by])]
    if not pairs and (pairs := _crossed_columns(draft)):
        on, by = pairs[0]
        rivals = [other for other, whom in pairs if whom == by and not columns[other].follows(columns[on])]
        if rivals or not (worker or mentions(by, "worker")):
            choices = {f"An answer of {by!r} on the item {on!r}": {on: "id", by: "worker"} for on, by in pairs[:4]}
            choices["An item"] = {by: "ignore" for _, by in pairs}
            raise draft.question(f"What is a row of {draft.table.file!r}?", choices)
    if not pairs and items and workers and _names_people(draft, workers[0], items[0]):
        pairs = [(items[0], workers[0])]
    draft.give("id", [on for on, _ in pairs])
    draft.give("worker", [by for _, by in pairs])


def find_answers(draft: Draft) -> None:
    """The answers are the column of few values that differs within an item, and not merely between the workers."""
    columns, words = draft.columns, draft.words
    draft.settle("id", [], "the item's id")
    draft.give("status", (name for name in draft.named("status") if columns[name].share("^rejected$")))
    item, worker = (columns[draft.having(role)[0]] for role in ("id", "worker"))
    free = [name for name in draft.free if name.lower().startswith("answer.")] or draft.free
    free = [name for name in free if words(name) and not mentions(name, "sure")] or free
    varying = [name for name in free if not columns[name].follows(item)] or free
    varying = [name for name in varying if not columns[name].follows(worker)] or varying
    if likely := named(varying, "answer"):
        varying = [name for name in varying if name == likely[0] or words(name) & words(likely[0])]
    else:  # The workers may all agree in a column that is named as the answers, unless that is their gold.
        varying += [name for name in named(free, "answer") if not words(name) & words(varying[0])]
    draft.settle("vote", varying, "the answers")
    answers = words(draft.having("vote")[0])
    draft.ask_if_gold([name for name in draft.free if answers & words(name) and columns[name].follows(item)], "ignore")
    find_confidences(draft)


def _answered_by_several(item: Column, worker: Column) -> bool:
    pairs = item.codes[:_MOST_ROWS].astype(np.int64) * (len(worker.values) + 1) + worker.codes[:_MOST_ROWS]
    return item.repeats and 3 * len(np.unique(pairs)) > len(pairs)


def _names_people(draft: Draft, worker: str, item: str) -> bool:
    """Whether a table with about a row per item is long all the same. A wide table's "annotator" holds classes."""
    rest = [name for name in draft.columns if name not in (item, worker)]
    if any(plain(name) in ("annotationid", "assignmentid") for name in rest):
        return True
    describes_items = plain(worker) in ("source", "user", "userid")
    has_answers = len(rest) == 1 or bool(named(rest, "answer") + named(rest, "category"))
    people, classes = draft.words(worker).keys(), {word for name in rest for word in draft.words(name)}
    return has_answers and not describes_items and 2 * len(people & classes) < max(len(people), 1)


def _crossed_columns(draft: Draft) -> list[tuple[str, str]]:
    """Pairs of an item and a worker column, the likeliest first.

    Rows with the same item have the same worker far less often than by chance, and as a rule the same answer more.
    """
    columns = draft.columns
    free = sorted(draft.free, key=lambda name: not (mentions(name, "worker") or mentions(name, "id")))[:100]
    keys = [name for name in free if _is_key(columns[name])][: 2 * _MOST_COLUMNS]
    pairs = []
    for item in draft.having("id") or [name for name in keys if len(columns[name].values) > 4][:_MOST_COLUMNS]:
        codes = columns[item].codes
        rows = np.flatnonzero((codes >= 0) & (codes <= len(columns[item].values) * _MOST_ROWS // len(codes)))
        others = [name for name in keys + draft.having("worker") if name != item]
        matches = {name: _matches(codes[rows], columns[name].codes[rows]) for name in others}
        agree = len(others) <= 2 or any(seen > chance + 2 * chance**0.5 for seen, chance in matches.values())
        for worker in draft.having("worker") or others:
            seen, chance = matches[worker]
            if chance >= max(6, 5 * seen) and (agree or mentions(worker, "worker")):
                pairs.append((item, worker))
    return sorted(pairs, key=lambda pair: (not mentions(pair[1], "worker"), -len(columns[pair[0]].values)))


def _is_key(column: Column) -> bool:
    is_full = column.sample.filled > 0.9 * len(column.sample)
    return is_full and not column.is_fractional and len(column.values) > 1 and column.repeats


def _matches(items: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """How many pairs of rows with the same item have the same value, and how many would by chance."""

    def equal_pairs(keys: np.ndarray) -> float:
        counts = np.unique(keys, return_counts=True)[1].astype(float)
        return float(counts @ (counts - 1)) / 2

    by_chance = equal_pairs(items) * equal_pairs(values) / max(equal_pairs(np.zeros(len(items))), 1)
    return equal_pairs(items.astype(np.int64) * (values.max(initial=0) + 2) + values), by_chance
