"""Two-class tasks from easy to hard, to try experiments that take many tasks."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.demos.digits import linear_scores, split_digits

DIGITS = (1, 3, 5, 8, 9)
STRIPS = {
    **{f"row {row + 1}": np.s_[:, row] for row in range(8)},
    **{f"column {column + 1}": np.s_[:, :, column] for column in range(1, 7)},
}


def digit_pairs() -> list[Dataset]:
    """A task per pair of ``DIGITS``. Each source is a linear model that sees one row or column of the image."""
    tasks, parts = [], split_digits()
    for pair in combinations(DIGITS, 2):
        known, items = (part.only(pair) for part in parts)
        taught, truth = (known.digits == pair[1]).astype(int), (items.digits == pair[1]).astype(int)
        votes = [linear_scores(known.images[at], taught, items.images[at]).argmax(1) for at in STRIPS.values()]
        data = items.dataset(np.column_stack(votes), truth, sources=list(STRIPS), classes=pair)
        tasks.append(replace(data, name=f"digits {pair[0]} and {pair[1]}"))
    return tasks
