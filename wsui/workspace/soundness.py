"""Checks on a dataset that arrives from elsewhere, where valid checksums prove nothing."""

from typing import Any

import numpy as np

from wsui.data.dataset import PER_ITEM, Dataset
from wsui.data.provenance import Origin


def check_sound(data: Dataset) -> None:
    """Raise ``ValueError`` unless the parts fit together as those of a dataset that wsui has built."""
    shared = {name: getattr(data, name) for name in PER_ITEM if name != "origin"}
    names: dict[str, Any] = {"classes": data.classes, "sources": data.sources, "feature_names": data.feature_names}
    rebuilt = Dataset.from_arrays(data.votes.matrix, proportions=data.proportions, **names, **shared)
    for name in (*PER_ITEM, "proportions"):
        found, expected = getattr(data, name), getattr(rebuilt, name)
        if expected is not None and (found.shape, found.dtype.kind) != (expected.shape, expected.dtype.kind):
            raise ValueError(f"its {name} has the wrong form")
    if data.votes.soft is not None and Dataset.from_arrays(data.votes.soft).votes.shape != data.votes.shape:
        raise ValueError("its soft votes have the wrong shape")
    if rebuilt.votes.matrix.nnz != data.votes.matrix.nnz or data.left_out < 0:
        raise ValueError("its votes are not valid")
    _check_provenance(data)


def _check_provenance(data: Dataset) -> None:
    record, items, classes = data.annotation, len(data), len(data.classes)
    below = [(data.origin, len(Origin)), (record.draws, items)]
    below += [(record.superseded[:, 0], items), (record.superseded[:, 1], classes)]
    for audit in record.audits:
        below += [(audit.labels.reshape(items), classes), (audit.draws, items)]
    valid = all(
        part.dtype.kind in "iu" and part.ndim == 1 and ((part >= 0) & (part < end)).all() for part, end in below
    )
    if not (valid and np.array_equal(data.origin != Origin.NONE, data.gold >= 0)):
        raise ValueError("its record of the gold is not valid")
