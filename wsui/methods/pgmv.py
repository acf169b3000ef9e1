"""PGMV: the majority vote of the subset with the lowest plug-in worst case (Mazzetto et al., AISTATS 2021).

That value is no guarantee, least of all after a search. The certificate that ``fit`` adds is.

A search is limited to a shortlist and to some seconds of work, and says so where that took effect. With the setting
``shortlist`` it takes that many sources instead, and follows every path to its end.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from wsui.analysis.voting import Subset, errors_on_gold, with_flips
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted
from wsui.methods.majority import require_gold, require_sources, subset_model
from wsui.methods.model import FittedLabelModel
from wsui.methods.subsets.greedy import SearchNode, search
from wsui.methods.subsets.shortlist import shortlist_order
from wsui.methods.subsets.statistics import count_patterns, coverage, disagreements, error_rates
from wsui.methods.subsets.steps import DistributionStep, PairwiseStep
from wsui.methods.subsets.worst_case import pairwise_obstacle, worst_case
from wsui.progress import Progress, silent

LARGEST = 9
SHORTLISTS = {"complete": 60, "abstaining": 40, "multiclass": 20}
"""How many sources a search takes by default."""
MOST_WORK = {"complete": 8e6, "abstaining": 1e6, "multiclass": 1e6}
"""For each size of subset, in the units of ``steps``. With the shortlists it keeps a search to seconds."""


def fit_triple(data: Dataset, *, progress: Progress = silent, shortlist: int | None = None) -> FittedLabelModel:
    """The best three sources, under the pairwise program where it applies and else the distribution program."""
    return _fit(data, "distribution" if search_obstacle(data) else "pairwise", 3, shortlist, progress)


def fit_pairwise(data: Dataset, *, progress: Progress = silent, shortlist: int | None = None) -> FittedLabelModel:
    """The greedy search under the pairwise program."""
    if data.sources and (obstacle := search_obstacle(data)):
        raise InputError(f"pgmv-p does not apply: {obstacle}. Use pgmv-d.")
    return _fit(data, "pairwise", LARGEST, shortlist, progress)


def fit_distribution(data: Dataset, *, progress: Progress = silent, shortlist: int | None = None) -> FittedLabelModel:
    """The greedy search under the distribution program."""
    return _fit(data, "distribution", LARGEST, shortlist, progress)


def search_obstacle(data: Dataset) -> str | None:
    """Why the pairwise program cannot search this dataset, if that is so."""
    if len(data.gold_items) and not errors_on_gold(data)[1].any():
        return "the gold measures none of the sources"
    return pairwise_obstacle(data, tuple(range(len(data.sources))))


def _fit(data: Dataset, kind: str, largest: int, shortlist: int | None, progress: Progress) -> FittedLabelModel:
    require_sources(data)
    require_gold(data)
    if len(data.classes) < 2:
        raise InputError("This method needs at least two classes.")
    (length, most_work), ranked = _limits(data, shortlist), shortlist_order(data)
    left_out = []
    # The pairwise search needs every error rate. Under the distribution program a source may do without.
    if kind == "pairwise" and len(measured := ranked[errors_on_gold(data)[1][ranked] > 0]) < len(ranked):
        left_out = [f"Sources left out, as the gold does not measure them: {len(ranked) - len(measured):,}."]
        ranked = measured
    for sources, how in _shortlists(ranked, length):
        reached, notes = _search(data, sources, kind, largest, most_work, progress)
        if len(sources) < len(ranked):
            notes.insert(0, f"Searched a shortlist of {len(sources)} of the {len(ranked):,} sources: {how}.")
        # A subset that is feasible on a sample of the items need not be so on all of them.
        for node in reached:
            if model := _model(data, [sources[list(step.members)] for step in node.path], kind):
                return replace(model, notes=(*left_out, *notes))
    cause = "There are fewer than three sources" if length < 3 or len(ranked) < 3 else "No three sources were feasible"
    note = f"{cause}, so this is the best smaller subset."
    return replace(_best_small(data, ranked[:length], kind), notes=(*left_out, note))


def _limits(data: Dataset, shortlist: int | None) -> tuple[int, float]:
    if shortlist is None:
        form = "multiclass" if len(data.classes) > 2 else "complete" if coverage(data).min() == 1 else "abstaining"
        return SHORTLISTS[form], MOST_WORK[form]
    if not isinstance(shortlist, int | np.integer) or shortlist < 1:
        raise InputError(f"shortlist is how many sources to search, a whole number from 1, not {shortlist!r}.")
    return shortlist, np.inf


def _shortlists(ranked: np.ndarray, length: int) -> Iterator[tuple[np.ndarray, str]]:
    """The best of very many sources are the luckiest, and may all be infeasible. The second list is for that case."""
    yield ranked[:length], "those with the most right votes beyond chance, as estimated on the gold"
    if len(ranked) > length:
        places = np.linspace(0, max(length, len(ranked) // 3), length).astype(int)
        yield ranked[places], "a spread of the better ones, as no three of the very best were feasible"


def _search(
    data: Dataset, sources: np.ndarray, kind: str, largest: int, most_work: float, progress: Progress
) -> tuple[list[SearchNode], list[str]]:
    everyone = Subset(tuple(sources.tolist()), with_flips(data, sources).flipped)
    patterns = count_patterns(data, everyone) if kind == "distribution" else None
    step = (
        DistributionStep(patterns)
        if patterns
        else PairwiseStep(error_rates(data, everyone), disagreements(data, everyone))
    )
    reached, given_up = search(step, len(sources), largest, most_work, progress)
    notes = [f"To finish in seconds, the search gave up {counted(given_up, 'weaker path')}."] if given_up else []
    if patterns and patterns.sampled:
        notes.append(f"The search compared subsets on {patterns.sizes.sum():,.0f} random items without gold.")
    return reached, notes


def _model(data: Dataset, path: Sequence[Iterable[int]], kind: str) -> FittedLabelModel | None:
    """The vote of the subset at the end of a path; None where it is infeasible."""
    subsets = [with_flips(data, members) for members in path]
    if (value := worst_case(data, subsets[-1], kind).value) is None:
        return None
    trace = {
        "sources": [tuple(data.sources[source] for source in subset.members) for subset in subsets],
        "value": np.array([*(worst_case(data, subset, kind).value for subset in subsets[:-1]), value], float),
    }
    return replace(subset_model(data, subsets[-1]), plug_in=value, trace=pd.DataFrame(trace), program=kind)


def _best_small(data: Dataset, ranked: np.ndarray, kind: str) -> FittedLabelModel:
    """Among the best single sources, which are always feasible, and their pairs where ties are modelled."""
    sizes = (1,) if kind == "pairwise" else (1, 2)
    models = (_model(data, [members], kind) for size in sizes for members in combinations(ranked[:5], size))
    return min(filter(None, models), key=lambda model: round(model.plug_in or 0, 9))
