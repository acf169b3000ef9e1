"""The fixed random orders that the random queue and the audits walk."""

import secrets
from functools import lru_cache

import numpy as np

from wsui.workspace.files import reading
from wsui.workspace.records import Records

_SETTING = "queue order"


def new_secret() -> int:
    return secrets.randbits(128)


def random_order(settings: Records, walk: int, n_items: int) -> np.ndarray:
    """All the items in the order of walk 0, the random queue, or of audit ``walk``. Hold the dataset's lock.

    The orders are seeded by a secret that is drawn on first use, so nobody can pick a lucky one.
    """
    if (kept := settings.get(_SETTING)) is None:
        settings.save(_SETTING, kept := {"secret": new_secret()})
    with reading("The order of the queues"):
        return _permutation(int(kept["secret"]), walk, n_items)


@lru_cache(maxsize=4)
def _permutation(secret: int, walk: int, n_items: int) -> np.ndarray:
    return np.random.default_rng([walk, secret]).permutation(n_items)
