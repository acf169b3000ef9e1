"""Gold that may have been picked by class, such as 50 of each or the top of a sorted file.

It shows what each class looks like, but not how common each is. The regression gives such gold class offsets of its
own, as in a case-control study, and the balance is then estimated from all the items.
"""

import numpy as np

from wsui.analysis.rows import probabilities
from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.methods.auto.unsupervised import Unsupervised

ENOUGH_TO_CHECK = 25
SUSPECT = 1.65
"""By this many standard errors, gold that nobody has vouched for is taken to differ from the other items."""
VOTE_WORTH = 10
"""The balance that is believed without gold is worth this many gold labels."""
STEPS = 30


def picked_by_class(data: Dataset, unsupervised: Unsupervised) -> np.ndarray:
    """Per item, whether it has gold whose class balance cannot be relied on.

    That is imported gold that is not known to be random, unless there is enough to check and the check finds nothing.
    """
    imported = (data.origin == Origin.IMPORTED) & (not data.annotation.revealed)
    counts = np.bincount(data.gold[imported], minlength=len(data.classes))
    enough, present = counts.sum() >= ENOUGH_TO_CHECK, counts[counts > 0]
    if data.random_gold:
        return imported & (enough and len(present) == 1)
    if not enough or np.mean(present >= present.max() - 1) > 0.5:  # One class, or a quota for each.
        return imported
    return imported & _leans(unsupervised, unsupervised.of_item[imported], counts / counts.sum())


def _leans(unsupervised: Unsupervised, gold_rows: np.ndarray, shares: np.ndarray) -> bool:
    """Whether the views, which never saw the gold, favour its commoner classes more on its items than on all."""
    rows, sizes = unsupervised.sample
    believed = unsupervised.believed(rows)
    direction = shares - np.average(believed, axis=0, weights=sizes)
    every, on_gold = believed @ direction, unsupervised.believed(gold_rows) @ direction
    usual = np.average(every, weights=sizes)
    error = np.sqrt(np.average(np.square(every - usual), weights=sizes) / len(on_gold))
    return bool(on_gold.mean() - usual > SUSPECT * error + 1e-9)


def balancing_shift(
    logits: np.ndarray, sizes: np.ndarray, believed: np.ndarray, counts: np.ndarray, among_gold: np.ndarray
) -> np.ndarray:
    """What to add to each class's ``logits``, which are right for classes in the shares ``among_gold``.

    The true shares are found by EM (Saerens, Latinne and Decaestecker 2002). They stay at the ``believed`` ones as far
    as the rows cannot be told apart, or the gold's ``counts`` leave little to compare its commonest class with.
    """
    worth, weights = 2 * (counts.sum() - counts.max()), sizes / sizes.sum()
    shares = believed
    for _ in range(STEPS):
        found = weights @ probabilities(logits + np.log(shares / among_gold))
        shares = (worth * found + VOTE_WORTH * believed) / (worth + VOTE_WORTH)
    return shift_to(shares, logits, weights, np.log(believed / among_gold))


def shift_to(shares: np.ndarray, logits: np.ndarray, weights: np.ndarray, shift: np.ndarray | float = 0) -> np.ndarray:
    """What to add to each class's ``logits`` to give the classes these ``shares``, searched for from ``shift``."""
    for _ in range(STEPS):
        shift = shift + np.log((shares + 1e-12) / (weights @ probabilities(logits + shift) + 1e-12))
    return np.asarray(shift)
