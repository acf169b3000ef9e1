"""Changes to a dataset that has been read: further sources, other names, and labels hidden for a gold budget."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from wsui.data import validation
from wsui.data.chance import chance_warning
from wsui.data.dataset import Dataset
from wsui.data.ids import rows_by_id, rows_in_order
from wsui.data.limits import check_limit
from wsui.data.spelling import match_classes
from wsui.errors import WARNING, InputError, counted, listed, unknown


def is_fully_labeled(data: Dataset) -> bool:
    """Whether every item has a true label and most are gold, so that little is left to label or to score on."""
    known = (data.gold >= 0) if data.truth is None else (data.gold >= 0) | (data.truth >= 0)
    return bool(known.all()) and 2 * len(data.gold_items) > len(data)


def hide_gold(data: Dataset) -> Dataset:
    """The dataset with all its true labels as hidden truth and no gold. ``reveal`` then gives a budget of them.

    >>> hide_gold(Dataset.from_arrays([[0], [1], [1]], [0, 1, 0])).reveal(2)
    Dataset(3 items, 1 sources, 2 classes, 2 gold)
    """
    truth = data.gold if data.truth is None else np.where(data.truth >= 0, data.truth, data.gold)
    if not (truth >= 0).any():
        raise InputError("This dataset has no true labels, so there are none to hide or reveal.")
    return replace(data.with_gold(np.full_like(data.gold, -1)), truth=truth)


def rename_sources(data: Dataset, names: Mapping[str, str]) -> Dataset:
    """The dataset with new names, keyed by the old, for some of its sources."""
    data.source_numbers(list(names))
    renamed = [names.get(name, name).strip() for name in data.sources]
    if "" in renamed:
        raise InputError(f"The source {listed([data.sources[renamed.index('')]])} needs a name.")
    return replace(data, sources=validation.names(renamed, len(renamed), "sources", ""))


def add_sources(data: Dataset, other: Dataset) -> Dataset:
    """The dataset with the sources of another, joined by id. They abstain on the items that ``other`` lacks.

    Read ``other`` with ``wsui.load(path, classes=data.classes)``. Notes are added on whatever didn't match.
    """
    if not other.sources:
        raise InputError(f"{other.name!r} has no sources to add.")
    check_limit("sources", len(data.sources) + len(other.sources))
    class_of = match_classes(other.classes, data.classes)
    if len(strange := np.intersect1d(np.flatnonzero(class_of < 0), other.votes.matrix.data - 1)):
        raise unknown("class", other.classes[strange[0]], data.classes)
    names, width = _apart(other.sources, data.sources), len(other.sources)
    rows, notes = _rows_in(other, data.ids)
    votes = other.votes.renumbered(np.arange(width), np.maximum(class_of, -1), width, len(data.classes)).reindexed(rows)
    notes.append(f"Added {counted(width, 'source')} from {other.name!r}: {listed(names)}.")
    if warning := chance_warning(replace(data, sources=names, votes=votes)):
        notes.append(WARNING + warning.replace("Every source", "Every added source"))
    return replace(data, sources=data.sources + names, votes=data.votes.beside(votes), notes=(*data.notes, *notes))


def _rows_in(other: Dataset, ids: pd.Index) -> tuple[np.ndarray, list[str]]:
    """For each of the ids, its row in ``other`` or -1; and notes on the match."""
    if other.ids.equals(pd.RangeIndex(len(other)).astype(str)) and not other.ids.isin(ids).all():
        return rows_in_order(len(ids), len(other), other.name)
    return rows_by_id(ids, other.ids, other.name)


def _apart(names: tuple[str, ...], taken: tuple[str, ...]) -> tuple[str, ...]:
    """The names, with a number after those that are taken."""
    old, used, apart = set(taken), {*names, *taken}, []
    for name in names:
        numbered = (f"{name} ({number})" for number in count(2))
        apart.append(next(new for new in numbered if new not in used) if name in old else name)
        used.add(apart[-1])
    return tuple(apart)
