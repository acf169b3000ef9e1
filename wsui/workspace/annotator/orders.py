"""The fixed random orders that the random queue and the audits walk."""

import secrets
from functools import lru_cache

import numpy as np

from wsui.workspace.files import reading
from wsui.workspace.records import Records

_SETTING = "queue order"


def new_secret() -> int:
    return secrets.randbits(128)


def secret_of(settings: Records) -> int:
    """The seed of a dataset's orders, drawn on first use so that nobody can pick a lucky one. Hold its lock."""
    if (kept := settings.get(_SETTING)) is None:
        settings.save(_SETTING, kept := {"secret": new_secret()})
    with reading("The order of the queues"):
        return abs(int(kept["secret"]))


@lru_cache(maxsize=4)
def random_order(secret: int, walk: int, n_items: int, version: int = 0) -> np.ndarray:
    """All the items in the order of walk 0, the random queue, or of audit number ``walk``.

    Each version of the dataset has another order, since a source may have been made for the items that were next.
    """
    return np.random.default_rng([walk, secret, version] if version else [walk, secret]).permutation(n_items)
