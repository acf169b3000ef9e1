"""What a rule would do, before it is added."""

from dataclasses import dataclass

import numpy as np

from wsui.data.dataset import Dataset
from wsui.sources.rule import Rule, class_number
from wsui.sources.similar import Similar


@dataclass(frozen=True, eq=False, repr=False)
class RulePreview:
    """Positions of the items that a rule would vote on, and of some groups of them."""

    items: np.ndarray
    coverage: float
    first_vote: np.ndarray
    """No other source votes on these."""
    turned: np.ndarray
    """Without the rule another class leads or ties in their votes, and with it the rule's class leads."""
    right: np.ndarray
    """Their gold is the rule's class."""
    wrong: np.ndarray
    agreeing: np.ndarray
    """They have no gold, and their current label is the rule's class."""
    disagreeing: np.ndarray

    def __repr__(self) -> str:
        gold = f"right on {len(self.right):,} of {len(self.right) + len(self.wrong):,} gold"
        return f"RulePreview({len(self.items):,} items, {len(self.first_vote):,} with no other vote, {gold})"


def preview_rule(
    data: Dataset, rule: Rule | Similar, labels: np.ndarray | None = None, replacing: str | None = None
) -> RulePreview:
    """See what a rule catches, how it agrees with the gold and the current labels, and what it would change.

    Parameters
    ----------
    data
        The dataset that the rule is for.
    rule
        A ``Rule`` or a ``Similar``.
    labels
        The current class number of each item, such as ``wsui.fit(data).labels``. By default, that with most votes.
    replacing
        The source that the rule would replace, whose votes are then not counted.

    Returns
    -------
    RulePreview
        With the ``coverage``, and the positions of the ``items``, of those that get their ``first_vote`` or whose vote
        is ``turned``, of the gold that it gets ``right`` and ``wrong``, and of ``agreeing`` and ``disagreeing`` labels.

    Examples
    --------
    >>> data = Dataset.from_arrays(None, [1, -1, 0], classes=["ham", "spam"], texts=["Buy it", "Buy now", "Hi"])
    >>> preview_rule(data, Rule("sells", "spam", contains="buy"))
    RulePreview(2 items, 2 with no other vote, right on 1 of 1 gold)
    """
    rule = rule.prepared(data)
    label, items = class_number(rule.label, data), np.flatnonzero(rule.matches(data))
    others = data.votes.hard.take(items, [name != replacing for name in data.sources])
    own, rival = others.counts[:, label], np.delete(others.counts, label, axis=1).max(axis=1)
    voted, gold = others.per_item > 0, data.for_fit().gold[items]
    current = np.where(own > rival, label, np.where(rival > own, -2, -1)) if labels is None else labels[items]
    return RulePreview(
        items,
        coverage=len(items) / len(data),
        first_vote=items[~voted],
        turned=items[voted & (own == rival)],
        right=items[gold == label],
        wrong=items[(gold >= 0) & (gold != label)],
        agreeing=items[(gold < 0) & (current == label)],
        disagreeing=items[(gold < 0) & (current != -1) & (current != label)],
    )
