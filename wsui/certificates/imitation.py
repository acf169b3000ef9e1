"""Growing a subset whose majority vote agrees with given class probabilities."""

from collections.abc import Iterator

import numpy as np

from wsui.analysis.voting import Subset
from wsui.data.dataset import Dataset

LARGEST_IMITATION = 21
_SHARPNESS = 1.0


def imitations(data: Dataset, target: np.ndarray, largest: int = LARGEST_IMITATION) -> Iterator[tuple[Subset, float]]:
    """Ever larger subsets, each with its expected accuracy if ``target`` held the true class probabilities.

    Each step adds the source, flipped or not, that most raises the accuracy of a softened vote: a hard one would give
    no credit for a vote that does not yet turn an item. Equal sources are taken in the order of their names.
    """
    votes, n_sources, binary = data.votes, len(data.sources), len(data.classes) == 2
    by_name = np.argsort(np.array(data.sources))
    counts = np.zeros_like(target)
    cast = votes.to_list()
    cell = cast.item.astype(np.intp) * votes.n_classes + cast.label
    readings = [cell, cell ^ 1] if binary else [cell]
    members: list[int] = []
    flipped: set[int] = set()
    for _ in range(min(largest, n_sources)):
        gain = _gain_of_one_vote(counts, target).ravel()
        gains = np.array([np.bincount(cast.source, gain[cells], n_sources) for cells in readings], float)
        gains[:, members] = -np.inf
        flip, place = divmod(int(gains[:, by_name].round(6).argmax()), n_sources)
        source = int(by_name[place])
        members.append(source)
        flipped |= {source} if flip else set()
        counts += Subset((source,), frozenset(flipped & {source})).counts(votes)
        winners = counts == counts.max(axis=1, keepdims=True)
        accuracy = ((winners * target).sum(axis=1) / winners.sum(axis=1)).mean()
        yield Subset(tuple(sorted(members)), frozenset(flipped)), float(accuracy)


def _gain_of_one_vote(counts: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Items x classes: the rise in the softened vote's expected accuracy from one more vote for the class."""
    odds = np.exp(_SHARPNESS * counts)
    total, right = odds.sum(axis=1, keepdims=True), (odds * target).sum(axis=1, keepdims=True)
    added = odds * np.expm1(_SHARPNESS)
    return (right + added * target) / (total + added) - right / total
