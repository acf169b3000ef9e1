"""Which of a dataset's content is read, and its encoders, each fitted once and kept while the content stays."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any, TypeVar

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache

from wsui.content.embeddings import affordable_side, image_features, unreadable_notes
from wsui.content.encoders import (
    Encoder,
    Features,
    ImageEmbedding,
    Matrix,
    Pixels,
    TextEmbedding,
    TfIdf,
    has_content,
    read_pixels,
    term_counter,
    unit_rows,
)
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.progress import Progress, silent

PRECEDENCE = (("embeddings",), ("features", "images"), ("texts",))
"""The first kind that the items have in each group is read. A model that takes one input takes the earliest."""
THUMBNAIL_SIDE = 16
NETWORK_SIDE = 64
"""Larger images are scaled down to these: for a linear model, and for a network without a backbone."""
NETWORK_TERMS = 8_192

T = TypeVar("T")
_RECENT: LRUCache[Hashable, dict[Hashable, Any]] = LRUCache(4)
"""What was fitted on the content that was used last, by its digest."""
_RECENT_LOCK = Lock()


@dataclass(frozen=True, eq=False)
class Content:
    """An encoder, and the raw values of the items that it was fitted on."""

    encoder: Encoder
    values: Matrix
    notes: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        return "embeddings" if self.encoder.backbone else self.encoder.kind

    @cached_property
    def matrix(self) -> Matrix:
        """The items' vectors: a float32 row each, of length about 1."""
        return self.encoder.standardised(self.values)


def content_kinds(data: Dataset) -> list[str]:
    """The kinds of content that the items have, in order of precedence."""
    return [kind for group in PRECEDENCE for kind in group if has_content(data, kind)]


def all_content(data: Dataset, progress: Progress = silent) -> list[Content]:
    """The embeddings, the features and the texts, as far as they tell the items apart.

    Thumbnails stand in for images that have neither features nor embeddings.
    """
    embedded = data.embeddings is not None and data.embeddings.kind == "images"
    groups = (tuple(kind for kind in group if not (embedded and kind == "images")) for group in PRECEDENCE)
    return [found for group in groups if (found := _first(data, group, progress))]


def first_content(data: Dataset) -> Content | None:
    """The first of ``all_content``, without fitting the others.

    >>> first_content(Dataset.from_arrays([[0], [1], [1]], texts=["buy now", "buy it", "thanks"])).kind
    'texts'
    """
    return _first(data, tuple(content_kinds(data)), silent)


def network_content(data: Dataset, kind: str, backbone: str | None, device: str, progress: Progress) -> Content:
    """One kind of content as a network reads it: with larger images and fewer terms than a linear model."""
    if backbone is not None:
        side = affordable_side(backbone, len(data), device)
        features, unreadable = image_features(data, backbone, side, device, progress)
        encoder = ImageEmbedding(backbone=backbone, side=side, **_moments(features))
        return Content(encoder, features, unreadable_notes(data, unreadable))
    if kind == "images":
        return _images(data, progress)
    if (content := _shared(data, kind, progress)) is None:
        raise InputError("No word occurs in two of the items' texts, so there is nothing to learn from.")
    return _commonest_terms(content) if kind == "texts" else content


def _first(data: Dataset, kinds: tuple[str, ...], progress: Progress) -> Content | None:
    fitted = (_shared(data, kind, progress) for kind in kinds if has_content(data, kind))
    return next((content for content in fitted if content and content.encoder.length), None)


def _shared(data: Dataset, kind: str, progress: Progress) -> Content | None:
    fit = {"embeddings": _embeddings, "features": _features, "images": _thumbnails, "texts": _tf_idf}[kind]
    if kind == "images":  # Their files may change under the same names.
        return data.memo(("content", kind), lambda: fit(data, progress))
    return content_memo(data, kind, "content", lambda: fit(data, progress))


