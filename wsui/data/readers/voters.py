"""Tells a wide table's sources from its other columns: sources vote in the words of the gold and of each other."""

from collections import Counter

import numpy as np

from wsui.data.limits import LIMITS
from wsui.data.readers.table import Column
from wsui.data.readers.words import NO_VOTE, folded, is_whole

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
    true_words = set().union(*(few_words(column) or () for column in labels)) - NO_VOTE
    if _covers_the_classes(labels):
        most = 2 * len(true_words | known) + 2
        words = {name: found for name, found in words.items() if len(found) <= most}
    uses = Counter(word for found in words.values() for word in found)
    classes = true_words | (known - NO_VOTE) | {word for word, count in uses.items() if count > 1}
    voters = {column.name for column in columns if column.name in words and _votes(column, words[column.name], classes)}
    if not voters and not any(map(is_whole, classes)):  # Class numbers beside named gold, which is asked about later.
        numbers = {name for name, found in words.items() if len(found) <= len(classes) and all(map(is_whole, found))}
        voters = numbers if len(numbers) == len(columns) else set()
    measured = [column.name for column in columns if column.name not in voters and is_measured(column)]
    return [column.name for column in columns if column.name in voters], measured


def _possible_classes(column: Column) -> set[str] | None:
    sample = column.sample
    if len(sample.values) > 20 and (
        sample.share(_FRACTION) > 0.5 or len(sample.values) == sample.filled == len(sample)
    ):
        return None
    return few_words(column)


def _covers_the_classes(labels: list[Column]) -> bool:
    """Whether there is so much gold that hardly a class is left unseen: few of its labels occur just once."""
    for column in labels:
        uses = np.bincount(column.codes[column.codes >= 0])
        if column.filled >= 20 and np.count_nonzero(uses == 1) <= 0.1 * column.filled:
            return True
    return False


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
