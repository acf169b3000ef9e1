"""A subset's majority vote: its bounds and errors, the baselines to beat, and the effect of each source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from wsui.analysis.intervals import exact_interval
from wsui.analysis.voting import Subset, majority, with_flips
from wsui.certificates.bound import named_subset
from wsui.certificates.certificate import certify
from wsui.certificates.fitting import as_result
from wsui.certificates.result import Bound, Result
from wsui.data.dataset import Dataset
from wsui.experiments.estimate import scored_items
from wsui.methods.majority import ranked_sources, subset_model
from wsui.methods.subsets.independence import independent_error
from wsui.methods.subsets.shortlist import shortlist_order
from wsui.methods.subsets.worst_case import WorstCase, floor, worst_case
from wsui.progress import Progress, silent

MOST_EFFECTS = 60


@dataclass(frozen=True, eq=False)
class Assessment:
    """A subset's majority vote, measured in every way. Only ``bound.certified`` is a guarantee."""

    data: Dataset = field(repr=False)
    subset: Subset
    bound: Bound
    worst_case: WorstCase
    gold_error: float | None
    """On the gold that no member can have seen. It flatters a subset that was chosen on that gold."""
    true_error: float | None
    """On the hidden truth of the items without gold."""
    independent_error: float | None
    accuracy: tuple[float, float, float] | None
    """The estimate and its interval: on hidden truth where there is any, and else on the random gold."""

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(self.data.sources[source] for source in self.subset.members)

    @property
    def flipped(self) -> tuple[str, ...]:
        return tuple(self.data.sources[source] for source in sorted(self.subset.flipped))

    def floor(self) -> float | None:
        """The lowest worst case of any rule on these sources, under the constraints of the plug-in value."""
        return None if self.bound.plug_in is None else floor(self.data.for_fit(), self.subset, self.worst_case.kind)

    def result(self) -> Result:
        """The subset's labels, as ``wsui.fit`` would return them."""
        model = replace(subset_model(self.data.for_fit(), self.subset), plug_in=self.bound.plug_in)
        settings = {"sources": list(self.sources), "flipped": list(self.flipped)}
        return as_result(self.data, model, "subset", confidence=self.bound.confidence, settings=settings)


def assess(
    data: Dataset, sources: Sequence[str] | Subset, kind: str | None = None, confidence: float = 0.95
) -> Assessment:
    """Measure the majority vote of some sources.

    Parameters
    ----------
    data : Dataset
    sources : sequence of str, or Subset
        Their names, or one of the ``rivals``.
    kind : {"pairwise", "distribution"}, optional
        The program for the plug-in worst case. By default the pairwise one where it applies.
    confidence : float
        The level of the certificate and of the accuracy's interval.

    Returns
    -------
    Assessment
        With the ``bound`` and the measured errors, the minimax ``floor()``, and the labels as a ``result()``.

    Examples
    --------
    >>> votes = [[0, 0, 1], [0, 1, 0], [1, 0, 0], [1, 1, 1]] * 2
    >>> data = Dataset.from_arrays(votes, [0, 0, 0, 1, -1, -1, -1, -1], sources=["a", "b", "c"])
    >>> [assess(data, sources).gold_error for sources in (["a"], ["a", "b", "c"])]
    [0.25, 0.0]
    """
    subset, visible = sources if isinstance(sources, Subset) else named_subset(data, sources), data.for_fit()
    labels, worst = majority(visible, subset), worst_case(visible, subset, kind)
    bound = replace(certify(data, labels, confidence, subset=subset), plug_in=worst.value)
    known = visible.gold if data.truth is None else np.where(visible.gold >= 0, visible.gold, data.truth)
    right = labels == known
    hidden = np.flatnonzero((known >= 0) & (data.gold < 0))
    accuracy = None
    if (scored := next(iter(scored_items(data).values()), None)) is not None:
        low, high = exact_interval(right[scored].sum(), len(scored), confidence)
        accuracy = (float(right[scored].mean()), float(low), float(high))
    oldest_first = visible.gold_items[np.argsort(visible.gold_versions[visible.gold_items], kind="stable")]
    unseen = oldest_first[visible.seen_gold[list(subset.members)].max(initial=0) :]
    errors = (_error(right[unseen]), _error(right[hidden]), independent_error(visible, subset))
    return Assessment(data, subset, bound, worst, *errors, accuracy)


