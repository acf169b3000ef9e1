"""What one file says about some items, with its labels still as words. Every reader ends in a Draft."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.data.limits import check_limit
from wsui.errors import counted
from wsui.io.reading import Reading

BLANKS: dict[str, Any] = {
    "gold": -1,
    "truth": -1,
    "complementary": -1,
    "split": -1,
    "chosen": False,
    "texts": "",
    "image_paths": "",
    "bags": "",
    "features": np.nan,
    "images": 0,
}
"""What a draft can hold per item, and what stands for "not given". ``chosen`` marks gold that is no random sample."""


@dataclass(eq=False)
class Draft:
    """Labels are numbers of words in the reading's vocabulary, or -1. ``votes`` holds that number + 1."""

    file: str
    size: int
    ids: pd.Index | None = None
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    votes: sp.csr_array | None = None
    soft: np.ndarray | None = None
    feature_names: list[str] | None = None
    classes: list[str] | None = None
    """The names of class 0, 1, 2..., where the file gives them."""
    coding: str | None = None
    """The coding of the votes, where the format fixes it."""
    numbered: bool = False
    """Whether labels are class numbers, as in arrays, rather than names."""
    in_rows: bool = True
    """Whether the items have an order by which a file without ids can be joined."""
    replaced: list[tuple[str, pd.Index, np.ndarray, np.ndarray]] = field(default_factory=list)
    """Where a file gave true labels in other words: the file, the ids, and the old and new words."""

    @property
    def names(self) -> pd.Index:
        """The ids, or else the row numbers from 0."""
        return pd.RangeIndex(self.size).astype(str) if self.ids is None else self.ids

    def grow(self, ids: pd.Index) -> None:
        """Add items of which nothing is known yet."""
        self.ids = self.names.append(ids)
        rows = np.r_[np.arange(self.size), np.full(len(ids), -1)]
        self.columns = {key: spread(key, values, rows) for key, values in self.columns.items()}
        self.size = len(rows)
        if self.votes is not None:
            self.votes.resize(self.size, len(self.sources))


def spread(key: str, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``values[rows]``, blank where a row is -1."""
    taken = values[rows]
    taken[rows < 0] = BLANKS[key]
    return taken


def is_given(key: str, values: np.ndarray) -> np.ndarray:
    """For each item, whether it has anything but blanks."""
    blank = np.isnan(values) if key == "features" else values == BLANKS[key]
    return ~blank.reshape(len(values), -1).all(axis=1)


def single_votes(answers: pd.DataFrame, ids: pd.Index, sources: list[str], reading: Reading) -> sp.csr_array:
    """Votes from rows of ``item``, ``source`` and ``word``, with one vote at most per item and source.

    Of a source's contradicting answers the commonest counts, and on a tie it abstains, so no order of the rows matters.
    """
    check_limit("sources", len(sources), "Was another column taken for the workers?")
    answers = answers[answers["word"] >= 0]
    shape = (len(ids), len(sources))
    votes = _matrix(answers, shape)
    if votes.nnz == len(answers):
        return votes
    pair = answers["item"].astype(np.int64) * len(sources) + answers["source"]
    repeated = pair.duplicated(keep=False)
    tally = answers[repeated].value_counts().reset_index()
    contradicted = tally[tally.duplicated(["item", "source"])].drop_duplicates(["item", "source"])
    best = tally[tally["count"] == tally.groupby(["item", "source"])["count"].transform("max")]
    reading.note(f"A source that answered an item again has one vote: {counted(len(answers) - votes.nnz, 'repeat')}.")
    if len(contradicted):
        item, source = contradicted[["item", "source"]].to_numpy()[0]
        reading.warn(
            f"Sources contradict their own answer in {counted(len(contradicted), 'case')}, such as {sources[source]!r} "
            f"on item {ids[item]!r}. The commonest answer counts, and on a tie the source abstains."
        )
    return _matrix(pd.concat([answers[~repeated], best.drop_duplicates(["item", "source"], keep=False)]), shape)


def _matrix(answers: pd.DataFrame, shape: tuple[int, int]) -> sp.csr_array:
    places = (answers["item"].to_numpy(np.int32), answers["source"].to_numpy(np.int32))
    return sp.csr_array((answers["word"].to_numpy(np.int16) + np.int16(1), places), shape=shape)
