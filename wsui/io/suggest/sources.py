"""Tells a wide table's sources from its other columns. Sources share their classes, and agree more than chance."""

from collections import Counter
from functools import cache, cached_property

import numpy as np

from wsui.errors import listed
from wsui.io.names import mentions, named
from wsui.io.options import ask_what_a_row_is
from wsui.io.suggest.draft import Draft, class_word
from wsui.io.words import yes_and_no

_SAMPLE_ROWS, _MOST_COMPARED = 2000, 40


def find_sources(draft: Draft) -> None:
    """Give the role "vote", and note which of the columns that the user ignores are sources too."""
    search = _Search(draft)
    if not draft.having("vote", "probability") and not any(map(search.share, search.candidates)):
        search.known |= search.first_classes()
    while more := search.next_voters():
        search.voters += more
        search.known = search.known.union(*map(draft.words, more))
    if not draft.having("vote"):
        search.check()
    draft.ask_if_gold(search.voters if len(search.voters) > 1 else [], "vote", "ignore")
    few = [name for name in draft.free if len(draft.columns[name].sample.values) < 4]
    silent = [name for name in few if not any(class_word(it, draft.options) for it in draft.columns[name].values[:9])]
    draft.give_all("vote", search.voters + silent)
    ignored = [name for name in draft.having("ignore") if name in draft.chosen and search.share(name) > 0.5]
    draft.left_out = [name for name in ignored if not named([name], "gold") + named([name], "label")]


