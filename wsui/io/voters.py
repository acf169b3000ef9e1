"""Tells a wide table's sources from its other columns: sources vote in the words of the gold and of each other."""

from collections import Counter

import numpy as np

from wsui.data.limits import LIMITS
from wsui.data.spelling import folded
from wsui.io.table import Column
from wsui.io.words import NO_VOTE, is_whole

_NUMERIC = r"^'?[+\-−]?([\d.,]|\d[\pZ]\d)*\d([eE][+-]?\d+)? ?%?$"
_FRACTION = r"^[+-]?\d*[.,]\d*[1-9]\d*([eE][+-]?\d+)?$"


def few_words(column: Column) -> set[str] | None:
    """A column's words, or None where they are too many to be classes."""
    most = 2 * LIMITS["classes"]
    if len(column.sample.values) > most or len(column.values) > most:
        return None
    return set(map(folded, column.values.tolist()))


def is_measured(column: Column) -> bool:
    """Whether a column holds numbers."""
    return column.sample.share(_NUMERIC) > 0.6


def sort_columns(columns: list[Column], labels: list[Column], known: set[str]) -> tuple[list[str], list[str]]:
    """The names of the sources and of the features. ``known`` holds words that are classes for another reason."""
    words = {column.name: found - NO_VOTE for column in columns if (found := _possible_classes(column)) is not None}
    known = known.union(*(few_words(column) or () for column in labels)) - NO_VOTE
    if (gold := next(filter(_covers_the_classes, labels), None)) is not None:
        most = 2 * len(known) + 2
        broad = [column for column in columns if len(words.get(column.name, ())) > most and is_measured(column)]
        others = sum(bool(found & known) and len(found) <= most for found in words.values())
        for column in broad:
            if others or not _agrees(column, gold):
                del words[column.name]
    classes = _classes(list(words.values()), known)
    sure = {column.name for column in columns if column.name in words and _votes(column, words[column.name], classes)}
    classes = classes.union(*(words[name] for name in sure))
    voters = sure | {name for name, found in words.items() if found <= classes}
    measured = [column.name for column in columns if column.name not in voters and is_measured(column)]
    return [column.name for column in columns if column.name in voters], measured


def _classes(words: list[set[str]], known: set[str]) -> set[str]:
    """The known words, and those shared by columns that use them: two yes/no columns beside them add no classes."""
    uses = Counter(word for found in words for word in found)
    classes = set(known)
    if not any(found & known for found in words):
        numbers = [found for found in words if 0 < len(found) <= len(known) and all(map(is_whole, found))]
        rich = Counter(word for found in words if len(found) > 1 for word in found)
        classes.update(*numbers, (word for word, _ in rich.most_common(1) if uses[word] > 1))
    while more := {word for found in words if found & classes for word in found - classes if uses[word] > 1}:
        classes |= more
    return classes


def _agrees(column: Column, gold: Column) -> bool:
    rows = np.flatnonzero(gold.codes >= 0)[:200]
    pairs = zip(map(folded, column.take(rows).strings()), map(folded, gold.take(rows).strings()), strict=True)
    same = [vote == label for vote, label in pairs if not {vote, label} & {"", *NO_VOTE}]
    return sum(same) > 0.4 * len(same)


def _possible_classes(column: Column) -> set[str] | None:
    sample = column.sample
    if len(sample.values) > 20 and (
        sample.share(_FRACTION) > 0.5 or len(sample.values) == sample.filled == len(sample)
    ):
        return None
    return few_words(column)


def _covers_the_classes(labels: Column) -> bool:
    """Whether there are so many labels that hardly a class is left unseen: few of them occur just once."""
    uses = np.bincount(labels.codes[labels.codes >= 0])
    return labels.filled >= 20 and int(np.count_nonzero(uses == 1)) <= 0.1 * labels.filled


def _votes(column: Column, words: set[str], classes: set[str]) -> bool:
    if not words or 2 * len(words & classes) >= len(words):
        return True
    if column.sample.share(_FRACTION):
        return False
    if len(words) == 1:  # A rule for a class of its own, unless it is a remark or the same on every row.
        abstains = column.filled < len(column) or len(column.values) > 1
        return abstains and (column.filled > 1 or not classes) and (not classes or _alike(words, classes))
    return (
        not classes and (len(words) < column.filled or column.filled <= 2) and len(words) <= max(2, 0.7 * column.filled)
    )


def _alike(words: set[str], classes: set[str]) -> bool:
    return all(map(is_whole, words)) == all(map(is_whole, classes))
