"""Odd or even: many weak sources that err together, and a few good ones."""

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.demos.digits import linear_scores, nearest_neighbour, split_digits

MATCHED = {
    "top half": np.s_[:, :4],
    "bottom half": np.s_[:, 4:],
    "left half": np.s_[:, :, :4],
    "right half": np.s_[:, :, 4:],
    "centre": np.s_[:, 2:6, 2:6],
}
WEIGHED = {
    "top row": np.s_[:, :1],
    "bottom row": np.s_[:, 7:],
    "left edge": np.s_[:, :, :2],
    "right edge": np.s_[:, :, 6:],
    "top right": np.s_[:, :4, 4:],
}
EVEN_AND_ODD = ((0, 1), (0, 3), (0, 7), (4, 3), (4, 5), (2, 1), (8, 1), (8, 7), (4, 9))


def odd_even() -> Dataset:
    """Nearest neighbours and linear models on parts of the image, and linear models that know only two digits."""
    known, items = split_digits()
    votes = {}
    for name, part in MATCHED.items():
        votes[f"nearest: {name}"] = nearest_neighbour(known.images[part], known.digits % 2, items.images[part])
    for name, part in WEIGHED.items():
        votes[f"linear: {name}"] = linear_scores(known.images[part], known.digits % 2, items.images[part]).argmax(1)
    for even, odd in EVEN_AND_ODD:
        few = known.only((even, odd))
        votes[f"saw only {even} and {odd}"] = linear_scores(few.images, few.digits % 2, items.images).argmax(1)
    matrix = np.column_stack(list(votes.values()))
    return items.dataset(matrix, items.digits % 2, sources=list(votes), classes=["even", "odd"])
