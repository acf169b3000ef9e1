"""What the curves of one group say: the labels saved, the labels needed, and how far to trust them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from wsui.analysis.intervals import exact_interval
from wsui.errors import InputError, counted
from wsui.experiments.estimate import GOLD
from wsui.experiments.sweep.series import NOUNS, series_named
from wsui.experiments.sweep.summary import mean_curves, one_group
from wsui.methods.table import title

_FARTHEST = 10
"""An extrapolation reaches at most this many times the largest budget."""
_MISFIT = 0.15
"""A law that misses the last two points by more than this share of the last error is not followed further."""
_SAME_COST = 0.9
"""Bags are bought whole, so a curve's first point stands for costs down to this share of its own."""


@dataclass(frozen=True)
class Saving:
    """``method`` reaches ``accuracy`` at ``cost``, and the ``baseline`` at ``baseline_cost``: None if never."""

    method: str
    cost: float
    accuracy: float
    baseline_cost: float | None
    sentence: str
    baseline: str = ""


@dataclass(frozen=True)
class Need:
    """The ``labels`` at which a curve reaches a target, None if it is not expected to, and that in ``words``."""

    labels: int | None
    words: str
    extrapolated: bool = False

    def __str__(self) -> str:
        return f"{self.words} (extrapolated)" if self.extrapolated else self.words


def best_method(rows: pd.DataFrame) -> str | None:
    """The method with the best accuracy over all budgets, a failure counting as none.

    A baseline or targeted labeling leads only where there is nothing else.
    """
    scored = rows[rows["method"].isin(rows.dropna(subset="accuracy")["method"])]
    means = scored["accuracy"].fillna(0).groupby(scored["method"], sort=False).mean()
    plain = {method: not (_gold_only(method) or series_named(method).targeted) for method in means.index}
    return max(plain, key=lambda method: (plain[method], means[method]), default=None)


def saving(rows: pd.DataFrame, method: str | None = None, prices: Mapping[str, float] | None = None) -> Saving | None:
    """The budget at which a method saves most against the better gold-only baseline.

    Unless a method is named it is the most accurate one or, where that saves nothing, any other that does.
    """
    curves, first = mean_curves(one_group(rows), prices=prices).dropna(subset="mean"), method or best_method(rows)
    is_baseline = curves["method"].map(_gold_only).astype(bool)
    if first is None or _gold_only(first) or not is_baseline.any():
        return None
    baselines = dict(list(curves[is_baseline].groupby("method")))
    found = {
        str(name): [
            _match(str(name), labels, cost, accuracy, baselines)
            for labels, cost, accuracy in zip(curve["labels"], curve["cost"], _rising(curve["mean"]), strict=True)
            if labels > 0
        ]
        for name, curve in curves[~is_baseline].groupby("method", sort=False)
        if name == first or not (method or series_named(name).targeted)
    }
    for matches in (found.get(first, []), chain(*found.values())):
        if gains := [(ratio, one) for ratio, one in matches if one and (ratio > 1 or one.baseline_cost is None)]:
            return max(gains, key=lambda gain: gain[0])[1]
    if not (own := [one for _, one in found.get(first, []) if one]):
        return None
    baseline, ours = title(next(iter(baselines))) if len(baselines) == 1 else "Gold alone", series_named(first).title
    return replace(own[0], sentence=f"{baseline} is as good as {ours} at every budget, so nothing is saved.")


def _match(
    method: str, labels: float, cost: float, accuracy: float, baselines: Mapping[Any, pd.DataFrame]
) -> tuple[float, Saving | None]:
    """One point against the baseline that first does as well, and at least how many times as much that one costs."""
    matches = [(reached(curve["labels"], curve["mean"], accuracy), name) for name, curve in baselines.items()]
    gold, name = min(matches, key=lambda match: np.inf if match[0] is None else match[0])
    theirs, series = baselines[name], series_named(method)
    ours = f"{series.title} with {counted(round(labels), NOUNS[series.buys])}"
    if gold is None:
        sentence = f"{ours} beats {title(name)} with {theirs['labels'].max():,.0f}, the most that was tried."
        return theirs["cost"].max() / cost, Saving(method, cost, accuracy, None, sentence, name)
    their_cost = float(np.interp(gold, theirs["labels"], theirs["cost"]))
    if gold <= theirs["labels"].min() and their_cost > cost:
        return 0, None  # The baseline is ahead from its first point, and was not tried with less.
    share = "" if series.buys == "gold" or not their_cost else f", at {cost / their_cost:.0%} of the cost"
    sentence = f"{ours} matches {title(name)} with {gold:,.0f}{share}."
    return round(their_cost / cost, 2), Saving(method, cost, accuracy, their_cost, sentence, name)


