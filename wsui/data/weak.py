"""Weak labels made from a labeled dataset: bags, complementary labels, noisy labels, and positives only."""

from dataclasses import replace
from typing import Any

import numpy as np

from wsui.content.fitting import first_content
from wsui.data.dataset import Dataset
from wsui.data.source import Source
from wsui.data.votes import Votes
from wsui.errors import InputError, unknown

BAG_KINDS = {
    "random": "Items are dealt into bags of equal size at random.",
    "k-means": "Similar items share a bag. The bags differ in size.",
}
COMPLEMENTARY_KINDS = {
    "uniform": "Every wrong class is equally likely to be named.",
    "biased": "For each class, some wrong classes are named up to ten times as often as others.",
    "noisy": "Like uniform, but sometimes the item's own class is named.",
}
NOISE_KINDS = {
    "uniform": "A wrong label is any other class, each as likely.",
    "pair": "A wrong label is always the next class, as when two classes are confused.",
}
NOISE = 0.2
"""The share of simulated noisy labels that is wrong, unless the user sets it."""
NOISY_SOURCE = "noisy labels"
CLUSTERED_DIMENSIONS = 32


def with_bags(data: Dataset, size: int, kind: str = "random", seed: int = 0) -> Dataset:
    """Put the labeled items into bags of about ``size``, and give each bag's proportions.

    The labels are the hidden truth. Without any they are the gold, which then becomes the hidden truth.

    Parameters
    ----------
    data : Dataset
    size : int
        Items per bag.
    kind : {"random", "k-means"}
        Whether items share a bag by chance, or because their content is similar.
    seed : int

    Returns
    -------
    Dataset

    Examples
    --------
    >>> bagged = with_bags(Dataset.from_arrays(None, [0, 1, 1, 1]), size=4)
    >>> bagged.proportions.tolist(), bagged.gold.tolist()
    ([[0.25, 0.75]], [-1, -1, -1, -1])
    """
    if kind not in BAG_KINDS:
        raise unknown("kind of bag", kind, BAG_KINDS)
    truth, labeled = _labels(data)
    if not 1 <= size <= len(labeled):
        raise InputError(f"The size of a bag must be between 1 and {len(labeled):,}, not {size:,}.")
    bags = np.full(len(data), -1, np.int32)
    if kind == "random":
        bags[np.random.default_rng(seed).permutation(labeled)] = np.arange(len(labeled)) // size
    else:
        bags[labeled] = _clusters(data, labeled, len(labeled) // size, seed)
    counts = np.zeros((bags.max() + 1, len(data.classes)))
    np.add.at(counts, (bags[labeled], truth[labeled]), 1)
    note = f"The {len(counts):,} {kind} bags of about {size:,} items were made from the true labels."
    return _weakened(data, note, bags=bags, proportions=counts / counts.sum(axis=1, keepdims=True))


def transition_matrix(n_classes: int, kind: str = "uniform", noise: float = 0.1) -> np.ndarray:
    """Classes x classes: how likely an item of the row's class is to be labeled "not the column's class".

    Parameters
    ----------
    n_classes : int
    kind, noise
        As in ``with_complementary``.

    Returns
    -------
    ndarray
        Its rows add up to 1.

    Examples
    --------
    >>> transition_matrix(3, "noisy", noise=0.2).tolist()
    [[0.2, 0.4, 0.4], [0.4, 0.2, 0.4], [0.4, 0.4, 0.2]]
    """
    if kind not in COMPLEMENTARY_KINDS:
        raise unknown("kind of complementary label", kind, COMPLEMENTARY_KINDS)
    _check_noise(noise)
    wrong = np.geomspace(10 if kind == "biased" else 1, 1, n_classes - 1)
    own = noise if kind == "noisy" else 0
    first = np.r_[own, (1 - own) * wrong / wrong.sum()]
    return np.stack([np.roll(first, number) for number in range(n_classes)])


def with_complementary(
    data: Dataset, kind: str = "uniform", per_item: int = 1, noise: float = 0.1, seed: int = 0
) -> Dataset:
    """Name ``per_item`` different classes that each labeled item is not.

    Parameters
    ----------
    data : Dataset
        Its true labels are found as in ``with_bags``.
    kind : {"uniform", "biased", "noisy"}
        The wrong classes are equally likely, or some up to ten times as likely, or the true class is named too.
    per_item : int
    noise : float
        For "noisy": how often an item's own class is named.
    seed : int

    Returns
    -------
    Dataset

    Examples
    --------
    >>> with_complementary(Dataset.from_arrays(None, truth=[0, 1])).complementary.tolist()
    [[False, True], [True, False]]
    """
    n_classes = len(data.classes)
    transition = transition_matrix(n_classes, kind, noise)
    if not 1 <= per_item < n_classes:
        raise InputError(f"With {n_classes} classes, an item takes from 1 to {n_classes - 1} complementary labels.")
    truth, labeled = _labels(data)
    # The first arrivals in a race of exponential clocks are a weighted draw without replacement.
    speed = transition[truth[labeled]] / np.random.default_rng(seed).exponential(size=(len(labeled), n_classes))
    ruled_out = np.zeros((len(data), n_classes), bool)
    ruled_out[labeled[:, None], np.argsort(-speed, axis=1)[:, :per_item]] = True
    note = f"The {kind} complementary labels, {per_item} per item, were made from the true labels."
    return _weakened(data, note, complementary=ruled_out)


def with_noisy_labels(data: Dataset, noise: float = NOISE, kind: str = "uniform", seed: int = 0) -> Dataset:
    """Give each labeled item a label that may be wrong. These become the only source, "noisy labels".

    Parameters
    ----------
    data : Dataset
        Its true labels are found as in ``with_bags``.
    noise : float
        The chance that a label is wrong.
    kind : {"uniform", "pair"}
        A wrong label is any other class, or always the next one.
    seed : int

    Returns
    -------
    Dataset

    Examples
    --------
    >>> noisy = with_noisy_labels(Dataset.from_arrays(None, truth=[0, 0, 1, 1, 2, 2]), 0.3, "pair")
    >>> noisy.votes.dense()[:, 0].tolist()
    [0, 1, 2, 2, 2, 2]
    """
    if kind not in NOISE_KINDS:
        raise unknown("kind of noise", kind, NOISE_KINDS)
    _check_noise(noise)
    (truth, labeled), n_classes, rng = _labels(data), len(data.classes), np.random.default_rng(seed)
    wrong = rng.random(len(labeled)) < noise
    shift = rng.integers(1, n_classes, len(labeled)) if kind == "uniform" else 1
    given = np.full((len(data), 1), -1)
    given[labeled, 0] = (truth[labeled] + wrong * shift) % n_classes
    note = f"The noisy labels were made from the true labels, with {noise:.0%} {kind} noise."
    source = Source(NOISY_SOURCE, NOISY_SOURCE)
    return _weakened(data, note, all_sources=(source,), all_votes=Votes.from_dense(given, n_classes))


def with_positives(data: Dataset, count: int, positive: str | None = None, seed: int = 0) -> Dataset:
    """Keep no gold but ``count`` random items of one class, of two.

    Parameters
    ----------
    data : Dataset
        Its true labels are found as in ``with_bags``.
    count : int
    positive : str, optional
        The name of the class. By default it is the second.
    seed : int

    Returns
    -------
    Dataset

    Examples
    --------
    >>> with_positives(Dataset.from_arrays(None, [0, 1, 0, 1], classes=["ham", "spam"]), 2).gold.tolist()
    [-1, 1, -1, 1]
    """
    if len(data.classes) != 2:
        raise InputError(f"Learning from positives only takes two classes, and there are {len(data.classes):,}.")
    name = data.classes[1] if positive is None else str(positive)
    if name not in data.classes:
        raise unknown("class", name, data.classes)
    number, gold = data.classes.index(name), np.full_like(data.gold, -1)
    members = np.flatnonzero(_labels(data)[0] == number)
    if not 1 <= count <= len(members):
        raise InputError(f"The number of positives must be between 1 and {len(members):,}, not {count:,}.")
    gold[np.random.default_rng(seed).permutation(members)[:count]] = number
    return _weakened(data, f"The {count:,} positives were drawn from the items of {name}.").with_gold(gold)


def _check_noise(noise: float) -> None:
    if not 0 <= noise < 1:
        raise InputError(f"noise must be at least 0 and below 1, not {noise:g}.")


def _labels(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    truth = data.gold if data.truth is None else data.truth
    if not (truth >= 0).any():
        raise InputError("Weak labels are made from true labels, and this dataset has neither hidden truth nor gold.")
    return truth, np.flatnonzero(truth >= 0)


def _weakened(data: Dataset, note: str, **weak: Any) -> Dataset:
    if data.truth is None:
        data = replace(data, truth=data.gold).with_gold(np.full_like(data.gold, -1))
    return replace(data, notes=(*data.notes, note), **weak)


def _clusters(data: Dataset, items: np.ndarray, count: int, seed: int) -> np.ndarray:
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.decomposition import TruncatedSVD

    if (content := first_content(data)) is None:
        raise InputError("k-means bags group items by their images, features or text, and these have none. Use random.")
    points = content.matrix[items]
    if points.shape[1] > CLUSTERED_DIMENSIONS:
        points = TruncatedSVD(CLUSTERED_DIMENSIONS, n_iter=2, random_state=seed).fit_transform(points)
    found = MiniBatchKMeans(count, init="random", batch_size=4096, n_init=1, random_state=seed).fit_predict(points)
    return np.unique(found, return_inverse=True)[1]
