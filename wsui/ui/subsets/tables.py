"""Tables of subsets, with the estimated accuracy beside each certificate."""

from collections.abc import Mapping

import pandas as pd

from wsui.data.dataset import Dataset
from wsui.experiments.estimate import scored_items
from wsui.experiments.subsets import Assessment, side_by_side
from wsui.plots.subsets import MEASURES
from wsui.ui.chart import table

MOST_NAMES = 12


def show_subsets(
    subsets: Mapping[str, Assessment], key: str, title: str, cross_validated: pd.DataFrame | None = None
) -> None:
    """A row for each named subset, ending in its sources."""
    numbers, data = side_by_side(subsets), next(iter(subsets.values())).data
    if cross_validated is not None:
        numbers[cross_validated.columns] = cross_validated
    sources = [
        ", ".join(one.sources[:MOST_NAMES]) + ", …" * (len(one.sources) > MOST_NAMES) for one in subsets.values()
    ]
    after = {"Size": [len(one.sources) for one in subsets.values()], "Sources": sources}
    show_numbers(data, numbers.rename_axis("Subset"), key, title, after=after, validated=cross_validated is not None)


def show_numbers(
    data: Dataset, numbers: pd.DataFrame, key: str, title: str, after: Mapping[str, object], validated: bool = False
) -> None:
    """The columns of ``side_by_side`` under their names on the page, followed by the columns ``after``."""
    basis = next(iter(scored_items(data)), "gold")
    accuracy = "Accuracy, cross-validated" if validated else f"Accuracy on {basis}"
    frame = numbers[["certified", "accuracy", "plug_in", "gold_error"]].rename(
        columns=MEASURES | {"accuracy": accuracy}
    )
    shares = tuple(frame.columns)
    table(
        frame.assign(**after),
        key,
        title,
        percent=shares,
        placeholder="",
        column_config={"_index": {"width": 170}},
    )
