"""Items on which the model overrules the vote, and gold that lies mostly on them, as corrected doubtful labels do.

On such gold the sources are nearly always wrong, or else the model is, and the regression would conclude that this
holds everywhere. But it shows nothing of the items on which the two agree, so stand-ins keep those as they are.
"""

import numpy as np

from wsui.analysis.rows import Rows, row_sums, systematic
from wsui.methods.auto.unsupervised import Unsupervised


def overruled(votes: Rows, proba: np.ndarray) -> np.ndarray:
    """Per row, whether its likeliest class has fewer votes than another."""
    counts = votes.weighted_votes(np.ones(votes.n_sources))
    return counts[np.arange(len(counts)), proba.argmax(axis=1)] < counts.max(axis=1, initial=0) - 1e-6


def stand_ins(unsupervised: Unsupervised, rows: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Undisputed rows with their believed ``counts``: enough to match the gold on disputed ones."""
    votes, none = unsupervised.of_votes.votes, (rows[:0], counts[:0])
    if not len(rows) or not unsupervised.inputs.views:
        return none
    disputed = overruled(votes.take(rows), unsupervised.believed(rows))
    if (missing := int(np.where(disputed, 1, -1) @ row_sums(counts)[:, 0])) <= 0:
        return none
    every, sizes = unsupervised.sample
    believed, sample = unsupervised.believed(every), votes.take(every)
    agreed = np.flatnonzero(~overruled(sample, believed) & (sample.mass.sum(axis=1) > 0))
    if not len(agreed):
        return none
    chosen, weights = systematic(unsupervised.hashes[every[agreed]], sizes[agreed], missing)
    return every[agreed[chosen]], believed[agreed[chosen]] * (weights * missing / weights.sum())[:, None]
