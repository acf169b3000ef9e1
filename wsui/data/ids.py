"""Matches the ids of one file to those of another, which a spreadsheet or a file system may have rewritten."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wsui.data.images import IMAGE_SUFFIXES
from wsui.errors import WARNING, InputError, counted, listed

IMAGE_NAME = f"(?i)(?:{'|'.join(map(re.escape, sorted(IMAGE_SUFFIXES)))})$"
_FOLDERS = r"^.*/"
_FOLDERS_BUT_THE_LAST = r"^.*/([^/]*/[^/]*)$"
_NUMBER = r"^0*(\d+)([.,]0+)?$"


def rows_in_order(n_items: int, n_rows: int, file: str) -> tuple[np.ndarray, list[str]]:
    """For each item, its row in a file that has no ids; and a note that says so."""
    if n_rows != n_items:
        raise InputError(
            f"{file!r} has no column of ids, and its {counted(n_rows, 'row')} are not the "
            f"{counted(n_items, 'item')}. Add a column 'id' to it."
        )
    return np.arange(n_items), [f"{file!r} has no ids, so its rows were matched to the items in order."]


def rows_by_id(ids: pd.Index, theirs: pd.Index, file: str) -> tuple[np.ndarray, list[str]]:
    """For each of the ids, its row in a file or -1; and notes on the file's ids that match loosely or not at all."""
    place, notes = locate(theirs, ids), []
    if (place < 0).all():
        raise InputError(
            f"No id of {file!r} ({listed(theirs, 3)}) is an item's id ({listed(ids, 3)}). Check that the "
            "files belong together, and that the right column is read as the id."
        )
    if len(strange := theirs[place < 0]):
        left_out = f"Left out {counted(len(strange), 'id')} of {file!r} that no item has: {listed(strange)}."
        notes.append(WARNING + left_out)
    if len(loose := np.flatnonzero((place >= 0) & (theirs != ids[place]))):
        example = f"{theirs[loose[0]]!r} for {ids[place[loose[0]]]!r}"
        notes.append(f"Matched {counted(len(loose), 'id')} that {file!r} writes differently, such as {example}.")
    rows = np.full(len(ids), -1)
    rows[place[place >= 0]] = np.flatnonzero(place >= 0)
    return rows, notes


def locate(wanted: pd.Index, among: pd.Index) -> np.ndarray:
    """The position of each wanted id, or -1.

    An id that isn't there as written may match in case or as a number, as spreadsheets turn 007 into 7. An image's
    name may also lack its folders or its suffix. A match that isn't the only one doesn't count.

    >>> locate(pd.Index(["B", "7.0", "x", "cat/1.png"]), pd.Index(["007", "b", "dog/1.png", "pets/x.png"])).tolist()
    [1, 0, 3, -1]
    """
    found = among.get_indexer(wanted)
    rewrites: list[list[tuple[str, str]]] = [[]]
    if any(ids[:100].str.contains(IMAGE_NAME).any() for ids in (wanted, among)):
        rewrites += [[(_FOLDERS_BUT_THE_LAST, r"\1")], [(_FOLDERS, "")], [(_FOLDERS, ""), (IMAGE_NAME, "")]]
    for rewrite in rewrites:
        taken = np.zeros(len(among) + 1, bool)
        taken[found] = True
        lost, free = np.flatnonzero(found < 0), np.flatnonzero(~taken[:-1])
        if not len(lost) or not len(free):
            break
        asked, offered = _keys(wanted[lost], rewrite), _keys(among[free], rewrite)
        single = offered.isin(asked)
        single[single] = ~offered[single].duplicated(keep=False)
        place = np.where(asked.duplicated(keep=False), -1, offered[single].get_indexer(asked))
        lost, match = lost[place >= 0], free[single][place[place >= 0]]
        elsewhere = wanted[lost].str.contains("/") & among[match].str.contains("/") & ((_FOLDERS, "") in rewrite)
        found[lost[~elsewhere]] = match[~elsewhere]
    return found


def _keys(ids: pd.Index, rewrite: list[tuple[str, str]]) -> pd.Index:
    keys = pc.utf8_lower(pc.utf8_normalize(pc.replace_substring(pa.array(ids, pa.large_string()), "\\", "/"), "NFKD"))
    for pattern, replacement in [("^'", ""), *rewrite, (_NUMBER, r"\1")]:
        keys = pc.replace_substring_regex(keys, pattern, replacement)
    return pd.Index(keys.to_pandas(), dtype="str")
