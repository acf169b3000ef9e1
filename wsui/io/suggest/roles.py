"""The roles of one table's columns, while they are being handed out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from wsui.data.ids import IMAGE_NAME
from wsui.errors import InputError, listed
from wsui.io.names import mentions, named
from wsui.io.options import ONE_COLUMN, ROLES, ask
from wsui.io.reading import Reading, Report
from wsui.io.table import Column, Table

_ROLES_IN = {
    "gold": {"id", "gold", "truth", "origin", "split", "ignore"},
    "features": {"id", "feature", "text", "ignore"},
    "bags": {"id", "bag", "ignore"},
    "proportions": {"bag", "proportion", "ignore"},
}
_UNIT = r"(p|n|count|share|prop|proportion|percent|pct|class|prob|proba|probability|score)"
_AROUND_A_CLASS = re.compile(rf"(?i)^{_UNIT}[_ .:]|[_ ]{_UNIT}(?<![_ ][pn])$|\s*\(?%\)?$|^%\s*")


@dataclass(frozen=True)
class Others:
    """What the other files, and the way in which a file was given, say about it."""

    names: set[str]
    """Their columns."""
    classes: set[str]
    copies: dict[str, bool]
    """Where this is one of several copies of a sheet: whether they differ in a column."""
    has_gold: bool
    has_votes: bool
    adds_sources: bool
    """Whether the file was given for its votes."""


class Roles:
    """Starts with the roles that the user and the file's format give. ``chosen`` names the user's columns."""

    def __init__(self, table: Table, part: str, others: Others, report: Report) -> None:
        self.table, self.part, self.others, self.report = table, part, others, report
        self.options = options = report.options
        self.of: dict[str, str] = {}
        for name in () if table.numbered else table.columns:
            if f"{table.file}:{name}" in options.roles:
                self.of[name] = options.roles[f"{table.file}:{name}"]
            elif options.roles.get(name) in _ROLES_IN.get(part, ROLES):
                self.of[name] = options.roles[name]
        self.chosen = frozenset(self.of)
        taken = set(self.of.values()) & (ONE_COLUMN | {"vote"})
        self.of = {name: "ignore" if role in taken else role for name, role in table.roles.items()} | self.of
        expected = {} if table.numbered or part != "votes" else options.expected_roles or {}
        taken = set(self.of.values()) & (ONE_COLUMN | {"text"})
        self.of = {
            name: role for name, role in expected.items() if name in table.columns and role not in taken
        } | self.of
        read = [name for name, role in expected.items() if role not in ("id", "ignore")]
        self.is_as_expected = bool(read) and all(name in table.columns for name in read)
        """Whether the table has all the columns that a model was fitted on, so that no others need be looked for."""
        self.probabilities: dict[str, tuple[str, str]] = {}
        """The source and the class of each column of probabilities."""
        self.left_out: list[str] = []

    @property
    def free(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.of]

    def having(self, *roles: str) -> list[Column]:
        return [column for name, column in self.table.columns.items() if self.of.get(name) in roles]

    def in_order(self) -> dict[str, str]:
        return {name: self.of[name] for name in self.table.columns}

    def give(self, role: str, candidates: Iterable[str]) -> None:
        """Give a role to the first candidate, unless a column has it."""
        if role not in self.of.values() and (first := next(iter(candidates), None)) is not None:
            self.of[first] = role

    def give_all(self, role: str, names: Iterable[str]) -> None:
        self.of.update(dict.fromkeys(names, role))

    def settle(self, role: str, candidates: list[str], what: str) -> None:
        """Give a role that the table needs to the only candidate, and ask where there are several."""
        if role not in self.of.values() and len(candidates) != 1:
            choices = {name: {name: role} for name in (candidates or self.free)[:30]}
            if not choices:
                raise InputError(f"No column of {self.table.file!r} is left that holds {what}. Add one, or set roles.")
            raise self.question(f"Which column of {self.table.file!r} holds {what}?", choices)
        self.give(role, candidates)

    def ask_if_gold(self, names: list[str]) -> None:
        """Ask about a column of classes whose name hints at true labels, which is no evidence."""
        for name in [] if self.having("gold") else names:
            if any(mentions(name, kind) for kind in ("gold", "maybe gold")) or named([name], "label"):
                choices = {"The items' true classes": "gold", "Something else, such as the votes' majority": "ignore"}
                choices |= {} if self.having("worker") else {"A source's votes": "vote"}
                text = f"What is {name!r} in {self.table.file!r}?"
                raise self.question(text, {words: {name: role} for words, role in choices.items()})

    def question(self, text: str, choices: dict[str, dict[str, str]]) -> InputError:
        """A question that is answered with roles for some of these columns."""
        file = self.table.file
        return ask(text, "roles", {words: {f"{file}:{name}": it[name] for name in it} for words, it in choices.items()})

    def reading(self) -> Reading:
        """The reading with these roles, still without its classes."""
        table, part, long = self.table, self.part, bool(self.having("worker"))
        for role in ONE_COLUMN | ({"vote"} if long else set()):
            if len(names := [column.name for column in self.having(role)]) > 1:
                raise InputError(
                    f"Only one column of {table.file!r} can have the role {role!r}, but {listed(names)} do."
                )
        sources = {column.name: column.name for column in self.having("vote") if not long}
        classes = {column.name: class_in(column.name) for column in self.having("proportion", "probability")}
        for column in self.having("probability"):
            sources[column.name], classes[column.name] = self.probabilities.get(column.name, ("", classes[column.name]))
            sources[column.name] = sources[column.name] or table.stem
        unused = [column.name for column in self.having("ignore") if column.name not in {*table.unnamed, *table.roles}]
        # A second column of true labels must reach no fit.
        dropped = {
            *self.left_out,
            *(name for kind in ("gold", "truth", "label", "index") for name in named(unused, kind)),
        }
        kept = [name for name in unused if name not in dropped and part in ("votes", "features")]
        if long:
            kept = [name for name in kept if table.columns[name].follows(self.having("id")[0])]
        return Reading(part, self.in_order(), sources, classes, tuple(self.left_out), tuple(kept))


def may_be_ids(column: Column) -> bool:
    is_content = column.is_prose or column.is_fractional or column.sample.share(IMAGE_NAME) > 0.5
    return bool(
        named([column.name], "id") or (column.is_unique and not is_content and not named([column.name], "text"))
    )


def class_in(name: str) -> str:
    """The class that a column of probabilities or proportions is named after.

    >>> class_in("p_ham"), class_in("Dog %"), class_in("spam_score")
    ('ham', 'Dog', 'spam')
    """
    return _AROUND_A_CLASS.sub("", name) or name
