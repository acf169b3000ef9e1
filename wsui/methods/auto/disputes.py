"""Items on which the model overrules the vote, and gold that lies mostly on them, as corrected doubtful labels do.

On such gold the sources are nearly always wrong, or else the model is, and the regression would conclude that this
holds everywhere. But it shows nothing of the items on which the two agree, so stand-ins keep those as they are.
"""

import numpy as np

from wsui.analysis.rows import row_sums, systematic
from wsui.methods.auto.unsupervised import Unsupervised


def overruled(counts: np.ndarray, proba: np.ndarray) -> np.ndarray:
    """Per row, whether its likeliest class has lower ``counts`` of votes than another."""
    return counts[np.arange(len(counts)), proba.argmax(axis=1)] < counts.max(axis=1, initial=0) - 1e-6


def stand_ins(unsupervised: Unsupervised, rows: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Undisputed rows with their believed ``counts``: enough to match the gold on disputed ones."""
    votes, none = unsupervised.of_votes.votes, (rows[:0], counts[:0])
    if not len(rows) or not unsupervised.inputs.views:
        return none
    alike = np.ones(votes.n_sources)
    disputed = overruled(votes.take(rows).weighted_votes(alike), unsupervised.believed(rows))
    if (missing := int(np.where(disputed, 1, -1) @ row_sums(counts)[:, 0])) <= 0:
        return none
    every, sizes = unsupervised.sample
    believed, cast = unsupervised.believed(every), votes.take(every).weighted_votes(alike)
    agreed = np.flatnonzero(~overruled(cast, believed) & cast.any(axis=1))
    if not len(agreed):
        return none
    chosen, weights = systematic(unsupervised.hashes[every[agreed]], sizes[agreed], missing)
    return every[agreed[chosen]], believed[agreed[chosen]] * (weights * missing / weights.sum())[:, None]
