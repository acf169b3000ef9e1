"""Suggests a ``Reading`` for each table, checks it against the values, and asks where it is not sure."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from wsui.errors import listed, unknown
from wsui.io.names import mentions, named, split_of, tokens
from wsui.io.options import ask
from wsui.io.reading import Preview, Reading, Report
from wsui.io.suggest.classes import with_classes
from wsui.io.suggest.columns import give_roles
from wsui.io.suggest.roles import Others, Roles, may_be_ids
from wsui.io.suggest.sources import class_word
from wsui.io.table import Table

_PREVIEW_ROWS = 8
_FILE_WORDS = {
    "gold": {"gold", "truth", "groundtruth", "gt", "true"},
    "features": {"features", "feature", "embeddings", "embedding"},
    "proportions": {"proportions", "proportion", "shares", "percentages"},
}
_NOUNS = {"id": "ids", "worker": "workers", "vote": "sources", "probability": "probabilities", "image": "images"}
_NOUNS |= {"truth": "hidden truth", "feature": "features", "bag": "bags", "ignore": "left out"}


def suggest(tables: Sequence[Table], has_images: bool, report: Report) -> list[Reading]:
    """A reading for each table. Gold files come first, as they show the classes, and files of bare labels last."""
    parts = {table: table.holds or (_part(table) if len(tables) > 1 else "votes") for table in tables}
    copies = _repeated_columns([table for table in tables if parts[table] == "votes"])
    known = {class_word(str(name), report.options) for name in report.options.classes or ()}
    readings: dict[Table, Reading] = {}
    for table in sorted(tables, key=lambda table: (parts[table] != "gold", _is_bare(table))):
        alike = [other for other in tables if other.columns.keys() == table.columns.keys() and parts[other] == "votes"]
        earlier = [reading for other, reading in readings.items() if other not in alike]
        others = Others(
            names={name for other in tables if other is not table for name in other.columns},
            classes=known - {""},
            copies=copies if len(alike) > 1 else {},
            has_gold=any("gold" in reading.roles.values() for reading in earlier),
            adds_sources=report.options.adds_sources or (table.holds == "votes" and len(alike) == 1),
        )
        if _is_bare(table) and parts[table] == "votes" and not others.copies and not others.adds_sources:
            if not _are_true_labels(table, earlier, has_images):
                others = replace(others, adds_sources=True)
            elif earlier:
                parts[table] = "gold"
        readings[table] = _reading(Roles(table, parts[table], others, report), copies)
        for column in readings[table].columns(table, "vote", "gold"):
            known |= {class_word(value, report.options) for value in column.values[:2000]}
    names = [it for file, shown in report.previews.items() for name in shown.roles for it in (name, f"{file}:{name}")]
    for name in report.options.roles.keys() - set(names):
        if report.parts.get(name.partition(":")[0]) != "ignore":
            raise unknown("column", name, names)
    return with_classes(tables, [readings[table] for table in tables], report)


def _reading(roles: Roles, copies: dict[str, bool]) -> Reading:
    table, report = roles.table, roles.report
    report.parts[table.file] = "votes" if table.numbered and roles.part == "proportions" else roles.part
    try:
        if not table.numbered:
            give_roles(roles)
    finally:  # The preview shows how far it came, also beside a question.
        roles.give_all("ignore", roles.free)
        if not table.numbered:
            report.previews[table.file] = Preview(table.file, table.frame(_PREVIEW_ROWS), roles.in_order())
    reading = roles.reading()
    if not table.numbered:
        _describe(table, reading, report)
    # Where several files vote on the same items under one name, each is a source of its own. Batches stay one.
    sources = dict(reading.sources)
    for column, source in reading.sources.items():
        generic = named([source], "answer") + named([source], "label") and not table.file.startswith("the ")
        if len(sources) == 1 and (column in copies or (generic and (roles.others.names or roles.others.adds_sources))):
            sources[column] = table.stem
        elif copies.get(column) and source != table.stem:
            sources[column] = f"{table.stem}: {source}"
    return replace(reading, sources=sources)


def _part(table: Table) -> str:
    """What a table among several holds."""
    names = [name for name in table.columns if name not in table.unnamed]
    if table.numbered and not ("vote" in names or "soft" in table.arrays or table.split is not None):
        return "gold" if "gold" in names else "features"
    if table.roles or table.numbered or (named(names, "worker") and len(names) > 2):
        return "votes"
    if bag := named(names, "bag"):
        rest = [table.columns[name] for name in names if name != bag[0]]
        if named(names, "id") and len(rest) == 1:
            return "bags"
        if table.columns[bag[0]].is_unique and not named(names, "id") and all(column.is_numeric for column in rest):
            return "proportions"
    if named(names, "gold") or {"label", "origin", "record"} <= set(names):
        return "gold" if len(names) <= 2 or "record" in names else "votes"
    return next((part for part, words in _FILE_WORDS.items() if words & set(tokens(table.stem))), "votes")


def _is_bare(table: Table) -> bool:
    """Whether a table has only a column of labels, with their ids and perhaps a confidence."""
    names = table.columns.keys() - table.unnamed - set(named(table.columns, "confidence"))
    rest = [table.columns[name] for name in names - set(named(names, "label"))]
    return not table.roles and len(rest) == len(names) - 1 <= 1 and all(map(may_be_ids, rest))


def _are_true_labels(table: Table, earlier: list[Reading], has_images: bool) -> bool:
    """Whether a file of bare labels is gold. A file named "labels" may be either, so where it matters, ask."""
    words = {word for word in tokens(table.stem) if split_of(word) is None}
    roles = {role for reading in earlier for role in reading.roles.values()}
    if words & _FILE_WORDS["gold"]:
        return True
    if "gold" in roles or not (earlier or has_images) or mentions(table.stem, "model"):
        return False
    if roles & {"vote", "probability"}:
        if not mentions(table.stem, "label"):
            return False
    elif len(named(words, "label")) == len(words):
        return True
    choices = {"A model's or a person's votes": {table.file: "votes"}, "True labels": {table.file: "gold"}}
    raise ask(f"What are the labels in {table.file!r}?", "files", choices)


def _repeated_columns(tables: Sequence[Table]) -> dict[str, bool]:
    """The columns that several files give for the same items, and for each whether the files differ in it."""
    tables = [table for table in tables if not table.numbered and not named(table.columns, "worker")]
    splits = [split_of(table.stem) for table in tables]
    if len(tables) < 2 or (None not in splits and len(set(splits)) == len(splits)):
        return {}
    frames = []
    for table in tables:
        frame = table.frame()
        key = [*named(table.columns, "id"), *(name for name, column in table.columns.items() if column.is_unique)]
        frames.append(frame.set_axis(frame[key[0]] if key else frame.index.astype(str)).rename_axis(None))
    cells = {name: column.dropna() for name, column in pd.concat(frames).replace("", None).items()}
    shared = {str(name): column for name, column in cells.items() if column.index.has_duplicates}
    return {name: bool(column.groupby(level=0).nunique().max() > 1) for name, column in shared.items()}


def _describe(table: Table, reading: Reading, report: Report) -> None:
    nouns, found = _NOUNS | ({"vote": "answers"} if reading.layout == "long" else {}), dict[str, list[str]]()
    for name, role in sorted(reading.roles.items(), key=lambda pair: pair[1] == "ignore"):
        if role != "ignore" or (name not in table.roles and (name in reading.kept or name not in table.unnamed)):
            found.setdefault(nouns.get(role, role), []).append(name)
    row = "bag" if reading.holds == "proportions" else "answer" if reading.layout == "long" else "item"
    parts = "; ".join(f"{noun}: {listed(names, 8 if noun == 'left out' else 3)}" for noun, names in found.items())
    report.describe(f"{table.file!r} has a row per {row} ({parts}).")
