"""Adding, renaming, merging and describing a dataset's classes. All the gold is kept."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wsui.data.dataset import Dataset
from wsui.data.limits import check_limit
from wsui.data.provenance import Annotation
from wsui.data.source import Source
from wsui.data.spelling import folded
from wsui.errors import InputError, listed, unknown


def describe_classes(data: Dataset, descriptions: Mapping[str, str]) -> Dataset:
    """Say what some classes mean. Zero-shot and LLM sources that are added afterwards read this.

    Parameters
    ----------
    data
        Any dataset.
    descriptions
        A few words for each of some classes, by name. An empty text removes a description.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> describe_classes(Dataset.from_arrays([[0]], classes=["ham", "spam"]), {"spam": "adverts"}).class_descriptions
    {'spam': 'adverts'}
    """
    _check_known(data, descriptions)
    merged = {**data.class_descriptions, **descriptions}
    return replace(data, class_descriptions={name: text for name in merged if (text := str(merged[name]).strip())})


def add_classes(data: Dataset, names: Sequence[str]) -> Dataset:
    """Add classes after the others.

    The gold so far was given without them. It still helps the fits, but certifies only on your word
    (``describe_gold``), and audits so far no longer count.

    Parameters
    ----------
    data
        Any dataset.
    names
        The new classes.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> add_classes(Dataset.from_arrays([[0]], classes=["ham", "spam"]), ["scam"]).classes
    ('ham', 'spam', 'scam')
    """
    new = [_checked_name(name) for name in ([names] if isinstance(names, str) else names)]
    check_limit("classes", len(data.classes) + len(new))
    check_limit("items times classes", len(data) * (len(data.classes) + len(new)))
    _check_distinct(data.classes, new)
    return _renumbered(data, (*data.classes, *new), np.arange(len(data.classes))) if new else data


def rename_classes(data: Dataset, names: Mapping[str, str]) -> Dataset:
    """Give some classes new names. Classes that end up with the same name are merged.

    Votes, rules and every kind of label follow. A merge may have been chosen in the light of the gold. So after one,
    that gold certifies only on your word (``describe_gold``), and audits so far no longer count.

    Parameters
    ----------
    data
        Any dataset.
    names
        The new names, by the old.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> data = Dataset.from_arrays(None, [0, 1, 2], classes=["ham", "spam", "scam"])
    >>> merged = rename_classes(data, {"ham": "fine", "scam": "spam"})
    >>> merged.classes, merged.gold.tolist()
    (('fine', 'spam'), [0, 1, 1])
    """
    _check_known(data, names)
    new = {old: _checked_name(names[old]) if names.get(old, old) != old else old for old in data.classes}
    classes = tuple(dict.fromkeys(new.values()))
    if len(classes) < 2:
        raise InputError("A task needs at least two classes. Add another before you merge these.")
    _check_distinct([name for name in classes if name in data.classes], [one for one in classes if one not in new])
    described: dict[str, list[str]] = {}
    for old, text in data.class_descriptions.items():
        described.setdefault(new.get(old, old), []).append(text)
    renamed = replace(
        data,
        all_sources=tuple(_with_class_names(source, new) for source in data.all_sources),
        class_descriptions={name: "; ".join(texts) for name, texts in described.items()},
    )
    if len(classes) == len(data.classes):
        return replace(renamed, classes=classes)
    return _renumbered(renamed, classes, pd.Index(classes).get_indexer(list(new.values())))


def _check_known(data: Dataset, names: Mapping[str, str]) -> None:
    for name in names:
        if name not in data.classes:
            raise unknown("class", name, data.classes)


def _checked_name(name: object) -> str:
    if not (stripped := str(name).strip()):
        raise InputError("Each class needs a name.")
    return stripped


def _check_distinct(present: Sequence[str], new: Sequence[str]) -> None:
    """Files are read without regard to letter case, so "Spam" cannot stand beside "spam"."""
    taken = {folded(name): name for name in present}
    for name in new:
        if folded(name) in taken:
            raise InputError(f"There is a class {listed([taken[folded(name)]])} already.")
        taken[folded(name)] = name


def _with_class_names(source: Source, new: Mapping[str, str]) -> Source:
    if not isinstance(source.definition, Mapping) or not isinstance(
        classes := source.definition.get("classes"), Mapping
    ):
        return source
    return replace(source, definition={**source.definition, "classes": {a: new.get(b, b) for a, b in classes.items()}})


def _renumbered(data: Dataset, classes: tuple[str, ...], class_of: np.ndarray) -> Dataset:
    """The dataset with these classes, where ``class_of`` gives the new number of each present one."""
    number = np.r_[class_of, -1].astype(np.int32)
    members = np.eye(len(classes), dtype=np.float32)[class_of]
    ruled_out = None
    if data.complementary is not None:
        ruled_out = members.any(axis=0) & (~data.complementary @ members == 0)
    return replace(
        data.restarted(),
        classes=classes,
        all_votes=data.all_votes.with_classes(class_of, len(classes)),
        gold=number[data.gold],
        truth=None if data.truth is None else number[data.truth],
        complementary=ruled_out,
        proportions=None if data.proportions is None else data.proportions @ members,
        annotation=_renumbered_record(data.annotation, number),
    )


def _renumbered_record(record: Annotation, number: np.ndarray) -> Annotation:
    """Audits and tests lose their draws, but keep their places, as they have used up some failure probability."""
    return Annotation(
        draws=record.draws,
        superseded=np.column_stack([record.superseded[:, 0], number[record.superseded[:, 1]]]),
        audits=tuple(replace(one, labels=number[one.labels], draws=one.draws[:0], open=False) for one in record.audits),
        draw_versions=record.draw_versions,
        postponed=record.postponed,
        removed=record.removed,
        revealed=record.revealed,
        void_tests=tuple(sorted({*record.void_tests, *(one.place for one in record.rounds)})),
    )
