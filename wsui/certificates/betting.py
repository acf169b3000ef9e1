"""The test behind labeling to a target. ``docs/guarantees.md`` has the proof.

Each round fixes labels and a stake s, and then draws each item by a coin with its own chance. Suppose some true
classes. Every tested item whose label would then be wrong multiplies a wealth by (1 - s / chance) / (1 - s) if it was
drawn, and by 1 / (1 - s) if not. Under the real classes those factors have mean 1, so by Ville's inequality the wealth
ever reaches 1 / alpha with probability at most alpha. Suppositions that reach it are ruled out, and the most errors
that any labels have under the others is their limit. A round may price its bet at other chances than those of its
coins, and then also multiplies by their likelihood ratio, which keeps the mean at 1.

The logarithm of the wealth is a sum of one score per item, so the worst supposition is found by sorting.
"""

from dataclasses import dataclass
from math import log, log1p
from threading import Lock

import numpy as np
from cachetools import LRUCache

from wsui.analysis.intervals import alpha_of
from wsui.certificates.evidence import share_of_try
from wsui.data.dataset import Dataset
from wsui.data.rounds import ALL, Round, Target, asked_items

_scores: LRUCache[tuple[Round, ...], np.ndarray] = LRUCache(7)
_lock = Lock()


@dataclass(frozen=True, eq=False)
class Wealth:
    """The least log wealth if none of some labels is wrong, and what each of them ``adds`` by being wrong."""

    base: float
    adds: np.ndarray

    def among(self, counted: np.ndarray) -> "Wealth":
        """By the errors of some of the labels. The others are whatever is worst."""
        return Wealth(self.base + self.adds[~counted].clip(max=0).sum(), self.adds[counted])

    def given(self, errors: int, bet: np.ndarray | float = 0.0) -> np.ndarray:
        """The least log wealth with this many errors or more, if every error were to add a further ``bet``."""
        if errors > len(self.adds):
            return np.full(np.shape(bet), np.inf)
        adds = np.sort(self.adds)
        worst = np.maximum(errors, np.searchsorted(adds, -bet))
        return self.base + np.r_[0, np.cumsum(adds)][worst] + worst * bet

    def most_errors(self, ruled_out_at: float) -> int:
        """The most errors of a supposition whose log wealth stays below a level."""
        adds = np.sort(self.adds)
        plausible = np.flatnonzero(self.base + np.cumsum(adds) < ruled_out_at)
        return int(plausible[-1]) + 1 if len(plausible) else int(np.count_nonzero(adds <= 0))


@dataclass(frozen=True)
class TargetOutcome:
    """Where labeling to a ``target`` stands: at most ``wrong`` of the ``size`` labels that it is about are wrong."""

    target: Target
    wrong: int
    size: int
    answered: int
    """How many of the items that it asked for have gold."""

    @property
    def reached(self) -> bool:
        return self.wrong <= self.target.allowed(self.size, self.size)

    @property
    def certified(self) -> float:
        """The certified error among those labels."""
        return self.wrong / max(self.size, 1)

    def __str__(self) -> str:
        kind = "accepted" if self.reached else "candidate"
        labels = f"all {self.size:,}" if self.target.among == ALL else f"the {self.size:,} {kind}"
        limit = f"at most {np.ceil(1000 * self.certified - 1e-9) / 10:g}% of {labels} labels are wrong"
        return f"With {100 * self.target.confidence:g}% confidence, {limit}." if self.size else "No label is accepted."


def ruling_out(place: int, confidence: float) -> float:
    """The log wealth that rules a supposition out, for the test at a place."""
    return -log(alpha_of(confidence) * share_of_try(place))


def latest_test(rounds: tuple[Round, ...]) -> tuple[Round, ...]:
    """The last round, and those before it that belong to the same test."""
    return tuple(one for one in rounds if one.place == rounds[-1].place)


