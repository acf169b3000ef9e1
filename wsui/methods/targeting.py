"""Which items to label next so that the labels improve most.

``auto``'s posterior says how the log-odds of any two items vary together. A label is worth the uncertainty that it
removes from all the items near a decision boundary, so the best item is in doubt *and* resembles many others in its
votes or content. Each pick of a batch allows for the earlier ones, so a batch does not repeat itself.
"""

from collections.abc import Collection

import numpy as np

from wsui.analysis.rows import distinct_rows, gold_counts, row_sums, systematic
from wsui.content.fitting import content_kinds
from wsui.data.dataset import Dataset
from wsui.methods.auto.blend import AutoFit, fit_blend
from wsui.methods.auto.posterior import Regression, leading_directions

POOL = 500
"""The most rows considered at once, as candidates and as evidence each."""
PLANNED = 100
"""Past this many picks, a batch goes on in the order of doubt: the model will have changed by then anyway."""
LOOSENESS = 2.0
LEAST_DOUBT = 0.02
"""The model may be confidently wrong, so it plans under a looser prior, and doubts every item a little."""
FEW_PATTERNS = 100
WIDE_COVERAGE = 0.2
"""Targeting measures better from this many vote patterns, if the average vote's source covers this share of items."""


def targeted_items(data: Dataset, count: int, exclude: Collection[int] | np.ndarray = (), seed: int = 0) -> np.ndarray:
    """Choose the items whose labels would improve ``auto``'s labels most.

    Parameters
    ----------
    data : Dataset
    count : int
        How many items to choose.
    exclude : collection of int
        Positions of items to pass over.
    seed : int
        Chooses among items that look the same.

    Returns
    -------
    ndarray
        Positions of up to ``count`` items without gold, best first.

    Examples
    --------
    >>> targeted_items(Dataset.from_arrays([[0, 0, 0], [1, 1, 1], [0, 1, -1]], [0, -1, -1]), 1).tolist()
    [2]
    """
    free = data.gold < 0
    free[np.fromiter(exclude, np.intp)] = False
    count = min(count, int(free.sum()))
    if count <= 0:
        return np.empty(0, np.intp)
    seen = data.for_fit()
    model, random = fit_blend(seen), np.random.default_rng(seed)
    of_item, picks = model.unsupervised.of_item, []
    doubt = 1 + LEAST_DOUBT - row_sums(np.square(model.proba))[:, 0]
    available = np.bincount(of_item[free], minlength=len(doubt))
    for row in _best_rows(seen, model, doubt, available, min(count, PLANNED), random):
        picks.append(random.choice(np.flatnonzero(free & (of_item == row))))
        free[picks[-1]] = False
    if len(picks) < count:
        rest = random.permutation(np.flatnonzero(free))
        picks.extend(rest[np.argsort(-doubt[of_item[rest]], kind="stable")[: count - len(picks)]])
    return np.array(picks, np.intp)


def _best_rows(
    data: Dataset, model: AutoFit, doubt: np.ndarray, available: np.ndarray, count: int, random: np.random.Generator
) -> list[int]:
    """Rows of the model's design, best first. A row may come up as often as it has ``available`` items."""
    if len(data.classes) < 2:
        return []
    pool, stakes = systematic(random.random(len(doubt)), model.unsupervised.sizes * doubt, POOL)
    covariance = _covariance(data, model, pool, doubt)
    left = available[pool]
    rows: list[int] = []
    while len(rows) < count and left.any():
        noise = 1 / doubt[pool] + covariance.diagonal()
        best = np.where(left > 0, stakes @ np.square(covariance) / noise, -1).argmax()
        covariance -= np.outer(covariance[best], covariance[best] / noise[best])
        left[best] -= 1
        rows.append(pool[best])
    return rows


def _covariance(data: Dataset, model: AutoFit, pool: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """The posterior covariance of the pool's log-odds between their likeliest class and its rivals.

    A label is treated as a normal measurement of those log-odds, whose precision is the item's ``doubt``.
    """
    labeled, counts = gold_counts(data, model.unsupervised.of_item)
    telling = doubt[labeled] * counts.sum(axis=1)
    kept = np.argsort(-telling, kind="stable")[:POOL]
    rows = np.r_[pool, labeled[kept]]
    directions = leading_directions(model.proba[rows])
    regression = Regression(model.unsupervised.design(model.content).take(rows))
    prior = model.unsupervised.inputs.prior(model.content, LOOSENESS)
    shared = regression.along(directions, prior)
    covariance = regression.gram(prior) * (directions @ directions.T) + shared @ shared.T
    across, known = covariance[: len(pool), len(pool) :], covariance[len(pool) :, len(pool) :]
    return covariance[: len(pool), : len(pool)] - across @ np.linalg.solve(known + np.diag(1 / telling[kept]), across.T)


def targeting_advice(data: Dataset) -> tuple[bool, str]:
    """Whether targeted labels are the recommended queue for this dataset, and why in a sentence.

    They are where a label carries over to many other items: through content, or through sources that vote widely.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    recommended : bool
    reason : str

    Examples
    --------
    >>> targeting_advice(Dataset.from_arrays([[0, 1], [1, 1]]))[0]
    False
    """
    if content_kinds(data):
        return True, "The items have content, so a well-chosen label also corrects the items that resemble it."
    rows, _ = distinct_rows(data)
    if len(rows) < FEW_PATTERNS and data.votes.soft is None:
        return False, "The votes fall into few patterns, which random labels settle about as fast, and those certify."
    coverage = rows.totals.sum(axis=1) / len(data)
    if coverage @ coverage < WIDE_COVERAGE * coverage.sum():
        return False, "Each source votes on few items, so targeted labels do no better than random ones, which certify."
    return True, "The sources vote widely and in many patterns, so a well-chosen label corrects many other items."
