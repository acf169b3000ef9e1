"""All label models on the same items: how accurate each looks, what is certified, and which leads are noise."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wsui.analysis.intervals import alpha_of
from wsui.analysis.metrics import lead_p_value
from wsui.certificates.fitting import fit
from wsui.certificates.result import Bound, Result
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.experiments.estimate import Estimate, chosen_basis, estimate
from wsui.experiments.trained import evaluate
from wsui.methods.model import Model
from wsui.methods.table import DEFAULT_METHOD, LABEL_MODELS, method_named
from wsui.progress import Progress, silent

BASELINES = tuple(name for name, method in LABEL_MODELS.items() if method.baseline)
ORDER = tuple(dict.fromkeys((*BASELINES, DEFAULT_METHOD, *sorted(LABEL_MODELS, key=lambda n: LABEL_MODELS[n].slow))))
"""Every label model, in the order in which they are fitted."""
_FIGURES = ("accuracy", "accuracy_low", "accuracy_high", "f1", "certified", "plug_in")
BEST, NOISE, BEHIND = "best", "within the noise", "behind"


@dataclass(frozen=True, eq=False)
class Score:
    """One method's row of the leaderboard. Where it does not apply it has no ``bound``, and ``problem`` says why."""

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
    return result.model.loss or "error"


def score_of(result: Result, basis: str | None = None, progress: Progress = silent) -> Score:
    """A result's row, with its accuracy estimated on this ``basis``."""
    try:
        estimated, problem = estimate(result, basis, progress), ""
    except InputError as refusal:
        estimated, problem = None, f"It cannot be fitted without a fifth of the gold. {refusal}"
    return Score(
        result.method, result.bound, estimated, coverage(result), result.seconds, plug_in_loss(result), problem
    )


def leaderboard(
    data: Dataset,
    methods: Iterable[str] = ORDER,
    *,
    models: Mapping[str, Model] | None = None,
    basis: str | None = None,
    seed: int = 0,
    confidence: float = 0.95,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Fit label models and rank them by estimated accuracy.

    Parameters
    ----------
    data : Dataset
    methods : iterable of str
        All label models by default. Majority vote and the constant guess are always included.
    models : dict, optional
        Trained models to rank beside them, by name. Each is measured on the gold that it did not train on.
    basis : {"hidden truth", "gold"}, optional
        What accuracy is estimated on. By default the hidden truth, where there is some.
    seed, confidence, progress
        As for ``fit``.

    Returns
    -------
    DataFrame
        A row per method, most accurate first. ``standing`` says whether it is behind the best by more than noise,
        and ``problem`` why it does not apply.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0], [1]] * 20, truth=[0, 1] * 20)
    >>> leaderboard(data, ["mv"])["standing"].to_dict()
    {'mv': 'best', 'constant': 'behind'}
    """
    chosen = [method_named(name) for name in dict.fromkeys((*BASELINES, *methods))]
    alpha_of(confidence)
    basis, scores = chosen_basis(data, basis), []
    for done, method in enumerate(chosen):
        progress(done / len(chosen), f"Fitting {method.title}")
        try:
            scores.append(score_of(fit(data, method.name, seed=seed, confidence=confidence), basis))
        except InputError as refusal:
            scores.append(Score(method.name, problem=str(refusal)))
    for name, model in (models or {}).items():
        scores.append(replace(score_of(evaluate(model, data, confidence=confidence), basis), method=name))
    return rank_methods(scores)


def rank_methods(scores: Sequence[Score]) -> pd.DataFrame:
    """The table that ``leaderboard`` returns."""
    ranked = sorted(scores, key=_rank)
    best, rows = ranked[0].estimate if ranked else None, []
    for score in ranked:
        row: dict[str, float | None] = dict.fromkeys(_FIGURES, np.nan)
        standing = ""
        if score.bound is not None:
            row.update(certified=score.bound.certified, plug_in=score.bound.plug_in)
        if best is not None and (own := score.estimate) is not None:
            low, high = own.interval
            row.update(accuracy=own.accuracy, accuracy_low=low, accuracy_high=high, f1=own.f1)
            standing = BEST if own is best else BEHIND if beyond_noise(best, own) else NOISE
        words = {"standing": standing, "plug_in_loss": score.plug_in_loss, "problem": score.problem}
        rows.append({**row, "coverage": score.coverage, "seconds": score.seconds, **words})
    return pd.DataFrame(rows, pd.Index([score.method for score in ranked], name="method")).astype({"plug_in": float})


def beyond_noise(one: Estimate, other: Estimate) -> bool:
    """Whether two methods differ by more than chance, given that the leader was picked among all the methods."""
    _, ours, theirs = np.intersect1d(one.items, other.items, assume_unique=True, return_indices=True)
    return lead_p_value(one.right[ours], other.right[theirs]) * (len(LABEL_MODELS) - 1) < alpha_of(one.confidence)


def _rank(score: Score) -> tuple[float, float, int]:
    accuracy = -1.0 if score.estimate is None else score.estimate.accuracy
    place = [*LABEL_MODELS, score.method].index(score.method)
    return -accuracy, 2.0 if score.bound is None else score.bound.certified, place
