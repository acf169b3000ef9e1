"""PGMV: the majority vote of the subset with the lowest plug-in worst case (Mazzetto et al., AISTATS 2021).

That value is no guarantee, least of all after a search. The certificate that ``fit`` adds is.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from wsui.analysis.voting import Subset, with_flips
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.methods.majority import require_gold, require_sources, subset_model
from wsui.methods.result import Fitted
from wsui.methods.subsets.greedy import Stage, Step, search
from wsui.methods.subsets.shortlist import by_promise
from wsui.methods.subsets.steps import DistributionStep, PairwiseStep
from wsui.methods.subsets.tally import Tally, disagreements, gather
from wsui.methods.subsets.worst_case import pairwise_obstacle, worst_case
from wsui.progress import Progress, silent

LARGEST = 9
SHORTLISTS = {"complete": 60, "abstaining": 24, "multiclass": 12}
"""How many sources a search takes by default, which keeps it to seconds."""


def fit_triple(data: Dataset, *, progress: Progress = silent, shortlist: int | None = None) -> Fitted:
    """The best three sources, under the pairwise program where it applies and else the distribution program."""
    return _fit(data, "distribution" if search_obstacle(data) else "pairwise", 3, shortlist, progress)


def fit_pairwise(data: Dataset, *, progress: Progress = silent, shortlist: int | None = None) -> Fitted:
    """The greedy search under the pairwise program."""
    if data.sources and (obstacle := search_obstacle(data)):
        raise InputError(f"pgmv-p does not apply: {obstacle}. Use pgmv-d.")
    return _fit(data, "pairwise", LARGEST, shortlist, progress)


def fit_distribution(data: Dataset, *, progress: Progress = silent, shortlist: int | None = None) -> Fitted:
    """The greedy search under the distribution program."""
    return _fit(data, "distribution", LARGEST, shortlist, progress)


def search_obstacle(data: Dataset) -> str | None:
    """Why the pairwise program cannot search this dataset, if that is so."""
    return pairwise_obstacle(data, tuple(range(len(data.sources))))


def _fit(data: Dataset, kind: str, largest: int, shortlist: int | None, progress: Progress) -> Fitted:
    require_sources(data)
    require_gold(data)
    if len(data.classes) < 2:
        raise InputError("This method needs at least two classes.")
    ranked = by_promise(data)[: _shortlist_length(data, shortlist)]
    candidates = Subset(tuple(ranked.tolist()), with_flips(data, ranked).flipped)
    tally = gather(data, candidates)
    step: Step = PairwiseStep(tally, disagreements(data, candidates)) if kind == "pairwise" else DistributionStep(tally)

    def value(stage: Stage) -> float | None:
        return worst_case(data, with_flips(data, ranked[list(stage.members)]), kind).value

    notes = _search_notes(data, tally, kind)
    reached = search(step, len(ranked), largest, progress)
    # A subset that is feasible on a sample of the items need not be so on all of them.
    best = next((replace(stage, value=exact) for stage in reached if (exact := value(stage)) is not None), None)
    if best is None:
        best = min(
            (replace(stage, value=v) for stage in _small(tally, kind) if (v := value(stage)) is not None), key=_rank
        )
        cause = (
            "There are fewer than three sources"
            if len(ranked) < 3
            else "No three sources fit their measured error rates"
        )
        notes.append(f"{cause}, so this is the best smaller subset.")
    path = [with_flips(data, ranked[list(stage.members)]) for stage in best.path]
    trace = {
        "sources": [tuple(data.sources[source] for source in subset.members) for subset in path],
        "value": [stage.value if np.isfinite(stage.value) else value(stage) for stage in best.path],
    }
    model = subset_model(data, path[-1])
    return replace(model, plug_in=best.value, trace=pd.DataFrame(trace), details={"kind": kind}, notes=tuple(notes))


def _shortlist_length(data: Dataset, shortlist: int | None) -> int:
    if shortlist is None:
        form = "multiclass" if len(data.classes) > 2 else "complete" if data.votes.complete else "abstaining"
        return SHORTLISTS[form]
    if not isinstance(shortlist, int | np.integer) or shortlist < 1:
        raise InputError(f"shortlist is how many sources to search, a whole number from 1, not {shortlist!r}.")
    return shortlist


def _search_notes(data: Dataset, tally: Tally, kind: str) -> list[str]:
    notes, searched = [], len(tally.rates)
    if searched < len(data.sources):
        notes.append(
            f"Searched a shortlist: the {searched} of {len(data.sources):,} sources with the most right votes beyond "
            "chance, as estimated on the gold."
        )
    if tally.sampled and kind == "distribution":
        notes.append(f"The search compared subsets on {tally.sizes.sum():,.0f} random items without gold.")
    return notes


def _small(tally: Tally, kind: str) -> list[Stage]:
    """The most promising single sources, which are always feasible, and the pairs that the program can judge."""
    few = range(min(len(tally.rates), 6))
    return [Stage(members) for size in ((1,) if kind == "pairwise" else (1, 2)) for members in combinations(few, size)]


def _rank(stage: Stage) -> float:
    return round(stage.value, 9)
