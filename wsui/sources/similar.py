"""A rule made from one example: it votes on the items that are about as close to it as its nearest neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wsui.content.embeddings import image_features
from wsui.content.encoders import read_pixels
from wsui.content.text_embeddings import text_vectors
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted, listed, unknown
from wsui.progress import Progress, silent
from wsui.sources.conditions import WORD_COUNT, column_of, texts_of
from wsui.sources.definition import Definition
from wsui.sources.patterns import Words, words_in
from wsui.sources.rule import class_number

_MOST_WORDS = 30
_SIDE = 8
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Similar(Definition):
    """Votes for one class on the items like an example: by embeddings, or else by words, features or pixels.

    New items get its vote if they are as close to the example as those were. The further fields hold what that takes,
    and are filled in when the source is added.

    Parameters
    ----------
    name
        The name of the source.
    label
        The class to vote for.
    example
        The id of an item.
    count
        How many items to vote on, the example included.

    Examples
    --------
    >>> from wsui import add_sources
    >>> data = Dataset.from_arrays(None, classes=["small", "large"], features=[1, 2, 8, 9], ids=list("abcd"))
    >>> add_sources(data, [Similar("like d", "large", example="d", count=2)]).votes.dense().ravel().tolist()
    [-1, -1, 1, 1]
    """

    kind = "similar"
    name: str
    label: str
    example: str
    count: int = 30
    by: str = ""
    """Either "texts" or "images", for their embeddings by ``model`` at ``side``; or "words", "features" or "pixels"."""
    model: str = ""
    side: int = 0
    names: Sequence[str] = ()
    """The example's words, or the features."""
    point: Sequence[float] = ()
    """The example's embedding, features or pixels, or its length in words."""
    weights: Sequence[float] = ()
    least: float = 0.0

    def __post_init__(self) -> None:
        if not (isinstance(self.count, int | np.integer) and self.count > 0):
            raise InputError(f"count is a number of items, and cannot be {self.count!r}.")
        size = len(self.point)
        sizes = {"": 0, "texts": size, "images": size, "words": 1, "features": len(self.names), "pixels": _SIDE**2}
        if sizes.get(self.by) != size or len(self.names) != len(self.weights):
            raise InputError("Give Similar only a name, a label, an example and a count.")
        kinds = {"label": str, "example": str, "count": int, "model": str, "side": int, "least": float}
        for field, kind in kinds.items():
            object.__setattr__(self, field, kind(getattr(self, field)))
        for field, kind in {"names": str, "point": float, "weights": float}.items():
            object.__setattr__(self, field, tuple(map(kind, getattr(self, field))))

    @property
    def summary(self) -> str:
        measure = "embeddings" if self.model else self.by
        return f"like item {self.example} by {measure}: its nearest {counted(self.count, 'item')}"

    @property
    def pretrained(self) -> str | None:
        return self.model or None

    def prepared(self, data: Dataset, progress: Progress = silent) -> Self:
        made = replace(self, label=data.classes[class_number(self.label, data)])
        if made.by:
            return made
        if self.example not in data.ids:
            raise unknown("item", self.example, data.ids[:2_000])
        made = made._around(data, int(data.ids.get_indexer([self.example])[0]))
        closeness = made.closeness(data)
        least = float(np.sort(closeness)[-min(self.count, len(data))])
        return replace(made, least=least - _ROUNDING * abs(least))

    def vote(self, data: Dataset, progress: Progress = silent) -> np.ndarray:
        return np.where(self.matches(data), class_number(self.label, data), -1)

    def matches(self, data: Dataset) -> np.ndarray:
        """Per item, whether the source votes on it. One that shares no word with the example is never like it."""
        closeness = self.closeness(data)
        return (closeness >= self.least) & ((closeness > 0) | (self.by != "words"))

    def closeness(self, data: Dataset) -> np.ndarray:
        """Per item; higher is more like the example."""
        latest: dict[tuple, np.ndarray] = data.memo("closeness", dict)
        key = self.by, self.model, self.names, self.point, self.weights
        if (found := latest.get(key)) is None:
            measures = {"words": self._shared_words, "features": self._nearness, "pixels": self._likeness}
            latest.clear()
            found = latest[key] = measures.get(self.by, self._cosine)(data)
        return found

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the example's rarer words stand in a text, if it is compared by words."""
        if self.by != "words":
            return []
        rarer = [name for name, weight in zip(self.names, self.weights, strict=True) if weight >= max(self.weights) / 5]
        return Words(tuple(rarer)).spans(text)

    def _around(self, data: Dataset, item: int) -> Self:
        if (held := data.embeddings) is not None:
            return replace(self, by=held.kind, model=held.model, side=held.side, point=held.vectors[item].tolist())
        if data.texts is not None:
            words = list(dict.fromkeys(words_in(data.texts[item])))[:_MOST_WORDS]
            found = {word: int(Words((word,)).found_in(texts_of(data)).sum()) for word in words}
            rarity = {word: np.log((len(data) + 1) / count) ** 2 for word, count in found.items() if count > 1}
            if not rarity:
                raise InputError(f"Item {listed([self.example])} shares no word with another item.")
            length = max(column_of(data, WORD_COUNT).iloc[item], 1)
            return replace(self, by="words", names=list(rarity), weights=list(rarity.values()), point=[length])
        if data.features is None and data.images is not None:
            return replace(self, by="pixels", point=_thumbnails(data)[item].tolist())
        if data.features is None:
            raise InputError("These items have no text or features to compare. Compute their embeddings first.")
        spread = data.features.var(axis=0, dtype=float)
        weights = (1 / np.where(spread > 0, spread, np.inf)).tolist()
        return replace(
            self, by="features", names=data.feature_names, weights=weights, point=data.features[item].tolist()
        )

    def _shared_words(self, data: Dataset) -> np.ndarray:
        """The weight of the example's words that an item has, less for a longer item, which has more by chance."""
        texts, lengths = texts_of(data), column_of(data, WORD_COUNT).to_numpy()
        shared = sum(
            weight * Words((word,)).found_in(texts) for word, weight in zip(self.names, self.weights, strict=True)
        )
        return shared / np.sqrt(np.maximum(lengths, self.point[0]))

    def _nearness(self, data: Dataset) -> np.ndarray:
        """Minus the squared distance in standardised features."""
        distance = np.zeros(len(data))
        for name, value, weight in zip(self.names, self.point, self.weights, strict=True):
            distance += weight * np.square(column_of(data, name).to_numpy(float) - value)
        return -distance

    def _likeness(self, data: Dataset) -> np.ndarray:
        return -np.square(_thumbnails(data) - np.array(self.point, np.float32)).sum(axis=1)

    def _cosine(self, data: Dataset) -> np.ndarray:
        held = data.embeddings
        if held is not None and (held.kind, held.model, held.side) == (self.by, self.model, self.side):
            vectors = held.vectors
        elif self.by == "texts" and data.texts is not None:
            vectors = text_vectors(data.texts.tolist(), self.model)
        elif self.by == "images" and data.has_images:
            vectors = image_features(data, self.model, self.side, "auto", silent)[0]
        else:
            raise InputError(f"The source {listed([self.name])} compares {self.by}, and these items have none.")
        point = np.array(self.point, np.float32)
        if point.shape != vectors.shape[1:]:
            raise InputError(f"The source {listed([self.name])} was made with other embeddings.")
        return vectors @ point / np.maximum(np.linalg.norm(vectors, axis=1) * np.linalg.norm(point), 1e-12)


def _thumbnails(data: Dataset) -> np.ndarray:
    if not data.has_images:
        raise InputError("A source compares images, and these items have none.")
    return read_pixels(data, (1, _SIDE, _SIDE), silent)[0].reshape(len(data), -1)
