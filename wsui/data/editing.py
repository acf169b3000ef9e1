"""Changes to a dataset that has been read: further sources, other names, and labels hidden for a gold budget."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.data import validation
from wsui.data.chance import chance_warning
from wsui.data.dataset import Dataset
from wsui.data.limits import check_limit
from wsui.data.readers.draft import Draft
from wsui.data.readers.joining import rows_of
from wsui.data.readers.reading import Reading
from wsui.data.readers.words import match_classes
from wsui.data.votes import Votes
from wsui.errors import InputError, counted, listed, unknown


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
    reading, other = Reading(), replace(other, sources=_apart(other.sources, data.sources))
    counts_rows = other.ids.equals(pd.RangeIndex(len(other)).astype(str)) and not other.ids.isin(data.ids).all()
    rows = rows_of(data.ids, Draft(other.name, len(other), None if counts_rows else other.ids), True, reading)
    width = len(other.sources)
    votes = other.votes.renumbered(np.arange(width), np.maximum(class_of, -1), width, len(data.classes))
    votes = _padded(votes).take(np.where(rows < 0, len(other), rows))
    reading.note(f"Added {counted(width, 'source')} from {other.name!r}: {listed(other.sources)}.")
    if warning := chance_warning(replace(data, sources=other.sources, votes=votes)):
        reading.warn(warning.replace("Every source", "Every added source"))
    joined = _side_by_side(data.votes, votes)
    return replace(data, sources=data.sources + other.sources, votes=joined, notes=(*data.notes, *reading.notes))


def _apart(names: tuple[str, ...], taken: tuple[str, ...]) -> tuple[str, ...]:
    """The names, with a number after those that are taken."""
    old, used, apart = set(taken), {*names, *taken}, []
    for name in names:
        numbered = (f"{name} ({number})" for number in count(2))
        apart.append(next(new for new in numbered if new not in used) if name in old else name)
        used.add(apart[-1])
    return tuple(apart)


def _padded(votes: Votes) -> Votes:
    """With one more item, on which all abstain."""
    matrix = sp.vstack([votes.matrix, sp.csr_array((1, votes.shape[1]), dtype=np.int16)], format="csr")
    return Votes(matrix, votes.n_classes, None if votes.soft is None else np.pad(votes.soft, ((0, 1), (0, 0), (0, 0))))


def _side_by_side(*parts: Votes) -> Votes:
    n_classes, soft = parts[0].n_classes, None
    if any(part.soft is not None for part in parts):
        check_limit("cells in a table", sum(part.shape[0] * part.shape[1] for part in parts) * n_classes)
        soft = np.concatenate(
            [part.mass.toarray().reshape(*part.shape, n_classes) for part in parts], axis=1, dtype=np.float32
        )
    return Votes(sp.hstack([part.matrix for part in parts], format="csr"), n_classes, soft)