def rivals(data: Dataset) -> dict[str, Subset]:
    """The baselines that a subset has to beat.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    dict of Subset
        By title, for ``assess``: the best single source, where there is gold to choose it, and all the sources.

    Examples
    --------
    >>> list(rivals(Dataset.from_arrays([[0, 1], [1, 1]], [0, -1])))
    ['Best single source', 'Vote of all']
    """
    visible = data.for_fit()
    best = {"Best single source": ranked_sources(visible, 1)[0]} if len(visible.gold_items) else {}
    return {**best, "Vote of all": Subset(tuple(range(len(data.sources))))}


def side_by_side(assessments: Mapping[str, Assessment]) -> pd.DataFrame:
    """Put assessments in one table.

    Parameters
    ----------
    assessments : mapping of str to Assessment
        By the name for each row.

    Returns
    -------
    pandas.DataFrame
        The ``certified`` and ``plug_in`` bounds, ``gold_error``, ``true_error``, ``independent_error``, and
        ``accuracy`` with ``accuracy_low`` and ``accuracy_high``. A number that does not exist is NaN.
        ``independent_error`` is the error if the sources were wrong, and abstained, independently at their measured
        rates. It is exact for two classes, and simulated for more.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0], [1], [1]], [0, 0, -1], sources=["a"])
    >>> side_by_side({"only a": assess(data, ["a"])})["gold_error"].to_dict()
    {'only a': 0.5}
    """
    rows = [
        (
            one.bound.certified,
            one.bound.plug_in,
            one.gold_error,
            one.true_error,
            one.independent_error,
            *(one.accuracy or (None,) * 3),
        )
        for one in assessments.values()
    ]
    errors = ["certified", "plug_in", "gold_error", "true_error", "independent_error"]
    columns = [*errors, "accuracy", "accuracy_low", "accuracy_high"]
    return pd.DataFrame(rows, index=pd.Index(list(assessments), name="subset"), columns=columns, dtype=float)


def effects(current: Assessment, kind: str | None = None, progress: Progress = silent) -> pd.DataFrame:
    """What adding or dropping each source would do to a subset.

    Of many sources, only the ``MOST_EFFECTS`` best additions and as many of the weakest members are tried.

    Parameters
    ----------
    current : Assessment
    kind : {"pairwise", "distribution"}, optional
        As for ``assess``.
    progress : callable
        Called with the share done and a message.

    Returns
    -------
    pandas.DataFrame
        A row per source, the best change first: the ``action``, "add" or "drop", and the columns of ``side_by_side``
        for the subset that results. Those ending in ``_change`` are differences from the current subset.

    Examples
    --------
    >>> votes = [[0, 0, 1], [0, 1, 0], [1, 0, 0], [1, 1, 1]] * 2
    >>> data = Dataset.from_arrays(votes, [0, 0, 0, 1, -1, -1, -1, -1], sources=["a", "b", "c"])
    >>> effects(assess(data, ["a", "b"]))["action"].sort_index().to_dict()
    {'a': 'drop', 'b': 'drop', 'c': 'add'}
    """
    data, members = current.data, set(current.subset.members)
    visible = data.for_fit()
    ranked = shortlist_order(visible).tolist()
    drops = [source for source in reversed(ranked) if source in members] if len(members) > 1 else []
    tried = drops[:MOST_EFFECTS] + [source for source in ranked if source not in members][:MOST_EFFECTS]
    neighbours = {}
    for number, source in enumerate(tried):
        progress(number / len(tried), f"Source {number + 1} of {len(tried)}")
        subset = with_flips(visible, members ^ {source})
        neighbours[data.sources[source]] = assess(data, subset, kind, current.bound.confidence)
    frame, now = side_by_side(neighbours).rename_axis("source"), side_by_side({"now": current}).iloc[0]
    frame.insert(0, "action", ["drop" if source in members else "add" for source in tried])
    for column in ("certified", "plug_in", "gold_error"):
        frame[f"{column}_change"] = frame[column] - now[column]
    return frame.sort_values(["certified_change", "gold_error_change", "plug_in_change"], kind="stable")


def _error(right: np.ndarray) -> float | None:
    return float(np.mean(~right)) if len(right) else None