class _Search:
    """Grows the ``voters`` from the ``known`` classes, which are at first those of the gold and of other files."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.words, self.columns = draft, draft.words, draft.columns
        self.labels, self.voters = draft.having("gold", "truth", "vote"), list[str]()
        self.candidates = [name for name in draft.free if self.words(name) and not self._is_score(name)]
        self.known = draft.classes.union(*map(self.words, self.labels))
        self._digits = yes_and_no(self.known.union(*map(self.words, self.candidates)))
        self._with_words = Counter(frozenset(self.words(name)) for name in self.candidates)
        gold = [np.flatnonzero(self.columns[name].codes >= 0)[:_SAMPLE_ROWS] for name in draft.having("gold")]
        self._rows = np.unique(np.concatenate([np.linspace(0, len(draft.table) - 1, _SAMPLE_ROWS).astype(int), *gold]))
        self._numbers, self._sample = {"": -1}, cache(self._coded)

    @cached_property
    def has_text(self) -> bool:
        return bool(self.draft.having("text")) or any(self.columns[name].is_prose for name in self.draft.free)

    def _is_score(self, name: str) -> bool:
        return mentions(name, "sure") and len(self.words(name)) > 2 and self.columns[name].is_numeric

    def first_classes(self) -> set[str]:
        """Where no column holds a known class: those of the one group of columns that share their words."""
        draft, groups = self.draft, self._groups()
        several = [group for group in groups if len(group) > 1 and not self._may_be_counts(group[0])]
        likely = several or [group for group in groups if mentions(group[0], "answer") or mentions(group[0], "model")]
        is_sure = (draft.adds_sources or bool(draft.copies)) and not draft.having("gold")
        if len(self.known) > 1:  # Votes beside other classes can only be another spelling of those.
            groups = [group for group in groups if len(self.words(group[0])) <= len(self.known)]
            is_sure = is_sure or (not self.has_text and [len(group) for group in groups] == [len(draft.free)])
            groups = [group for group in groups if is_sure or group in likely]
        else:
            groups, is_sure = likely or groups, is_sure or bool(likely) or not self.has_text
        if len(groups) > 1 or (groups and not is_sure):
            choices = {f"{listed(group, 3)}: votes": {group[0]: "vote"} for group in groups[:12]}
            lone = [] if draft.having("gold") else [group[0] for group in groups[:12] if len(group) == 1]
            choices |= {f"{name!r}: true labels": {name: "gold"} for name in lone}
            choices["None: they describe the items"] = {name: "ignore" for group in groups for name in group}
            raise draft.question(f"Which columns of {draft.table.file!r} hold labels?", choices)
        seeds = [name for group in groups for name in group if name == group[0] or len(self.words(name)) == 1]
        return set().union(*map(self.words, seeds))

    def _groups(self) -> list[list[str]]:
        """Columns that share words with the first of their group, and the rules, which have one word and gaps."""
        names = [name for name in self.candidates if self.draft.copies.get(name)] or self.candidates
        groups, rules = list[list[str]](), list[str]()
        for name in sorted(names, key=lambda name: (len(self.words(name)) == 1, self._may_be_counts(name))):
            if group := next((group for group in groups if self.share(name, set(self.words(group[0])))), None):
                group.append(name)
            elif len(self.words(name)) > 1:
                groups.append([name])
            elif self.words(name).total() < max(len(self.draft.table), 3):
                rules.append(name)
        return [group for group in groups if len(group) > 1 or self._has_few_values(group[0])] + [rules] * bool(rules)

    def _has_few_values(self, name: str) -> bool:
        column = self.columns[name]
        return len(self.words(name)) <= (20 if column.is_numeric else max(2, 0.7 * column.filled))

    def _may_be_counts(self, name: str) -> bool:
        """Whether a column holds several numbers, and no other column just the same."""
        words = frozenset(self.words(name))
        return self.columns[name].is_numeric and len(words) > 2 and self._with_words[words] == 1

    def next_voters(self) -> list[str]:
        """The columns that hold only known classes; else those that bring further ones. Asks about mere numbers."""
        names, words = [name for name in self.candidates if name not in self.voters], self.words
        if inside := [name for name in names if words(name).keys() <= self.known]:
            return inside
        sharing, labels = [name for name in names if self.share(name)], self.labels + self.voters
        uses = Counter(word for name in sharing for word in words(name))
        is_complete = any(words(name).total() == len(self.draft.table) >= 30 for name in self.labels)
        found, doubtful = [name for name in names if name not in sharing and self._is_rule(name)], []
        for name in sharing:
            new, share = words(name).keys() - self.known, self.share(name)
            is_backed = not is_complete and all(uses[word] > 1 for word in new)
            agreement = self.agreement(name, labels + sharing if is_backed or not new - self._digits.keys() else labels)
            if share == 1:  # It says yes and no where the others say 1 and 0, and may as well describe the items.
                votes = not agreement < 1
            elif not self.columns[name].is_numeric:
                votes = share >= 0.5 or is_backed or agreement > 2
                doubtful += [name] if not votes and share > 0.2 and len(new) < len(self.known) else []
            elif agreement < 2:
                votes = is_backed and not self._may_be_counts(name)
            else:
                votes = is_backed or new == {"0"} or (np.isnan(agreement) and len(new) == 1)
                doubtful += [name] if not votes and len(new) <= len(self.known) + 2 else []
            found += [name] if votes else []
        if doubtful and not found:
            other = "feature" if all(self.columns[name].is_numeric for name in doubtful) else "ignore"
            raise self.draft.what_is(doubtful, ["vote", other], "The classes are there, but other values too.")
        return found

    def _is_rule(self, name: str) -> bool:
        """Whether a column of one new word is a rule for a class that the others lack, and no remark."""
        words, column = self.words(name), self.columns[name]
        if len(words) > 1 or not self.known:
            return False
        seen = [self.words(it) for it in self.voters] + [it for it in map(self.words, self.labels) if it.total() >= 20]
        all_are_known = any(len(it) > 1 for it in seen) or self.draft.options.classes
        return "-1" in column.values or (not all_are_known and 1 < words.total() < len(column))

    def check(self) -> None:
        """Sources agree more than chance, answer one question, and are few beside the items."""
        draft, voters = self.draft, self.voters
        agreement = {name: self.agreement(name, self.labels + voters, 100) for name in voters[:_MOST_COMPARED]}
        by_chance, best = [name for name in agreement if agreement[name] < 1], np.nanmax([-9, *agreement.values()])
        are_unrelated = len(by_chance) > 1 and best < (1 if self.has_text else -2)  # Weak sources too agree little.
        if not self.labels:
            self._check_rows()
            self._check_ticks(are_unrelated)
        if are_unrelated:
            raise draft.what_is(voters, ["vote", "ignore"], "They agree only by chance.")
        if by_chance and best > 4:
            draft.report.describe(f"Check that {listed(by_chance)} holds votes: it agrees only by chance.")

    def _check_rows(self) -> None:
        draft, file, size, first = self.draft, self.draft.table.file, len(self.draft.table), next(iter(self.columns))
        if size == 1 or len(self.voters) <= size or draft.report.option("transpose", file) is not None:
            return
        is_dense = 2 * sum(self.words(name).total() for name in self.voters) > len(self.voters) * size
        names_people = mentions(first, "worker") and first not in self.voters
        if names_people or (is_dense and len(self.voters) > 10 and draft.options.expected_roles is None):
            raise ask_what_a_row_is(f"{file!r} has more columns of votes than rows. What is a row?", file)

    def _check_ticks(self, are_unrelated: bool) -> None:
        """Full columns of 0 and 1 may each be one label of an answer with several."""
        draft, voters = self.draft, self.voters
        ticks = [words["1"] for words in map(self.words, voters) if words["0"] + words["1"] == len(draft.table)]
        are_numbered = len({name.strip("0123456789") for name in voters}) <= 1
        if len(ticks) < len(voters) or are_numbered or draft.options.classes:
            return
        if are_unrelated or max(ticks) > 1.5 * min(ticks) + 10:
            choices = {"Sources' votes on one question": dict.fromkeys(voters, "vote")}
            choices |= {f"Labels: take {it!r}": dict.fromkeys(voters, "ignore") | {it: "gold"} for it in voters[:12]}
            cause = "They disagree as if each were a label of its own."
            raise draft.question(f"What are {listed(voters, 3)} in {draft.table.file!r}? {cause}", choices)

    def share(self, name: str, among: set[str] | None = None) -> float:
        """The share of a column's labels that are known, or ``among`` some words, with yes and no as 1 and 0."""
        words, among = self.words(name), {self._digits.get(word, word) for word in among or self.known}
        return sum(words[word] for word in words if self._digits.get(word, word) in among) / max(words.total(), 1)

    def agreement(self, name: str, others: list[str], fewest: int = 30) -> float:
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

    def _coded(self, name: str) -> np.ndarray:
        codes, place = np.unique(self.columns[name].codes[self._rows], return_inverse=True)
        words = [class_word(self.columns[name].values[it], self.draft.options) if it >= 0 else "" for it in codes]
        numbers = [self._numbers.setdefault(self._digits.get(word, word), len(self._numbers) - 1) for word in words]
        return np.array(numbers)[place]
