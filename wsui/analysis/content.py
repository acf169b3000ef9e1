"""The items' text, features or pixels as one matrix that a linear model can use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from wsui.data.dataset import Dataset
from wsui.errors import InputError

Matrix = np.ndarray | sp.csr_array


@dataclass(frozen=True, eq=False)
class Content:
    """``matrix`` has a float32 row per item, of length about 1. ``transform`` gives the same for other items."""

    kind: str
    matrix: Matrix
    transform: Callable[[Dataset], Matrix]


def content_matrix(data: Dataset) -> Content | None:
    """Standardised features, else TF-IDF of the text, else pixels; None where the items have no content."""
    return data.memo("content", lambda: _content(data))


def _content(data: Dataset) -> Content | None:
    if data.features is not None:
        mean, spread = data.features.mean(axis=0), data.features.std(axis=0)
        scale = np.where(spread > 0, spread, 1) * np.sqrt(len(spread))

        def standardised(items: Dataset) -> np.ndarray:
            if items.features is None:
                raise InputError("The model uses features, and the new items have none.")
            return ((items.features - mean) / scale).astype(np.float32)

        return Content("features", standardised(data), standardised)
    if data.texts is not None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        words = TfidfVectorizer(
            ngram_range=(1, 2), sublinear_tf=True, dtype=np.float32, token_pattern=r"\w+|[^\w\s]|^$"
        )
        matrix = sp.csr_array(words.fit_transform(data.texts))
        return Content("text", matrix, lambda items: sp.csr_array(words.transform(items.texts)))
    return None