def targeted_saving(rows: pd.DataFrame) -> str | None:
    """How many targeted labels do what all the random ones did, for the first method that has both curves."""
    curves = dict(list(mean_curves(one_group(rows)).dropna(subset="mean").groupby("method", sort=False)))
    for method, random in curves.items():
        if (targeted := curves.get(f"{method}:targeted")) is not None:
            level, opening = _rising(random["mean"])[-1], f"For {title(method)}"
            theirs, ours = (reached(curve["labels"], curve["mean"], level) for curve in (random, targeted))
            if ours is None or theirs is None or round(ours) >= round(theirs):
                return f"{opening}, targeted labels save nothing against random ones."
            return f"{opening}, {ours:,.0f} targeted labels match {theirs:,.0f} random ones, but certify nothing."
    return None


def at_equal_cost(rows: pd.DataFrame, prices: Mapping[str, float] | None = None) -> str | None:
    """The kinds of label, best first and each by its best method, at the highest cost that all of them reach."""
    curves = mean_curves(one_group(rows), prices=prices).dropna(subset="mean")
    kinds = curves["method"].map(lambda method: series_named(method).buys)
    cost = curves["cost"].groupby(kinds).max().min()
    levels = {
        series_named(method): np.interp(np.log1p(cost), np.log1p(curve["cost"]), curve["mean"])
        for method, curve in curves.groupby("method", sort=False)
        if _SAME_COST * curve["cost"].min() <= cost <= curve["cost"].max()
    }
    best: dict[str, str] = {}
    for series in sorted(levels, key=lambda series: -levels[series]):
        best.setdefault(series.buys, f"{levels[series]:.1%} from {series.labels} with {title(series.method)}")
    if len(best) < 2:
        return None
    *better, worst = best.values()
    return f"A cost of {cost:,.{0 if cost >= 10 else 2}f} buys an accuracy of {', '.join(better)} and {worst}."


def findings(rows: pd.DataFrame, prices: Mapping[str, float] | None = None) -> list[str]:
    """Sum up a sweep in sentences.

    Parameters
    ----------
    rows : DataFrame
        What ``sweep`` returned, for one group of datasets.
    prices : dict, optional
        Of the kinds of label, as in ``sweep``, in place of the sweep's.

    Returns
    -------
    list of str
        The main finding first.

    Examples
    --------
    >>> import wsui
    >>> data = wsui.Dataset.from_arrays([[0], [1]] * 10, truth=[0, 1] * 10)
    >>> findings(wsui.sweep(data, ["mv"], [2, 5]))
    ['Majority vote reaches 100.0% with 5 labels.']
    """
    if one_group(rows)["accuracy"].isna().all():
        return ["Every cell failed."]
    last = mean_curves(rows).dropna(subset="mean").drop_duplicates("method", keep="last")
    best, saved = last.loc[last["mean"].idxmax()], saving(rows, prices=prices)
    series = series_named(best["method"])
    reaches = "ends highest, at" if len(last) > 1 else "reaches"
    peak = f"{series.title} {reaches} {best['mean']:.1%} with {counted(round(best['labels']), NOUNS[series.buys])}."
    sentences = (at_equal_cost(rows, prices), saved and saved.sentence, peak, targeted_saving(rows))
    return [sentence for sentence in sentences if sentence]


def check_target(target: float) -> None:
    """Refuse what is no accuracy."""
    if not 0 < target <= 1:
        raise InputError(f"The target accuracy must lie between 0 and 1, such as 0.9, not {target}.")


