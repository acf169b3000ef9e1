"""A dataset with every field set, and a comparison of every field."""

from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from wsui.data.classes import describe_classes
from wsui.data.dataset import Dataset
from wsui.data.editing import add_sources, rename_sources
from wsui.data.embeddings import Embeddings
from wsui.data.provenance import Annotation, Audit, Origin
from wsui.sources.rule import Rule


def image_files(folder, count):
    """Tiny PNG files of one shade each, in two folders that use the same names."""
    paths = [folder / "ab"[number % 2] / f"{number // 2}.png" for number in range(count)]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (4, 4), 10 * number).save(path)
    return [str(path) for path in paths]


def everything(paths=None, items=12):
    number = np.arange(items)
    soft = np.eye(3)[(number[:, None] + [0, 0, 1]) % 3] * 0.7 + 0.1
    soft[::4, 1] = 0
    data = Dataset.from_arrays(
        soft,
        np.where(number < 4, number % 3, -1),
        classes=["1", "=cat", "naïve 猫"],
        sources=["a", "<b>", "c\n"],
        ids=[f"00{item}" for item in number],
        truth=number % 3,
        features=np.c_[number / 7, number % 3],
        feature_names=["x", "y"],
        texts=["", "nul\0", "two\nlines", *(f"text {item}" for item in number[3:])],
        images=(number[:, None, None] * np.ones((2, 2))).astype(np.uint8),
        image_paths=paths,
        complementary=(number + 1) % 3,
        bags=number // 3,
        proportions=np.ones((items // 3, 3)) / 3,
        name="../Everything *",
        notes=["Made for tests."],
    )
    return data


def changed(data):
    """With every field that records a change after the gold."""
    data = describe_classes(data, {"=cat": "purrs"})
    data = data.with_embeddings(Embeddings(np.eye(len(data), 4, dtype=np.float32), "minilm"))
    late = Dataset.from_arrays(data.votes.dense()[:, :1], classes=data.classes, sources=["late"], ids=data.ids)
    data = rename_sources(add_sources(data, late), {"a": "first"}).take_sources(["first", "c\n", "late"])
    defined = replace(data.all_sources[-1], definition={"kind": "rule", "contains": ["text"]})
    columns = pd.DataFrame({"language": ["en", "=fr"] * (len(data) // 2), "length": np.arange(len(data)) / 2})
    return replace(data, all_sources=(*data.all_sources[:-1], defined), columns=columns, random_gold=True)


def annotated(data):
    gold, origin = data.gold.copy(), data.origin.copy()
    gold[[5, 7]], origin[[5, 7]] = (2, 1), (Origin.RANDOM, Origin.AUDIT)
    audit = Audit(data.truth, np.array([7]), 3, "mv")
    return data.with_gold(gold, origin, Annotation(np.array([5, 6]), np.array([[5, 0]]), (audit,)))


def plain(value):
    """Any field as something that `==` compares whole, with its type."""
    if hasattr(value, "__dataclass_fields__"):
        return {
            field.name: plain(getattr(value, field.name)) for field in fields(value) if field.init and field.compare
        }
    if isinstance(value, pd.DataFrame):
        return {name: plain(cells) for name, cells in value.items()}
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if hasattr(value, "indptr"):
        return plain((value.shape, value.data, value.indices, value.indptr))
    return (str(value.dtype), value.shape, value.tolist()) if hasattr(value, "dtype") else value


def assert_same(found, expected):
    """Equal in every field. Image files may lie elsewhere, but hold the same bytes."""
    assert plain(replace(found, image_paths=None)) == plain(replace(expected, image_paths=None))
    contents = [
        None if data.image_paths is None else [Path(path).read_bytes() for path in data.image_paths]
        for data in (found, expected)
    ]
    assert contents[0] == contents[1]


def worked_on():
    """Forty items whose sources err in a fixed pattern."""
    number = np.arange(40)
    truth = number % 3
    votes = np.where(number[:, None] % [4, 5, 7, 2] == 1, [0, 1, 2, -1], truth[:, None])
    return Dataset.from_arrays(votes, truth=truth, features=np.eye(3)[truth] + number[:, None] / 200, name="Worked on")


def ruled_texts():
    """Two hundred texts with two rules, of which one errs now and then."""
    number = np.arange(200)
    words = np.where(number % 2, "win a prize", "hello friend")
    texts = [f"{text}{' now' * (item % 3 == 1)}{' prize' * (item % 50 == 0)}" for item, text in enumerate(words)]
    data = Dataset.from_arrays(
        None, truth=number % 2, classes=["ham", "spam"], texts=texts, ids=7 * number, name="Ruled"
    )
    return add_sources(data, [Rule("prize", "spam", contains="prize"), Rule("greeting", "ham", regex="^hello")])
