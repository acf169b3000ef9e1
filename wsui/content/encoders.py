"""Encoders: each turns one kind of content into numbers. They hold only arrays and plain values, so models save them.

A new kind of input is a subclass with ``values``, and a line in ``fitting.py`` that fits it.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd
import scipy.sparse as sp

from wsui.content.embeddings import BACKBONES, image_features, unreadable_notes
from wsui.content.text_embeddings import CHARACTERS_READ, text_vectors
from wsui.data.dataset import Dataset
from wsui.errors import InputError, listed
from wsui.progress import Progress, silent

Matrix: TypeAlias = np.ndarray | sp.csr_array

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+|[^\w\s]")
"""A word, a punctuation mark, or one character of the scripts that are written without spaces."""
_UNSPACED_ALPHABETS = re.compile(r"(?=([\u0e00-\u0eff\u0f00-\u109f\u1780-\u17ff]{3}))")
"""Every run of three letters in Thai, Lao, Tibetan, Burmese and Khmer, where one letter alone says too little."""
_DIGITS = str.maketrans("123456789", "000000000")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Encoder(ABC):
    """Gives each item raw values of ``shape``. Models read them standardised, as (values - centre) / scale."""

    kind: ClassVar[str]
    """What it reads: "features", "images" or "texts"."""
    shape: tuple[int, ...]
    centre: np.ndarray
    scale: np.ndarray
    length: float = 1.0
    """The typical length of an item's standardised values; 0 if all the items were alike."""
    backbone: str | None = None
    """The pretrained network that the content passes through, if any."""
    side: int = 0
    """The size in pixels at which that network reads images."""

    @abstractmethod
    def _values(self, data: Dataset, device: str, progress: Progress) -> Matrix: ...

    def values(self, data: Dataset, device: str = "auto", progress: Progress = silent) -> Matrix:
        """The raw values of any items. A network standardises them batch by batch, so that pixels stay bytes."""
        if not has_content(data, self.kind):
            raise InputError(f"This model reads {self.kind}. Give the new items as a Dataset with {self.kind}.")
        return self._values(data, device, progress)

    def vectors(self, data: Dataset) -> Matrix:
        """A float32 row per item, of length about 1, for a linear model."""
        return self.standardised(self.values(data))

    def standardised(self, values: Matrix) -> Matrix:
        """Raw values as ``vectors``."""
        rows = np.subtract(values, self.centre, out=np.empty(values.shape, np.float32), casting="same_kind")
        rows *= (1 / (self.scale * self.length)).astype(np.float32)
        return rows.reshape(len(rows), -1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Features(Encoder):
    """The items' own features, matched by name where both sides have names."""

    kind = "features"
    names: tuple[str, ...]

    def _values(self, data: Dataset, device: str, progress: Progress) -> np.ndarray:
        assert data.features is not None
        if self.names != data.feature_names and _are_named(self.names) and _are_named(data.feature_names):
            if missing := sorted(set(self.names) - set(data.feature_names)):
                raise InputError(f"The items lack the features {listed(missing)}, which this model reads.")
            return data.features[:, pd.Index(data.feature_names).get_indexer(list(self.names))]
        if data.features.shape[1:] != self.shape:
            raise InputError(f"This model reads {self.shape[0]:,} features, not {data.features.shape[1]:,}.")
        return data.features


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pixels(Encoder):
    """Images as channels x height x width bytes."""

    kind = "images"

    def _values(self, data: Dataset, device: str, progress: Progress) -> np.ndarray:
        pixels, unreadable = read_pixels(data, self.shape, progress)
        unreadable_notes(data, unreadable)
        return pixels


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Embedding(Encoder):
    """The vectors of a frozen backbone, whose weights are named, not held. Items that lack them are embedded."""

    @abstractmethod
    def _computed(self, data: Dataset, backbone: str, device: str, progress: Progress) -> np.ndarray: ...

    def _values(self, data: Dataset, device: str, progress: Progress) -> np.ndarray:
        if (held := data.embeddings) is not None and (held.model, held.side) == (self.backbone, self.side):
            vectors = held.vectors
        else:
            vectors = self._computed(data, str(self.backbone), device, progress)
        if vectors.shape[1:] != self.shape:
            raise InputError(f"The model {self.backbone} has changed since the fit. Embed the items and fit again.")
        return vectors


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ImageEmbedding(Embedding):
    kind = "images"

    def __post_init__(self) -> None:
        if self.backbone not in BACKBONES or self.side not in BACKBONES[self.backbone].sides:
            raise ValueError(f"There is no backbone {self.backbone} at {self.side} px.")

    def _computed(self, data: Dataset, backbone: str, device: str, progress: Progress) -> np.ndarray:
        return image_features(data, backbone, self.side, device, progress)[0]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TextEmbedding(Embedding):
    kind = "texts"

    def _computed(self, data: Dataset, backbone: str, device: str, progress: Progress) -> np.ndarray:
        assert data.texts is not None
        return text_vectors(data.texts.tolist(), backbone, device, progress)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TfIdf(Encoder):
    """Texts as sparse rows of length 1, with a column per term. These need no standardising."""

    kind = "texts"
    vocabulary: tuple[str, ...]
    idf: np.ndarray

    @cached_property
    def _counter(self) -> Any:
        return term_counter(vocabulary=self.vocabulary)

    def _values(self, data: Dataset, device: str, progress: Progress) -> sp.csr_array:
        return self.weighted(sp.csr_array(self._counter.transform(data.texts)))

    def weighted(self, counts: sp.csr_array) -> sp.csr_array:
        """Turn counts of the terms into TF-IDF, in place."""
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return unit_rows(counts)

    def standardised(self, values: Matrix) -> Matrix:
        return values


def has_content(data: Dataset, kind: str) -> bool:
    """Whether the items have "embeddings", "features", "images" or "texts"."""
    return data.has_images if kind == "images" else getattr(data, kind) is not None


def read_pixels(data: Dataset, shape: tuple[int, ...], progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Items x channels x height x width bytes, and the items whose image was unreadable."""
    from wsui.data.images import load_images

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
    return np.broadcast_to(pixels, (len(data), *shape)), unreadable


def terms(text: str) -> list[str]:
    """Tokens and pairs of neighbours, with the start marked and all digits alike; and runs of unspaced letters.

    >>> terms("Win $25")
    ['win', '$', '00', ' win', 'win $', '$ 00']
    """
    text = text[:CHARACTERS_READ].lower().translate(_DIGITS)
    tokens = _TOKEN.findall(text)
    runs = [] if text.isascii() else [f"~{run}" for run in _UNSPACED_ALPHABETS.findall(text)]
    return tokens + list(map(" ".join, zip(["", *tokens], tokens, strict=False))) + runs


def term_counter(**settings: Any) -> Any:
    """A ``CountVectorizer`` of ``terms``."""
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer=terms, dtype=np.float32, **settings)


def dense(matrix: Matrix) -> np.ndarray:
    """The matrix as an array, which is no copy if it is one already."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def unit_rows(matrix: sp.csr_array) -> sp.csr_array:
    """Scale each row to length 1, in place."""
    from sklearn.preprocessing import normalize

    return sp.csr_array(normalize(matrix, copy=False))


def _are_named(names: tuple[str, ...]) -> bool:
    """Whether features have names of their own, and not only the numbers that ``from_arrays`` gives them."""
    return any(name != f"feature {number}" for number, name in enumerate(names))
