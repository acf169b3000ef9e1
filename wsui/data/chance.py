"""Notices sources that know nothing about the true labels, which as a rule means that rows are misaligned."""

import numpy as np

from wsui.data.dataset import Dataset

_FEWEST_ITEMS = 30
_MOST_ITEMS = 20_000


def chance_warning(data: Dataset) -> str | None:
    """A warning where neither any one source nor all of them together agree with the true labels beyond chance.

    A vote for a class is right by chance as often as that class occurs, so a source that always names the commonest
    class is at chance too. A source that is reliably wrong is not.
    """
    labels = data.gold if data.truth is None else np.where(data.gold >= 0, data.gold, data.truth)
    items = np.flatnonzero((labels >= 0) & (data.votes.per_item > 0))
    if len(items) > _MOST_ITEMS:
        items = np.random.default_rng(0).choice(items, _MOST_ITEMS, replace=False)
    if len(items) < _FEWEST_ITEMS or len(np.unique(labels[items])) < 2:
        return None
    cast = data.votes.to_list(items)
    chance = np.bincount(labels[labels >= 0], minlength=len(data.classes))[cast.label] / np.count_nonzero(labels >= 0)
    surplus = (labels[items][cast.item] == cast.label) - chance
    per_item = np.bincount(cast.item, surplus)
    together = per_item.sum() / max(np.linalg.norm(per_item), 1e-9)
    spread = np.maximum(np.bincount(cast.source, chance * (1 - chance)), np.bincount(cast.source, surplus**2))
    alone = np.bincount(cast.source, surplus) / np.sqrt(np.maximum(spread, 1e-9))
    if abs(together) > 2.5 or abs(alone).max() > np.sqrt(2 * np.log(2 * len(data.sources))) + 1.5:
        return None
    return (
        f"Every source is at chance on the {len(items):,} items with a true label and a vote. That usually means that "
        "the labels and the votes are in different orders: check the rows, or join the files by an id column."
    )