def wealth(data: Dataset, labels: np.ndarray, test: tuple[Round, ...]) -> Wealth:
    """The wealth after the rounds of a test, by the errors of ``labels`` on the items without gold.

    An item without an answer may be of any class, and one whose answer was changed may be of any that it was given.
    """
    table = _scores_after(test, len(data.classes), len(data))
    unlabeled, (changed, earlier) = data.gold < 0, data.annotation.superseded.T
    own = table[np.where(unlabeled, labels, data.gold), np.arange(len(data))]
    kept = ~unlabeled[changed]
    np.minimum.at(own, changed[kept], table[earlier[kept], changed[kept]])
    if_wrong = np.full(len(data), np.inf)
    for label, row in enumerate(table):
        np.minimum(if_wrong, row, out=if_wrong, where=labels != label)
    return Wealth(float(own.sum()) + sum(one.offset for one in test), (if_wrong - own)[unlabeled])


def most_wrong(data: Dataset, labels: np.ndarray, confidence: float, among: np.ndarray | None = None) -> int:
    """A limit on the wrong ``labels`` among the items without gold, or among those of them in a mask.

    The test holds after every round at once, so rounds that are unanswered, or serve a later target, can be left out.
    """
    rounds, unlabeled = data.annotation.rounds, data.gold < 0
    unfinished = [number for number, one in enumerate(rounds) if unlabeled[one.draws].any()]
    aims = [(one.target, one.place) for one in rounds]
    turns = [number for number in range(1, len(rounds)) if aims[number] != aims[number - 1]]
    ends = sorted({len(rounds), *unfinished[:1], *unfinished[-2:], *turns[-2:]} - {0})
    counted = (unlabeled if among is None else among)[unlabeled]
    return min(
        wealth(data, labels, test).among(counted).most_errors(ruling_out(test[0].place, confidence))
        for test in (latest_test(rounds[:end]) for end in ends)
    )


def changed_answers(data: Dataset) -> int:
    """How many drawn items have gold that replaced another answer. Either may be true, so each may be an error."""
    item, earlier = data.annotation.superseded.T
    changed = item[(data.gold[item] >= 0) & (data.gold[item] != earlier)]
    return len(np.intersect1d(changed, asked_items(data.annotation.rounds)))


def accepted_items(data: Dataset) -> np.ndarray:
    """A mask of the items without gold whose labels the latest target is about."""
    last, accepted = data.annotation.rounds[-1], data.gold < 0
    if last.target.among != ALL:
        accepted &= last.tested
        accepted[asked_items(data.annotation.rounds)] = False
    return accepted


def target_outcome(data: Dataset, labels: np.ndarray | None = None) -> TargetOutcome:
    """How far the latest target is met by ``labels``, which are by default those that were tested."""
    last, accepted = data.annotation.rounds[-1], accepted_items(data)
    wrong = most_wrong(data, last.labels if labels is None else labels, last.target.confidence, accepted)
    answered = int(np.count_nonzero(data.gold[asked_items(data.annotation.rounds)] >= 0))
    if last.target.among == ALL:
        return TargetOutcome(last.target, wrong + changed_answers(data), len(data), answered)
    return TargetOutcome(last.target, wrong, int(accepted.sum()), answered)


def _scores_after(rounds: tuple[Round, ...], n_classes: int, n_items: int) -> np.ndarray:
    """Classes x items: what each item adds to the log wealth if it is of each class."""
    with _lock:
        start = next((end for end in range(len(rounds), 0, -1) if rounds[:end] in _scores), 0)
        table = _scores[rounds[:start]] if start else np.zeros((n_classes, n_items))
    if start == len(rounds):
        return table
    table, if_wrong, items = table.copy(), np.zeros(n_items), np.arange(n_items)
    for one in rounds[start:]:
        if one.stake:
            factors, bet_on = one.tested * -log1p(-one.stake), one.tested[one.draws]
            factors[one.draws[bet_on]] += np.log1p(-one.stake / one.chances[bet_on])
            if_wrong += factors
            table[one.labels, items] -= factors
    table += if_wrong
    with _lock:
        _scores[rounds] = table
    return table