def content_memo(data: Dataset, kind: str, name: Hashable, compute: Callable[[], T]) -> T:
    """Compute once for all datasets with the same content of a kind, whatever their sources, and however loaded."""

    def recent() -> dict[Hashable, Any]:
        key = kind, data.digest_of(kind)
        with _RECENT_LOCK:
            return _RECENT.setdefault(key, {})

    memo = data.memo(("content", kind), recent)
    if name not in memo:
        memo[name] = compute()
    return memo[name]


def _embeddings(data: Dataset, progress: Progress) -> Content:
    held = data.embeddings
    assert held is not None
    encoder = ImageEmbedding if held.kind == "images" else TextEmbedding
    return Content(encoder(backbone=held.model, side=held.side, **_moments(held.vectors)), held.vectors)


def _features(data: Dataset, progress: Progress) -> Content:
    assert data.features is not None
    return Content(Features(names=data.feature_names, **_moments(data.features)), data.features)


def _thumbnails(data: Dataset, progress: Progress) -> Content:
    """Each pixel is centred. They share a unit, so they keep their relative spreads."""
    channels, *sides = _image_shape(data)
    side = min(THUMBNAIL_SIDE, *sides)
    pixels, _ = read_pixels(data, (channels, side, side), progress)
    return Content(Pixels(**_moments(pixels, spread_over=(0, 1, 2, 3))), pixels)


def _images(data: Dataset, progress: Progress) -> Content:
    """Standardised per channel, so that a convolution sees all places alike."""
    channels, height, width = _image_shape(data)
    if max(height, width) > NETWORK_SIDE:
        height = width = min(height, width, NETWORK_SIDE)
    pixels, unreadable = read_pixels(data, (channels, height, width), progress)
    moments = _moments(pixels[:: 1 + len(data) // 2000], centre_over=(0, 2, 3), spread_over=(0, 2, 3))
    return Content(Pixels(**moments), pixels, unreadable_notes(data, unreadable))


def _image_shape(data: Dataset) -> tuple[int, int, int]:
    if data.images is None:
        return 3, NETWORK_SIDE, NETWORK_SIDE
    return 1 if data.images.ndim == 3 else 3, data.images.shape[1], data.images.shape[2]


def _moments(
    values: np.ndarray, centre_over: tuple[int, ...] = (0,), spread_over: tuple[int, ...] = (0,)
) -> dict[str, Any]:
    """The fields of an encoder that standardises these values. What never varies is only centred."""
    centre = values.mean(centre_over, np.float64, keepdims=True)
    blocks = np.array_split(values, 1 + values.size // 2**22)
    squares = np.sum([np.square(block - centre).sum(axis=0, keepdims=True) for block in blocks], axis=0) / len(values)
    spread = np.sqrt(squares.mean(spread_over, keepdims=True)).astype(np.float32)
    scale = np.where(spread > 0, spread, np.float32(1))
    length = float(np.sqrt((squares / np.square(scale, dtype=float)).sum()))
    return {"shape": values.shape[1:], "centre": centre, "scale": scale, "length": length}


def _tf_idf(data: Dataset, progress: Progress) -> Content | None:
    """Of the words and pairs of words that occur in at least two items."""
    counter = term_counter(min_df=2)
    try:
        counts = sp.csr_array(counter.fit_transform(data.texts))
    except ValueError:  # No term occurs twice.
        return None
    idf = 1 + np.log((1 + len(data)) / (1 + np.bincount(counts.indices)), dtype=np.float32)
    encoder = _with_terms(tuple(counter.get_feature_names_out()), idf)
    return Content(encoder, encoder.weighted(counts))


def _commonest_terms(content: Content) -> Content:
    every = content.encoder
    assert isinstance(every, TfIdf)
    kept = np.sort(np.argsort(every.idf, kind="stable")[:NETWORK_TERMS])
    encoder = _with_terms(tuple(every.vocabulary[column] for column in kept), every.idf[kept])
    return Content(encoder, unit_rows(content.values[:, kept]))


def _with_terms(vocabulary: tuple[str, ...], idf: np.ndarray) -> TfIdf:
    return TfIdf(shape=idf.shape, centre=np.zeros(1), scale=np.ones(1), vocabulary=vocabulary, idf=idf)
