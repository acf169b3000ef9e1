"""The last step of a reading: a draft becomes a Dataset."""

from dataclasses import replace

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.errors import InputError, counted, listed
from wsui.io.classes import find_classes
from wsui.io.draft import Draft
from wsui.io.names import TEST, TRAIN, UNLABELED, VALIDATION
from wsui.io.proportions import Proportions, bag_numbers
from wsui.io.reading import Reading


def assemble(draft: Draft, proportions: Proportions | None, reading: Reading) -> Dataset:
    columns = draft.columns
    if not draft.sources and not columns.keys() & {"features", "texts", "images", "image_paths"}:
        raise InputError(
            f"Found no votes in {draft.file!r}, and no text, images or features to learn from. If a column holds a "
            "source's votes, set roles to give it the role 'vote'."
        )
    classes = find_classes(draft, np.empty(0, int) if proportions is None else proportions.words, reading)
    labels = {key: classes.of_label[columns[key]] for key in ("gold", "truth", "complementary") if key in columns}
    for file, ids, old, new in draft.replaced:
        if (differ := classes.of_label[old] != classes.of_label[new]).any():
            reading.warn(f"{file!r} overrides the true label of {listed(ids[differ])}.")
    gold, truth = _gold_and_truth(labels.get("gold"), labels.get("truth"), columns.get("split"), reading)
    bags = shares = None
    if proportions is not None:
        if "bags" not in columns:
            raise InputError(f"{proportions.file!r} holds proportions, but no column 'bag' says each item's bag.")
        bags, shares = bag_numbers(columns["bags"], proportions, classes, reading)
    elif "bags" in columns:
        reading.warn("The items have bags, but no table gives the bags' proportions, so the bags were left out.")
    if draft.votes is not None:
        draft.votes.data = (classes.of_vote + np.int16(1))[draft.votes.data - np.int16(1)]
        draft.votes.eliminate_zeros()
    data = Dataset.from_arrays(
        draft.votes if draft.soft is None else draft.soft,
        gold,
        truth=truth,
        classes=classes.names,
        sources=draft.sources,
        ids=draft.ids,
        features=_filled_features(draft, reading),
        feature_names=draft.feature_names,
        texts=columns.get("texts"),
        images=columns.get("images"),
        image_paths=columns.get("image_paths"),
        complementary=labels.get("complementary"),
        bags=bags,
        proportions=shares,
    )
    if "chosen" not in columns:
        return data
    return replace(
        data, origin=np.where(columns["chosen"] & (data.gold >= 0), Origin.TARGETED, data.origin).astype(np.int8)
    )


def _gold_and_truth(
    gold: np.ndarray | None, truth: np.ndarray | None, split: np.ndarray | None, reading: Reading
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Test labels are hidden, and so are a fully labeled training split's where a validation split has labels."""
    if gold is not None and split is not None:
        hidden = np.isin(split, (TEST, UNLABELED))
        if (gold[split == VALIDATION] >= 0).any() and (gold[split == TRAIN] >= 0).all():
            hidden |= split == TRAIN
        if count := int(np.count_nonzero(hidden & (gold >= 0))):
            kept = "validation" if hidden[split == TRAIN].all() else "training"
            reading.note(f"The {kept} labels are the gold. The other {count:,} are hidden truth, for scoring only.")
            truth, gold = gold if truth is None else np.where(truth >= 0, truth, gold), np.where(hidden, -1, gold)
    if truth is None or not (truth >= 0).any():
        return gold, None
    return gold, truth if gold is None else np.where(truth >= 0, truth, gold)


def _filled_features(draft: Draft, reading: Reading) -> np.ndarray | None:
    features = draft.columns.get("features")
    if features is None or (finite := np.isfinite(features)).all():
        return features
    gaps = ~finite.all(axis=1)
    reading.warn(
        f"Features are missing for {counted(int(gaps.sum()), 'item')} ({listed(draft.names[gaps], 3)}). "
        "Each gap was filled with that feature's mean."
    )
    means = np.where(finite, features, 0).sum(axis=0, dtype=float) / np.maximum(finite.sum(axis=0), 1)
    return np.where(finite, features, means.astype(np.float32))
