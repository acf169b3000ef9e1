"""The items' images, whether a dataset holds their pixels or their paths. An unreadable image never ends a run."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from wsui.data.dataset import Dataset
from wsui.data.limits import check_limit
from wsui.errors import InputError
from wsui.progress import Progress, silent

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".ppm", ".pgm"})
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF", "PPM")
_BATCH = 256


def item_image(data: Dataset, item: int, size: int | None = None) -> Image.Image | None:
    """The image of the item at a position, grey or RGB, or None. ``size`` caps its longer side, which is quicker."""
    if data.images is not None:
        image: Image.Image | None = Image.fromarray(data.images[item])
    else:
        image = None if data.image_paths is None else open_image(data.image_paths[item], size)
    if image is not None and size is not None:
        image.thumbnail((size, size))
    return image


def load_images(
    data: Dataset, size: int, items: np.ndarray | None = None, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """The images of ``items`` (all by default) as uint8, and the rows of that array whose image was unreadable.

    Each image is cropped to its central square and scaled to ``size``. The array is N x size x size for grey arrays,
    and N x size x size x 3 otherwise. Unreadable rows are black.
    """
    positions = np.arange(len(data)) if items is None else np.asarray(items)
    if not data.has_images:
        raise InputError("This dataset has no images.")
    if data.images is not None and data.images.shape[1:3] == (size, size):
        return data.images if items is None else data.images[positions], np.empty(0, np.intp)
    grey = data.images is not None and data.images.ndim == 3
    pixels = np.zeros((len(positions), size, size) if grey else (len(positions), size, size, 3), np.uint8)
    unreadable = np.zeros(len(positions), bool)

    def fill(start: int) -> int:
        for row, item in enumerate(positions[start : start + _BATCH], start):
            image = item_image(data, item) if data.image_paths is None else open_image(data.image_paths[item], size)
            if image is None:
                unreadable[row] = True
            else:
                square = ImageOps.fit(image, (size, size), Image.Resampling.BILINEAR)
                pixels[row] = np.asarray(square if grey else square.convert("RGB"))
        return start

    pool = ThreadPoolExecutor(4)
    try:
        for start in pool.map(fill, range(0, len(positions), _BATCH)):
            progress(start / len(positions), "Reading images")
    finally:
        pool.shutdown(cancel_futures=True)
    return pixels, np.flatnonzero(unreadable)


def open_image(path: str | Path, at_least: int | None = None) -> Image.Image | None:
    """An image file, upright and grey or RGB, or None. A JPEG is decoded no larger than ``at_least`` needs."""
    try:
        with _opened(path) as file:
            if at_least is not None:
                file.draft(None, (at_least, at_least))
            return _plain(ImageOps.exif_transpose(file))
    except Exception:  # Pillow's decoders raise many kinds of error on damaged files.
        return None


def is_image(path: str | Path) -> bool:
    """Whether a file is an image of an allowed size, as far as can be told without decoding it."""
    try:
        with _opened(path) as image:
            image.verify()
            return True
    except Exception:
        return False


def _opened(path: str | Path) -> Image.Image:
    if not Path(path).is_file():
        raise FileNotFoundError(path)
    image = Image.open(path, formats=_FORMATS)
    try:
        check_limit("pixels in an image", image.width * image.height)
    except InputError:
        image.close()
        raise
    return image


def _plain(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode in ("L", "RGB") else image.convert("RGB")
