"""The items' features, text or pixels as matrices that a linear model can use."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.progress import Progress, silent

Matrix: TypeAlias = np.ndarray | sp.csr_array

THUMBNAIL_SIDE = 16
CHARACTERS_READ = 4_000
_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+|[^\w\s]")
"""A word, a punctuation mark, or one character of the scripts that are written without spaces."""
_DIGITS = str.maketrans("123456789", "000000000")


@dataclass(frozen=True, eq=False)
class Content:
    """``matrix`` has a float32 row per item, of length about 1. ``transform`` gives the same for other items."""

    kind: str
    matrix: Matrix
    transform: Callable[[Dataset], Matrix]


def content_matrix(data: Dataset) -> Content | None:
    """Standardised features, else TF-IDF of the text, else pixels; None where the items have no content.

    >>> content_matrix(Dataset.from_arrays([[0], [1], [1]], texts=["buy now", "buy it", "thanks"])).kind
    'text'
    """
    return _features(data) or _text(data) or _pixels(data)


def all_content(data: Dataset, progress: Progress = silent) -> list[Content]:
    """The features (or else the pixels) and the text, as far as the items have them."""
    return [part for part in (_features(data) or _pixels(data, progress), _text(data)) if part is not None]


def _features(data: Dataset) -> Content | None:
    def read(items: Dataset) -> np.ndarray:
        if items.features is None or items.features.shape[1] != len(data.feature_names):
            raise InputError(f"The model uses {len(data.feature_names):,} features. Give the new items the same ones.")
        if items.feature_names == data.feature_names or set(items.feature_names) != set(data.feature_names):
            return items.features
        position = {name: column for column, name in enumerate(items.feature_names)}
        return items.features[:, [position[name] for name in data.feature_names]]

    return None if data.features is None else data.memo("features", lambda: _standardised("features", read(data), read))


def _pixels(data: Dataset, progress: Progress = silent) -> Content | None:
    if not data.has_images:
        return None
    channels = 1 if data.images is not None and data.images.ndim == 3 else 3
    side = THUMBNAIL_SIDE if data.images is None else min(THUMBNAIL_SIDE, *data.images.shape[1:3])

    def read(items: Dataset, progress: Progress = silent) -> np.ndarray:
        from wsui.data.images import load_images

        if not items.has_images:
            raise InputError("The model uses the items' images. Give the new items as a Dataset with images.")
        pixels = load_images(items, side, progress=progress)[0].reshape(len(items), side * side, -1)
        if pixels.shape[2] != channels:
            pixels = pixels.mean(axis=2, keepdims=True).repeat(channels, axis=2)
        return pixels.reshape(len(items), -1)

    return data.memo("pixels", lambda: _standardised("pixels", read(data, progress), read))


def _standardised(kind: str, values: np.ndarray, read: Callable[[Dataset], np.ndarray]) -> Content | None:
    """Centred columns. Features each get the same spread; pixels, which share a unit, keep theirs."""
    varies = values.max(axis=0) > values.min(axis=0)
    if not varies.any():
        return None
    centre = values.mean(axis=0, dtype=float)
    blocks = np.array_split(values, 1 + values.size // 2**22)
    variance = np.sum([np.square(block - centre).sum(axis=0) for block in blocks], axis=0) / len(values)
    squared_length = np.full_like(variance, variance.sum()) if kind == "pixels" else variance * varies.sum()
    scale = np.divide(1, np.sqrt(squared_length), out=np.zeros_like(variance), where=varies)

    def standardise(rows: np.ndarray) -> np.ndarray:
        matrix = np.subtract(rows, centre, out=np.empty(rows.shape, np.float32), casting="same_kind")
        matrix *= scale.astype(np.float32)
        return matrix

    return Content(kind, standardise(values), lambda items: standardise(read(items)))


def _text(data: Dataset) -> Content | None:
    texts = data.texts
    return None if texts is None else data.memo("text", lambda: _tf_idf(texts))


def _tf_idf(texts: np.ndarray) -> Content | None:
    """Words and pairs of words that occur in at least two items."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    words = TfidfVectorizer(analyzer=terms, min_df=2, sublinear_tf=True, dtype=np.float32)
    try:
        matrix = sp.csr_array(words.fit_transform(texts))
    except ValueError:  # No term occurs twice.
        return None

    def transform(items: Dataset) -> sp.csr_array:
        if items.texts is None:
            raise InputError("The model uses the items' text. Give the new items as a Dataset with texts.")
        return sp.csr_array(words.transform(items.texts))

    return Content("text", matrix, transform)


def terms(text: str) -> list[str]:
    """Tokens and pairs of neighbours, with the start marked and all digits alike.

    >>> terms("Win $25")
    ['win', '$', '00', ' win', 'win $', '$ 00']
    """
    tokens = _TOKEN.findall(text[:CHARACTERS_READ].lower().translate(_DIGITS))
    return tokens + list(map(" ".join, zip(["", *tokens], tokens, strict=False)))
