"""The record of which gold a run saw, by which its accuracy is measured on other gold alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from wsui.certificates.evidence import newest_input, testing_gold
from wsui.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class SeenGold:
    """Items are known by hashes of their ids, so a model file names none."""

    gold: np.ndarray
    version: int
    """Since when its sources and content had been as they were. They may have been made with any older gold."""

    @classmethod
    def of(cls, *datasets: Dataset) -> Self:
        """What a run saw that learned from these forms of one dataset."""
        hashes = [id_hashes(data, _learned_from(data)) for data in datasets]
        return cls(np.unique(np.concatenate(hashes)), max(map(newest_input, datasets)))

    def unseen_in(self, data: Dataset) -> np.ndarray:
        """Positions of the gold that may test the run. Sources that were added after it change nothing."""
        items = testing_gold(data.as_of(self.version))
        is_newer = data.gold_versions[items] >= min(self.version, data.versions.current)
        return items[is_newer & ~np.isin(id_hashes(data, items), self.gold)]


def _learned_from(data: Dataset) -> np.ndarray:
    """The gold. Also a truth that only some items have: it may be gold, from which their weak labels were simulated."""
    if data.truth is None or data.truth.min() >= 0:
        return data.for_fit().gold_items
    return np.union1d(data.for_fit().gold_items, np.flatnonzero(data.truth >= 0))


def id_hashes(data: Dataset, items: np.ndarray) -> np.ndarray:
    """A uniform 64-bit number for each of the items, which depends on its id alone."""
    return pd.util.hash_array(data.ids[items].to_numpy(object))
