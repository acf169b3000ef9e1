"""Features from a frozen backbone, computed once per image and kept on disk. torch loads only for new images."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wsui.content.vector_cache import as_blobs, as_vectors, cached_blobs, holds_all, key_of
from wsui.data.cache import cache_folder
from wsui.data.dataset import Dataset
from wsui.errors import InputError, listed, unknown
from wsui.progress import Progress

if TYPE_CHECKING:
    from wsui.content.backbones import Extractor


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

    @cache
    def extractor() -> "Extractor":
        from wsui.content.backbones import Extractor

        return Extractor(backbone, side, device)

    def compute(items: np.ndarray) -> list[bytes]:
        computed, unreadable = extractor()(data, items)
        return [b"" if row in unreadable else blob for row, blob in enumerate(as_blobs(computed))]

    blobs = cached_blobs(_cache_file(backbone, side), _image_keys(data), compute, progress, "Embedding the images")
    readable = np.array([bool(blob) for blob in blobs])
    unreadable_notes(data, np.flatnonzero(~readable))
    found = as_vectors([blob for blob in blobs if blob])
    features = np.tile(found.mean(axis=0).astype(np.float16), (len(data), 1)).astype(np.float32)
    features[readable] = found
    return features, np.flatnonzero(~readable)


def _cache_file(backbone: str, side: int) -> Path:
    return cache_folder("features") / f"{BACKBONES[backbone].weights}-{side}px-v{CACHE_VERSION}.sqlite"


def was_used(backbone: str) -> bool:
    """Whether this machine has been asked for the backbone's features before."""
    return any(_cache_file(backbone, side).exists() for side in BACKBONES[backbone].sides)


def cached_side(data: Dataset, backbone: str) -> int | None:
    """The largest side at which the features of every item are on disk, if any."""
    files = {side: path for side in BACKBONES[backbone].sides if (path := _cache_file(backbone, side)).exists()}
    return next((side for side, path in files.items() if holds_all(path, _image_keys(data))), None)


def _image_keys(data: Dataset) -> list[bytes]:
    """A digest per image: of its pixels, or of its file's path, size and time."""
    if (images := data.images) is not None:
        shape = str(images.shape[1:]).encode()
        return data.memo("image keys", lambda: [key_of(shape + one.tobytes()) for one in images])
    assert data.image_paths is not None
    return [key_of(ascii(_file_mark(Path(path))).encode()) for path in data.image_paths]


def _file_mark(path: Path) -> tuple:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return str(path.absolute()), status.st_size, status.st_mtime_ns
