"""The reading of one table while its columns are being given their roles."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from wsui.data.limits import LIMITS
from wsui.data.spelling import folded
from wsui.errors import InputError, listed
from wsui.io.names import mentions, named
from wsui.io.options import ONE_COLUMN, ROLES, Options, ask
from wsui.io.reading import Reading, Report
from wsui.io.table import Table
from wsui.io.words import MISSING, NO_VOTE

_ROLES_IN = {
    "gold": {"id", "gold", "truth", "origin", "split", "ignore"},
    "features": {"id", "feature", "text", "ignore"},
    "bags": {"id", "bag", "ignore"},
    "proportions": {"bag", "proportion", "ignore"},
}
_ANSWERS = {
    "vote": "Sources' votes",
    "gold": "The items' true classes",
    "feature": "Numbers that describe the items",
    "ignore": "Something else",
}
_UNIT = r"(p|n|count|share|prop|proportion|percent|pct|class|prob|proba|probability|score)"
_AROUND_A_CLASS = re.compile(rf"(?i)^{_UNIT}[_ .:]|[_ ]{_UNIT}(?<![_ ][pn])$|\s*\(?%\)?$|^%\s*")


class Draft:
    """Starts with the roles that a model expects, that the file's format fixes and, above those, that the user chose.

    ``classes`` has the words that earlier files and the options name. Where the table is one of several copies of a
    sheet, ``copies`` says of each column whether they differ in it.
    """

    adds_sources: bool
    """Whether the file was given for its votes."""
    other_columns: set[str]
    other_roles: set[str]

    def __init__(self, table: Table, part: str, report: Report, classes: set[str], copies: dict[str, bool]) -> None:
        self.table, self.part, self.report, self.classes, self.copies = table, part, report, classes, copies
        self.columns, self.options, given = table.columns, report.options, report.options.roles
        names = [] if table.numbered else list(table.columns)
        self.chosen = {name: given[name] for name in names if given.get(name) in _ROLES_IN.get(part, ROLES)}
        self.chosen |= {name: given[key] for name in names if (key := f"{table.file}:{name}") in given}
        taken = set(self.chosen.values()) & (ONE_COLUMN | {"vote"})
        self.roles = {name: "ignore" if role in taken else role for name, role in table.roles.items()} | self.chosen
        expected = (part == "votes" and self.options.expected_roles) or {}
        taken = set(self.roles.values()) & (ONE_COLUMN | {"text"})
        self.roles = {name: expected[name] for name in names if expected.get(name) not in (None, *taken)} | self.roles
        self.sources: dict[str, str] = {}
        """The source of each column of probabilities or confidences, where its name says one."""
        self.class_columns: dict[str, str] = {}
        self.left_out: list[str] = []
        self.words = cache(self._words)

    def _words(self, name: str) -> Counter[str]:
        """How often each class word occurs in a column. There are none if it holds ids, measurements or free text."""
        column, most, words = self.columns[name], 2 * LIMITS["classes"], Counter[str]()
        sample = column.sample
        has_levels = len(sample.values) <= min(20, sample.filled / 3)
        never_repeats = len(sample.values) == len(sample) > 20
        if len(sample.values) > most or never_repeats or (sample.is_fractional and not has_levels):
            return words
        counted = column if len(column.values) <= most else sample
        for value, count in zip(counted.values, counted.counts.tolist(), strict=True):
            words[class_word(value, self.options)] += count
        del words[""]
        return words

    @property
    def free(self) -> list[str]:
        return [name for name in self.columns if name not in self.roles]

    def named(self, *kinds: str) -> list[str]:
        """The free columns whose name is one for these kinds."""
        return [name for kind in kinds for name in named(self.free, kind)]

    def having(self, *roles: str) -> list[str]:
        return [name for name in self.columns if self.roles.get(name) in roles]

    def in_order(self) -> dict[str, str]:
        return {name: self.roles[name] for name in self.columns}

    def give(self, role: str, candidates: Iterable[str]) -> None:
        """Give a role to the first candidate, unless a column has it."""
        if role not in self.roles.values() and (first := next(iter(candidates), None)) is not None:
            self.roles[first] = role

    def give_all(self, role: str, names: Iterable[str]) -> None:
        self.roles.update(dict.fromkeys(names, role))

    def settle(self, role: str, candidates: list[str], what: str) -> None:
        """Give a role that the table needs to the only candidate, and ask where there are several."""
        if not self.having(role) and len(candidates) != 1:
            if not (choices := {name: {name: role} for name in (candidates or self.free)[:30]}):
                raise InputError(f"No column of {self.table.file!r} is left that holds {what}. Add one, or set roles.")
            raise self.question(f"Which column of {self.table.file!r} holds {what}?", choices)
        self.give(role, candidates)

    def what_is(self, names: Sequence[str], roles: Sequence[str], cause: str = "") -> InputError:
        """The question which of some roles these columns have."""
        text = f"What {'is' if len(names) == 1 else 'are'} {listed(names, 3)} in {self.table.file!r}? {cause}"
        return self.question(text.strip(), {_ANSWERS[role]: dict.fromkeys(names, role) for role in roles})

    def ask_if_gold(self, names: list[str], *else_roles: str) -> None:
        """Ask about a column of classes whose name hints at true labels, which is no evidence."""
        for name in [] if self.having("gold", "truth") else names:
            if mentions(name, "gold") or mentions(name, "maybe gold") or named([name], "label"):
                raise self.what_is([name], ["gold", *else_roles])

    def question(self, text: str, choices: dict[str, dict[str, str]]) -> InputError:
        """A question that is answered with roles for some of these columns."""
        file = self.table.file
        return ask(text, "roles", {words: {f"{file}:{name}": it[name] for name in it} for words, it in choices.items()})

    def reading(self) -> Reading:
        """The reading with these roles, still without its classes."""
        table, is_long = self.table, bool(self.having("worker"))
        for role in ONE_COLUMN | ({"vote"} if is_long else set()):
            if len(names := self.having(role)) > 1:
                raise InputError(f"Only one column of {table.file!r} can be the {role!r}, but {listed(names)} are.")
        voters = [] if is_long else self.having("vote")
        sources = {name: self._source(name, len(voters) == 1) for name in voters}
        sources |= {name: self.sources.get(name) or table.stem for name in self.having("probability")}
        sources |= {name: sources[self.sources[name]] for name in self.having("confidence") if not is_long}
        classes = {name: class_in(name) for name in self.having("proportion", "probability")} | self.class_columns
        kept = [name for name in self.having("ignore") if name not in {*table.unnamed, *table.roles, *self.left_out}]
        hidden = [name for kind in ("gold", "truth", "label", "index") for name in named(kept, kind)]  # From all fits.
        kept = [name for name in kept if name not in hidden and self.part in ("votes", "features")]
        if is_long:
            kept = [name for name in kept if self.columns[name].follows(self.columns[self.having("id")[0]])]
        return Reading(self.part, self.in_order(), sources, classes, tuple(self.left_out), tuple(kept))

    def _source(self, name: str, is_alone: bool) -> str:
        """Where several files vote on the same items under one name, each is a source of its own. Batches stay one."""
        table = self.table
        is_generic = named([name], "label") or (named([name], "answer") and (self.other_columns or self.adds_sources))
        if is_alone and (name in self.copies or (is_generic and not table.file.startswith("the "))):
            return table.stem
        return f"{table.stem}: {name}" if self.copies.get(name) else name


def class_word(value: str, options: Options) -> str:
    """A label's word, or "" where it says nothing about the classes."""
    word = folded(options.respelled(value))
    return "" if word in NO_VOTE or word in MISSING else word


def class_in(name: str) -> str:
    """The class that a column of probabilities or proportions is named after.

    >>> class_in("p_ham"), class_in("Dog %"), class_in("spam_score")
    ('ham', 'Dog', 'spam')
    """
    return _AROUND_A_CLASS.sub("", name) or name
