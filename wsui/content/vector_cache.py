"""What a pretrained network made of each item, kept on disk under a digest of the item. So a stopped pass resumes."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from wsui.errors import InputError
from wsui.progress import Progress

CHUNK = 512


def key_of(content: bytes) -> bytes:
    """The digest under which an item is kept."""
    return hashlib.sha256(content).digest()[:16]


def as_blobs(vectors: np.ndarray) -> list[bytes]:
    """Each row in half precision."""
    return [row.tobytes() for row in vectors.astype("<f2")]


def as_vectors(blobs: Sequence[bytes]) -> np.ndarray:
    """The inverse of ``as_blobs``."""
    return np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)


def cached_blobs(
    path: Path, keys: Sequence[bytes], compute: Callable[[np.ndarray], list[bytes]], progress: Progress, doing: str
) -> list[bytes]:
    """A blob per key. ``compute`` gives those that the file lacks, from their positions, a chunk at a time."""
    with open_cache(path) as cache:
        rows = [cache.execute("SELECT features FROM images WHERE key = ?", (key,)).fetchone() for key in keys]
        blobs = [row[0] if row else b"" for row in rows]
        missing = np.flatnonzero([row is None for row in rows])
        for start in range(0, len(missing), CHUNK):
            done = len(keys) - len(missing) + start
            progress(done / len(keys), f"{doing}, {done:,} of {len(keys):,}")
            chunk = missing[start : start + CHUNK]
            for position, blob in zip(chunk, compute(chunk), strict=True):
                blobs[position] = blob
            with cache:
                cache.executemany("REPLACE INTO images VALUES (?, ?)", [(keys[at], blobs[at]) for at in chunk])
    return blobs


def holds_all(path: Path, keys: Sequence[bytes]) -> bool:
    """Whether nothing is left to compute."""
    with open_cache(path) as cache:
        return all(cache.execute("SELECT 1 FROM images WHERE key = ?", (key,)).fetchone() for key in keys)


@contextmanager
def open_cache(path: Path) -> Iterator[sqlite3.Connection]:
    """The table has the names that release 1 gave it, so that its files stay valid."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS images (key BLOB PRIMARY KEY, features BLOB)")
            yield cache
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"The cache {path} cannot be used: {error}. Delete it, or set WSUI_CACHE to another folder."
        ) from error
