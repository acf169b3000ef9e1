"""Which items a repeat is scored on, and which labels each budget buys from the others."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from cachetools import LRUCache
from numpy.typing import ArrayLike

from wsui.certificates.evidence import newest_input, testing_gold
from wsui.data.dataset import Dataset
from wsui.data.weak import with_bags, with_complementary, with_noisy_labels
from wsui.errors import InputError, counted, listed
from wsui.experiments.estimate import GOLD, TRUTH
from wsui.experiments.sweep.series import Series

FEWEST_KNOWN = 10
_SCORED_SHARES = (1 / 2, 1 / 4, 1 / 10)
_DRAWS_KEPT = 8


def known_labels(data: Dataset) -> tuple[np.ndarray, str]:
    """The labels that a sweep replays, -1 where unknown: the hidden truth, or else the gold that may test a fit.

    Gold on every item is no sample, so nobody need vouch for it, unless a source may have seen it.
    """
    complete = (data.for_fit().gold >= 0).all() and (data.gold_versions >= newest_input(data)).all()
    items = data.gold_items if complete else testing_gold(data)
    if data.truth is not None and np.count_nonzero(data.truth >= 0) >= len(items):
        return data.truth, TRUTH
    return data.keep_gold(items).gold, GOLD


def replayed(data: Dataset) -> str:
    """Changes with whatever a sweep reads of a dataset. Revealing hidden truth as gold changes nothing."""
    return f"{data.content_fingerprint(weak_labels=False)} {_digest(known_labels(data)[0])}"


def _digest(numbers: np.ndarray) -> str:
    return hashlib.sha256(numbers.astype(np.int64).tobytes()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Replay:
    """A dataset with no label left but its hidden truth, of which ``scored`` items are never revealed in a repeat."""

    data: Dataset
    basis: str
    scored: int
    seed: int
    test_items: np.ndarray | None = None
    """The scored items of every repeat. Without them, each repeat draws its own."""
    _draws: LRUCache = field(default_factory=lambda: LRUCache(_DRAWS_KEPT), init=False, repr=False)

    @classmethod
    def of(cls, data: Dataset, most: int = 0, seed: int = 0, test_items: ArrayLike | None = None) -> "Replay":
        """Score on half of the known labels, or on a quarter or a tenth where the budget ``most`` needs the others."""
        labels, basis = known_labels(data)
        known = int(np.count_nonzero(labels >= 0))
        if known < FEWEST_KNOWN:
            raise InputError(
                f"A sweep replays known labels, and {listed([data.name])} has {counted(known, 'random gold label')}. "
                f"Label at least {FEWEST_KNOWN} items in the random queue first; 100 give a useful curve. "
                "Imported gold counts if you say that it is a random sample (random_gold=True, or --random-gold)."
            )
        sizes = [max(FEWEST_KNOWN // 2, int(np.ceil(known * share))) for share in _SCORED_SHARES]
        if test_items is not None:
            test_items = np.unique(test_items)
            if test_items.dtype.kind not in "iu" or not np.isin(test_items, np.flatnonzero(labels >= 0)).all():
                raise InputError("scored takes the positions of some items whose labels are known.")
            sizes = [len(test_items)]
        if most > known - sizes[-1]:
            raise InputError(
                f"{listed([data.name])} has {known:,} known labels, and {sizes[-1]:,} are needed for scoring. "
                f"Use budgets of at most {known - sizes[-1]:,}, not {most:,}."
            )
        is_random = basis == GOLD or data.random_gold
        bare = replace(data, truth=labels, random_gold=is_random, complementary=None, bags=None, proportions=None)
        scored = next(size for size in sizes if most <= known - size)
        return cls(bare.with_random_gold(np.empty(0, np.intp)), basis, scored, seed, test_items)

    @property
    def truth(self) -> np.ndarray:
        assert self.data.truth is not None
        return self.data.truth

    @cached_property
    def known(self) -> int:
        return int(np.count_nonzero(self.truth >= 0))

    @cached_property
    def key(self) -> str:
        """Differs between any two replays whose cells could differ."""
        labeled = self.data.with_random_gold(np.flatnonzero(self.truth >= 0))
        scored = self.scored if self.test_items is None else _digest(self.test_items)
        return f"{labeled.fingerprint} {labeled.random_gold} {scored} {self.seed}"

    def split(self, repeat: int) -> tuple[np.ndarray, np.ndarray]:
        """The items that budgets buy labels for, in that order, and the scored items."""
        order = np.random.default_rng([self.seed, repeat]).permutation(np.flatnonzero(self.truth >= 0))
        if self.test_items is not None:
            return order[~np.isin(order, self.test_items)], self.test_items
        return order[: -self.scored], order[-self.scored :]

    def available(self, series: Series, repeat: int = 0) -> int:
        """How many labels, or bags, a series can buy."""
        if series.buys == "positives":
            return len(self._positives(repeat))
        return (self.known - self.scored) // (series.bag_size or 1)

    def bought(self, series: Series, count: int, repeat: int) -> Dataset:
        """The dataset with ``count`` labels of the series' kind and no hidden truth. More labels include fewer."""
        key = (replace(series, method=""), count, repeat)
        if key not in self._draws:
            self._draws[key] = self._buy(series, count, repeat).for_fit()
        return self._draws[key]

    def _buy(self, series: Series, count: int, repeat: int) -> Dataset:
        (pool, scored), seed = self.split(repeat), self.seed + repeat
        if series.targeted:
            from wsui.experiments.replay import replay_targeted

            return replay_targeted(self.data, [count], seed, scored)[0]
        if series.buys == "gold":
            return self.data.with_random_gold(pool[:count])
        if series.buys == "positives" and len(self.data.classes) != 2:
            raise InputError(f"{series.label} takes two classes, and there are {len(self.data.classes):,}.")
        if not count:
            raise InputError(f"This budget buys nothing for {series.label}.")
        if series.buys == "positives":
            return self.data.take_sources([]).with_gold(self._truth_of(self._positives(repeat)[:count]))
        offered = replace(self.data, truth=self._truth_of(pool[: self.available(series) * (series.bag_size or 1)]))
        if series.buys == "complementary":
            ruled_out, paid = with_complementary(offered, seed=seed).complementary, self._truth_of(pool[:count]) >= 0
            assert ruled_out is not None
            return replace(self.data, complementary=ruled_out & paid[:, None])
        if series.buys == "noisy":
            noisy = with_noisy_labels(offered, series.noise_percent / 100, seed=seed)
            paid = self._truth_of(pool[:count]) >= 0
            return replace(noisy, all_votes=noisy.votes.keep(paid[noisy.votes.to_list().item]))
        weak = with_bags(offered, series.bag_size, seed=seed)
        assert weak.bags is not None and weak.proportions is not None
        return replace(weak, bags=np.where(weak.bags < count, weak.bags, -1), proportions=weak.proportions[:count])

    def _positives(self, repeat: int) -> np.ndarray:
        """The items of the second class that a repeat can buy, in order."""
        pool = self.split(repeat)[0]
        return pool[self.truth[pool] == 1]

    def _truth_of(self, items: np.ndarray) -> np.ndarray:
        labels = np.full_like(self.truth, -1)
        labels[items] = self.truth[items]
        return labels
