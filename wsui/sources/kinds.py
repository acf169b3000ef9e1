"""The table of the kinds of source, and the calls that turn stored definitions back into votes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from wsui.data import validation
from wsui.data.dataset import Dataset
from wsui.data.source import Source
from wsui.data.voters import as_votes
from wsui.data.votes import Votes
from wsui.errors import InputError, listed, unknown
from wsui.progress import Progress, part, silent
from wsui.sources.definition import Definition

KINDS = {
    "rule": "wsui.sources.rule:Rule",
    "zero-shot": "wsui.sources.zero_shot:ZeroShot",
    "llm": "wsui.sources.llm:LLM",
    "similar": "wsui.sources.similar:Similar",
}


def definition_of(source: Source) -> Definition:
    """The definition that a source has stored, under the source's present name."""
    stored = source.definition
    try:
        if stored is None or not all(isinstance(name, str) for name in stored["classes"].values()):
            raise ValueError("it names no classes")
        if stored["kind"] not in KINDS:
            raise unknown("kind of source", stored["kind"], KINDS)
        return resolve_name(KINDS[stored["kind"]]).from_values({**stored["values"], "name": source.name})
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The definition of the source {listed([source.name])} cannot be read: {error}") from error


def vote_on(items: Dataset, sources: Sequence[Source], *, send: bool = False, progress: Progress = silent) -> Dataset:
    """The items, with the votes of those ``sources`` that have a definition and that the items lack.

    The items must have the classes of the dataset that the sources belong to. A source that would send the items to
    another machine is passed over, unless ``send`` is true.
    """
    wanted = [source for source in sources if source.definition is not None and source.name not in items.sources]
    voters = [source for source in wanted if send or not definition_of(source).sends_items]
    columns = [
        _votes_of(source, items, part(progress, done / len(voters), (done + 1) / len(voters)))
        for done, source in enumerate(voters)
    ]
    added = tuple(Source(source.name, source.name, definition=source.definition) for source in voters)
    return replace(
        items, all_sources=items.all_sources + added, all_votes=reduce(Votes.beside, columns, items.all_votes)
    )


def _votes_of(source: Source, items: Dataset, progress: Progress) -> Votes:
    """The source votes among the classes that it was made with. Those are then given their present numbers."""
    assert source.definition is not None
    then, now = list(source.definition["classes"]), list(source.definition["classes"].values())
    class_of = pd.Index(items.classes).get_indexer(now)
    if (class_of < 0).any():
        raise unknown("class", now[class_of.argmin()], items.classes)
    seen = items.with_gold(np.full_like(items.gold, -1))
    if tuple(then) != items.classes:
        seen = replace(
            seen, classes=tuple(then), all_sources=(), all_votes=validation.hold_votes(None, len(seen), len(then))
        )
    cast = as_votes(definition_of(source).vote(seen, progress), len(items), len(then))
    return cast.renumbered(np.zeros(1, np.intp), class_of, 1, len(items.classes))
