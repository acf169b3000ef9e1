"""Appends new items to a dataset, with the votes and the content that its own items have."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.content.encoders import Features, has_content, read_pixels
from wsui.content.fitting import first_content
from wsui.data import validation
from wsui.data.dataset import Dataset
from wsui.data.limits import check_limit
from wsui.data.provenance import Origin
from wsui.data.spelling import match_classes
from wsui.data.voters import Voter
from wsui.data.votes import Votes
from wsui.errors import InputError, counted, listed, unknown
from wsui.io.new_items import ExpectedItems
from wsui.progress import Progress, part, silent
from wsui.sources.new_items import ASK, with_votes


def append_items(
    data: Dataset,
    items: Any,
    *,
    sources: Iterable[Voter | Callable] = (),
    missing: str = ASK,
    progress: Progress = silent,
) -> Dataset:
    """Add items after a dataset's own. Its gold stays as it is, and its rules vote on the new items.

    That gold is no random sample of the larger set, so it certifies nothing more, and the audits end. If the new items
    are drawn like the old, say so with ``describe_gold(data, random=True)``.

    Parameters
    ----------
    data
        The dataset to add to.
    items, sources, missing
        As for ``Model.predict_proba``. Any gold that the items have helps the fits, and certifies nothing.
    progress
        Called with the share done and a few words.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> append_items(Dataset.from_arrays([[0, 1], [1, 1]], [0, -1]), [[0, 0]])
    Dataset(3 items, 2 sources, 2 classes, 1 gold)
    """
    kind = next((kind for kind in ("images", "features") if has_content(data, kind)), None)
    given = ExpectedItems.like(data).read(items, data.classes, kind)
    check_limit("items", len(data) + len(given))
    # A source that is left out can be taken back, so it votes where it can.
    in_use = [source for source in data.all_sources if source.in_use]
    new = with_votes(given, in_use, data.classes, data.sources, voters=sources, missing=missing, progress=progress)
    if left_out := [source for source in data.all_sources if source.name in data.left_out]:
        others = with_votes(given, left_out, data.classes, data.left_out, missing="abstain")
        new = replace(new, all_sources=new.all_sources + others.all_sources, all_votes=new.votes.beside(others.votes))
    new = new.aligned([source.name for source in data.all_sources], data.classes)

    after, record = data.restarted(), data.annotation
    gold, truth = (_in_classes(labels, given, data) for labels in (given.gold, given.truth))
    parts = _content(data, new, part(progress, 0.5, 1)) | {
        "gold": gold,
        "origin": np.where(gold >= 0, Origin.TARGETED, Origin.NONE).astype(np.int8),
        "gold_versions": np.full(len(new), after.versions.current, np.int32),
        "truth": truth,
        "complementary": np.zeros((len(new), len(data.classes)), bool),
        "bags": np.full(len(new), -1, np.int32),
    }
    joined: dict[str, Any] = {
        key: np.concatenate([old, parts[key]]) for key in parts if (old := getattr(data, key)) is not None
    }
    return replace(
        after,
        ids=data.ids.append(_free_ids(data, new)),
        all_votes=_stacked(data.all_votes, new.votes),
        annotation=replace(
            record, audits=(), revealed=False, rounds=tuple(one.with_more_items(len(new)) for one in record.rounds)
        ),
        notes=(*data.notes, f"Appended {counted(len(new), 'item')} from {given.name!r}."),
        **_embeddings_and_columns(data, new, part(progress, 0.5, 1)),
        **joined,
    )


def _free_ids(data: Dataset, new: Dataset) -> pd.Index:
    """The new items' own ids; or else further numbers."""
    if not new.has_ids:
        numbers = pd.to_numeric(data.ids, errors="coerce").to_numpy(float)
        start = int(np.nanmax(np.r_[len(data) - 1, numbers[np.abs(numbers) < 2**52]])) + 1
        return pd.RangeIndex(start, start + len(new)).astype(str)
    if len(taken := new.ids[new.ids.isin(data.ids)]):
        raise InputError(f"The dataset has items with the ids {listed(taken)} already. Give the new items other ids.")
    return new.ids


def _in_classes(labels: np.ndarray | None, given: Dataset, data: Dataset) -> np.ndarray:
    if labels is None:
        return np.full(len(given), -1, np.int32)
    numbers = np.append(match_classes(given.classes, data.classes), np.int32(-1))[labels]
    if (numbers < -1).any():
        raise unknown("class", given.classes[labels[numbers.argmin()]], data.classes)
    return numbers


def _stacked(old: Votes, new: Votes) -> Votes:
    parts, soft = (old, new), None
    if old.soft is not None or new.soft is not None:
        soft = np.concatenate([one.mass.toarray().reshape(*one.shape, -1) for one in parts], dtype=np.float32)
    return Votes.from_sparse(sp.vstack([one.to_sparse() for one in parts], format="csr"), old.n_classes, soft)


def _content(data: Dataset, new: Dataset, progress: Progress) -> dict[str, Any]:
    """The new items' content, in the form that the dataset's has."""
    for kind in ("texts", "features", "images"):
        if has_content(data, kind) and not has_content(new, kind):
            raise InputError(f"The dataset's items have {kind}, which the new items lack.")
    if data.image_paths is not None and new.image_paths is None:
        raise InputError("The dataset's images are files, so give the new images as files too.")
    parts = {"texts": new.texts, "image_paths": new.image_paths}
    if data.features is not None:
        by_name = Features(
            names=data.feature_names, shape=data.features.shape[1:], centre=np.zeros(1), scale=np.ones(1)
        )
        parts["features"] = by_name.values(new)
    if data.images is not None:
        pixels, unreadable = read_pixels(new, (1 if data.images.ndim == 3 else 3, *data.images.shape[1:3]), progress)
        if len(unreadable):
            raise InputError(f"These images cannot be read: {listed(new.ids[unreadable])}.")
        parts["images"] = pixels.transpose(0, 2, 3, 1).reshape(len(new), *data.images.shape[1:])
    return parts


def _embeddings_and_columns(data: Dataset, new: Dataset, progress: Progress) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    if data.embeddings is not None:
        content = first_content(data)
        if content is None or content.kind != "embeddings":
            raise InputError("The dataset's embeddings are all alike, so no items can be added to them.")
        vectors = [data.embeddings.vectors, content.encoder.values(new, progress=progress)]
        parts["embeddings"] = replace(data.embeddings, vectors=np.concatenate(vectors))
    if data.columns is not None:
        more = new.content_frame().reindex(columns=data.columns.columns)
        parts["columns"] = validation.columns(pd.concat([data.columns, more]))
    return parts
