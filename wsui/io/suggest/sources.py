"""Tells a wide table's sources from its other columns. Sources share their classes, and agree more than chance."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from wsui.data.limits import LIMITS
from wsui.data.spelling import folded
from wsui.data.validation import ROUNDING
from wsui.errors import listed
from wsui.io.names import mentions, named
from wsui.io.options import Options
from wsui.io.suggest.roles import Roles, class_in
from wsui.io.table import Column
from wsui.io.words import MISSING, NO_VOTE, is_whole, yes_and_no

_SAMPLE_ROWS = 2000
_MOST_COMPARED = 40


def class_word(value: str, options: Options) -> str:
    """A label's word, or "" where it says nothing about the classes."""
    word = folded(options.respelled(value))
    return "" if word in NO_VOTE or word in MISSING else word


def class_words(column: Column, options: Options) -> Counter[str]:
    """How often each word occurs in a column. There are none if it holds ids, measurements or free text."""
    sample, most, words = column.sample, 2 * LIMITS["classes"], Counter[str]()
    repeated = len(sample.values) <= min(20, sample.filled / 3)
    if len(sample.values) > most or (sample.is_fractional and not repeated) or len(sample.values) == len(sample) > 20:
        return words
    counted = column if len(column.values) <= most else sample
    for value, count in zip(counted.values, counted.counts.tolist(), strict=True):
        words[class_word(value, options)] += count
    del words[""]
    return words


def find_probabilities(roles: Roles) -> None:
    """Columns that are named after the classes and add up to 1 are one source. Its likeliest class adds nothing."""
    table, groups = roles.table, dict[str, dict[str, str]]()
    labels = [table.columns[name] for name in {*named(roles.free, "label"), *named(roles.free, "answer")}]
    known = roles.others.classes.union(*(class_words(it, roles.options) for it in roles.having("gold") + labels))
    for name in [*roles.free, *(column.name for column in roles.having("probability"))]:
        label = class_in(name)
        cuts = [(label[: cut.start()], label[cut.end() :]) for cut in re.finditer(r"[_ .:]", label)]
        source, label = next((cut for cut in [("", label), *cuts] if folded(cut[1]) in known), ("", label))
        if (folded(label) in known or label != name) and table.columns[name].is_numeric:
            groups.setdefault(source, {})[name] = label
    if not groups and not labels and not roles.having("gold", "text", "bag"):  # A file of nothing else.
        groups[""] = {name: name for name in roles.free if table.columns[name].is_fractional}
    for source, classes in [group for group in groups.items() if group[1]]:
        shares = np.stack([table.columns[name].sample.numbers(table.file, roles.options.decimal) for name in classes])
        shares /= 100 if len(classes) > 1 and np.nanmax(shares, initial=0) > 2 else 1
        if len(classes) == 1 and len(known) == 2 and {*map(folded, classes.values())} <= known - classes.keys():
            shares = np.vstack([shares, abs(1 - shares)])
        totals = np.nan_to_num(shares.sum(axis=0))
        if ((shares > 0) & (shares < 1)).any() and ((abs(totals - 1) <= ROUNDING) | (totals == 0)).all():
            roles.give_all("probability", classes)
            roles.probabilities |= {name: (source, label) for name, label in classes.items()}
            roles.give_all("ignore", named(roles.free, "confidence"))
            place = {folded(label): number for number, label in enumerate(classes.values())}
            for column in labels:
                chosen = shares[[place.get(folded(cell), -1) for cell in column.sample.strings()], range(len(totals))]
                roles.give_all("ignore", [column.name] * bool((chosen == shares.max(axis=0)).all()))


def find_sources(roles: Roles) -> None:
    """Give the role "vote", and note which of the columns that the user ignores are sources too."""
    columns, labels = roles.table.columns, [column.name for column in roles.having("gold", "truth", "vote")]
    ignored = [column.name for column in roles.having("ignore") if column.name in roles.chosen]
    found = _Words(roles, [*labels, *ignored, *roles.free])
    known = {found.digits.get(word, word) for word in roles.others.classes}.union(*(found.words[it] for it in labels))
    free = [name for name in roles.free if found.words[name]]
    if not roles.having("vote", "probability") and not any(found.share(name, known) for name in free):
        differing = [name for name in free if roles.others.copies.get(name)]
        known |= _first_classes(roles, {name: found.words[name] for name in differing or free}, known)
    voters: list[str] = []
    while more := [name for name in free if name not in voters and found.votes_in(name, known, labels, voters)]:
        inside = [name for name in more if found.share(name, known) == 1]
        voters += inside or more
        known = known.union(*(found.words[name] for name in inside or more))
    if not roles.having("vote"):
        _check_agreement(
            roles, voters, {name: found.agreement(name, labels + voters, 100) for name in voters[:_MOST_COMPARED]}
        )
    silent = [name for name in roles.free if len(columns[name].sample.values) < 4 and name not in free]
    silent = [name for name in silent if not any(class_word(it, roles.options) for it in columns[name].values[:9])]
    roles.ask_if_gold(voters * (len(voters) > 1 and not roles.having("truth")))
    roles.give_all("vote", voters + silent)
    ignored = [name for name in ignored if not named([name], "gold") + named([name], "label")]
    roles.left_out = [name for name in ignored if found.share(name, known) > 0.5]


