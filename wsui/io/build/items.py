"""What one table, or several that were joined, say about their items."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from wsui.data.limits import check_limit
from wsui.data.votes import VoteList, Votes
from wsui.errors import counted
from wsui.io.reading import Report

CONTENT = {"features", "texts", "images", "image_paths"}
OTHER = "other column "
"""Starts the key of a column that is only kept with the items."""
_BLANKS: dict[str, Any] = {"gold": -1, "truth": -1, "complementary": -1, "split": -1}
_BLANKS |= {"chosen": False, "features": np.nan, "images": 0}


@dataclass(eq=False)
class Items:
    """``columns`` has an array per kind of value: the keys of ``_BLANKS``, "texts", "image_paths" and "bags".

    Labels are class numbers. "chosen" marks gold that is no random sample.
    """

    file: str
    size: int
    ids: pd.Index | None = None
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    votes: Votes | None = None
    feature_names: list[str] | None = None
    in_rows: bool = True
    """Whether the items have an order by which a file without ids can be joined."""

    @property
    def names(self) -> pd.Index:
        """The ids, or else the row numbers from 0."""
        return pd.RangeIndex(self.size).astype(str) if self.ids is None else self.ids

    def grow(self, ids: pd.Index) -> None:
        """Add items of which nothing is known yet. The votes are left as they are."""
        if len(ids):
            rows = np.r_[np.arange(self.size), np.full(len(ids), -1)]
            self.ids, self.size = self.names.append(ids), len(rows)
            self.columns = {key: spread(key, values, rows) for key, values in self.columns.items()}


def spread(key: str, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``values[rows]``, blank where a row is -1."""
    taken = values[rows]
    taken[rows < 0] = _BLANKS.get(key, "")
    return taken


def is_given(key: str, values: np.ndarray) -> np.ndarray:
    """For each item, whether it has anything but blanks."""
    blank = np.isnan(values) if key == "features" else values == _BLANKS.get(key, "")
    return ~blank.reshape(len(values), -1).all(axis=1)


def single_votes(answers: VoteList, items: Items, n_classes: int, report: Report) -> Votes:
    """One vote at most per item and source: the commonest answer, or none on a tie, so that no order matters."""
    check_limit("sources", len(items.sources), "Was another column taken for the workers?")
    answers, shape = VoteList(*(part[answers.label >= 0] for part in answers)), (items.size, len(items.sources))
    votes = Votes.from_list(answers, shape, n_classes)
    if votes.count == len(answers.item):
        return votes
    frame, pair = pd.DataFrame(answers._asdict()), ["item", "source"]
    repeated = frame.duplicated(pair, keep=False)
    counts = frame[repeated].value_counts().reset_index()
    contradicted = counts[counts.duplicated(pair)].drop_duplicates(pair)
    best = counts[counts["count"] == counts.groupby(pair)["count"].transform("max")]
    report.note(f"A source that answered an item again has one vote: {counted(len(frame) - votes.count, 'repeat')}.")
    if len(contradicted):
        item, source = contradicted[pair].to_numpy()[0]
        report.warn(
            f"Sources contradict their own answer in {counted(len(contradicted), 'case')}, such as "
            f"{items.sources[source]!r} on item {items.names[item]!r}. The commonest answer counts, and on a tie the "
            "source abstains."
        )
    frame = pd.concat([frame[~repeated], best.drop_duplicates(pair, keep=False)])
    return Votes.from_list(VoteList(*(frame[name].to_numpy() for name in VoteList._fields)), shape, n_classes)
