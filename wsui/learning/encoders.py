"""How images, features and text become a network's input. An encoder is fitted once and saved with the model."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.analysis.content import terms
from wsui.data.dataset import Dataset
from wsui.data.images import load_images
from wsui.errors import InputError, listed
from wsui.learning.backbones import affordable_side
from wsui.learning.embedding import image_features, unreadable_notes
from wsui.learning.options import input_kind
from wsui.progress import Progress, silent

Values: TypeAlias = np.ndarray | sp.csr_array
LARGEST_SIDE = 64
"""Larger images are scaled down to this, unless a backbone reads them."""
TERMS = 8192
SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Encoder:
    """Gives each item values of ``shape``. The network reads (values - centre) / scale."""

    kind: str
    shape: tuple[int, ...]
    centre: np.ndarray
    scale: np.ndarray
    names: tuple[str, ...] = ()
    """The features' names, or the terms."""
    backbone: str | None = None
    side: int = 0
    """The size at which the backbone reads images."""

    def dataset(self, items: Any) -> Dataset:
        """New items as a Dataset, whether they came as one or as images, a table or strings."""
        if isinstance(items, Dataset):
            return items
        if self.kind == "features" and isinstance(items, pd.DataFrame):
            items = items.rename(columns=str)
            items = items[list(self.names)] if set(self.names) <= set(items.columns) else items
        are_paths = (
            self.kind == "images" and isinstance(items, list | tuple) and all(isinstance(i, str | Path) for i in items)
        )
        content: dict[str, Any] = {"image_paths" if are_paths else self.kind: items}
        data = Dataset.from_arrays(None, **content)
        if are_paths and len(unreadable := load_images(data, 1)[1]):  # Or a mistyped name would get a label.
            raise InputError(f"These images cannot be read: {listed(Path(items[at]).name for at in unreadable)}.")
        return data

    def encode(self, data: Dataset, device: str, progress: Progress = silent) -> Values:
        """The values of other items."""
        if not (data.has_images if self.kind == "images" else getattr(data, self.kind) is not None):
            raise InputError(f"This model reads {self.kind}, and the items have none.")
        if self.backbone is not None:
            return image_features(data, self.backbone, self.side, device, progress)[0]
        if self.kind == "images":
            return _pixels(data, self.shape, progress)[0]
        return _term_weights(data, self.names) if self.kind == "texts" else self._columns(data)

    def _columns(self, data: Dataset) -> np.ndarray:
        assert data.features is not None
        if _are_given(self.names) and _are_given(data.feature_names):
            if missing := sorted(set(self.names) - set(data.feature_names)):
                raise InputError(f"The items lack the features {listed(missing)}, which this model reads.")
            return data.features[:, pd.Index(data.feature_names).get_indexer(list(self.names))]
        if data.features.shape[1:] != self.shape:
            raise InputError(f"This model reads {self.shape[0]:,} features, not {data.features.shape[1]:,}.")
        return data.features


def _are_given(names: tuple[str, ...]) -> bool:
    """Whether features have names of their own, and not only the numbers that ``from_arrays`` gives them."""
    return any(name != f"feature {number}" for number, name in enumerate(names))


def fit_encoder(
    data: Dataset, model: str, backbone: str | None, device: str, progress: Progress
) -> tuple[Encoder, Values, tuple[str, ...]]:
    """An encoder for these items, their values, and notes for the user."""
    kind = input_kind(data, model, backbone)
    if backbone is not None:
        side = affordable_side(backbone, len(data), device)
        features, unreadable = image_features(data, backbone, side, device, progress)
        encoder = Encoder("images", features.shape[1:], *_moments(features, 0), backbone=backbone, side=side)
        return encoder, features, unreadable_notes(data, unreadable)
    if kind == "images":
        shape = _image_shape(data)
        pixels, notes = _pixels(data, shape, progress)
        return Encoder("images", shape, *_moments(pixels[:: 1 + len(data) // 2000], (0, 2, 3))), pixels, notes
    if kind == "texts":
        return *_fit_terms(data), ()
    assert data.features is not None
    encoder = Encoder("features", data.features.shape[1:], *_moments(data.features, 0), names=data.feature_names)
    return encoder, data.features, ()


def _moments(values: np.ndarray, axis: int | tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    centre = values.mean(axis, np.float64, keepdims=True).astype(np.float32)
    spread = np.sqrt(np.square(values - centre, dtype=np.float64).mean(axis, keepdims=True)).astype(np.float32)
    return centre, np.where(spread > 0, spread, np.float32(1))


def _image_shape(data: Dataset) -> tuple[int, int, int]:
    if data.images is None:
        return 3, LARGEST_SIDE, LARGEST_SIDE
    height, width = data.images.shape[1:3]
    if max(height, width) > LARGEST_SIDE:
        height = width = min(height, width, LARGEST_SIDE)
    return 1 if data.images.ndim == 3 else 3, height, width


def _pixels(data: Dataset, shape: tuple[int, ...], progress: Progress) -> tuple[np.ndarray, tuple[str, ...]]:
    """Items x channels x height x width bytes."""
    channels, height, width = shape
    if data.images is not None and data.images.shape[1:3] == (height, width):
        pixels, unreadable = data.images, np.empty(0, np.intp)
    elif height == width:
        pixels, unreadable = load_images(data, height, progress=progress)
    else:
        raise InputError(f"This model reads arrays of images {height} pixels high and {width} wide.")
    pixels = pixels.reshape(len(data), height, width, -1).transpose(0, 3, 1, 2)
    if pixels.shape[1] > channels:
        pixels = pixels.mean(axis=1, dtype=np.float32, keepdims=True).round().astype(np.uint8)
    return np.broadcast_to(pixels, (len(data), *shape)), unreadable_notes(data, unreadable)


def _counter(**settings: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer=terms, dtype=np.float32, **settings)


def _term_weights(data: Dataset, vocabulary: tuple[str, ...]) -> sp.csr_array:
    from sklearn.preprocessing import normalize

    return sp.csr_array(normalize(_counter(vocabulary=vocabulary).transform(data.texts).log1p()))


def _fit_terms(data: Dataset) -> tuple[Encoder, sp.csr_array]:
    """TF-IDF of the most common words and pairs of words, scaled so that a typical row has length 1."""
    assert data.texts is not None
    try:
        names = tuple(_counter(max_features=TERMS).fit(data.texts[:: 1 + len(data) // SAMPLE]).get_feature_names_out())
    except ValueError as error:
        raise InputError("The items' texts are all empty, so there is nothing to learn from.") from error
    values = _term_weights(data, names)
    rarity = 1 + np.log((1 + len(data)) / (1 + np.bincount(values.indices, minlength=len(names))))
    scale = (np.sqrt((values.power(2) @ rarity**2).mean()) / rarity).astype(np.float32)[None]
    return Encoder("texts", (len(names),), np.zeros_like(scale), scale, names=names), values
