"""Changes to a dataset that has been read: further sources, other names, and what is known of its gold."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from wsui.data import validation
from wsui.data.chance import chance_warning
from wsui.data.dataset import Dataset
from wsui.data.ids import rows_by_id, rows_in_order
from wsui.data.limits import check_limit
from wsui.data.provenance import Origin
from wsui.data.source import Source
from wsui.data.spelling import match_classes
from wsui.data.votes import Votes
from wsui.errors import WARNING, InputError, counted, listed, unknown


def is_fully_labeled(data: Dataset) -> bool:
    """Whether every item has a true label and most are gold, so that little is left to label or to score on."""
    known = (data.gold >= 0) if data.truth is None else (data.gold >= 0) | (data.truth >= 0)
    return bool(known.all()) and 2 * len(data.gold_items) > len(data)


def hide_gold(data: Dataset) -> Dataset:
    """Turn all the true labels into hidden truth, of which ``reveal`` then gives a budget.

    Parameters
    ----------
    data
        A dataset with gold or hidden truth.

    Returns
    -------
    Dataset
        The same items, with no gold.

    Examples
    --------
    >>> hide_gold(Dataset.from_arrays([[0], [1], [1]], [0, 1, 0])).reveal(2)
    Dataset(3 items, 1 sources, 2 classes, 2 gold)
    """
    truth = data.gold if data.truth is None else np.where(data.truth >= 0, data.truth, data.gold)
    if not (truth >= 0).any():
        raise InputError("This dataset has no true labels, so there are none to hide or reveal.")
    only_imported = data.truth is None and (data.origin <= Origin.IMPORTED).all() and not data.seen_gold.any()
    word = data.random_gold if only_imported else None
    return replace(data.with_gold(np.full_like(data.gold, -1)), truth=truth, random_gold=word)


def describe_gold(data: Dataset, random: bool | None = None, made_with: Collection[str] | None = None) -> Dataset:
    """Say how the imported gold was chosen, and which sources were made with any of the gold.

    Parameters
    ----------
    data
        Any dataset.
    random
        Your word on whether the imported gold is a simple random sample of these items. Only then does it certify.
    made_with
        All the sources that were written, trained or chosen with the gold. It tests the others and only those, even
        one that was added after it. By default each source stays as it is recorded.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> data = Dataset.from_arrays([[0, 0], [1, 1]], [0, -1], sources=["rule", "model"])
    >>> describe_gold(data, random=True, made_with=["model"]).seen_gold.tolist()
    [0, 1]
    """
    data = data if random is None else replace(data, random_gold=random)
    if made_with is None:
        return data
    data.source_numbers(list(made_with))
    flattered = {name for name, seen in zip(data.sources, data.seen_gold, strict=True) if seen}
    if flattered == set(made_with):
        return data
    versions = data.next_versions
    made = dict.fromkeys(flattered - set(made_with), 0) | dict.fromkeys(set(made_with) - flattered, versions.current)
    sources = tuple(replace(source, made=made.get(source.name, source.made)) for source in data.all_sources)
    return replace(data, all_sources=sources, versions=versions)


def gold_as_source(data: Dataset, name: str = "given labels") -> Dataset:
    """Treat the imported gold as one more source, because its labels may be wrong.

    Parameters
    ----------
    data
        A dataset with imported gold.
    name
        The name of the new source.

    Returns
    -------
    Dataset
        The same items, without their imported gold.

    Examples
    --------
    >>> gold_as_source(Dataset.from_arrays(None, [0, 1, 1]))
    Dataset(3 items, 1 sources, 2 classes, 0 gold)
    """
    imported = data.origin == Origin.IMPORTED
    if not imported.any():
        raise InputError("This dataset has no imported gold to treat as a source.")
    votes = Votes.from_dense(np.where(imported, data.gold, -1)[:, None], len(data.classes))
    rest = data.with_gold(np.where(imported, -1, data.gold), np.minimum(data.origin, 1) * Origin.TARGETED)
    return _with_more_sources(replace(rest, random_gold=None), [name], votes)


def rename_sources(data: Dataset, names: Mapping[str, str]) -> Dataset:
    """Give some sources new names.

    Parameters
    ----------
    data
        Any dataset.
    names
        The new names, by the old.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> rename_sources(Dataset.from_arrays([[0, 1]], sources=["a", "b"]), {"a": "keywords"}).sources
    ('keywords', 'b')
    """
    data.source_numbers(list(names))
    for old, new in names.items():
        if not new.strip():
            raise InputError(f"The source {listed([old])} needs a name.")
    sources = tuple(
        replace(old, name=names[old.name].strip()) if old.name in names else old for old in data.all_sources
    )
    validation.names([source.name for source in sources], len(sources), "sources", "")
    return replace(data, all_sources=sources)


def add_sources(data: Dataset, other: Dataset) -> Dataset:
    """Add the sources of another dataset, joined by id. They abstain on the items that it lacks.

    They may have been made with the present gold, so it neither tests nor weighs them. If they were not, say so with
    ``describe_gold``.

    Parameters
    ----------
    data
        The dataset to add to.
    other
        The new sources, as ``wsui.load(path, classes=data.classes)`` reads them.

    Returns
    -------
    Dataset
        With notes on whatever did not match.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0], [1]], sources=["rule"], ids=["a", "b"])
    >>> add_sources(data, Dataset.from_arrays([[0]], sources=["model"], ids=["b"])).votes.dense().tolist()
    [[0, -1], [1, 0]]
    """
    if not other.sources:
        raise InputError(f"{other.name!r} has no sources to add.")
    class_of, width = match_classes(other.classes, data.classes), len(other.sources)
    if len(strange := np.flatnonzero((class_of < 0) & other.votes.totals.any(axis=0))):
        raise unknown("class", other.classes[strange[0]], data.classes)
    rows, notes = _rows_in(other, data.ids)
    votes = other.votes.renumbered(np.arange(width), np.maximum(class_of, -1), width, len(data.classes)).reindexed(rows)
    joined = _with_more_sources(data, other.sources, votes)
    added = joined.all_sources[-width:]
    notes.append(f"Added {counted(width, 'source')} from {other.name!r}: {listed(new.name for new in added)}.")
    if len(other.gold_items):
        notes.append(f"{WARNING}The gold of {other.name!r} was not added. Read it in on the Annotate page.")
    if warning := chance_warning(replace(data, all_sources=added, all_votes=votes)):
        notes.append(WARNING + warning.replace("Every source", "Every added source"))
    return replace(joined, notes=(*data.notes, *notes))


def as_next_version(data: Dataset, earlier: Dataset) -> Dataset:
    """A dataset that was built elsewhere, to take the place of an earlier one with the same items and gold.

    Its sources that are new or vote otherwise count as made now. Unless all else is as it was, the gold so far
    certifies only on the user's word.
    """
    restarted, place = earlier.restarted(), {source.id: at for at, source in enumerate(earlier.all_sources)}

    def recorded(at: int, source: Source) -> Source:
        same = source.id in place and all(
            map(np.array_equal, data.all_votes.of_source(at), earlier.all_votes.of_source(place[source.id]))
        )
        made = earlier.all_sources[place[source.id]].made if same else restarted.versions.current
        return replace(source, made=made, switched=() if source.in_use else (restarted.versions.current,))

    if data.content_fingerprint() == earlier.content_fingerprint():
        kept: dict[str, Any] = {name: getattr(earlier, name) for name in ("all_sources", "all_votes", "versions")}
        return replace(data, random_gold=earlier.random_gold, **kept)
    sources = tuple(recorded(at, source) for at, source in enumerate(data.all_sources))
    return replace(data, all_sources=sources, versions=restarted.versions, random_gold=None)


def _with_more_sources(data: Dataset, names: Sequence[str], votes: Votes) -> Dataset:
    check_limit("sources", len(data.all_sources) + len(names))
    versions, taken = data.next_versions, {word for source in data.all_sources for word in (source.name, source.id)}
    added = tuple(Source(name, name, versions.current) for name in _numbered_apart(names, taken))
    return replace(
        data, all_sources=data.all_sources + added, all_votes=data.all_votes.beside(votes), versions=versions
    )


def _rows_in(other: Dataset, ids: pd.Index) -> tuple[np.ndarray, list[str]]:
    """For each of the ids, its row in ``other`` or -1; and notes on the match."""
    if other.has_ids or other.ids.equals(ids):
        return rows_by_id(ids, other.ids, other.name)
    return rows_in_order(len(ids), len(other), other.name)


def _numbered_apart(names: Sequence[str], taken: set[str]) -> list[str]:
    """The names, with a number after those that are taken."""
    used, apart = {*names, *taken}, []
    for name in names:
        numbered = (f"{name} ({number})" for number in count(2))
        apart.append(next(new for new in numbered if new not in used) if name in taken else name)
        used.add(apart[-1])
    return apart
