"""Majority votes: of all the sources, with flips, of the best one, and of none."""

from dataclasses import dataclass, replace

import numpy as np

from wsui.analysis.rows import row_sums
from wsui.analysis.voting import Subset, errors_on_gold, tie_order, with_flips
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.methods.model import FittedLabelModel


def require_sources(data: Dataset) -> None:
    """Refuse a dataset without votes."""
    if not data.sources:
        raise InputError("This method combines the sources' votes, and the dataset has no sources.")


def require_gold(data: Dataset) -> None:
    """Refuse a dataset without gold."""
    if not len(data.gold_items):
        raise InputError("This method measures the sources on gold labels, and there are none. Add some, or use auto.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MajorityVote(FittedLabelModel):
    """The vote of ``subset``. Its probabilities are the shares of the votes."""

    def probabilities(self, data: Dataset) -> np.ndarray:
        assert self.subset is not None
        proba = np.full((len(data), len(data.classes)), 1 / len(data.classes))
        for rows, counts in self.subset.counts_by_block(data.votes):
            totals = row_sums(counts)
            np.divide(counts, totals, out=proba[rows], where=totals > 0)
        return proba


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Constant(FittedLabelModel):
    """The same probabilities for every item."""

    shares: np.ndarray

    def probabilities(self, data: Dataset) -> np.ndarray:
        return np.tile(self.shares, (len(data), 1))


def subset_model(data: Dataset, subset: Subset) -> MajorityVote:
    """The label model that is a subset's majority vote."""
    weights = np.zeros(len(data.sources))
    for source in subset.members:
        weights[source] = (-1 if source in subset.flipped else 1) / len(subset.members)
    return MajorityVote(subset=subset, weights=weights).fitted_to(data)


def fit_all(data: Dataset) -> MajorityVote:
    """One vote for each source."""
    require_sources(data)
    return subset_model(data, Subset(tuple(range(len(data.sources)))))


def fit_flipped(data: Dataset) -> MajorityVote:
    """One vote for each source, reversed where most of its votes on the gold are wrong."""
    require_sources(data)
    model = subset_model(data, with_flips(data, range(len(data.sources))))
    if len(data.classes) > 2:
        return replace(model, notes=("Only a two-class vote can be flipped, so this is the plain majority vote.",))
    return model


def ranked_sources(data: Dataset, count: int) -> list[Subset]:
    """The single sources whose labels are right on the most gold items; then those with more votes, then by name."""
    wrong, cast = errors_on_gold(data)
    flip = (2 * wrong > cast) & (len(data.classes) == 2)
    fallback = data.gold_items[data.gold[data.gold_items] == tie_order(data)[0]]
    silent = len(fallback) - np.bincount(data.votes.to_list(fallback).source, minlength=len(cast))
    right = np.where(flip, wrong, cast - wrong) + silent
    best = np.lexsort((np.array(data.sources), -data.votes.cast, -right))[:count].tolist()
    return [Subset((source,), frozenset([source] if flip[source] else [])) for source in best]


def fit_best_source(data: Dataset) -> MajorityVote:
    """The source that does best on the gold."""
    require_sources(data)
    require_gold(data)
    return subset_model(data, ranked_sources(data, 1)[0])


def fit_constant(data: Dataset) -> Constant:
    """The class shares of the gold, for every item."""
    counts = np.bincount(data.gold[data.gold_items], minlength=len(data.classes)) + 1.0
    return Constant(shares=counts / counts.sum(), subset=Subset(()), weights=np.zeros(len(data.sources))).fitted_to(
        data
    )