class _Words:
    """The words of some columns, with yes and no as 1 and 0, and how the columns compare."""

    def __init__(self, roles: Roles, names: list[str]) -> None:
        self._roles, self._columns = roles, roles.table.columns
        self._written = {name: class_words(self._columns[name], roles.options) for name in names}
        self.digits = yes_and_no(roles.others.classes.union(*self._written.values()))
        self.words = {
            name: Counter({self.digits.get(word, word): count for word, count in words.items()})
            for name, words in self._written.items()
        }
        self._columns_with = Counter(word for words in self.words.values() for word in words)
        gold = [np.flatnonzero(column.codes >= 0)[:_SAMPLE_ROWS] for column in roles.having("gold")]
        self._rows = np.unique(np.concatenate([np.linspace(0, len(roles.table) - 1, _SAMPLE_ROWS).astype(int), *gold]))
        self._numbers, self._coded = {"": -1}, dict[str, np.ndarray]()

    def share(self, name: str, known: set[str]) -> float:
        """The share of a column's labels that are among some words."""
        words = self.words[name]
        return sum(count for word, count in words.items() if word in known) / max(words.total(), 1)

    def votes_in(self, name: str, known: set[str], labels: list[str], voters: list[str]) -> bool:
        """Whether a column votes in the known classes. If it brings further ones, it must agree with the others."""
        column, words, share = self._columns[name], self.words[name], self.share(name, known)
        new, others = words.keys() - known, labels + voters
        if share == 1:  # yes/no beside 1/0 may as well describe the items.
            apart = not any(
                self._written[name].keys() & self._written[other].keys() for other in self.words if other != name
            )
            alike = [other for other in self.words if apart and self.digits and self.share(other, known) == 1]
            return not (alike and self.agreement(name, alike) < 1)
        has_classifier = any(len(self.words[other]) > 1 for other in voters)
        much_gold = any(len(self.words[other]) > 1 and self.words[other].total() >= 20 for other in labels)
        if not share:  # A rule for a class of its own, or a remark.
            if len(words) > 1 or not known or all(map(is_whole, new)) != all(map(is_whole, known)):
                return False
            is_open = not (has_classifier or much_gold or self._roles.options.classes)
            return "-1" in column.values or (is_open and 1 < words.total() < len(column))
        if share >= 0.5 and not column.is_numeric:
            return True
        unshared = sum(self._columns_with[word] == 1 for word in new)
        is_a_count = column.is_numeric and (len(words) > 2 * len(known) + 2 or unshared > 1)
        if np.isnan(agreement := self.agreement(name, others)):
            return 2 * unshared <= len(words) and not is_a_count
        return agreement > (3 if much_gold else 2) and not (is_a_count and (has_classifier or unshared > 1))

    def agreement(self, name: str, others: Sequence[str], fewest: int = 30) -> float:
        """By how many standard errors a column agrees with others beyond chance; NaN without ``fewest`` common rows."""
        others = [other for other in others if other != name][:_MOST_COMPARED]
        own, theirs = self._sample(name), np.array([*map(self._sample, others)], int).reshape(-1, len(self._rows))
        rows = (own >= 0) & (theirs >= 0).any(axis=0)
        own, theirs = own[rows], theirs[:, rows]
        if len(own) < fewest or np.ptp(own) == 0 or np.ptp(theirs[theirs >= 0]) == 0:
            return np.nan
        weights = (theirs >= 0) / (theirs >= 0).sum(axis=0)
        chance = np.bincount(theirs.ravel() + 1, weights.ravel(), len(self._numbers))[1:] / len(own)
        surplus = ((theirs == own) * weights).sum(axis=0) - chance[own]
        return float(surplus.sum() / max(np.linalg.norm(surplus), 1e-9))

    def _sample(self, name: str) -> np.ndarray:
        if name not in self._coded:
            codes, place = np.unique(self._columns[name].codes[self._rows], return_inverse=True)
            words = (class_word(self._columns[name].values[it], self._roles.options) if it >= 0 else "" for it in codes)
            numbers = [self._numbers.setdefault(self.digits.get(word, word), len(self._numbers) - 1) for word in words]
            self._coded[name] = np.array(numbers)[place]
        return self._coded[name]


