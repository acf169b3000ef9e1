"""Suggests a ``Reading`` for each table, checks it against the values, and asks where it is not sure."""

from collections.abc import Sequence
from dataclasses import replace

from wsui.errors import listed, unknown
from wsui.io.names import named
from wsui.io.reading import Preview, Reading, Report
from wsui.io.suggest.classes import with_classes
from wsui.io.suggest.columns import give_roles
from wsui.io.suggest.draft import Draft, class_word
from wsui.io.suggest.several import are_alike, check_row_numbers, part_of, repeated_columns, splits_of
from wsui.io.table import Table

_NOUNS = {"id": "ids", "worker": "workers", "vote": "sources", "probability": "probabilities", "image": "images"}
_NOUNS |= {"truth": "hidden truth", "feature": "features", "bag": "bags", "ignore": "left out"}
_NOUNS |= {"confidence": "confidences, which make the votes soft"}


def suggest(tables: Sequence[Table], has_images: bool, report: Report) -> list[Reading]:
    """A reading for each table. Gold files come first, as they show the classes, and those with a "label" last."""
    parts = {table: table.holds or (part_of(table) if len(tables) > 1 else "votes") for table in tables}
    main = [table for table in tables if parts[table] == "votes"]
    copies, splits = repeated_columns(main), splits_of(main)
    classes = {class_word(str(name), report.options) for name in report.options.classes or ()}
    readings: dict[Table, Reading] = {}
    for table in sorted(
        tables, key=lambda it: (parts[it] != "gold", bool(named(it.columns, "label")), -len(it.columns))
    ):
        alike = [other for other in main if are_alike(table, other)]
        draft = Draft(table, parts[table], report, classes - {""}, copies if len(alike) > 1 else {})
        draft.adds_sources = report.options.adds_sources or (table.holds == "votes" and len(alike) == 1)
        draft.other_columns = {name for other in tables if other is not table for name in other.columns}
        draft.other_roles = {"image"} if has_images else set()
        for other in readings.keys() - alike:  # Files that were given for their votes say nothing of this one.
            draft.other_roles |= set(readings[other].roles.values()) - ({"vote"} if other.holds else set())
        readings[table] = replace(_reading(draft), split=splits.get(table))
        for column in readings[table].columns(table, "vote", "gold"):
            classes |= {class_word(value, report.options) for value in column.values[:2000]}
    names = [it for file, shown in report.previews.items() for name in shown.roles for it in (name, f"{file}:{name}")]
    for name in report.options.roles.keys() - set(names):
        if report.parts.get(name.partition(":")[0]) != "ignore":
            raise unknown("column", name, names)
    check_row_numbers(readings, report)
    return with_classes(tables, [readings[table] for table in tables], report)


def _reading(draft: Draft) -> Reading:
    """Give the columns their roles, and describe them. The preview shows how far it came, also beside a question."""
    table, report = draft.table, draft.report
    report.parts[table.file] = "votes" if table.numbered and draft.part == "proportions" else draft.part
    if table.numbered:
        return draft.reading()
    try:
        give_roles(draft)
    finally:
        draft.give_all("ignore", draft.free)
        report.previews[table.file] = Preview(table.file, table.head(), draft.in_order())
    reading, found = draft.reading(), dict[str, list[str]]()
    nouns = _NOUNS | ({"vote": "answers"} if reading.layout == "long" else {})
    for name, role in sorted(reading.roles.items(), key=lambda pair: pair[1] == "ignore"):
        if role != "ignore" or name not in table.roles:
            found.setdefault(nouns.get(role, role), []).append(name)
    row = "bag" if reading.holds == "proportions" else "answer" if reading.layout == "long" else "item"
    parts = "; ".join(f"{noun}: {listed(names, 8 if noun == 'left out' else 3)}" for noun, names in found.items())
    report.describe(f"{table.file!r} has a row per {row} ({parts}).")
    return reading
