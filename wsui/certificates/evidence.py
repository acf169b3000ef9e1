"""The random samples in a dataset's gold, and what each proves about a labeling that was fixed before it was drawn."""

from dataclasses import dataclass, replace
from math import log
from zlib import crc32

import numpy as np

from wsui.certificates.limits import most_errors, most_errors_anytime
from wsui.certificates.representative import sample_bias
from wsui.data.dataset import Dataset
from wsui.data.provenance import Audit, Origin

IMPORTED_SHARE = 0.9
"""The imported gold's share of the failure probability. The random queue has the rest, or all where there is none."""
PLANNED_SHARE = 0.9
"""Of an audit's share, the part for its planned size; the rest covers stopping anywhere else."""
_VERSIONS_TESTED = 3


@dataclass(frozen=True, eq=False)
class Sample:
    """``items`` are a uniformly random draw, in order, from all items but the ``outside`` ones.

    It was made after the dataset had reached ``version``, and has this ``share`` of the failure probability. An
    ``anytime`` sample may have ended wherever the user liked.
    """

    items: np.ndarray
    outside: np.ndarray
    share: float
    anytime: bool
    version: int = 0

    def after(self, count: int) -> "Sample":
        """The later draws: a random sample for any labeling that was fitted on the first ``count``."""
        return replace(self, items=self.items[count:], outside=np.r_[self.outside, self.items[:count]])


class Evidence:
    """A dataset's gold, sorted by what it can prove."""

    def __init__(self, data: Dataset) -> None:
        record = self.record = data.annotation
        self.gold, self.origin, self.superseded = data.gold, data.origin, record.superseded
        self.gold_items, self.unlabeled, self.postponed = data.gold_items, data.gold < 0, record.postponed
        self.imported_items = _shuffled(
            data, np.union1d(np.flatnonzero(data.origin == Origin.IMPORTED), record.removed)
        )
        imported, versions = self.imported_items, data.gold_versions[self.imported_items]
        version = int(versions.max(initial=0))
        drawn_by_wsui = record.revealed and version >= data.versions.restart
        vouched = bool(len(imported) and (drawn_by_wsui or data.random_gold))
        self.bias = sample_bias(data.as_of(version)) if vouched and not drawn_by_wsui else None
        """Why gold that the user has called random plainly is not."""
        usable = (versions == version) & (vouched and not self.bias)
        self.imported = (
            Sample(imported[usable], imported[~usable], IMPORTED_SHARE, False, version) if usable.any() else None
        )
        self.random_share = 1 - IMPORTED_SHARE if vouched else 1.0

        ours = ~np.isin(record.draws, imported)
        self.draws, draw_versions = self._answered(record.draws[ours], Origin.RANDOM), record.draw_versions[ours]
        foreign = draw_versions < data.versions.restart
        self.needs_word = bool(len(imported) and not drawn_by_wsui) or bool(foreign.any())
        """Whether some of the gold certifies only if the user says that it is random."""
        self.draw_versions = np.where(foreign & (not data.random_gold), -1, draw_versions.clip(0))[: len(self.draws)]

    @property
    def versions(self) -> list[int]:
        """The dataset's versions at which random gold was drawn, oldest first."""
        drawn = set(self.draw_versions[self.draw_versions >= 0].tolist())
        return sorted(drawn | {self.imported.version} if self.imported else drawn)

    def since(self, version: int) -> Sample:
        """All the random gold that was drawn at this version or later.

        Each version at which there were draws takes the next share of the failure probability.
        """
        recent = self.draw_versions >= version
        first = self.imported.items if self.imported and self.imported.version >= version else self.draws[:0]
        outside = np.r_[np.setdiff1d(self.imported_items, first), self.draws[~recent]]
        share = self.random_share * share_of_try(sum(earlier < version for earlier in self.versions))
        return Sample(np.r_[first, self.draws[recent]], outside, share, True, version)

    def samples(self) -> list[Sample]:
        """The samples worth testing on: the imported gold, and the random queue from its first and last versions."""
        versions = [version for version in self.versions if (self.draw_versions >= version).any()]
        tested = dict.fromkeys(versions[:1] + versions[1 - _VERSIONS_TESTED :])
        return [*([self.imported] if self.imported else []), *map(self.since, tested)]

    def audit_samples(self, audit: Audit) -> list[Sample]:
        """The audit's draws so far and, once it has finished, those that it planned."""
        draws = audit.draws[~np.isin(audit.draws, self.imported_items)]
        share = share_of_try(self.record.place_of_audit(audit.number))
        answered = self._answered(draws, Origin.AUDIT)
        so_far = Sample(answered, self.imported_items, share * (1 - PLANNED_SHARE), True)
        if len(answered if audit.open else draws) < min(audit.planned, len(self.gold) - len(self.imported_items)):
            return [so_far]
        return [so_far, Sample(draws[: audit.planned], self.imported_items, share * PLANNED_SHARE, False)]

    def errors(self, labels: np.ndarray, items: np.ndarray) -> int:
        """On how many of the items the labels are wrong. No answer counts as wrong, and a changed one as the worse."""
        item, earlier = self.superseded.T
        doubted = np.isin(items, item[labels[item] != earlier])
        return int(np.count_nonzero((labels[items] != self.gold[items]) | doubted))

    def most_wrong(self, labels: np.ndarray, sample: Sample, log_alpha: float) -> int:
        """A limit on the wrong ``labels`` among the items without gold, for labels fixed before ``sample`` was drawn.

        The limit on the undrawn items covers those labeled in other queues too, so their certain errors are taken out.
        """
        limit, (rest, elsewhere) = most_errors_anytime if sample.anytime else most_errors, self._undrawn(labels, sample)
        undrawn = limit(self.errors(labels, sample.items), len(sample.items), rest, log_alpha + log(sample.share))
        item, earlier = self.superseded.T
        certain = int(np.count_nonzero(~np.isin(elsewhere, item[labels[item] == earlier])))
        return max(undrawn - certain, 0) + int(np.count_nonzero(self.unlabeled[np.r_[sample.items, sample.outside]]))

    def fewest_wrong(self, labels: np.ndarray, sample: Sample, log_alpha: float) -> int:
        """A lower limit that holds at every size of the sample. A draw with no answer counts as right."""
        answers, (rest, elsewhere) = self.gold[sample.items], self._undrawn(labels, sample)
        right = int(np.count_nonzero((answers < 0) | (answers == labels[sample.items])))
        return rest - most_errors_anytime(right, len(answers), rest, log_alpha) - len(elsewhere)

    def first_answers(self, items: np.ndarray) -> np.ndarray:
        """A gold array with only ``items``, as they stood before later draws, so that no fit on them can move."""
        first = self.gold.copy()
        changed, place = np.unique(self.superseded[:, 0], return_index=True)
        first[changed] = self.superseded[place, 1]
        first[self.postponed] = -1
        gold = np.full_like(first, -1)
        gold[items] = first[items]
        return gold

    def _undrawn(self, labels: np.ndarray, sample: Sample) -> tuple[int, np.ndarray]:
        """How many items the sample could still have drawn, and those of them whose gold shows the label wrong."""
        wrong = self.gold_items[labels[self.gold_items] != self.gold[self.gold_items]]
        rest = len(labels) - len(sample.items) - len(sample.outside)
        return rest, wrong[~np.isin(wrong, np.r_[sample.items, sample.outside])]

    def _answered(self, draws: np.ndarray, queue: Origin) -> np.ndarray:
        """The draws without those at the end that still wait for an answer, such as the items out on a sheet."""
        end = np.flatnonzero(self.origin[draws] == queue).max(initial=-1) + 1
        return draws[: end + np.r_[self.unlabeled[draws[end:]], True].argmax()]


