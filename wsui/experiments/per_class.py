"""For each class, with intervals: the precision and recall of some labels, and its share of all the items."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from wsui.analysis.intervals import alpha_of, exact_interval
from wsui.analysis.metrics import class_scores, confusion
from wsui.certificates.result import Result
from wsui.errors import InputError
from wsui.experiments.estimate import BIASED, GOLD, Estimate, estimate
from wsui.progress import Progress, silent

_TOO_LITTLE = "This takes 5 random gold labels that are newer than the sources, and that the model did not train on."


def class_accuracy(result: Result, measured: Estimate | None = None, progress: Progress = silent) -> pd.DataFrame:
    """Each class's precision and recall, with exact intervals, from the gold that may test these labels.

    Parameters
    ----------
    result
        From ``wsui.fit`` or, for a trained model, ``wsui.evaluate``.
    measured
        Its ``wsui.estimate``, if you have it already. One on biased gold gets no intervals.
    progress
        Called with the share done and a few words.

    Returns
    -------
    DataFrame
        A row per class: the test ``items`` of that class, ``precision`` and ``recall``, each with its ``_low`` and
        ``_high``, and ``f1``. NaN where there is nothing to count.

    Examples
    --------
    >>> import wsui
    >>> data = wsui.Dataset.from_arrays([[0], [1]] * 18, truth=[0, 1] * 18)
    >>> class_accuracy(wsui.fit(data, "mv")).loc["0", ["precision", "precision_low"]].round(2).tolist()
    [1.0, 0.81]
    """
    if not (measured := measured or estimate(result, progress=progress)):
        raise InputError(_TOO_LITTLE)
    table = class_scores(measured.labels, measured.truth, result.data.classes)
    counts, columns = confusion(measured.labels, measured.truth, measured.n_classes), ["items"]
    for name, axis in (("precision", 0), ("recall", 1)):
        trials = counts.sum(axis=axis) * (measured.basis != BIASED)
        table[f"{name}_low"], table[f"{name}_high"] = exact_interval(counts.diagonal(), trials, measured.confidence)
        columns += [name, f"{name}_low", f"{name}_high"]
    return table[[*columns, "f1"]]


def class_shares(result: Result, measured: Estimate | None = None, progress: Progress = silent) -> pd.DataFrame:
    """Each class's share of all the items, by prediction-powered inference.

    Counting a model's labels is biased, and counting the random gold alone is noisy. Here the gold measures how the
    labels err, which corrects their count. The better the model, the narrower the interval.

    Parameters
    ----------
    result
        From ``wsui.fit`` or, for a trained model, ``wsui.evaluate``.
    measured
        Its ``wsui.estimate`` on the "gold", if you have it already.
    progress
        Called with the share done and a few words.

    Returns
    -------
    DataFrame
        A row per class: its ``share``, from ``low`` to ``high``. For comparison, the share that is ``labeled`` so, and
        the interval of the gold alone, ``gold_low`` to ``gold_high``.

    Examples
    --------
    >>> import wsui
    >>> data = wsui.Dataset.from_arrays([[0], [1], [1], [1]] * 250, truth=[0, 1, 1, 1] * 250).reveal(100)
    >>> class_shares(wsui.fit(data, "mv"))["share"].tolist()
    [0.25, 0.75]
    """
    if not (measured and measured.basis == GOLD) and not (measured := estimate(result, GOLD, progress)):
        raise InputError(_TOO_LITTLE)
    assert measured.label_shares is not None
    counts = confusion(measured.labels, measured.truth, measured.n_classes)
    table = corrected_shares(counts, measured.label_shares, measured.confidence)
    table["labeled"] = np.bincount(result.labels, minlength=measured.n_classes) / len(result.labels)
    table["gold_low"], table["gold_high"] = exact_interval(counts.sum(axis=1), counts.sum(), measured.confidence)
    return table.set_axis(pd.Index(result.data.classes, name="class"))


def corrected_shares(counts: np.ndarray, label_shares: np.ndarray, confidence: float) -> pd.DataFrame:
    """From a random sample's true class x label ``counts``, and the share of each label among all the items.

    A class's share is its rate among the items that have its label and among the others, each weighted by their
    number: PPI++ for a hard prediction. The two rates' Wilson limits are joined as variances are (Zou and Donner's
    MOVER), which keeps the coverage where a class or an error is rare.
    """
    hits = np.array([counts.diagonal(), counts.sum(axis=1) - counts.diagonal()], float)
    trials = np.array([counts.sum(axis=0), counts.sum() - counts.sum(axis=0)], float)
    weights, z = np.array([label_shares, 1 - label_shares]), ndtri(1 - alpha_of(confidence) / 2)
    rates = np.where(trials > 0, hits / np.maximum(trials, 1), [[1], [0]])
    centres = (hits + z**2 / 2) / (trials + z**2)
    reaches = z * np.sqrt(trials * rates * (1 - rates) + z**2 / 4) / (trials + z**2)
    below, above = (np.linalg.norm(weights * (centres + side * reaches - rates), axis=0) for side in (-1, 1))
    shares = (weights * rates).sum(axis=0)
    low, high = (shares - below).clip(0), (shares + above).clip(max=1)
    return pd.DataFrame({"share": (shares / shares.sum()).clip(low, high), "low": low, "high": high})
