"""The one type that holds items, votes and every kind of label."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from wsui.data import validation
from wsui.data.embeddings import Embeddings
from wsui.data.limits import check_limit
from wsui.data.notebook import summary_html
from wsui.data.provenance import Annotation, Origin, Versions
from wsui.data.source import Source
from wsui.data.table_form import TableForm, id_type_of, typed_ids
from wsui.data.votes import Votes
from wsui.errors import InputError, unknown

T = TypeVar("T")

CONTENT = ("features", "texts", "images", "image_paths")
PER_ITEM = ("ids", "gold", "origin", "gold_versions", "truth", "complementary", "bags", *CONTENT)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Items with their votes and labels. Immutable; build one with ``from_arrays`` or ``wsui.load``.

    >>> data = Dataset.from_arrays([[0, 1], [1, -1], [0, 0]], [0, -1, -1], classes=["ham", "spam"])
    >>> data
    Dataset(3 items, 2 sources, 2 classes, 1 gold)
    """

    ids: pd.Index
    classes: tuple[str, ...]
    all_sources: tuple[Source, ...]
    """With those that are left out. ``sources`` names the others."""
    all_votes: Votes
    gold: np.ndarray
    """A class number per item, or -1."""
    origin: np.ndarray
    """An ``Origin`` per item."""
    gold_versions: np.ndarray
    """Per item, the dataset's version when its gold became known."""
    annotation: Annotation = field(default_factory=Annotation)
    random_gold: bool | None = None
    """The user's word on whether the imported gold is a random sample; None until they have given it."""
    versions: Versions = field(default_factory=Versions)
    truth: np.ndarray | None = None
    """Hidden truth, for scoring only: a class number per item, or -1."""
    features: np.ndarray | None = None
    feature_names: tuple[str, ...] = ()
    texts: np.ndarray | None = None
    images: np.ndarray | None = None
    image_paths: np.ndarray | None = None
    embeddings: Embeddings | None = None
    """Of the texts or the images, from ``wsui.embed``."""
    columns: pd.DataFrame | None = None
    """The other columns of the table that the items came from. No fit reads them."""
    complementary: np.ndarray | None = None
    """Items x classes: True where the item is known not to be of the class."""
    bags: np.ndarray | None = None
    """A row of ``proportions`` per item, or -1."""
    proportions: np.ndarray | None = None
    class_descriptions: Mapping[str, str] = field(default_factory=dict)
    """What some of the classes mean, in the user's words, by name."""
    has_ids: bool = True
    """False where the items came without ids, and were numbered from 0."""
    form: TableForm = field(default_factory=TableForm)
    name: str = "dataset"
    notes: tuple[str, ...] = ()
    """Plain sentences on what the data is and how it was read."""
    stored_as: tuple[str, str] | None = field(default=None, compare=False)
    """The id and the content file in a workspace from which this descends, by which a stale copy is recognised."""
    seen_gold_votes: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """By source id, of the votes that ``for_fit`` hid: how many were right, and how many there were."""
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def from_arrays(
        cls,
        votes: Any,
        gold: ArrayLike | None = None,
        *,
        random_gold: bool | None = None,
        classes: Sequence[object] | None = None,
        sources: Sequence[object] | None = None,
        ids: ArrayLike | None = None,
        truth: ArrayLike | None = None,
        features: ArrayLike | None = None,
        feature_names: Sequence[object] | None = None,
        texts: ArrayLike | None = None,
        images: ArrayLike | None = None,
        image_paths: ArrayLike | None = None,
        columns: pd.DataFrame | None = None,
        complementary: ArrayLike | None = None,
        bags: ArrayLike | None = None,
        proportions: ArrayLike | None = None,
        name: str = "dataset",
        notes: Sequence[str] = (),
    ) -> Dataset:
        """Check arrays of class numbers, where -1 is "abstains" or "unknown", and hold them.

        Parameters
        ----------
        votes
            Items x sources, a scipy sparse array of class + 1, items x sources x classes probabilities, or None.
        gold, truth
            A class per item. Fits use the gold. The hidden truth only scores, until ``reveal`` shows some of it.
        random_gold
            Your word that the gold is a simple random sample of these items, with which no source was written,
            trained or chosen. Without it the gold helps the fit, but certifies nothing.
        classes, sources, ids, feature_names
            Names, all different.
        features, texts, images, image_paths
            The items' content. Images are uint8, N x H x W or N x H x W x 3.
        columns
            Further columns that describe the items.
        complementary
            A class that each item is not, several such columns, or an items x classes mask of booleans.
        bags, proportions
            A bag number per item, and a row of counts, shares or percentages for each bag.
        name, notes
            What the pages call the dataset, and sentences about it.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> Dataset.from_arrays([[0, 1], [1, -1]], [0, -1], sources=["rule", "model"], random_gold=True).sources
        ('rule', 'model')
        """
        if random_gold not in (None, True, False):
            raise InputError(f"random_gold is True or False, not {random_gold!r}.")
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
        item_ids, table = validation.ids(ids), validation.columns(columns)
        n_items = validation.item_count({"votes": cast, "ids": item_ids, "columns": table, **arrays})
        shares = validation.proportions(proportions, arrays["bags"])
        class_names = validation.classes(classes, cast, arrays, shares)
        held = validation.hold_votes(cast, n_items, len(class_names))
        known = arrays["gold"] if arrays["gold"] is not None else np.full(n_items, -1, np.int32)
        width = 0 if arrays["features"] is None else arrays["features"].shape[1]
        return cls(
            ids=pd.Index(pa.array(np.arange(n_items)).cast(pa.string()), dtype="str") if item_ids is None else item_ids,
            classes=class_names,
            all_sources=_new_sources(validation.names(sources, held.shape[1], "sources", "source ")),
            all_votes=held,
            gold=known,
            origin=_imported(known),
            gold_versions=np.zeros(n_items, np.int32),
            random_gold=None if random_gold is None else bool(random_gold),
            columns=table,
            truth=arrays["truth"],
            feature_names=validation.names(feature_names, width, "feature_names", "feature "),
            features=arrays["features"],
            texts=arrays["texts"],
            images=arrays["images"],
            image_paths=arrays["image_paths"],
            complementary=validation.complementary_mask(arrays["complementary"], len(class_names)),
            bags=arrays["bags"],
            proportions=shares,
            has_ids=item_ids is not None,
            form=TableForm("int64" if ids is None else id_type_of(ids)),
            name=name,
            notes=tuple(notes),
        )

    def __len__(self) -> int:
        return len(self.gold)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} items, {len(self.sources):,} sources, {len(self.classes):,} classes"
        return f"Dataset({sizes}, {len(self.gold_items):,} gold)"

    def _repr_html_(self) -> str:
        first = self.take(np.arange(min(len(self), 5))).to_frame()
        return summary_html(f"{self.name}: {repr(self).removeprefix('Dataset(')[:-1]}", self.notes, first)

    @property
    def given_ids(self) -> pd.Index:
        """The ids in the type that they came in with, for every table that goes out. ``ids`` are strings."""
        return self.memo("given ids", lambda: typed_ids(self.ids, self.form.id_type))

    def content_frame(self) -> pd.DataFrame:
        """All that is known of each item but its votes and labels: id, text, image file, other columns and features."""
        own = {"id": self.given_ids, "text": self.texts, "image": self.image_paths}
        parts = [pd.DataFrame({name: values for name, values in own.items() if values is not None}), self.columns]
        if self.features is not None:
            parts.append(pd.DataFrame(self.features, columns=list(self.feature_names)))
        table = pd.concat(parts, axis=1)
        return table.loc[:, ~table.columns.duplicated()]

    def to_frame(self) -> pd.DataFrame:
        """A row per item: its content, each source's vote, its ``gold`` and any hidden ``truth``, as class names.

        >>> Dataset.from_arrays([[1], [-1]], [-1, 0], classes=["ham", "spam"], sources=["rule"], ids=[7, 9]).to_frame()
           id  rule gold
        0   7  spam  NaN
        1   9   NaN  ham
        """
        check_limit("cells in a table", len(self) * len(self.sources), "Take fewer items or sources first.")
        columns = [*zip(self.sources, self.votes.dense().T, strict=True), ("gold", self.gold), ("truth", self.truth)]
        named = (
            pd.Series(pd.Categorical.from_codes(numbers, list(self.classes)), name=name)
            for name, numbers in columns
            if numbers is not None
        )
        return pd.concat([self.content_frame(), *named], axis=1)

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """Names of the sources in use."""
        return self.memo("sources", lambda: tuple(source.name for source in self.all_sources if source.in_use))

    @property
    def source_ids(self) -> tuple[str, ...]:
        """Beside ``sources``: what identifies each, however it is renamed."""
        return tuple(source.id for source in self.all_sources if source.in_use)

    @property
    def left_out(self) -> tuple[str, ...]:
        """Names of the sources that are left out. ``take_sources`` can bring them back."""
        return tuple(source.name for source in self.all_sources if not source.in_use and not source.deleted)

    @cached_property
    def votes(self) -> Votes:
        """The votes of the sources in use."""
        if len(self.sources) == len(self.all_sources):
            return self.all_votes
        return self.memo("votes", lambda: self.all_votes.take(sources=[source.in_use for source in self.all_sources]))

    @property
    def seen_gold(self) -> np.ndarray:
        """Beside ``sources``: how many of the gold labels were known when each was made."""
        made = [source.made for source in self.all_sources if source.in_use]
        return np.searchsorted(np.sort(self.gold_versions[self.gold_items]), made)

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
        self,
        gold: np.ndarray,
        origin: np.ndarray | None = None,
        annotation: Annotation | None = None,
        versions: np.ndarray | None = None,
    ) -> Dataset:
        """The same items with other gold.

        Without an ``origin`` that is newly imported gold, for which nobody has vouched. With one, the user's word
        stays, and so do the gold's ``versions`` unless they are given.
        """
        if origin is None:
            now = np.full(len(self), self.versions.current, np.int32)
            return self._relabeled(random_gold=None).with_gold(gold, _imported(gold), annotation, now)
        return self._relabeled(
            gold=gold,
            origin=np.where(gold >= 0, origin, Origin.NONE).astype(np.int8),
            gold_versions=self.gold_versions if versions is None else versions,
            annotation=annotation or Annotation(),
        )

    def keep_gold(self, items: np.ndarray) -> Dataset:
        """The same items with only the gold of ``items``, which are picked without a look at it, as a fold's are."""
        gold, record = np.full_like(self.gold, -1), self.annotation
        gold[items] = self.gold[items]
        kept = (gold == self.gold)[record.draws]
        record = replace(record, draws=record.draws[kept], draw_versions=record.draw_versions[kept], audits=())
        return self.with_gold(gold, self.origin, record)

    def with_random_gold(self, items: np.ndarray, version: int | None = None) -> Dataset:
        """The dataset whose only gold is the hidden truth of ``items``, drawn at random now or at ``version``.

        Where only some items have a hidden truth, the gold is only as random as those are, and needs the user's word.
        """
        assert self.truth is not None
        gold = np.full_like(self.gold, -1)
        gold[items] = self.truth[items]
        versions = np.full(len(self), self.versions.current if version is None else version, np.int32)
        return self.with_gold(gold, _imported(gold), Annotation(revealed=bool((self.truth >= 0).all())), versions)

    @property
    def next_draw(self) -> tuple[int, int]:
        """The version of a draw that is made now, and a number that makes it differ from draws for other sources."""
        return self.versions.current, crc32(ascii(sorted(self.source_ids)).encode())

    def reveal(self, budget: int, seed: int = 0, *, draw: Sequence[int] | None = None) -> Dataset:
        """Replace the gold by random labels from the hidden truth. A larger budget includes a smaller one.

        Once the sources, features or items have changed, the same seed draws other labels: the change may have been
        made in the light of the earlier ones.

        Parameters
        ----------
        budget
            How many labels to reveal.
        seed
            Which ones.
        draw
            An earlier ``next_draw``, to repeat the draw that was made then.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> Dataset.from_arrays([[0], [1], [1]], truth=[0, 1, 0]).reveal(2)
        Dataset(3 items, 1 sources, 2 classes, 2 gold)
        """
        if self.truth is None:
            raise InputError("This dataset has no hidden truth to reveal as gold.")
        known = np.flatnonzero(self.truth >= 0)
        if not 0 <= budget <= len(known):
            raise InputError(f"The gold budget must be between 0 and {len(known):,}, not {budget:,}.")
        version, salt = draw or self.next_draw
        random = np.random.default_rng([seed, version, salt] if version else seed)
        return self.with_random_gold(random.permutation(known)[:budget], version)

    def for_fit(self) -> Dataset:
        """All that a fit may see: no hidden truth, no answer of an open audit, and no vote on gold that it has seen."""
        gold = self.gold.copy()
        for audit in self.annotation.audits:
            if audit.open:
                gold[audit.draws[self.origin[audit.draws] == Origin.AUDIT]] = -1
        origin = np.where(gold >= 0, self.origin, 0).astype(np.int8)
        visible = self._relabeled(gold=gold, origin=origin, truth=None)
        return visible._without_flattered_votes() if self.versions.current else visible

    def _without_flattered_votes(self) -> Dataset:
        """A source that has memorised the gold would get all the weight, so it abstains on the gold older than it."""
        made = np.array([source.made * source.may_memorise for source in self.all_sources], np.int32)
        older = self.gold_items[self.gold_versions[self.gold_items] < made.max(initial=0)]
        cast = self.all_votes.to_list(older)
        hidden = self.gold_versions[older][cast.item] < made[cast.source]
        if not hidden.any():
            return self
        right = hidden & (cast.label == self.gold[older][cast.item])
        counts = np.transpose([np.bincount(cast.source[part], minlength=len(made)) for part in (right, hidden)])
        seen = {self.all_sources[one].id: tuple(counts[one].tolist()) for one in np.flatnonzero(counts[:, 1])}
        latest: dict[str, tuple[Votes, dict[Hashable, Any]]] = self.memo("without flattered votes", dict)
        if (found := latest.get(key := _digest(older, self.gold_versions[older]))) is None:
            known, cast = np.full(len(self), made.max()), self.all_votes.to_list()
            known[older] = self.gold_versions[older]
            found = self.all_votes.keep(known[cast.item] >= made[cast.source]), {}
            latest.clear()
            latest[key] = found
        return self._with_memo(found[1], all_votes=found[0], seen_gold_votes=seen)

    def as_of(self, version: int) -> Dataset:
        """The dataset with the sources and content that it had at a version, and with its present gold."""

        def find() -> tuple[dict[Hashable, Any], dict[str, Any]]:
            used, parts = [source.in_use_at(version) for source in self.all_sources], dict[str, Any]()
            if used != [source.in_use for source in self.all_sources]:
                sources = tuple(
                    replace(source, switched=(), deleted=False) for source in compress(self.all_sources, used)
                )
                parts |= {"all_sources": sources, "all_votes": self.all_votes.take(sources=used)}
            if self.versions.features > version:
                parts |= {"features": None, "feature_names": ()}
            if self.versions.embeddings > version:
                parts["embeddings"] = None
            return {}, parts

        if version >= self.versions.current:
            return self
        memo, parts = self.memo(("as of", version), find)
        return self._with_memo(memo, **parts) if parts else self

    def take(self, items: np.ndarray) -> Dataset:
        """Some of the items, by position. They may have been picked for their gold, which so certifies nothing."""
        parts: dict[str, Any] = {name: part[items] for name in PER_ITEM if (part := getattr(self, name)) is not None}
        if self.columns is not None:
            parts["columns"] = self.columns.iloc[items].reset_index(drop=True)
        if self.embeddings is not None:
            parts["embeddings"] = replace(self.embeddings, vectors=self.embeddings.vectors[items])
        parts["origin"] = np.where(parts["origin"] > Origin.IMPORTED, Origin.TARGETED, parts["origin"]).astype(np.int8)
        record = self.annotation
        taken = replace(self, all_votes=self.all_votes.take(items), annotation=Annotation(), has_ids=True, **parts)
        if len(taken) == len(self) and taken.ids.is_unique and not len(record.superseded):
            return replace(taken, annotation=Annotation(revealed=record.revealed))
        return taken.restarted()

    def take_sources(self, names: Sequence[str]) -> Dataset:
        """The same items with only the named sources in use, in that order. The others can be taken back later.

        >>> data = Dataset.from_arrays([[0, 1]], sources=["rule", "model"]).take_sources(["model"])
        >>> data.sources, data.left_out, data.take_sources(["rule", "model"]).sources
        (('model',), ('rule',), ('rule', 'model'))
        """
        position = {source.name: place for place, source in enumerate(self.all_sources) if not source.deleted}
        for name in validation.names(names, len(names), "sources", ""):
            if name not in position:
                raise unknown("source", name, position)
        chosen, versions = [position[name] for name in names], self.next_versions
        used, order = np.zeros(len(self.all_sources), bool), np.arange(len(self.all_sources))
        used[chosen] = True
        order[used] = chosen
        sources = tuple(
            source if source.in_use == use else replace(source, switched=(*source.switched, versions.current))
            for source, use in zip((self.all_sources[place] for place in order), used, strict=True)
        )
        return replace(
            self,
            all_sources=sources,
            all_votes=self.all_votes if chosen == sorted(chosen) else self.all_votes.take(sources=order),
            versions=self.versions if set(names) == set(self.sources) else versions,
        )

    def with_features(self, features: np.ndarray, names: Sequence[str]) -> Dataset:
        """The same items with these features in place of their own. The present gold does not test them."""
        data = self.restarted() if self.features is not None else replace(self, versions=self.next_versions)
        versions = replace(data.versions, features=data.versions.current)
        return replace(data, features=features, feature_names=tuple(names), versions=versions)

    def with_embeddings(self, embeddings: Embeddings) -> Dataset:
        """The same items with these embeddings in place of any others. The present gold does not test them."""
        if replace(self, embeddings=embeddings).digest_of("embeddings") == self.digest_of("embeddings"):
            return self
        data = self.restarted() if self.embeddings is not None else replace(self, versions=self.next_versions)
        return replace(data, embeddings=embeddings, versions=replace(data.versions, embeddings=data.versions.current))

    @property
    def next_versions(self) -> Versions:
        """The ``versions`` after one more change."""
        return replace(self.versions, current=self.versions.current + 1)

    def restarted(self) -> Dataset:
        """The dataset after a change that leaves no way back, so that nothing shows the present gold to be fair."""
        versions = self.next_versions
        return replace(self, versions=replace(versions, restart=versions.current), random_gold=None)

    def aligned(self, sources: Sequence[str], classes: Sequence[str]) -> Dataset:
        """These items, unlabeled, in the terms of another dataset. Sources that are missing here abstain."""
        class_of = pd.Index(classes).get_indexer(self.classes)
        if len(strange := np.flatnonzero((class_of < 0) & self.votes.totals.any(axis=0))):
            raise unknown("class", self.classes[strange[0]], classes)
        votes = self.votes.renumbered(pd.Index(sources).get_indexer(self.sources), class_of, len(sources), len(classes))
        none = np.full_like(self.gold, -1)
        content: dict[str, Any] = {
            name: getattr(self, name)
            for name in (*CONTENT, "embeddings", "feature_names", "columns", "has_ids", "form", "name")
        }
        labels = (none, _imported(none), np.zeros_like(none))
        return Dataset(self.ids, tuple(classes), _new_sources(sources), votes, *labels, **content)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever something that a fit or a certificate reads has changed."""
        record = self.annotation
        parts: list[object] = []
        parts += [part for audit in record.audits for part in (audit.labels, audit.draws, audit.planned, audit.open)]
        parts += [part for one in record.rounds for part in (one.target, one.stake, one.draws)]
        if self.versions.current:
            made = [(source.made, source.switched) for source in self.all_sources]
            parts += [self.versions, made, self.gold_versions[self.gold_items], record.draw_versions]
        content = self.memo("fingerprint", self.content_fingerprint)
        vouched = int(bool(self.random_gold))
        return _digest(content, vouched, self.gold, self.origin, record.draws, record.superseded, *parts)

    def content_fingerprint(self, weak_labels: bool = True) -> str:
        """Of the sources, votes and content, without the gold."""
        matrix = self.votes.to_sparse()
        votes = (matrix.shape, matrix.data, matrix.indices, matrix.indptr, self.votes.soft)
        weak = (self.complementary, self.bags, self.proportions) if weak_labels else ()
        content = [getattr(self, name) for name in CONTENT]
        content += [] if self.embeddings is None else [self.digest_of("embeddings")]
        return _digest(self.sources, self.classes, *votes, *weak, *content)

    def digest_of(self, kind: str) -> str:
        """Of one kind of content: "embeddings", "features" or "texts"."""
        if kind == "embeddings" and (held := self.embeddings) is not None:
            return _digest(len(self), held.model, held.side, held.vectors)
        return _digest(len(self), getattr(self, kind), self.feature_names if kind == "features" else ())

    def _relabeled(self, **labels: Any) -> Dataset:
        return self._with_memo(self._memo, **labels)

    def _with_memo(self, memo: dict[Hashable, Any], **changes: Any) -> Dataset:
        other = replace(self, **changes)
        object.__setattr__(other, "_memo", memo)
        return other


def _new_sources(names: Sequence[str]) -> tuple[Source, ...]:
    return tuple(Source(name, name) for name in names)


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
