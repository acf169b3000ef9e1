"""Suggests a ``Reading`` for each table, checks it against the values, and asks where it is not sure."""

from collections.abc import Sequence
from dataclasses import replace

from wsui.errors import listed, unknown
from wsui.io.names import named
from wsui.io.reading import Preview, Reading, Report
from wsui.io.suggest.classes import with_classes
from wsui.io.suggest.columns import give_roles
from wsui.io.suggest.roles import Others, Roles
from wsui.io.suggest.several import (
    are_alike,
    are_true_labels,
    check_row_numbers,
    is_bare,
    part_of,
    repeated_columns,
    splits_of,
)
from wsui.io.suggest.sources import class_word
from wsui.io.table import Table

_PREVIEW_ROWS = 8
_NOUNS = {"id": "ids", "worker": "workers", "vote": "sources", "probability": "probabilities", "image": "images"}
_NOUNS |= {"truth": "hidden truth", "feature": "features", "bag": "bags", "ignore": "left out"}


def suggest(tables: Sequence[Table], has_images: bool, report: Report) -> list[Reading]:
    """A reading for each table. Gold files come first, as they show the classes, and those with a "label" last."""
    parts = {table: table.holds or (part_of(table) if len(tables) > 1 else "votes") for table in tables}
    copies = repeated_columns([table for table in tables if parts[table] == "votes"])
    known = {class_word(str(name), report.options) for name in report.options.classes or ()}
    readings: dict[Table, Reading] = {}
    for table in sorted(tables, key=lambda it: (parts[it] != "gold", bool(named(it.columns, "label")), is_bare(it))):
        alike = [other for other in tables if parts[other] == "votes" and (other is table or are_alike(table, other))]
        earlier = {other: reading for other, reading in readings.items() if other not in alike}
        others = Others(
            names={name for other in tables if other is not table for name in other.columns},
            classes=known - {""},
            copies=copies if len(alike) > 1 else {},
            has_gold=any("gold" in reading.roles.values() for reading in earlier.values()),
            has_votes=any("vote" in reading.roles.values() and not other.holds for other, reading in earlier.items()),
            adds_sources=report.options.adds_sources or (table.holds == "votes" and len(alike) == 1),
        )
        is_open = parts[table] == "votes" and not others.adds_sources and not named(others.copies, "label")
        if is_bare(table) and is_open:
            if not are_true_labels(table, list(earlier.values()), has_images):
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
    check_row_numbers(readings, report)
    splits = splits_of([table for table in tables if parts[table] == "votes"])
    return with_classes(tables, [replace(readings[table], split=splits.get(table)) for table in tables], report)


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


def _describe(table: Table, reading: Reading, report: Report) -> None:
    nouns, found = _NOUNS | ({"vote": "answers"} if reading.layout == "long" else {}), dict[str, list[str]]()
    for name, role in sorted(reading.roles.items(), key=lambda pair: pair[1] == "ignore"):
        if role != "ignore" or (name not in table.roles and (name in reading.kept or name not in table.unnamed)):
            found.setdefault(nouns.get(role, role), []).append(name)
    row = "bag" if reading.holds == "proportions" else "answer" if reading.layout == "long" else "item"
    parts = "; ".join(f"{noun}: {listed(names, 8 if noun == 'left out' else 3)}" for noun, names in found.items())
    report.describe(f"{table.file!r} has a row per {row} ({parts}).")
