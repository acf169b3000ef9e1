"""Counts the labels in all tables, with the spellings of one label as one word, and finds those that mean no vote."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from unicodedata import normalize

import numpy as np

from wsui.data.limits import LIMITS, check_limit
from wsui.data.spelling import folded
from wsui.errors import counted, listed
from wsui.io.options import ask
from wsui.io.reading import Reading, Report
from wsui.io.table import Column, Matrix, Table
from wsui.io.words import MISSING, SPREADSHEET_ERRORS, VAGUE, is_whole, ruled_out, unwrapped, yes_and_no

_SPELLINGS_PER_CLASS = 8
_CODE = re.compile(r"0\d+|\d+\.\d+0")


class Labels:
    """How often each word occurs as a vote, as a true label, and in weak labels or the names of columns."""

    def __init__(
        self, tables: Sequence[Table], readings: Sequence[Reading], names: Sequence[str], report: Report
    ) -> None:
        self._report = report
        cells: list[tuple[str, Counter[str]]] = []
        self._voting: list[list[Column]] = []
        self.gaps = {"vote": False, "gold": False}
        """Whether votes and true labels are left empty anywhere."""
        for table, reading in zip(tables, readings, strict=True):
            self._voting += [reading.columns(table, "vote")] * (reading.layout == "wide")
            for column in reading.columns(table, "vote", "gold", "truth"):
                kind = "vote" if reading.roles[column.name] == "vote" else "gold"
                if kind == "vote" and (rejected := reading.rejected(table)).any():
                    column = column.take(np.flatnonzero(~rejected))
                self.gaps[kind] |= column.filled < len(column)
                cells.append((kind, _counts(column, table.file)))
            for column in reading.columns(table, "complementary"):
                check_limit("classes", len(column.values) // 100, f"{column.name!r} doesn't hold classes.")
                cells.append(("weak", Counter(label for labels in ruled_out(column) for label in labels)))
            cells.append(("weak", Counter(reading.class_columns.values())))
            cells += [("left out", _counts(table.columns[name], table.file)) for name in reading.left_out]
        written = {value for _, counts in cells for value in counts}
        spelled = {value: report.options.respelled(unwrapped(value.strip(), "A cell")) for value in written}
        codes = self._codes([[spelled[value] for value in counts] for _, counts in cells])
        words = {value: it if folded(it) in codes else folded(it) for value, it in spelled.items()}
        self._digits = _mixed_yes_and_no({*words.values(), *map(folded, names)})
        self.word_of = {value: self._digits.get(word, word) for value, word in words.items()}
        """The word of each value as written."""
        self._codes_apart = codes
        self._spellings: dict[str, Counter[str]] = {}
        self.votes, self.gold, self.weak = (Counter[str]() for _ in range(3))
        self.by_column: list[set[str]] = []
        for kind, counts in cells:
            if kind == "left out":
                continue
            for value, count in counts.items():
                if word := self.word_of[value]:
                    {"vote": self.votes, "gold": self.gold, "weak": self.weak}[kind][word] += count
                    self._spellings.setdefault(word, Counter())[spelled[value]] += count
            self.by_column.append({self.word_of[value] for value in counts})
        self._columns_with = Counter(word for column in self.by_column for word in column)
        report.labels = [self.name(word) for word in list(self._spellings)[: 2 * LIMITS["classes"]]]

    @property
    def used(self) -> set[str]:
        return {*self.votes, *self.gold, *self.weak}

    def coding(self, number: Mapping[str, int]) -> dict[str, int]:
        """The class number of each value as written, given that of each word."""
        return {value: number[word] for value, word in self.word_of.items() if word in number}

    def word(self, name: str) -> str:
        """The word of a class's name."""
        return name if folded(name) in self._codes_apart else self._digits.get(folded(name), folded(name))

    def name(self, word: str) -> str:
        """A word's commonest spelling, but "1" for "1.0"."""
        uses = self._spellings.get(word, Counter([word]))
        spelling = max(uses, key=lambda written: (uses[written], written))
        return (
            word
            if is_whole(word) and re.search(r"\d([.,]0$|[.,]0{3}|[.,]?0*[eE])", spelling)
            else normalize("NFC", spelling)
        )

    def names(self, words: Iterable[str]) -> list[str]:
        return [self.name(word) for word in sorted(words)]

    def drop_non_labels(self, classes: set[str]) -> None:
        """Forget the words that mean no vote, and ask about those that may. The named ``classes`` are never such."""
        report, open_ = self._report, self.used - classes
        if errors := open_ & SPREADSHEET_ERRORS:
            report.warn(f"Cells with a spreadsheet error count as empty: {listed(self.names(errors))}.")
        if blank := open_ & ({"abstain", "nan"} if any(map(is_whole, open_)) else {"abstain"}):
            report.note(f"{listed(self.names(blank))} counts as no vote.")
        if chatter := self._sentences(open_, classes):
            answers = counted(sum(self.votes[word] for word in chatter), "answer")
            report.warn(f"{answers} in a sentence abstain: {listed(self.names(chatter), 2)}. To count one, set merge.")
        for word in errors | blank | chatter:
            del self.votes[word], self.gold[word], self.weak[word]
        open_ = self.used - classes
        doubts = {word: cause for word in sorted(open_) if (cause := self._doubt(word, len(classes)))}
        if doubts and report.options.abstain is None:
            written = self.names(doubts)
            text = f"{next(iter(doubts.values()))} What is {listed(written)}?"
            raise ask(text, "abstain", {"No vote or label, like an empty cell": written, "A class": [""]})
        if kept := doubts.keys() | (open_ & (MISSING | VAGUE) if not classes else set()):
            report.describe(
                f"{listed(self.names(kept))} is kept as a class. If it means no vote, list it under abstain."
            )

    def _codes(self, columns: list[list[str]]) -> set[str]:
        """The numbers of which one column has several spellings that no export makes, such as 01 and 1."""
        codes = set()
        for values in columns:
            for code in filter(_CODE.fullmatch, set(values)):
                if len(same := {value for value in values if folded(value) == folded(code)}) > 1:
                    codes.add(folded(code))
                    self._report.warn(
                        f"{listed(sorted(same))} are kept as different classes. If they are one, set merge."
                    )
        return codes

    def _sentences(self, words: set[str], classes: set[str]) -> set[str]:
        """Answers that are far longer than the classes or merely mention one, and that are rare or end like prose."""
        common = [word for word, _ in self.votes.most_common(2)] + list(classes)
        usual, total = max((len(word.split()) for word in common), default=0), self.votes.total()
        sure = {word for word in self.used | classes if word not in words or word in self.gold or word in common}
        sure |= {word for word in words if self._columns_with[word] > 1 and len(word.split()) <= usual}
        found = set()
        for word in words - sure - self.weak.keys():
            parts, uses = re.findall(r"\w+", word), self.votes[word]
            long = len(word.split()) >= usual + 3
            rare = uses <= 2 and self._columns_with[word] == 1
            if (rare and (long or (total > 20 and " " in word and sure & set(parts)))) or (
                long and uses < total / 5 and self.name(word).endswith((".", "!", "?"))
            ):
                found.add(word)
        return found

    def _doubt(self, word: str, n_named: int) -> str | None:
        """Why a word may stand for an empty cell."""
        votes, gold, name = self.votes, self.gold, repr(self.name(word))
        others = self.used - MISSING - VAGUE - {word, "-1"}
        if len(others) < 2 or word == "-1":
            return None
        fills_gold = gold[word] > gold.total() / 2 and not self.gaps["gold"] and not gold["-1"]
        if (
            word in gold
            and word not in votes
            and (word in MISSING | VAGUE and (votes or fills_gold or word in MISSING))
        ):
            return f"The gold holds {name}, which no source votes."
        if fills_gold and word not in votes and len(others & votes.keys() & gold.keys()) > 1 and gold.total() >= 10:
            return f"{name} fills most of the gold, and no source votes it."
        if word in MISSING and all(map(is_whole, others)):
            return f"The labels are numbers, except {name}."
        if word in MISSING and not any(self.gaps.values()):
            return f"No cell is empty, but some hold {name}."
        if word in VAGUE and fills_gold and gold[word] / gold.total() > 1.5 * votes[word] / votes.total():
            return f"{name} fills most of the gold."
        from_one = all(map(is_whole, others)) and min(map(int, others)) > 0 and n_named in (0, len(others))
        unmarked = not (gold["0"] or votes["-1"] or self.gaps["vote"])
        if word == "0" and from_one and unmarked and self._zero_abstains(others):
            return "The classes seem to be numbered from 1, and some votes are 0."
        return None

    def _zero_abstains(self, others: set[str]) -> bool:
        """Whether much gold lacks 0; or, without gold, whether the sources agree on every class but 0."""
        if self.votes and (known := self.gold.total() - self.gold["-1"]):
            return others <= self.gold.keys() and (1 - self.votes["0"] / self.votes.total()) ** known < 0.01
        columns = max(self._voting, key=len, default=[])
        if not columns or getattr(columns[0], "places", None) is not None or not self.votes["0"]:
            return False
        words = np.hstack([self._first_words(column) for column in columns[:200]])
        if words.shape[1] < 2 or len(words) < 20:
            return False
        if all(len(set(source) - {"0"}) <= 1 for source in words.T):
            return True
        zero, *rest = (_kappa(words == word) for word in ["0", *sorted(others)[:10]])
        pairs = len(words) * min(words.shape[1] * (words.shape[1] - 1) / 2, 10)
        return bool(zero < min(0.05, np.mean(rest) / 3) and (np.mean(rest) - zero) * pairs**0.5 > 4)

    def _first_words(self, column: Column) -> np.ndarray:
        codes = column.codes.reshape(column.shape if isinstance(column, Matrix) else (-1, 1))
        return np.array([self.word_of[value] for value in column.values])[codes[:: len(codes) // 2000 + 1, :200]]


def _counts(column: Column, file: str) -> Counter[str]:
    if len(column.values) > max(_SPELLINGS_PER_CLASS * LIMITS["classes"], column.filled / 2):
        advice = f"{column.name!r} in {file!r} looks like ids, free text or measurements. Give it another role."
        check_limit("classes", len(column.values), advice)
    return Counter(dict(zip(column.values.tolist(), column.counts.tolist(), strict=True)))


def _mixed_yes_and_no(words: set[str]) -> dict[str, str]:
    """The words for 1 and 0, where the labels spell those in several ways and hold no other numbers."""
    digits = yes_and_no(words)
    numbers = set(filter(is_whole, words)) - {"-1"}
    ways = Counter([*digits.values(), *numbers])
    return digits if numbers <= {"0", "1"} and min(ways["0"], ways["1"]) > 1 else {}


def _kappa(votes: np.ndarray) -> float:
    """How much more than by chance sources agree on a class, given items x sources flags of the votes for it."""
    per_item, rates = votes.sum(axis=1), votes.mean(axis=0)
    chance = rates.sum() ** 2 - rates @ rates
    return float(((per_item * (per_item - 1)).mean() - chance) / max((len(rates) - 1) * rates.sum() - chance, 1e-9))
