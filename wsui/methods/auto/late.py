"""Sources that came after the gold. It cannot test them, so they are weighed against the model that it did test."""

import numpy as np
from scipy.special import bdtrc, expit

from wsui.analysis.rows import Rows, distinct_rows, probabilities
from wsui.data.dataset import Dataset
from wsui.methods import confusion
from wsui.methods.auto.copies import originality
from wsui.methods.auto.unsupervised import Unsupervised

LEAST_SEEN = 10
"""Fewer gold labels than this calibrate no model against which a source could be weighed."""
ENOUGH_UNSEEN = 50
STEPS = 30
STRONG = 1.5
"""The log-odds from which a late source joins the others. With two classes, that is an accuracy of 82%."""
FLUKE = 0.05
MEMORISED_SHARE = 0.4
"""A source that was trained on the gold errs where the model does, so their agreement overstates its worth."""
ECHO_SHARE = 0.15
TOO_GOOD = 0.95
"""Less is left where it mostly repeats the model: where that reads the content too, or it seems this accurate."""
MOST_ODDS = 50
"""A late source is taken to be wrong at least about once in this many votes."""


def late_sources(data: Dataset) -> np.ndarray:
    """Which sources have seen most of the gold. Rules are not among them: agreement cannot measure a rule."""
    seen = data.seen_gold
    unseen = len(data.gold_items) - seen
    may_memorise = np.array([source.may_memorise for source in data.all_sources if source.in_use], bool)
    return (
        may_memorise & (seen >= LEAST_SEEN) & (unseen < np.minimum(seen, ENOUGH_UNSEEN)) & ~distinct_rows(data)[0].rules
    )


def weigh_late(
    data: Dataset, late: np.ndarray, model: Unsupervised, proba: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The log-odds that each ``late`` source's vote adds to ``proba``, and which of them can join the other sources.

    ``proba`` is a calibrated opinion of the ``model``'s rows, formed without those sources.
    """
    weights = data.memo(("originality", late.tobytes()), lambda: originality(data, distinct_rows(data)[0], late))
    sample, chosen = model.of_votes.votes.sample()
    strengths = _strengths(sample, proba[chosen], weights)
    alone = strengths / np.maximum(weights, 1e-9)
    accuracy = expit(alone - np.log(max(len(data.classes) - 1, 1)))
    trained, echoes = _memorised(data, accuracy), (accuracy > TOO_GOOD) | bool(model.kinds)
    shares = np.select([trained & echoes, trained], [ECHO_SHARE, MEMORISED_SHARE], 1)
    return shares * strengths, (alone >= STRONG) & ~trained


def _strengths(rows: Rows, proba: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By EM on the sources' accuracies, with ``proba`` as each row's prior."""
    logits, most = np.log(proba + 1e-12), np.log(MOST_ODDS * max(rows.n_classes - 1, 1))
    strengths = weights * confusion.RULE_STRENGTH
    for _ in range(STEPS):
        shares = probabilities(logits + rows.weighted_votes(strengths)) * rows.sizes[:, None]
        strengths, before = confusion.one_coin(rows, shares, weights).clip(-most * weights, most * weights), strengths
        if np.abs(strengths - before).max() < 0.01:
            break
    return strengths


def _memorised(data: Dataset, accuracy: np.ndarray) -> np.ndarray:
    """Which sources are right on all the gold that they have seen, or on more than their ``accuracy`` explains."""
    right, cast = np.array([data.seen_gold_votes.get(source, (0, 0)) for source in data.source_ids]).T
    return (right > 0) & ((right == cast) | (bdtrc(right - 1, cast, accuracy) < FLUKE))
