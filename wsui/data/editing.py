"""Changes to a dataset that has been read: further sources, other names, and what is known of its gold."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import count, zip_longest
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
from wsui.data.voters import Voter, as_voter, votes_of
from wsui.data.votes import Votes
from wsui.errors import WARNING, InputError, counted, listed, unknown
from wsui.progress import Progress, part, silent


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


def add_sources(data: Dataset, other: Dataset | Iterable[Voter | Callable], progress: Progress = silent) -> Dataset:
    """Add rules, zero-shot and LLM sources and functions; or the sources of another dataset, joined by id.

    They may have been made with the present gold, so it neither tests nor weighs them. If they were not, say so with
    ``describe_gold``.

    Parameters
    ----------
    data
        The dataset to add to.
    other
        A list of ``Rule``, ``ZeroShot``, ``LLM``, functions and Snorkel labeling functions. A function is given each
        item as a row with ``text``, ``id``, the columns and the features. It returns a class's name or number, and
        None or -1 to abstain. Or a dataset, as ``wsui.load(path, classes=data.classes)`` reads it, whose sources
        abstain on the items that it lacks.
    progress
        Called with the share done and a few words.

    Returns
    -------
    Dataset
        With notes on whatever did not match.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0], [1]], sources=["rule"], ids=["a", "b"], texts=["Hi", "Buy now"])
    >>> add_sources(data, Dataset.from_arrays([[0]], sources=["model"], ids=["b"])).votes.dense().tolist()
    [[0, -1], [1, 0]]
    >>> add_sources(data, [lambda row: 1 if "Buy" in row.text else None]).votes.dense().tolist()
    [[0, -1], [1, 1]]
    """
    if isinstance(other, Dataset):
        return _with_sources_of(data, other)
    voters = [as_voter(one) for one in (other if isinstance(other, Iterable) else [other])]
    if not voters:
        raise InputError("The list of sources to add is empty.")
    check_limit("sources", len(data.all_sources) + len(voters))
    cast = [
        votes_of(voter, data, part(progress, done / len(voters), (done + 1) / len(voters)))
        for done, voter in enumerate(voters)
    ]
    columns, definitions = zip(*cast, strict=True)
    return _with_more_sources(data, [voter.name for voter in voters], reduce(Votes.beside, columns), definitions)


def replace_source(data: Dataset, name: str, new: Voter | Callable, progress: Progress = silent) -> Dataset:
    """Put another source in the place of one, as when a rule is edited. The present gold does not test the new one.

    Parameters
    ----------
    data
        Any dataset.
    name
        The source to replace, which may be left out.
    new
        A ``Rule``, or anything else that ``add_sources`` takes in a list. The source takes its name, and is in use.
    progress
        Called with the share done and a few words.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> from wsui import Rule
    >>> data = add_sources(Dataset.from_arrays(None, texts=["Hi", "Buy"]), [Rule("sells", "1", contains="sale")])
    >>> replace_source(data, "sells", Rule("sells", "1", contains="buy")).votes.dense().tolist()
    [[-1], [1]]
    """
    place, voter = _place_of(data, name), as_voter(new)
    old, (votes, definition) = data.all_sources[place], votes_of(voter, data, progress)
    if old.in_use and _same_votes(votes, data.all_votes.take(sources=[place])):
        sources = (*data.all_sources[:place], replace(old, definition=definition), *data.all_sources[place + 1 :])
        return rename_sources(replace(data, all_sources=sources), {name: voter.name})
    rest = _with_deleted(data, [place])
    order = np.insert(np.arange(len(rest.all_sources)), place + 1, len(rest.all_sources))
    sources = (*rest.all_sources, Source(name, old.id, rest.versions.current, definition=definition))
    edited = replace(rest, all_sources=sources, all_votes=rest.all_votes.beside(votes))
    return rename_sources(_without_untested(edited, order), {name: voter.name})


def delete_sources(data: Dataset, names: Collection[str]) -> Dataset:
    """Remove sources for good. To leave them out for a while, use ``Dataset.take_sources``.

    Parameters
    ----------
    data
        Any dataset.
    names
        The sources, in use or left out.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> delete_sources(Dataset.from_arrays([[0, 1]], sources=["a", "b"]), ["a"]).sources
    ('b',)
    """
    places = [_place_of(data, name) for name in ([names] if isinstance(names, str) else names)]
    return _without_untested(_with_deleted(data, places), np.arange(len(data.all_sources)))


def _place_of(data: Dataset, name: str) -> int:
    places = {source.name: place for place, source in enumerate(data.all_sources) if not source.deleted}
    if name not in places:
        raise unknown("source", name, places)
    return places[name]


def _same_votes(one: Votes, other: Votes) -> bool:
    return (one.mass != other.mass).nnz == 0


def _with_deleted(data: Dataset, places: Collection[int]) -> Dataset:
    """The next version, in which these sources are hidden under other names. ``as_of`` still finds them."""
    versions, sources = data.next_versions, list(data.all_sources)
    for place in set(places):
        old = sources[place]
        hidden = f"{old.name} (until version {versions.current})"
        switched = (*old.switched, versions.current) if old.in_use else old.switched
        sources[place] = replace(old, name=hidden, id=hidden, switched=switched, deleted=True)
    return replace(data, all_sources=tuple(sources), versions=versions)


def _without_untested(data: Dataset, order: np.ndarray) -> Dataset:
    """The sources in this order, without the deleted ones that were not in use when any gold was drawn."""
    record = data.annotation
    sampled = np.r_[np.flatnonzero((data.gold >= 0) & (data.origin != Origin.TARGETED)), record.removed]
    versions = np.unique(np.r_[data.gold_versions[sampled], record.draw_versions].clip(0)).tolist()
    if data.truth is not None:  # A gold budget may stand in for older gold, which can come back.
        versions += range(data.gold_versions.min() + 1)
    tested = [not source.deleted or any(map(source.in_use_at, versions)) for source in data.all_sources]
    kept = [place for place in order if tested[place]]
    sources = tuple(data.all_sources[place] for place in kept)
    return replace(data, all_sources=sources, all_votes=data.all_votes.take(sources=kept))


def _with_sources_of(data: Dataset, other: Dataset) -> Dataset:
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


def _with_more_sources(
    data: Dataset, names: Sequence[str], votes: Votes, definitions: Sequence[Mapping[str, Any] | None] = ()
) -> Dataset:
    check_limit("sources", len(data.all_sources) + len(names))
    versions, taken = data.next_versions, {word for source in data.all_sources for word in (source.name, source.id)}
    added = tuple(
        Source(name, name, versions.current, definition=definition)
        for name, definition in zip_longest(_numbered_apart(names, taken), definitions)
    )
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
        apart.append(next(new for new in numbered if new not in used) if name in taken or name in apart else name)
        used.add(apart[-1])
    return apart
