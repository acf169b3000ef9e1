"""The rows in which a rule's conditions are typed: a column, a test and a value each, joined by "and" and "or"."""

import csv
import secrets
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.sources.conditions import COMPARISONS, TEXT, WORD_COUNT, Condition, column_names
from wsui.sources.rule import Rule

TESTS = {
    "contains": "contains",
    "not contains": "does not contain",
    "matches": "matches pattern",
    "not matches": "does not match",
    "==": "is",
    "not ==": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "empty": "is empty",
    "not empty": "is not empty",
}
_HINTS = {
    "contains": "Any of: free, check out, subscri*",
    "matches": r"A regular expression: https?://|\d{5}",
    "==": "One value, or several with commas",
    "empty": "",
}


@dataclass
class Row:
    """What stands in one row. It is kept outside the widgets, which Streamlit forgets when a tab is left."""

    column: str
    test: str
    typed: str = ""
    join: str = "and"
    key: str = field(default_factory=lambda: f"condition-{secrets.token_hex(4)}")

    @classmethod
    def blank(cls, data: Dataset) -> "Row":
        column = column_names(data)[0]
        return cls(column, _usual_test(data, column))

    @property
    def condition(self) -> tuple[str, str, object] | None:
        """None while there is nothing to test."""
        test = self.test.removeprefix("not ")
        if test in ("contains", "=="):
            values = [value for value in _split(self.typed) if value.strip()]
            return (self.column, self.test, values) if values else None
        return (self.column, self.test, self.typed) if self.typed.strip() or test == "empty" else None


def rows_of(rule: Rule) -> list[Row]:
    return [
        Row(*condition.written()[:2], _typed(condition), "and" if place else "or")
        for group in rule.alternatives
        for place, condition in enumerate(group)
    ]


def groups_of(rows: list[Row]) -> list[list[tuple[str, str, object]]]:
    """The rows as a rule's ``where``. As in a sentence, "and" binds more tightly than "or"."""
    groups: list[list[tuple[str, str, object]]] = [[]]
    for row in rows:
        if row.join == "or":
            groups.append([])
        if row.condition:
            groups[-1].append(row.condition)
    return [group for group in groups if group]


def show(data: Dataset, rows: list[Row]) -> None:
    """Draw the rows, and write what is entered into them."""
    for place, row in enumerate(rows):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            if place:
                row.join = _select("Join", ["and", "or"], row.join, row.key, 80)
            else:
                st.markdown("If", width=80)
            column = _select("Column", column_names(data), row.column, row.key, 150)
            if column != row.column and not row.typed:
                row.test = _usual_test(data, column)
            row.column = column
            row.test = _select("Test", list(TESTS), row.test, f"{row.key}-{column}", 165)
            test = row.test.removeprefix("not ")
            row.typed = st.text_input(
                f"Value {place + 1}",
                row.typed,
                key=f"{row.key}-value",
                live=True,
                placeholder="A number, or a date such as 2024-12-31" if test in COMPARISONS else _HINTS[test],
                disabled=test == "empty",
                label_visibility="collapsed",
            )
            if len(rows) > 1:
                remove: dict[str, Any] = {"on_click": rows.remove, "args": (row,), "help": "Remove this condition"}
                st.button("", key=f"{row.key}-remove", icon=":material/close:", type="tertiary", **remove)


def _select(label: str, options: list[str], chosen: str, key: str, width: int) -> str:
    options = list(dict.fromkeys([*options, chosen]))
    return st.selectbox(
        label,
        options,
        options.index(chosen),
        format_func=lambda option: TESTS.get(option, option) if label == "Test" else option,
        key=f"{key}-{label}",
        label_visibility="collapsed",
        width=width,
    )


def _usual_test(data: Dataset, column: str) -> str:
    if column == TEXT:
        return "contains"
    return ">" if column == WORD_COUNT or column in data.feature_names else "=="


def _split(typed: str) -> list[str]:
    """Values with commas between them. One that holds a comma is put in double quotes.

    >>> _split('free, "well, well"')
    ['free', 'well, well']
    """
    cells = next(csv.reader([" ".join(typed.splitlines())], skipinitialspace=True), [])
    return [part for cell in cells for part in ([cell] if f'"{cell}"' in typed else cell.split("\uff0c"))]


def _typed(condition: Condition) -> str:
    if not isinstance(condition.value, tuple):
        return condition.value if isinstance(condition.value, str) else repr(condition.value).removesuffix(".0")
    quoted = ('"' + one.replace('"', '""') + '"' if set(one) & set(',"\uff0c') else one for one in condition.value)
    return ", ".join(quoted)
