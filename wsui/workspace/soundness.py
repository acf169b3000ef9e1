"""Checks on a dataset that arrives from elsewhere, where valid checksums prove nothing."""

from typing import Any

import numpy as np

from wsui.content.embeddings import BACKBONES
from wsui.data.dataset import PER_ITEM, Dataset
from wsui.data.provenance import Origin


def check_sound(data: Dataset) -> None:
    """Raise ``ValueError`` unless the parts fit together as those of a dataset that wsui has built."""
    shared = {name: getattr(data, name) for name in PER_ITEM if name not in ("origin", "gold_versions")}
    votes, sources = data.all_votes, [source.name for source in data.all_sources]
    others: dict[str, Any] = {
        name: getattr(data, name) for name in ("classes", "feature_names", "columns", "proportions")
    }
    rebuilt = Dataset.from_arrays(votes.to_sparse(), sources=sources, **others, **shared)
    for name in (*PER_ITEM, "proportions"):
        found, expected = getattr(data, name), getattr(rebuilt, name)
        if expected is not None and (found.shape, found.dtype.kind) != (expected.shape, expected.dtype.kind):
            raise ValueError(f"its {name} has the wrong form")
    if votes.soft is not None and Dataset.from_arrays(votes.soft).votes.shape != votes.shape:
        raise ValueError("its soft votes have the wrong shape")
    if rebuilt.votes.count != votes.count or len({source.id for source in data.all_sources}) != len(sources):
        raise ValueError("its votes are not valid")
    _check_provenance(data)
    _check_embeddings(data)


def _check_embeddings(data: Dataset) -> None:
    if (held := data.embeddings) is None:
        return
    if held.side:
        fits = data.has_images and held.model in BACKBONES and held.side in BACKBONES[held.model].sides
    else:
        fits = data.texts is not None
    if not (fits and held.vectors.ndim == 2 and len(held.vectors) == len(data) and np.isfinite(held.vectors).all()):
        raise ValueError("its embeddings are not valid")


def _check_provenance(data: Dataset) -> None:
    record, items, classes = data.annotation, len(data), len(data.classes)
    below = [(data.origin, len(Origin)), (record.draws, items), (record.postponed, items), (record.removed, items)]
    below += [(record.superseded[:, 0], items), (record.superseded[:, 1], classes)]
    for audit in record.audits:
        below += [(audit.labels.reshape(items), classes), (audit.draws, items)]
    valid = all(
        part.dtype.kind in "iu" and part.ndim == 1 and ((part >= 0) & (part < end)).all() for part, end in below
    )
    valid = valid and record.draw_versions.shape == record.draws.shape
    if not (valid and np.array_equal(data.origin != Origin.NONE, data.gold >= 0)):
        raise ValueError("its record of the gold is not valid")
