"""The order of an epoch: batches of one fixed size, so that a step can be recorded once and replayed."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor


@dataclass(frozen=True)
class Batch:
    """What a step knows besides the inputs. All of it is on the device."""

    rows: Tensor
    slots: Tensor
    """The same positive number for the rows of one bag. Rows that only fill the batch up have 0."""
    done: Tensor
    """The share of the stage that is done."""

    def mean(self, losses: Tensor) -> Tensor:
        """The mean over the batch, in which the filling counts as 0."""
        return (losses * (self.slots > 0)).mean()


def item_batches(items: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Steps x (rows, slots) x size. The last batch is made whole with items that are then seen twice."""
    size = _at_most(size, items)
    rows = np.resize(rng.permutation(items), (-(-len(items) // size), size))
    return np.stack([rows, np.broadcast_to(np.arange(1, size + 1), rows.shape)], axis=1).astype(np.int64)


def bag_batches(items: np.ndarray, bags: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Like ``item_batches``, with as many whole bags in a batch as fit. An item outside all bags is one by itself.

    A bag larger than a batch is dealt into random parts, each of which has the bag's proportions on average.

    >>> plan = bag_batches(np.arange(5), np.array([0, 0, 1, 1, 1]), 6, np.random.default_rng(0))
    >>> plan.shape, plan[0, 1].tolist()
    ((1, 2, 5), [1, 1, 3, 3, 3])
    """
    size, items = _at_most(size, items), rng.permutation(items)
    labels = np.where(bags[items] >= 0, bags[items], -1 - items)
    _, group, counts = np.unique(labels, return_inverse=True, return_counts=True)
    turn = rng.permutation(len(counts))
    items = items[np.argsort(np.argsort(turn)[group], kind="stable")]
    lengths = [
        (count + part) // parts
        for count in counts[turn].tolist()
        for parts in [-(-count // size)]
        for part in range(parts)
    ]
    places = np.repeat(_pack(lengths, size), lengths, axis=0)
    within = np.arange(len(items)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    plan = np.zeros((places[:, 0].max() + 1, 2, size), np.int64)
    plan[:, 0] = rng.choice(items, plan[:, 0].shape)
    plan[places[:, 0], 0, places[:, 1] + within] = items
    plan[places[:, 0], 1, places[:, 1] + within] = places[:, 1] + 1
    return plan


def _at_most(size: int, items: np.ndarray) -> int:
    """No larger than the items need, but batch normalisation needs two rows."""
    return min(size, max(len(items), 2))


def _pack(lengths: list[int], size: int, tries: int = 8) -> np.ndarray:
    """A (batch, start) row per length: the first of the last few batches that has room."""
    used: list[int] = []
    places = []
    for length in lengths:
        step = next((k for k in range(max(len(used) - tries, 0), len(used)) if used[k] + length <= size), len(used))
        if step == len(used):
            used.append(0)
        places.append((step, used[step]))
        used[step] += length
    return np.array(places)
