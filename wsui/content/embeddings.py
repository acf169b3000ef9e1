"""Features from a frozen backbone, computed once per image and kept on disk. torch loads only for new images."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wsui.data.cache import cache_folder
from wsui.data.dataset import Dataset
from wsui.errors import InputError, listed, unknown
from wsui.progress import Progress


@dataclass(frozen=True)
class Backbone:
    """A pretrained network by its timm name. ``work`` is its billions of multiplications per 224 px image."""

    weights: str
    summary: str
    sides: tuple[int, ...]
    work: float


BACKBONES = {
    "resnet18": Backbone("resnet18.a1_in1k", "ResNet-18, pretrained on ImageNet.", (224, 160, 128, 96), 1.8),
    "dinov2": Backbone(
        "vit_small_patch14_dinov2.lvd142m", "DINOv2-small, pretrained without labels.", (224, 168, 126, 98), 6.1
    ),
}
CPU_WORK = 110_000
"""The billions of multiplications that two cores do in about ten minutes in bfloat16, and in thirty without."""
CACHE_VERSION = 1
"""Part of each cache file's name. Raise it whenever ``backbones`` would give an image other features."""
CHUNK = 512


def backbones_for(data: Dataset) -> list[str]:
    """The frozen backbones that apply."""
    return list(BACKBONES) if data.has_images else []


def check_backbone(data: Dataset, backbone: str) -> None:
    """Refuse an unknown backbone, or items that it cannot read."""
    if backbone not in BACKBONES:
        raise unknown("backbone", backbone, BACKBONES)
    if not data.has_images:
        raise InputError(f"The backbone {backbone} reads images, and these items have none. Train without it.")


def affordable_side(backbone: str, n_images: int, device: str) -> int:
    """Full resolution on a GPU. On the CPU, the largest side at which the images take about ten minutes."""
    from wsui.content.devices import has_bfloat16, open_device

    facts, opened = BACKBONES[backbone], open_device(device)
    if opened.type != "cpu":
        return facts.sides[0]
    budget = CPU_WORK if has_bfloat16(opened) else CPU_WORK / 3
    return next((side for side in facts.sides if n_images * facts.work * (side / 224) ** 2 <= budget), facts.sides[-1])


def cached_backbones(data: Dataset) -> list[str]:
    """The backbones whose features of every item are on disk already."""
    return [name for name in backbones_for(data) if cached_side(data, name)]


def unreadable_notes(data: Dataset, unreadable: np.ndarray) -> tuple[str, ...]:
    """A sentence on the images that could not be read, if any. Most of several being unreadable is refused."""
    count, total = len(unreadable), len(data)
    if count == total or count > max(total / 2, 10):
        raise InputError(f"{count:,} of the {total:,} images cannot be read. Were they moved? Open their folder again.")
    return (
        (f"{count:,} of the images could not be read, and stayed blank: {listed(data.ids[unreadable], 3)}.",)
        if count
        else ()
    )


def image_features(
    data: Dataset, backbone: str, side: int, device: str, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Items x features at ``side`` pixels, and which images were unreadable. Those get the mean features."""
    keys = _image_keys(data)
    with _cache(_cache_file(backbone, side)) as cache:
        rows = [cache.execute("SELECT features FROM images WHERE key = ?", (key,)).fetchone() for key in keys]
        blobs = [row[0] if row else b"" for row in rows]
        if len(missing := np.flatnonzero([row is None for row in rows])):
            from wsui.content.backbones import Extractor

            progress(0, f"Loading {backbone}")
            extractor = Extractor(backbone, side, device)
        for start in range(0, len(missing), CHUNK):
            progress(start / len(missing), f"Computing {backbone} features, {start:,} of {len(missing):,}")
            items = missing[start : start + CHUNK]
            computed, unreadable = extractor(data, items)
            for row in np.setdiff1d(np.arange(len(items)), unreadable):
                blobs[items[row]] = computed[row].astype("<f2").tobytes()
            with cache:
                cache.executemany("REPLACE INTO images VALUES (?, ?)", [(keys[item], blobs[item]) for item in items])
    readable = np.array([bool(blob) for blob in blobs])
    unreadable_notes(data, np.flatnonzero(~readable))
    found = np.frombuffer(b"".join(blobs), "<f2").reshape(readable.sum(), -1).astype(np.float32)
    features = np.tile(found.mean(axis=0), (len(data), 1))
    features[readable] = found
    return features, np.flatnonzero(~readable)


def _cache_file(backbone: str, side: int) -> Path:
    return cache_folder("features") / f"{BACKBONES[backbone].weights}-{side}px-v{CACHE_VERSION}.sqlite"


@contextmanager
def _cache(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS images (key BLOB PRIMARY KEY, features BLOB)")
            yield cache
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"The cache of features {path} cannot be used: {error}. Delete it, or set WSUI_CACHE to another folder."
        ) from error


def cached_side(data: Dataset, backbone: str) -> int | None:
    """The largest side at which the features of every item are on disk, if any."""
    for side in BACKBONES[backbone].sides:
        if (path := _cache_file(backbone, side)).exists():
            with _cache(path) as cache:
                if all(cache.execute("SELECT 1 FROM images WHERE key = ?", (k,)).fetchone() for k in _image_keys(data)):
                    return side
    return None


def _image_keys(data: Dataset) -> list[bytes]:
    """A digest per image: of its pixels, or of its file's path, size and time."""
    if (images := data.images) is not None:
        shape = str(images.shape[1:]).encode()
        return data.memo("image keys", lambda: [hashlib.sha256(shape + one.tobytes()).digest()[:16] for one in images])
    assert data.image_paths is not None
    return [hashlib.sha256(ascii(_file_mark(Path(path))).encode()).digest()[:16] for path in data.image_paths]


def _file_mark(path: Path) -> tuple:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return str(path.absolute()), status.st_size, status.st_mtime_ns
