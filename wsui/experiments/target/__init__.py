"""Labeling to a target: ask for the fewest answers that certify an error which the user has named.

``doubts`` corrects the model's probabilities, ``design`` and ``plans`` find the cheapest way to finish, and ``drawing``
turns that into the next round of items. All of those only save labels. The guarantee is ``wsui.certificates.betting``.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wsui.certificates.betting import accepted_items
from wsui.certificates.fitting import as_result, own_labels
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.data.rounds import ALL, Round, Target, asked_items
from wsui.errors import InputError, counted
from wsui.experiments.target.drawing import labels_to_learn, next_round
from wsui.experiments.target.plans import Planner
from wsui.methods.model import FittedLabelModel
from wsui.methods.table import DEFAULT_METHOD, fit_model
from wsui.progress import Progress, silent

Ask = Callable[[np.ndarray], ArrayLike | None]
TARGETS = (0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2)
REFIT_GROWTH = 1.2
"""The model is fitted again once the gold has grown by this factor."""


def label_to_target(
    data: Dataset,
    max_error: float = 0.05,
    ask: Ask | None = None,
    *,
    among: str = ALL,
    confidence: float = 0.95,
    seed: int = 0,
    progress: Progress = silent,
) -> Result:
    """Ask for labels, a few at a time, until at most ``max_error`` of the labels are certified to be wrong.

    Parameters
    ----------
    data
        The items, with any sources and gold. Pass an earlier ``result.data`` to go on, or to tighten the target.
    max_error
        The share of wrong labels that you can accept.
    ask
        Given item numbers, it returns their class numbers: -1 to skip one, which then counts as wrong, or None to
        stop, as an interrupt does. By default the hidden truth answers.
    among
        "all": the target is on all the items, with those that you label. "accepted": it is on the model's labels in
        ``result.accepted``, and the other items are left unchecked.
    confidence
        The probability with which the certificate holds.
    seed
        For the random draws. Trying several and keeping the best voids the guarantee.
    progress
        Called with the share done and a few words.

    Returns
    -------
    Result
        ``bound.target`` says whether the target was ``reached``, and what is ``certified``. ``data`` has the answers.

    Examples
    --------
    >>> truth = np.arange(1000) % 2
    >>> result = label_to_target(Dataset.from_arrays(np.c_[truth, truth, truth]), 0.05, lambda items: truth[items])
    >>> result.bound.target.reached, result.bound.target.answered < 150
    (True, True)
    """
    target, start = Target(max_error, among, confidence), time.perf_counter()
    check_labelable(data)
    ask = data.truth.take if ask is None and data.truth is not None else ask
    if not callable(ask):
        raise InputError("Give a function as ask, which returns the class numbers of the items that it is given.")
    if seed < 0:
        raise InputError("The seed must not be negative.")
    model, fitted_on = fit_model(data, DEFAULT_METHOD), len(data.gold_items)
    items = unanswered_draws(data)
    while True:
        if len(items):
            try:
                if (answers := ask(items.copy())) is None:
                    break
                data = _with_answers(data, items, answers)
            except KeyboardInterrupt:
                break
            except Exception as error:
                vars(error)["data"] = data
                error.add_note("The answers so far are in this error's .data. Pass that to label_to_target to go on.")
                raise
        if len(data.gold_items) > REFIT_GROWTH * fitted_on:
            model, fitted_on = fit_model(data, DEFAULT_METHOD), len(data.gold_items)
        if (drawn := next_round(data, model.proba, target, seed, unanswered_draws(data))) is None:
            break
        record = replace(data.annotation, rounds=(*data.annotation.rounds, drawn))
        data, items = data.with_gold(data.gold, data.origin, record), drawn.draws
        done, left = labels_done_and_left(data)
        progress(done / max(done + left, 1), f"{counted(done, 'label')} given, about {left:,} to go")
    return replace(target_result(data, model), seed=seed, seconds=time.perf_counter() - start)


def forecast_labels(
    data: Dataset,
    max_errors: Sequence[float] = TARGETS,
    *,
    among: str = ALL,
    confidence: float = 0.95,
    model: FittedLabelModel | None = None,
) -> pd.DataFrame:
    """About how many more labels ``label_to_target`` would ask for, at each of some targets.

    Parameters
    ----------
    data, among, confidence
        As for ``label_to_target``.
    max_errors
        The targets.
    model
        The default label model, if it has been fitted already.

    Returns
    -------
    DataFrame
        For each ``max_error``: the ``labels`` to give, and how many of the model's would be ``accepted``. It rests
        on the model's own probabilities, so it is rough until there is some gold.

    Examples
    --------
    >>> forecast_labels(Dataset.from_arrays([[0, 0], [1, 1]] * 50), [0.0])["labels"].tolist()
    [100]
    """
    check_labelable(data)
    planner, rows = Planner(data, (model or fit_model(data, DEFAULT_METHOD)).proba), []
    waiting, unlabeled = len(unanswered_draws(data)), len(data) - len(data.gold_items)
    for max_error in max_errors:
        plan = planner.plan(Target(max_error, among, confidence))
        labels = round(min(waiting + plan.design.cost + labels_to_learn(data, plan), unlabeled))
        rows.append((max_error, labels, max(unlabeled - labels - plan.rejected, 0)))
    return pd.DataFrame(rows, columns=["max_error", "labels", "accepted"])


def target_result(data: Dataset, model: FittedLabelModel | None = None) -> Result:
    """The labels that were tested for the latest target, with their certificate and the gold written in.

    Where the model has since changed its mind, the tested label stays, with a probability just above its rival's.

    Parameters
    ----------
    data
        A dataset that was labeled to a target, such as one from the workspace.
    model
        The default label model, if it has been fitted already.

    Returns
    -------
    Result
        As from ``label_to_target``. None of the model's labels is ``accepted`` before the target is reached.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0, 0], [1, 1]] * 100, truth=[0, 1] * 100)
    >>> target_result(label_to_target(data, 0.1).data).accepted.all().item()
    True
    """
    if not data.annotation.rounds:
        raise InputError("This dataset has not been labeled to a target.")
    model, last = model or fit_model(data, DEFAULT_METHOD), data.annotation.rounds[-1]
    own, proba = own_labels(data, model), model.proba.copy()
    items = np.flatnonzero(own != last.labels)
    both = proba[items, own[items]] + proba[items, last.labels[items]]
    proba[items, own[items]] = 0.49 * both
    proba[items, last.labels[items]] = np.maximum(0.51 * both, 1.02 * proba[items].max(axis=1, initial=0))
    proba[items] /= proba[items].sum(axis=1, keepdims=True)
    result = as_result(data, replace(model, proba=proba), DEFAULT_METHOD, confidence=last.target.confidence)
    assert result.bound.target
    return replace(result, accepted=(data.gold >= 0) | (accepted_items(data) & result.bound.target.reached))


def unanswered_draws(data: Dataset) -> np.ndarray:
    """The items that were asked for and have no gold, in order."""
    asked = asked_items(data.annotation.rounds)
    return asked[data.gold[asked] < 0]


def labels_done_and_left(data: Dataset) -> tuple[int, int]:
    """The answers so far, and about how many are still to come."""
    rounds = data.annotation.rounds
    waiting = len(unanswered_draws(data))
    return len(asked_items(rounds)) - waiting, waiting + labels_after(rounds)


def labels_after(rounds: tuple[Round, ...]) -> int:
    """The labels expected after the last round's. One answer can sway a forecast, so it is the median of a few.

    Those reach back no further than is left to go, which lets the number run down to 0.
    """
    recent = [one for one in rounds[:-6:-1] if one.target == rounds[-1].target]
    since = np.cumsum([len(one.draws) for one in recent])
    left = np.array([one.forecast for one in recent]) - since
    return max(round(np.median(left[since <= max(left[0], since[0])])), 0)


def check_labelable(data: Dataset) -> None:
    if not isinstance(data, Dataset):
        raise InputError("Labeling to a target takes a Dataset. Make one with wsui.load or wsui.Dataset.from_arrays.")
    if len(data.classes) < 2:
        raise InputError("Labeling to a target takes two classes or more. Name the classes first.")


def _with_answers(data: Dataset, items: np.ndarray, answers: ArrayLike) -> Dataset:
    given = np.asarray(answers)
    if given.shape != items.shape or not np.isin(given, np.arange(-1, len(data.classes))).all():
        raise InputError(
            f"ask must return a class number from 0 to {len(data.classes) - 1}, or -1, for each of the "
            f"{counted(len(items), 'item')} that it is given."
        )
    gold, origin, versions = data.gold.copy(), data.origin.copy(), data.gold_versions.copy()
    gold[items], origin[items], versions[items] = given, Origin.TARGETED, data.versions.current
    return data.with_gold(gold, origin, data.annotation, versions)