def _check_agreement(roles: Roles, voters: list[str], agreement: dict[str, float]) -> None:
    """Weak sources too agree little. So ask only if the table has other content, or if they plainly disagree."""
    doubtful, best = [name for name, it in agreement.items() if it < 1], np.nanmax([-np.inf, *agreement.values()])
    if len(doubtful) > 1 and best < (1 if _has_text(roles) else -2):
        choices = {"Sources": {voters[0]: "vote"}, "They describe the items": dict.fromkeys(voters, "ignore")}
        raise roles.question(
            f"{listed(voters, 3)} in {roles.table.file!r} agree only by chance. What are they?", choices
        )
    if len(voters) > max(20, 3 * len(roles.table)) and len(roles.table) > 1 and not roles.options.classes:
        roles.report.warn(f"{roles.table.file!r} has far more sources than items. Each row must be an item.")
    if doubtful and best > 4:
        roles.report.describe(f"Check that {listed(doubtful)} holds votes: it agrees with the others only by chance.")


def _has_text(roles: Roles) -> bool:
    return bool(roles.having("text")) or any(roles.table.columns[name].is_prose for name in roles.free)


def _first_classes(roles: Roles, words: dict[str, Counter[str]], known: set[str]) -> set[str]:
    """The classes where no column has a known one: those of the one group of columns that share their words."""
    columns, groups = roles.table.columns, list[list[str]]()
    for name in words:
        linked = [group for group in groups if any(words[name].keys() & words[other].keys() for other in group[:20])]
        groups = [group for group in groups if group not in linked] + [
            [*(it for group in linked for it in group), name]
        ]
    rules = [name for group in groups if all(len(words[name]) == 1 for name in group) for name in group]
    groups = [group for group in groups if group[0] not in rules]
    groups += [[name for name in rules if words[name].total() < len(roles.table) or len(roles.table) <= 2]]
    most = {name: 20 if columns[name].is_numeric else max(2, 0.7 * columns[name].filled) for name in words}
    groups = [group for group in groups if len(group) > 1 or (group and len(words[group[0]]) <= most[group[0]])]
    expected = (roles.others.adds_sources or bool(roles.others.copies)) and not roles.having("gold")
    sure = expected or not _has_text(roles)
    likely = [group for group in groups if _look_like_sources(group, words)]
    if len(known) > 1:  # Beside other classes, numbers are votes only if they may all be class numbers.
        numeric = {name for name in roles.free if columns[name].is_numeric}
        numbers = set().union(*(words.get(name) or range(len(known) + 1) for name in numeric))
        are_votes = len(numbers) <= len(known) and not any(map(is_whole, known))
        groups = [
            it for it in (groups if sure else likely) if (are_votes if it[0] in numeric else it in likely or expected)
        ]
    elif likely:
        groups, sure = [group for group in likely if len(group) > 1] or likely, True
    if len(groups) > 1 or (groups and not sure):
        choices = {f"{listed(group, 3)}: votes": {group[0]: "vote"} for group in groups[:12]}
        lone = [] if roles.having("gold") else [group[0] for group in groups[:12] if len(group) == 1]
        choices |= {f"{name!r}: true labels": {name: "gold"} for name in lone}
        choices["None: they describe the items"] = {name: "ignore" for group in groups for name in group}
        raise roles.question(f"Which columns of {roles.table.file!r} hold labels?", choices)
    group = groups[0] if groups else []
    several = [name for name in group if len(words[name]) > 1]
    uses = Counter(word for name in several or group for word in words[name])
    return {word for word, count in uses.items() if count >= max(len(several) / 2, min(2, len(several)))} or set(uses)


def _look_like_sources(group: list[str], words: dict[str, Counter[str]]) -> bool:
    """Whether there are several that are no counts, which share small numbers too, or one whose name agrees."""
    if len(group) == 1:
        return mentions(group[0], "answer") or mentions(group[0], "model")
    alike = len({frozenset(words[name]) for name in group}) < len(group)
    return alike or any(len(words[name]) <= 2 or not all(map(is_whole, words[name])) for name in group)