def labels_needed(rows: pd.DataFrame, target: float = 0.9) -> pd.DataFrame:
    """Read off a sweep how many labels each method needs for a target accuracy.

    Parameters
    ----------
    rows : DataFrame
        What ``sweep`` returned, for one group of datasets.
    target : float
        An accuracy between 0 and 1.

    Returns
    -------
    DataFrame
        Per method, the ``Need`` to reach that ``accuracy``, and the ``Need`` for a ``certificate`` of it.

    Examples
    --------
    >>> import wsui
    >>> data = wsui.Dataset.from_arrays([[0], [1]] * 10, truth=[0, 1] * 10)
    >>> print(labels_needed(wsui.sweep(data, ["mv"], [2, 5]), 0.9).loc["mv", "accuracy"])
    2 or fewer
    """
    check_target(target)
    accuracy, certified = (mean_curves(one_group(rows), measure) for measure in ("accuracy", "certified"))
    needs = {}
    for method, curve in accuracy.groupby("method", sort=False):
        bound = certified[certified["method"] == method]
        plain, proven = need(curve["labels"], curve["mean"], target), need(bound["labels"], 1 - bound["mean"], target)
        if series_named(method).trained or series_named(method).targeted:
            proven = Need(None, "gives no certificate")
        elif plain.extrapolated and proven.extrapolated and (plain.labels or np.inf) > (proven.labels or np.inf):
            proven = plain  # No certificate is better than the truth.
        needs[method] = {"accuracy": plain, "certificate": proven}
    return pd.DataFrame.from_dict(needs, orient="index").rename_axis("method")


def trust(rows: pd.DataFrame) -> str:
    """What the curves of one group rest on, and how far their height may be off."""
    rows = one_group(rows)
    tasks = rows.drop_duplicates(["dataset", "potential"])
    known, scored = tasks["known"].sum(), tasks["scored"].sum()
    level = rows[rows["method"] == best_method(rows)]["accuracy"].mean()
    low, high = exact_interval(round(known * (0.5 if np.isnan(level) else level)), known)
    what = "of your gold labels" if (tasks["basis"] == GOLD).any() else "hidden true labels"
    return (
        f"The curves replay {known:,} {what}: each repeat scores on {scored:,} and buys from the rest. "
        f"On other items like these, a curve may lie about {50 * (high - low):.1f} points higher or lower, "
        "however many repeats you run."
    )


def reached(labels: pd.Series, values: pd.Series, target: float) -> float | None:
    """The labels at which a curve, made monotone, reaches the target; between budgets, on a log scale.

    >>> round(reached(pd.Series([9, 99]), pd.Series([0.6, 0.8]), 0.7))
    31
    """
    rising = _rising(values)
    if not (past := np.flatnonzero(rising >= target - 1e-12)).size:
        return None
    around = slice(max(0, past[0] - 1), past[0] + 1)
    return float(np.expm1(np.interp(target, rising[around], np.log1p(labels.to_numpy(float)[around]))).round(6))


def need(labels: pd.Series, values: pd.Series, target: float) -> Need:
    """Read the target off a curve or, beyond it, off the law ``error = floor + scale * labels ** -power``."""
    from scipy.optimize import nnls

    labels, values = labels[values.notna()], values.dropna()
    if values.empty:
        return Need(None, "no result")
    if (found := reached(labels, values, target)) is not None:
        count = int(np.ceil(found))
        words = f"{count:,} or fewer" if count == labels.min() else f"about {count:,}"
        return Need(count, words if count else "reached with no labels")
    informed = (labels > 0) & (values > 0)
    counts, errors = labels[informed].to_numpy(float), 1 - values[informed].to_numpy(float)
    unknown = Need(None, f"more than {labels.max():,.0f}")
    if len(counts) < 3:
        return unknown
    weights = np.sqrt(counts)  # Large budgets say most about larger ones.
    fits = {
        power: nnls(np.c_[weights, weights * counts**-power], weights * errors) for power in np.linspace(0.1, 1, 19)
    }
    power = min(fits, key=lambda power: fits[power][1])
    floor, scale = fits[power][0]
    if abs(floor + scale * counts**-power - errors)[-2:].max() > max(0.02, _MISFIT * errors[-1]):
        return unknown
    if floor + scale * (_FARTHEST * counts[-1]) ** -power > 1 - target:
        return Need(None, f"more than {_FARTHEST * counts[-1]:,.0f}, if ever", extrapolated=True)
    count = max(int(counts[-1]) + 1, int(float(f"{(scale / (1 - target - floor)) ** (1 / power):.2g}")))
    return Need(count, f"about {count:,}", extrapolated=True)


def _gold_only(method: str) -> bool:
    return series_named(method).gold_only


def _rising(values: pd.Series) -> np.ndarray:
    from scipy.optimize import isotonic_regression

    return isotonic_regression(values.to_numpy(float)).x
