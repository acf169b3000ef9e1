"""Replay the targeted queue against hidden truth, as if a user had answered it."""

from collections.abc import Collection, Sequence

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.errors import InputError
from wsui.methods.targeting import targeted_items
from wsui.progress import Progress, silent

LEAST_BATCH = 5


def replay_targeted(
    data: Dataset,
    budgets: Sequence[int],
    seed: int = 0,
    scored: Collection[int] | np.ndarray = (),
    progress: Progress = silent,
) -> list[Dataset]:
    """Answer the targeted queue from the hidden truth, refitting after each batch.

    Parameters
    ----------
    data
        A dataset with hidden truth.
    budgets
        Numbers of labels. A larger budget includes a smaller one.
    seed
        Chooses among items that look the same.
    scored
        Positions of items that are never asked for.
    progress
        Called with the share done and a few words.

    Returns
    -------
    list of Dataset
        For each budget, the dataset whose only gold is that many targeted labels.

    Examples
    --------
    >>> replay_targeted(Dataset.from_arrays([[0], [1]] * 5, truth=[0, 1] * 5), [3])
    [Dataset(10 items, 1 sources, 2 classes, 3 gold)]
    """
    if data.truth is None:
        raise InputError("This dataset has no hidden truth to replay targeted labeling against.")
    barred = np.union1d(np.flatnonzero(data.truth < 0), np.fromiter(scored, np.intp))
    most = max(budgets, default=0)
    if most > len(data) - len(barred) or min(budgets, default=0) < 0:
        raise InputError(f"Each gold budget must be between 0 and {len(data) - len(barred):,}.")
    labeled = data.with_gold(data.truth, np.full(len(data), Origin.TARGETED))
    bought = np.empty(0, np.intp)
    while len(bought) < most:
        progress(len(bought) / most, f"{len(bought):,} of {most:,} targeted labels")
        batch = max(LEAST_BATCH, len(bought) // 5)
        bought = np.r_[bought, targeted_items(labeled.keep_gold(bought), batch, barred, seed)]
    return [labeled.keep_gold(bought[:budget]) for budget in budgets]
