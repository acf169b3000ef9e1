"""Labels that are probably wrong: the sources' labels by ``auto``'s opinion, and gold by what all else says of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wsui.analysis.rows import Rows, probabilities, systematic
from wsui.analysis.second_look import contradicted_gold
from wsui.data.dataset import Dataset
from wsui.data.votes import Votes
from wsui.errors import InputError
from wsui.methods.auto.noise import NoiseModel
from wsui.methods.auto.unsupervised import MOST_CLASSES, fit_unsupervised
from wsui.methods.table import DEFAULT_METHOD, fit_model
from wsui.progress import Progress, part, silent

LEAST_GOLD = 20
"""Fewer gold labels than this cannot show how far the content may be believed against them."""
GOLD_SAMPLE = 10_000
WRONG_GOLD = -4.0
"""The log-odds of a wrong gold label, before the data is seen."""
DOUBTFUL = 0.5
"""The chance of being wrong from which a label is listed."""


@dataclass(frozen=True, eq=False)
class Doubts:
    """The ``items`` that have a label ``given`` by gold or by their votes, and what is believed of their class."""

    data: Dataset
    items: np.ndarray
    given: np.ndarray
    proba: np.ndarray

    @cached_property
    def wrong(self) -> np.ndarray:
        """The probability that each given label is wrong."""
        return self._others.sum(axis=1)

    @cached_property
    def suggested(self) -> np.ndarray:
        """The likeliest class other than the given one."""
        return (self._others - np.eye(self.proba.shape[1])[self.given]).argmax(axis=1)

    @property
    def confusion(self) -> np.ndarray:
        """True class x given label: the expected number of items."""
        counts = np.zeros((self.proba.shape[1],) * 2)
        np.add.at(counts, self.given, self.proba)
        return counts.T

    def worst_first(self, threshold: float = DOUBTFUL) -> np.ndarray:
        """Positions within ``items`` of the labels that are at least this likely to be wrong."""
        doubted = np.flatnonzero(self.wrong >= threshold)
        return doubted[np.argsort(-self.wrong[doubted], kind="stable")]

    def to_frame(self, threshold: float = DOUBTFUL) -> pd.DataFrame:
        """See ``label_issues``."""
        order, classes = self.worst_first(threshold), pd.Index(self.data.classes)
        items, suggested = self.items[order], self.suggested[order]
        columns = {
            "id": self.data.given_ids[items],
            "given": classes.take(self.given[order]),
            "given_by": np.where(self.data.gold[items] >= 0, "gold", "votes"),
            "suggested": classes.take(suggested),
            "p_wrong": self.wrong[order],
            "p_suggested": self.proba[order, suggested],
        }
        return pd.DataFrame(columns).set_axis(pd.Index(items, name="item"))

    @cached_property
    def _others(self) -> np.ndarray:
        others = self.proba.copy()
        others[np.arange(len(others)), self.given] = 0
        return others


def label_issues(data: Dataset, threshold: float = DOUBTFUL, *, progress: Progress = silent) -> pd.DataFrame:
    """Find the labels that are probably wrong, worst first.

    An item's given label is its gold, or else the class with the most votes. Votes are judged by ``auto``, and gold by
    the votes and by the items with similar content. ``wsui.embed`` makes the content a much better judge.

    Parameters
    ----------
    data
        Items with one or more columns of labels, as sources or as gold.
    threshold
        List the labels that are at least this likely to be wrong. With 0 that is all of them, and the sum of
        ``p_wrong`` estimates how many are wrong.
    progress
        Called with the share done and a few words.

    Returns
    -------
    DataFrame
        Indexed by the items' positions: ``id``, the ``given`` label, what it was ``given_by`` ("gold" or "votes"),
        the ``suggested`` class, and the probabilities ``p_wrong`` and ``p_suggested``.

    Examples
    --------
    >>> given = [[0]] * 30 + [[1]] * 29 + [[0]]
    >>> data = Dataset.from_arrays(given, classes=["ham", "spam"], texts=["see you"] * 30 + ["win now"] * 30)
    >>> label_issues(data)[["id", "given", "suggested"]].values.tolist()
    [[59, 'ham', 'spam']]
    """
    if not isinstance(data, Dataset):
        raise InputError("label_issues takes a Dataset. Make one with wsui.load or wsui.Dataset.from_arrays.")
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold is a probability between 0 and 1, not {threshold!r}.")
    if not data.votes.count and not len(data.gold_items):
        raise InputError("There are no labels to check: the dataset has neither votes nor gold.")
    model = fit_model(data, DEFAULT_METHOD, progress=part(progress, 0, 0.8))
    return doubts(data, model.proba).to_frame(threshold)


def doubts(data: Dataset, proba: np.ndarray) -> Doubts:
    """From ``auto``'s probabilities. Of classes with equally many votes, the likeliest counts as given."""
    seen = data.for_fit()
    items = np.flatnonzero((seen.gold >= 0) | ((data.gold < 0) & (data.votes.per_item > 0)))
    gold, proba = seen.gold[items], proba[items].astype(float)
    given = np.where(gold >= 0, gold, (data.votes.counts[items] + proba / 2).argmax(axis=1))
    proba[gold >= 0] = _opinion_of_gold(seen)
    return Doubts(data, items, given, proba)


def doubted_gold(data: Dataset) -> np.ndarray:
    """Positions of the gold items that the content or the sources contradict, worst first."""
    seen = data.for_fit()
    found = Doubts(seen, seen.gold_items, seen.gold[seen.gold_items], _opinion_of_gold(seen))
    worst, by_votes = found.items[found.worst_first()], contradicted_gold(data)
    return np.r_[worst, by_votes[~np.isin(by_votes, worst)]]


def _opinion_of_gold(data: Dataset) -> np.ndarray:
    """Gold items x classes: the gold is taken as one noisy source, beside views in which it has no say of its own."""
    items, n_classes = data.gold_items, len(data.classes)
    given = np.eye(n_classes)[data.gold[items]]
    if len(items) < LEAST_GOLD or not 1 < n_classes <= MOST_CLASSES:
        return given
    unsupervised = fit_unsupervised(data, True, np.zeros(len(data.sources), bool), silent)
    views = [np.log(unsupervised.believed(unsupervised.of_item[items]) + 1e-9)] if unsupervised.inputs.views else []
    if unsupervised.similarities:
        believed, counted = unsupervised.believed(np.arange(len(data))), (data.gold >= 0) | (data.votes.per_item > 0)
        believed[items] = given
        views += [view[items] for view in unsupervised.content_given(believed, counted.astype(float)).logits]
    if not views:
        return given
    rows = Rows.of(Votes.from_dense(data.gold[items, None], n_classes))
    sample, _ = systematic(unsupervised.hashes[unsupervised.of_item[items]], rows.sizes, GOLD_SAMPLE)
    noise = NoiseModel.unfitted(np.ones(1), np.zeros(1), len(views), n_classes, WRONG_GOLD)
    some = rows.take(sample), [view[sample] for view in views]
    # Where most items have no gold, the views were taught by the votes, and a pattern would be in their errors.
    noise = noise.fitted(*some) if 2 * len(items) > len(data) else noise.search(*some, at_random=True)[0]
    # Sources that err together look just like wrong gold, so votes alone must also contradict it strongly.
    open_to_doubt = bool(unsupervised.similarities) | np.isin(items, contradicted_gold(data))
    return np.where(open_to_doubt[:, None], probabilities(noise.logits(rows, views)), given)
