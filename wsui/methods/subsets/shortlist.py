"""An order of the sources that does not depend on the order of their columns."""

import numpy as np

from wsui.analysis.voting import gold_record
from wsui.data.dataset import Dataset
from wsui.methods.subsets.tally import sample

MOST_ITEMS = 20_000


def by_promise(data: Dataset) -> np.ndarray:
    """The sources, most promising first: by their expected right votes beyond chance.

    Equals are ordered by how often the other sources agree with them, and then by name.
    """
    wrong, cast = gold_record(data)
    classes, votes = len(data.classes), data.votes.take(sample(np.arange(len(data)), MOST_ITEMS))
    right = np.maximum(wrong, cast - wrong) if classes == 2 else cast - wrong
    matrix = votes.matrix.tocoo()
    coverage = np.bincount(matrix.col, minlength=len(cast))
    support = np.bincount(matrix.col, votes.counts[matrix.row, matrix.data - 1], len(cast))
    promise = coverage * ((right + 2 / classes) / (cast + 2) - 1 / classes)
    return np.lexsort((np.array(data.sources), -support, -coverage, -promise))
