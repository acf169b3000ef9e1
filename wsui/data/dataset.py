"""The one type that holds items, votes and every kind of label."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from wsui.data import validation
from wsui.data.provenance import Annotation, Origin
from wsui.data.votes import Votes
from wsui.errors import InputError, unknown

T = TypeVar("T")

CONTENT = ("features", "texts", "images", "image_paths")
PER_ITEM = ("ids", "gold", "origin", "truth", "complementary", "bags", *CONTENT)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Items with their votes and labels. Immutable; build one with ``from_arrays`` or ``wsui.load``.

    >>> data = Dataset.from_arrays([[0, 1], [1, -1], [0, 0]], [0, -1, -1], classes=["ham", "spam"])
    >>> data
    Dataset(3 items, 2 sources, 2 classes, 1 gold)
    """

    ids: pd.Index
    sources: tuple[str, ...]
    classes: tuple[str, ...]
    votes: Votes
    gold: np.ndarray
    """A class number per item, or -1."""
    origin: np.ndarray
    """An ``Origin`` per item."""
    annotation: Annotation = field(default_factory=Annotation)
    truth: np.ndarray | None = None
    """Hidden truth, for scoring only: a class number per item, or -1."""
    features: np.ndarray | None = None
    feature_names: tuple[str, ...] = ()
    texts: np.ndarray | None = None
    images: np.ndarray | None = None
    image_paths: np.ndarray | None = None
    complementary: np.ndarray | None = None
    """Items x classes: True where the item is known not to be of the class."""
    bags: np.ndarray | None = None
    """A row of ``proportions`` per item, or -1."""
    proportions: np.ndarray | None = None
    name: str = "dataset"
    notes: tuple[str, ...] = ()
    """Plain sentences on what the data is and how it was read."""
    left_out: int = 0
    """How many sources were dropped while there was gold to judge them by. Certificates pay for that choice."""
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def from_arrays(
        cls,
        votes: Any,
        gold: ArrayLike | None = None,
        *,
        classes: Sequence[object] | None = None,
        sources: Sequence[object] | None = None,
        ids: ArrayLike | None = None,
        truth: ArrayLike | None = None,
        features: ArrayLike | None = None,
        feature_names: Sequence[object] | None = None,
        texts: ArrayLike | None = None,
        images: ArrayLike | None = None,
        image_paths: ArrayLike | None = None,
        complementary: ArrayLike | None = None,
        bags: ArrayLike | None = None,
        proportions: ArrayLike | None = None,
        name: str = "dataset",
        notes: Sequence[str] = (),
    ) -> Dataset:
        """Check arrays of class numbers, where -1 is "abstains" or "unknown", and hold them.

        ``votes`` is items x sources, a scipy sparse array of class + 1, items x sources x classes probabilities,
        or None. ``complementary`` is a class or -1 per item, several such columns, or an items x classes mask of
        booleans. ``proportions`` has a row of counts, shares or percentages for each bag number in ``bags``.
        """
        if isinstance(votes, pd.DataFrame) and sources is None:
            sources = list(votes.columns)
        if isinstance(features, pd.DataFrame) and feature_names is None:
            feature_names = list(features.columns)
        cast = validation.votes(votes)
        arrays = {
            "gold": validation.labels(gold, "gold"),
            "truth": validation.labels(truth, "truth"),
            "features": validation.features(features),
            "texts": validation.strings(texts, "texts"),
            "images": validation.images(images),
            "image_paths": validation.strings(image_paths, "image_paths"),
            "complementary": validation.complementary(complementary),
            "bags": validation.labels(bags, "bags"),
        }
        item_ids = validation.ids(ids)
        n_items = validation.item_count({"votes": cast, "ids": item_ids, **arrays})
        shares = validation.proportions(proportions, arrays["bags"])
        class_names = validation.classes(classes, cast, arrays, shares)
        held = validation.hold_votes(cast, n_items, len(class_names))
        known = arrays["gold"] if arrays["gold"] is not None else np.full(n_items, -1, np.int32)
        width = 0 if arrays["features"] is None else arrays["features"].shape[1]
        return cls(
            ids=pd.Index(pa.array(np.arange(n_items)).cast(pa.string()), dtype="str") if item_ids is None else item_ids,
            sources=validation.names(sources, held.shape[1], "sources", "source "),
            classes=class_names,
            votes=held,
            gold=known,
            origin=_imported(known),
            truth=arrays["truth"],
            feature_names=validation.names(feature_names, width, "feature_names", "feature "),
            features=arrays["features"],
            texts=arrays["texts"],
            images=arrays["images"],
            image_paths=arrays["image_paths"],
            complementary=validation.complementary_mask(arrays["complementary"], len(class_names)),
            bags=arrays["bags"],
            proportions=shares,
            name=name,
            notes=tuple(notes),
        )

    def __len__(self) -> int:
        return len(self.gold)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} items, {len(self.sources):,} sources, {len(self.classes):,} classes"
        return f"Dataset({sizes}, {len(self.gold_items):,} gold)"

    @cached_property
    def gold_items(self) -> np.ndarray:
        """Positions of the items with gold."""
        return np.flatnonzero(self.gold >= 0)

    @property
    def has_images(self) -> bool:
        """Whether the items have images, as pixels or as files."""
        return self.images is not None or self.image_paths is not None

    def source_numbers(self, names: Sequence[str]) -> tuple[int, ...]:
        """Positions of the named sources."""
        position = self.memo("source positions", lambda: {name: j for j, name in enumerate(self.sources)})
        for name in names:
            if name not in position:
                raise unknown("source", name, self.sources)
        return tuple(position[name] for name in names)

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once for all datasets that differ only in gold and truth. ``compute`` must read neither."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    def with_gold(
        self, gold: np.ndarray, origin: np.ndarray | None = None, annotation: Annotation | None = None
    ) -> Dataset:
        """The same items with other gold, which is taken as imported unless ``origin`` says otherwise."""
        origin = _imported(gold) if origin is None else np.where(gold >= 0, origin, Origin.NONE).astype(np.int8)
        return self._relabeled(gold=gold, origin=origin, annotation=annotation or Annotation())

    def keep_gold(self, items: np.ndarray) -> Dataset:
        """The same items with only the gold of ``items``, as a fold or a budget needs."""
        gold = np.full_like(self.gold, -1)
        gold[items] = self.gold[items]
        return self.with_gold(gold, self.origin)

    def reveal(self, budget: int, seed: int = 0) -> Dataset:
        """Replace the gold by ``budget`` random hidden labels. A larger budget includes a smaller one."""
        if self.truth is None:
            raise InputError("This dataset has no hidden truth to reveal as gold.")
        known = np.flatnonzero(self.truth >= 0)
        if not 0 <= budget <= len(known):
            raise InputError(f"The gold budget must be between 0 and {len(known):,}, not {budget:,}.")
        shown = np.random.default_rng(seed).permutation(known)[:budget]
        gold = np.full_like(self.gold, -1)
        gold[shown] = self.truth[shown]
        return self.with_gold(gold)

    def for_fit(self) -> Dataset:
        """All that a fit may see: no hidden truth, and no answer of an open audit."""
        gold = self.gold.copy()
        for audit in self.annotation.audits:
            if audit.open:
                gold[audit.draws[self.origin[audit.draws] == Origin.AUDIT]] = -1
        return self._relabeled(gold=gold, origin=np.where(gold >= 0, self.origin, 0).astype(np.int8), truth=None)

    def take(self, items: np.ndarray) -> Dataset:
        """Some of the items. Gold added by hand no longer certifies, as its record covers the whole dataset."""
        parts: dict[str, Any] = {name: part[items] for name in PER_ITEM if (part := getattr(self, name)) is not None}
        return replace(self, votes=self.votes.take(items), annotation=Annotation(), **parts)

    def take_sources(self, names: Sequence[str]) -> Dataset:
        """The same items with only the named sources, in that order."""
        votes = self.votes.take(sources=self.source_numbers(names))
        left_out = self.left_out + (len(self.sources) - len(names) if len(self.gold_items) else 0)
        return replace(self, sources=validation.names(names, len(names), "sources", ""), votes=votes, left_out=left_out)

    def aligned(self, sources: Sequence[str], classes: Sequence[str]) -> Dataset:
        """These items, unlabeled, in the terms of another dataset. Sources that are missing here abstain."""
        class_of = pd.Index(classes).get_indexer(self.classes)
        if len(strange := np.intersect1d(np.flatnonzero(class_of < 0), self.votes.matrix.data - 1)):
            raise unknown("class", self.classes[strange[0]], classes)
        votes = self.votes.renumbered(pd.Index(sources).get_indexer(self.sources), class_of, len(sources), len(classes))
        none = np.full_like(self.gold, -1)
        content: dict[str, Any] = {name: getattr(self, name) for name in (*CONTENT, "feature_names")}
        return Dataset(self.ids, tuple(sources), tuple(classes), votes, none, _imported(none), **content)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever something that a fit or a certificate reads has changed."""
        record = self.annotation
        audits = [part for audit in record.audits for part in (audit.labels, audit.draws, audit.planned, audit.open)]
        content = self.memo("fingerprint", self._content_fingerprint)
        return _digest(content, self.left_out, self.gold, self.origin, record.draws, record.superseded, *audits)

    def _content_fingerprint(self) -> str:
        matrix = self.votes.matrix
        votes = (matrix.shape, matrix.data, matrix.indices, matrix.indptr, self.votes.soft)
        weak = (self.complementary, self.bags, self.proportions)
        return _digest(self.sources, self.classes, *votes, *weak, *(getattr(self, name) for name in CONTENT))

    def _relabeled(self, **labels: Any) -> Dataset:
        other = replace(self, **labels)
        object.__setattr__(other, "_memo", self._memo)
        return other


def _imported(gold: np.ndarray) -> np.ndarray:
    return np.where(gold >= 0, Origin.IMPORTED, Origin.NONE).astype(np.int8)


def _digest(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if not isinstance(part, np.ndarray):
            digest.update(ascii(part).encode())
        elif part.dtype == object:
            digest.update("\0".join(part).encode(errors="replace"))
        else:
            digest.update(np.ascontiguousarray(part).data)
        digest.update(b"|")
    return digest.hexdigest()[:16]
