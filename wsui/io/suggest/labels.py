"""Counts the labels in all tables, with the spellings of one label as one word, and finds those that mean no vote."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from unicodedata import normalize

import numpy as np

from wsui.data.limits import LIMITS, check_limit
from wsui.data.spelling import folded
from wsui.errors import counted, listed
from wsui.io.options import ask
from wsui.io.reading import Reading, Report
from wsui.io.table import Table
from wsui.io.words import MISSING, SPREADSHEET_ERRORS, VAGUE, is_whole, ruled_out, unwrapped, yes_and_no

_CODE = re.compile(r"0\d+|\d+\.\d+0")
_WITH_DECIMALS = re.compile(r"\d([.,]0$|[.,]0{3}|[.,]?0*[eE])")


class Labels:
    """How often each word occurs as a vote, as a true label, and in weak labels or the names of columns."""

    def __init__(self, pairs: Sequence[tuple[Table, Reading]], names: Sequence[str], report: Report) -> None:
        self._report, self._pairs = report, pairs
        cells = [found for pair in pairs for found in _written(*pair)]
        self._gaps = {kind for kind, counts in cells if counts[""]}
        spelled = {
            it: report.options.respelled(unwrapped(it.strip(), "A cell")) for _, counts in cells for it in counts
        }
        self._codes = {code for _, counts in cells for code in _codes({spelled[it] for it in counts}, report)}
        self._digits = _mixed_yes_and_no({*map(folded, [*spelled.values(), *names])})
        self._word_of = {value: self.word(spelling) for value, spelling in spelled.items()}
        self.votes, self.gold, self.weak = (Counter[str]() for _ in range(3))
        self._spellings = defaultdict[str, Counter[str]](Counter)
        cells = [(kind, counts) for kind, counts in cells if kind != "left out"]
        for kind, counts in cells:
            for value in filter(self._word_of.get, counts):
                getattr(self, kind)[self._word_of[value]] += counts[value]
                self._spellings[self._word_of[value]][spelled[value]] += counts[value]
        self.by_column = [{self._word_of[value] for value in counts} for _, counts in cells]
        report.labels = [self.name(word) for word in list(self._spellings)[: 2 * LIMITS["classes"]]]
        self._drop_non_labels(set(map(self.word, names)))

    @property
    def used(self) -> set[str]:
        return {*self.votes, *self.gold, *self.weak}

    def coding(self, number: Mapping[str, int]) -> dict[str, int]:
        """The class number of each value as written, given that of each word."""
        return {value: number[word] for value, word in self._word_of.items() if word in number}

    def word(self, name: str) -> str:
        return name if folded(name) in self._codes else self._digits.get(folded(name), folded(name))

    def name(self, word: str) -> str:
        """A word's commonest spelling, but "1" for "1.0"."""
        uses = self._spellings.get(word, Counter([word]))
        spelling = max(uses, key=lambda written: (uses[written], written))
        return word if is_whole(word) and _WITH_DECIMALS.search(spelling) else normalize("NFC", spelling)

    def names(self, words: Iterable[str]) -> list[str]:
        return [self.name(word) for word in sorted(words)]

    def _drop_non_labels(self, classes: set[str]) -> None:
        """Forget the words that mean no vote, and ask about those that may. The named ``classes`` are never such."""
        report, words = self._report, self.used - classes
        if errors := words & SPREADSHEET_ERRORS:
            report.warn(f"Cells with a spreadsheet error count as empty: {listed(self.names(errors))}.")
        if blank := words & ({"abstain", "nan"} if any(map(is_whole, words)) else {"abstain"}):
            report.note(f"{listed(self.names(blank))} counts as no vote.")
        usual = classes | {word for word, _ in self.votes.most_common(2)}
        if chatter := {word for word in words - usual - {*self.gold, *self.weak} if self._is_chatter(word, usual)}:
            answers = counted(sum(self.votes[word] for word in chatter), "answer")
            report.warn(f"{answers} in a sentence abstain: {listed(self.names(chatter), 2)}. To count one, set merge.")
        for word in errors | blank | chatter:
            del self.votes[word], self.gold[word], self.weak[word]
        words, plain = self.used - classes, self.used - MISSING - VAGUE - {"-1"}
        suspects = words & {*MISSING, *VAGUE, "0", *(word for word, _ in self.gold.most_common(1))} - {"-1"}
        doubts = {word: cause for word in sorted(suspects) if (cause := self._doubt(word, plain - {word}, classes))}
        if doubts and report.options.abstain is None:
            choices = {"No vote or label, like an empty cell": self.names(doubts), "A class": [""]}
            raise ask(f"What is {listed(self.names(doubts))}? {next(iter(doubts.values()))}", "abstain", choices)
        if kept := self.names(doubts.keys() | (set() if classes else words & (MISSING | VAGUE))):
            report.describe(f"{listed(kept)} is kept as a class. If it means no vote, list it under abstain.")

    def _is_chatter(self, word: str, usual: set[str]) -> bool:
        """Whether a model strayed: its answer is far longer than a class or wraps one, and is rare or ends as prose."""
        is_long = len(word.split()) >= 3 + max(len(other.split()) for other in usual)
        if self.votes[word] > 2:
            return is_long and self.votes[word] < self.votes.total() / 5 and self.name(word).endswith((".", "!", "?"))
        wraps_a_class = " " in word and self.votes.total() > 20 and bool(usual & set(re.findall(r"\w+", word)))
        return (is_long or wraps_a_class) and sum(word in column for column in self.by_column) == 1

    def _doubt(self, word: str, others: set[str], classes: set[str]) -> str | None:
        """Why a word may stand for an empty cell."""
        votes, gold, are_numbers = self.votes, self.gold, all(map(is_whole, others))
        fills_gold = gold[word] > gold.total() / 2 and "gold" not in self._gaps and not gold["-1"]
        is_unvoted = word in gold and word not in votes
        if len(others) < 2:
            return None
        if is_unvoted and (word in MISSING or (word in VAGUE and (votes or fills_gold))):
            return "The gold holds it, and no source votes it."
        if is_unvoted and fills_gold and len(others & votes.keys() & gold.keys()) > 1 and gold.total() >= 10:
            return "It fills most of the gold, and no source votes it."
        if word in VAGUE and fills_gold and gold[word] / gold.total() > 1.5 * votes[word] / votes.total():
            return "It fills most of the gold."
        if word in MISSING and (are_numbers or not self._gaps):
            return "The other labels are numbers." if are_numbers else "No cell is empty."
        from_one = word == "0" and are_numbers and min(map(int, others)) > 0 and len(classes) in (0, len(others))
        if from_one and not (gold["0"] or votes["-1"] or "votes" in self._gaps) and self._zero_is_odd(others):
            return "The classes seem to be numbered from 1."
        return None

    def _zero_is_odd(self, others: set[str]) -> bool:
        """Whether much gold lacks the 0 that sources vote; or, without gold, whether they agree on all but 0."""
        if known := self.gold.total() - self.gold["-1"]:
            return others <= self.gold.keys() and (1 - self.votes["0"] / max(self.votes.total(), 1)) ** known < 0.01
        table, reading = max(self._pairs, key=lambda pair: len(pair[1].sources))
        columns = [it for it in reading.columns(table, "vote")[:200] if len(it) % len(table) == 0]
        if reading.layout == "long" or not columns or len(table) < 20:
            return False
        cells = [(it.values, it.codes.reshape(len(table), -1)[:: len(table) // 2000 + 1, :200]) for it in columns]
        words = np.hstack([np.array([*map(self._word_of.get, values), ""])[codes] for values, codes in cells])
        if words.shape[1] < 2 or all(len(set(source) - {"0"}) <= 1 for source in words.T):  # Each is a rule.
            return words.shape[1] > 1
        zero, *rest = (_kappa(words == word) for word in ["0", *sorted(others)[:10]])
        return bool(zero < min(0.05, np.mean(rest) / 3) and (np.mean(rest) - zero) * words[:, :10].size ** 0.5 > 4)


def _written(table: Table, reading: Reading) -> Iterator[tuple[str, Counter[str]]]:
    """The kind of each column of labels, and how often it holds each value. An empty cell is ""."""
    kinds = {"vote": "votes", "gold": "gold", "truth": "gold"}
    for column in reading.columns(table, *kinds) + [table.columns[name] for name in reading.left_out]:
        kind = kinds.get(reading.roles[column.name], "left out")
        if kind == "votes" and reading.columns(table, "status"):
            column = column.take(np.flatnonzero(~reading.rejected(table)))
        if len(column.values) > max(8 * LIMITS["classes"], column.filled / 2):
            advice = (
                f"{column.name!r} in {table.file!r} looks like ids, free text or measurements. Give it another role."
            )
            check_limit("classes", len(column.values), advice)
        counts = dict(zip(column.values.tolist(), column.counts.tolist(), strict=True))
        yield kind, Counter(counts | {"": len(column) - column.filled})
    for column in reading.columns(table, "complementary"):
        check_limit("classes", len(column.values) // 100, f"{column.name!r} doesn't hold classes.")
        yield "weak", Counter(label for labels in ruled_out(column) for label in labels if label)
    yield "weak", Counter(reading.class_columns.values())


def _codes(values: set[str], report: Report) -> Iterator[str]:
    """The numbers of which one column has several spellings that no export makes, such as 01 and 1."""
    for code in map(folded, filter(_CODE.fullmatch, values)):
        if len(same := sorted(value for value in values if folded(value) == code)) > 1:
            report.warn(f"{listed(same)} are kept as different classes. If they are one, set merge.")
            yield code


def _mixed_yes_and_no(words: set[str]) -> dict[str, str]:
    """The words for 1 and 0, where the labels spell those in several ways and hold no other numbers."""
    digits, numbers = yes_and_no(words), set(filter(is_whole, words)) - {"-1"}
    ways = Counter([*digits.values(), *numbers])
    return digits if numbers <= {"0", "1"} and min(ways["0"], ways["1"]) > 1 else {}


def _kappa(votes: np.ndarray) -> float:
    """How much more than by chance sources agree on a class, given items x sources flags of the votes for it."""
    per_item, rates = votes.sum(axis=1), votes.mean(axis=0)
    chance = rates.sum() ** 2 - rates @ rates
    return float(((per_item * (per_item - 1)).mean() - chance) / max((len(rates) - 1) * rates.sum() - chance, 1e-9))
