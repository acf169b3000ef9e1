"""All label models on the same items: how accurate each looks, what is certified, and which leads are noise."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wsui.analysis.intervals import alpha_of
from wsui.analysis.metrics import lead_p_value
from wsui.certificates.fitting import fit
from wsui.certificates.result import Bound, Result
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.experiments.estimate import Estimate, chosen_basis, estimate
from wsui.methods.table import DEFAULT_METHOD, METHODS, method_named
from wsui.progress import Progress, silent

BASELINES = ("mv", "constant")
_QUICK = ("mv-flip", "best-source", "dawid-skene", "gold-only", "pgmv-certified", "pgmv")
ORDER = tuple(dict.fromkeys((*BASELINES, DEFAULT_METHOD, *_QUICK, *reversed(METHODS))))
"""Every method, the quick ones first."""
_FIGURES = ("accuracy", "accuracy_low", "accuracy_high", "f1", "certified", "plug_in")
BEST, NOISE, BEHIND = "best", "within the noise", "behind"


@dataclass(frozen=True, eq=False)
class Entry:
    """One method's line. Where it does not apply it has no ``bound``, and ``problem`` says why."""

    method: str
    bound: Bound | None = None
    estimate: Estimate | None = None
    coverage: float = np.nan
    seconds: float = np.nan
    plug_in_loss: str = "error"
    problem: str = ""


def coverage(result: Result) -> float:
    """The share of the items without gold whose label the model decides, leaving none to the tie rule."""
    ties = result.ties[result.data.gold < 0]
    return 1 - float(ties.mean()) if len(ties) else 1.0


def plug_in_loss(result: Result) -> str:
    """The loss whose worst case is the result's plug-in value."""
    return result.model.details.get("loss", "error")


def entry_of(result: Result, basis: str | None = None, progress: Progress = silent) -> Entry:
    """A result's line, with its accuracy estimated on this ``basis``."""
    try:
        estimated, problem = estimate(result, basis, progress), ""
    except InputError as refusal:
        estimated, problem = None, f"It cannot be fitted without a fifth of the gold. {refusal}"
    return Entry(
        result.method, result.bound, estimated, coverage(result), result.seconds, plug_in_loss(result), problem
    )


def leaderboard(
    data: Dataset,
    methods: Iterable[str] = ORDER,
    *,
    basis: str | None = None,
    seed: int = 0,
    confidence: float = 0.95,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Fit the methods, always with majority vote and the constant guess, and give their ``standings``."""
    names = list(dict.fromkeys((*BASELINES, *methods)))
    for name in names:
        method_named(name)
    alpha_of(confidence)
    basis, entries = chosen_basis(data, basis), []
    for done, name in enumerate(names):
        progress(done / len(names), f"Fitting {name}")
        try:
            entries.append(entry_of(fit(data, name, seed=seed, confidence=confidence), basis))
        except InputError as refusal:
            entries.append(Entry(name, problem=str(refusal)))
    return standings(entries)


def standings(entries: Sequence[Entry]) -> pd.DataFrame:
    """A row per method, most accurate first. ``standing`` says whether it is behind the best by more than noise."""
    ranked = sorted(entries, key=_rank)
    best, rows = ranked[0].estimate if ranked else None, []
    for entry in ranked:
        row: dict[str, float | None] = dict.fromkeys(_FIGURES, np.nan)
        standing = ""
        if entry.bound is not None:
            row.update(certified=entry.bound.certified, plug_in=entry.bound.plug_in)
        if best is not None and (own := entry.estimate) is not None:
            low, high = own.interval
            row.update(accuracy=own.accuracy, accuracy_low=low, accuracy_high=high, f1=own.f1)
            standing = BEST if own is best else BEHIND if beyond_noise(best, own) else NOISE
        words = {"standing": standing, "plug_in_loss": entry.plug_in_loss, "problem": entry.problem}
        rows.append({**row, "coverage": entry.coverage, "seconds": entry.seconds, **words})
    return pd.DataFrame(rows, pd.Index([entry.method for entry in ranked], name="method")).astype({"plug_in": float})


def beyond_noise(one: Estimate, other: Estimate) -> bool:
    """Whether two methods differ by more than chance, given that the leader was picked among all the methods."""
    return lead_p_value(one.right, other.right) * (len(METHODS) - 1) < alpha_of(one.confidence)


def _rank(entry: Entry) -> tuple[float, float, int]:
    accuracy = -1.0 if entry.estimate is None else entry.estimate.accuracy
    return -accuracy, 2.0 if entry.bound is None else entry.bound.certified, list(METHODS).index(entry.method)
