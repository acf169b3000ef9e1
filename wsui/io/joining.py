"""Puts several files' drafts together, by id."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wsui.data.ids import locate, rows_by_id, rows_in_order
from wsui.errors import InputError, counted, listed
from wsui.io.draft import BLANKS, Draft, is_given, single_votes, spread
from wsui.io.reading import Reading


def rows_of(ids: pd.Index, other: Draft, in_rows: bool, reading: Reading) -> np.ndarray:
    """For each of the items, its row in another file, or -1. Ids of that file that match no item are named."""
    if other.ids is None and not in_rows:
        raise InputError(f"{other.file!r} has no column of ids, and a long table's items have no order. Add one.")
    if other.ids is None:
        rows, notes = rows_in_order(len(ids), other.size, other.file)
    else:
        rows, notes = rows_by_id(ids, other.ids, other.file)
    for note in notes:
        reading.note(note)
    return rows


def join(main: Draft, side: Draft, reading: Reading) -> None:
    """Give the items of ``main`` what a file of gold, features or bags says about them."""
    _copy_columns(main, side, rows_of(main.names, side, main.in_rows, reading))


def stack(drafts: Sequence[Draft], names: Sequence[str], reading: Reading) -> Draft:
    """One draft from those of several splits. Where their ids restart, each is prefixed with its split's name."""
    if len(drafts) == 1:
        return drafts[0]
    ids = drafts[0].names.append([draft.names for draft in drafts[1:]])
    for draft, name in zip(drafts, names, strict=True):
        draft.ids = draft.names if ids.is_unique else f"{name}-" + draft.names
    soft = [draft.soft for draft in drafts if draft.soft is not None]
    if soft and (len(soft) < len(drafts) or len({part.shape[1:] for part in soft}) > 1):
        raise InputError(f"The splits {listed(names)} must all have soft votes, of the same sources and classes.")
    if drafts[0].numbered and len({len(draft.sources) for draft in drafts} - {0}) > 1:
        widths = ", ".join(f"{name} has {len(draft.sources):,}" for draft, name in zip(drafts, names, strict=True))
        raise InputError(f"Every split needs the same sources, but {widths}.")
    for draft in drafts:
        draft.soft = None
    whole = merge(drafts, reading, expect_overlap=False)
    if soft:
        whole.soft, whole.votes = np.concatenate(soft), None
    return whole


def merge(drafts: Sequence[Draft], reading: Reading, expect_overlap: bool = True) -> Draft:
    """One draft with the items and the sources of all: further sources of the same items, or further batches."""
    main, *others = drafts
    if not others:
        return main
    if any(draft.soft is not None for draft in drafts):
        raise InputError("Soft votes can't be read with other files of votes. Keep them, then add the other sources.")
    sources = list(dict.fromkeys(name for draft in drafts for name in draft.sources))
    answers = [_answers(main, np.arange(main.size), sources)]
    for other in others:
        if other.ids is None:
            place = rows_of(main.names, other, main.in_rows, reading)
        else:
            place = locate(other.ids, main.names) if expect_overlap else np.full(other.size, -1)
            if len(new := other.ids[place < 0]) and expect_overlap:
                reading.warn(f"{other.file!r} adds {counted(len(new), 'item')} that earlier files lack: {listed(new)}.")
            place[place < 0] = main.size + np.arange(len(new))
            main.grow(new)
        rows = np.full(main.size, -1)
        rows[place] = np.arange(other.size)
        _copy_columns(main, other, rows)
        answers.append(_answers(other, place, sources))
    main.sources = sources
    main.votes = single_votes(pd.concat(answers, ignore_index=True), main.names, sources, reading) if sources else None
    return main


def _answers(draft: Draft, items: np.ndarray, sources: list[str]) -> pd.DataFrame:
    if draft.votes is None:
        return pd.DataFrame({"item": [], "source": [], "word": []}, dtype=np.int32)
    cast = draft.votes.tocoo()
    source_of = pd.Index(sources, dtype="str").get_indexer(pd.Index(draft.sources, dtype="str")).astype(np.int32)
    return pd.DataFrame(
        {"item": items.astype(np.int32)[cast.row], "source": source_of[cast.col], "word": cast.data - 1}
    )


def _copy_columns(main: Draft, other: Draft, rows: np.ndarray) -> None:
    main.classes, main.replaced = main.classes or other.classes, main.replaced + other.replaced
    for key, values in other.columns.items():
        new = spread(key, values, rows)
        old = main.columns.setdefault(key, new)
        if old is new:
            main.feature_names = other.feature_names if key == "features" else main.feature_names
        elif key == "complementary":
            main.columns[key] = np.hstack([old, new])
        elif (
            key == "features"
            and main.feature_names
            and other.feature_names
            and set(main.feature_names).isdisjoint(other.feature_names)
        ):
            main.columns[key], main.feature_names = np.hstack([old, new]), main.feature_names + other.feature_names
        elif old.shape != new.shape or (key == "features" and main.feature_names != other.feature_names):
            raise InputError(f"{other.file!r} and {main.file!r} have different {key}. Give them in one file.")
        else:
            if (
                key in ("gold", "truth")
                and (differ := (old != new) & (old != BLANKS[key]) & (new != BLANKS[key])).any()
            ):
                main.replaced.append((other.file, main.names[differ], old[differ], new[differ]))
            given = is_given(key, new)
            old[given] = new[given]
