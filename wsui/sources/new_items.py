"""Gives new items the votes that a model or a dataset expects: theirs, or those of the sources' definitions."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from wsui.data.dataset import Dataset
from wsui.data.editing import add_sources
from wsui.data.source import Source
from wsui.data.spelling import match_classes
from wsui.data.voters import Voter, as_voter
from wsui.errors import InputError, Question, listed, unknown
from wsui.progress import Progress, part, silent
from wsui.sources.kinds import definition_of, vote_on

ASK, ABSTAIN = "ask", "abstain"
MISSING = "missing"
"""The option that the question about missing votes names."""


def with_votes(
    items: Dataset,
    sources: Sequence[Source],
    classes: tuple[str, ...],
    needed: Collection[str],
    *,
    voters: Iterable[Voter | Callable] = (),
    missing: str = ASK,
    progress: Progress = silent,
) -> Dataset:
    """The items, unlabeled, with exactly these sources and classes.

    A ``needed`` source has the votes that the items bring; or else those of the one of ``voters`` with its name; or
    else those of its definition, unless that would send the items away. Its absence is refused unless ``missing`` is
    "abstain". Any other source abstains where the items lack it.
    """
    if missing not in (ASK, ABSTAIN):
        raise unknown("choice for missing sources", missing, (ASK, ABSTAIN))
    names, given = [source.name for source in sources], [as_voter(voter) for voter in voters]
    for voter in given:
        if voter.name not in names:
            raise unknown("source", voter.name, names)
    items = _in_terms_of(items, sources, classes)
    if wanted := set(needed) - set(items.sources):
        given = [voter for voter in given if voter.name in wanted]
        lacking = [source for source in sources if source.name in wanted - {voter.name for voter in given}]
        if missing == ASK:
            _refuse(_absent(lacking, items))
        if given:
            items = add_sources(items, given, part(progress, 0, 0.5))
        items = vote_on(items, lacking, progress=part(progress, 0.5, 1))
    return items if items.sources == tuple(names) else items.aligned(names, classes)


def absent_sources(
    items: Dataset, sources: Sequence[Source], classes: tuple[str, ...], needed: Collection[str]
) -> list[Source]:
    """The needed sources whose votes neither the items bring nor a definition casts unasked."""
    wanted = set(needed) - set(_in_terms_of(items, sources, classes).sources)
    return _absent([source for source in sources if source.name in wanted], items)


def check_votes(
    items: Dataset, sources: Sequence[Source], classes: tuple[str, ...], needed: Collection[str], sends: bool
) -> None:
    """Refuse what ``with_votes`` would, without any voting. With ``sends``, the LLM sources have an endpoint."""
    _refuse([one for one in absent_sources(items, sources, classes, needed) if not (sends and sends_items(one))])


def sending_to(base_url: str, sources: Sequence[Source]) -> list[Voter]:
    """Those of the sources that send the items away, set to send them to this endpoint."""
    stored: list[Any] = [definition_of(source) for source in sources if sends_items(source)]
    return [replace(definition, base_url=base_url) for definition in stored]


def sends_items(source: Source) -> bool:
    """Whether the source votes by asking another machine."""
    return source.definition is not None and definition_of(source).sends_items


def _in_terms_of(items: Dataset, sources: Sequence[Source], classes: tuple[str, ...]) -> Dataset:
    """The items with these classes, and with those of their sources that are among these."""
    names = tuple(source.name for source in sources)
    by_place = are_numbered(items.sources) or are_numbered(names)
    if by_place and len(items.sources) == len(names) and set(names).isdisjoint(items.sources):
        items = replace(items, all_sources=tuple(Source(name, name) for name in names), all_votes=items.votes)
    if are_numbered(items.classes, "") and len(items.classes) <= len(classes) and not set(items.classes) & set(classes):
        items = replace(items, classes=classes[: len(items.classes)])
    elif items.classes != classes:
        found = zip(items.classes, match_classes(items.classes, classes), strict=True)
        items = replace(items, classes=tuple(classes[number] if number >= 0 else name for name, number in found))
    expected = {source.name: source.definition for source in sources}
    # A rule that has been edited since is another source under the same name.
    alike = [
        source.name
        for source in items.all_sources
        if source.in_use and source.name in expected
        if None in (source.definition, expected[source.name]) or source.definition == expected[source.name]
    ]
    return (items if len(alike) == len(items.sources) else items.take_sources(alike)).aligned(alike, classes)


def are_numbered(names: Sequence[str], prefix: str = "source ") -> bool:
    """Whether these are only the numbers that ``from_arrays`` gives in place of names."""
    return all(name == f"{prefix}{number}" for number, name in enumerate(names))


def _absent(lacking: Sequence[Source], items: Dataset) -> list[Source]:
    """A rule votes by itself, and a worker who has no row in a table of answers gave none."""
    return [source for source in lacking if sends_items(source) or not (source.definition or items.form.is_long)]


def _refuse(absent: Sequence[Source]) -> None:
    if not absent:
        return
    cause = f"The new items lack the votes of {listed(source.name for source in absent)}."
    if any(source.definition for source in absent):
        cause += " A stored LLM source sends nothing until you name its endpoint again."
    question = Question(cause, MISSING, {"Let them abstain": ABSTAIN})
    raise InputError(
        f"{cause} Add a column for each, pass the functions or LLMs that cast them as sources=, or let them abstain "
        'with missing="abstain".',
        question,
    )
