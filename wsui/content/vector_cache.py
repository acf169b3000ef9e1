"""What a pretrained network made of each item, kept on disk under a digest of the item. So a stopped pass resumes."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from wsui.errors import InputError
from wsui.progress import Progress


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
    path: Path,
    keys: Sequence[bytes],
    compute: Callable[[np.ndarray], list[bytes]],
    progress: Progress,
    doing: str,
    chunk_size: int = 512,
) -> list[bytes]:
    """A blob per key. ``compute`` gives those that the file lacks, from their positions, a chunk at a time."""
    with open_cache(path) as cache:
        rows = read_blobs(cache, keys)
        blobs = [row or b"" for row in rows]
        missing = np.flatnonzero([row is None for row in rows])
        for start in range(0, len(missing), chunk_size):
            done = len(keys) - len(missing) + start
            progress(done / len(keys), f"{doing}, {done:,} of {len(keys):,}")
            chunk = missing[start : start + chunk_size]
            for position, blob in zip(chunk, compute(chunk), strict=True):
                blobs[position] = blob
            write_blobs(cache, {keys[position]: blobs[position] for position in chunk})
    return blobs


def read_blobs(cache: sqlite3.Connection, keys: Sequence[bytes]) -> list[bytes | None]:
    """None for each key that the cache lacks."""
    rows = (cache.execute("SELECT features FROM images WHERE key = ?", (key,)).fetchone() for key in keys)
    return [row[0] if row else None for row in rows]


def write_blobs(cache: sqlite3.Connection, blobs: Mapping[bytes, bytes]) -> None:
    """All of them or none."""
    with cache:
        cache.executemany("REPLACE INTO images VALUES (?, ?)", blobs.items())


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
