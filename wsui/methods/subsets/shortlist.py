"""Which sources a search takes first. The order does not depend on that of their columns."""

import numpy as np

from wsui.analysis.voting import errors_on_gold
from wsui.data.dataset import Dataset
from wsui.methods.subsets.statistics import sample

MOST_ITEMS = 20_000


def shortlist_order(data: Dataset) -> np.ndarray:
    """The sources, best first by their expected number of right votes beyond chance.

    Equals are ordered by how often the other sources agree with them, and then by name.
    """
    wrong, measured = errors_on_gold(data)
    classes, votes = len(data.classes), data.votes.hard.take(sample(np.arange(len(data)), MOST_ITEMS))
    right = np.maximum(wrong, measured - wrong) if classes == 2 else measured - wrong
    cast = votes.to_list()
    coverage = np.bincount(cast.source, minlength=len(right))
    support = np.bincount(cast.source, votes.counts[cast.item, cast.label], len(right))
    beyond_chance = coverage * ((right + 2 / classes) / (measured + 2) - 1 / classes)
    return np.lexsort((np.array(data.sources), -support, -coverage, -beyond_chance))