def newest_input(data: Dataset) -> int:
    """The version since which the sources in use and the features have been what they are now."""
    changes = (source.made if source.in_use else source.switched[-1] for source in data.all_sources)
    return max([data.versions.features, *changes]) if data.versions.current else 0


def testing_gold(data: Dataset) -> np.ndarray:
    """Positions of the gold on which accuracy may be estimated.

    That is the random gold which a fit may see, and which came after the sources in use and the features.
    """
    evidence, version = Evidence(data), newest_input(data)
    audited = np.flatnonzero((data.origin == Origin.AUDIT) & (data.gold_versions >= data.versions.restart))
    items = np.union1d(evidence.since(version).items, audited)
    return items[(data.for_fit().gold[items] >= 0) & (data.gold_versions[items] >= version)]


def share_of_try(earlier: int) -> float:
    """Shares of the failure probability for an unlimited series of tries, which add up to 1.

    >>> [round(share_of_try(earlier), 3) for earlier in range(4)]
    [0.8, 0.1, 0.033, 0.017]
    """
    return 0.2 / (earlier * (earlier + 1)) if earlier else 0.8


def _shuffled(data: Dataset, items: np.ndarray) -> np.ndarray:
    """The items in a random order that depends on their ids alone."""
    ids = np.asarray(data.ids[items], dtype=object)
    order = np.argsort(ids)
    return np.random.default_rng(crc32(ascii(ids[order].tolist()).encode())).permutation(items[order])
