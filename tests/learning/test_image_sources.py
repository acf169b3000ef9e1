import numpy as np
import pytest
from PIL import Image

import wsui
from wsui.learning import image_sources
from wsui.learning.image_sources import attribute_sources, domain_sources

SETTINGS = {"backbone": None, "device": "cpu"}


def paint(folder, colour, count=4):
    folder.mkdir(parents=True)
    noise = np.random.default_rng(sum(colour)).integers(0, 40, (count, 8, 8, 3))
    for number, image in enumerate((np.array(colour) + noise).astype(np.uint8)):
        Image.fromarray(image).save(folder / f"{number}.png")


@pytest.fixture
def animals(tmp_path):
    """Each animal is a colour, and its attributes are the channels that are lit, and one that no seen animal has."""
    lit = {"ox": "0000", "fox": "1000", "frog": "0100", "whale": "0010", "swan": "1110", "bee": "1101", "jay": "0110"}
    for name, row in lit.items():
        paint(tmp_path / "JPEGImages" / name, [200 * int(bit) for bit in row[:3]])
    for file, names in (("classes", lit), ("predicates", ["red", "green", "blue", "stings"])):
        (tmp_path / f"{file}.txt").write_text("".join(f"{n:6}\t{name}\n" for n, name in enumerate(names, 1)))
    (tmp_path / "predicate-matrix-binary.txt").write_text("\n".join(" ".join(row) for row in lit.values()))
    (tmp_path / "testclasses.txt").write_text("bee\njay\n")
    return tmp_path


def test_attribute_detectors_transfer_to_unseen_classes(animals):
    shares = []
    data = attribute_sources(animals, ("jay", "bee"), **SETTINGS, progress=lambda done, _: shares.append(done))
    assert (data.classes, data.sources, len(data), len(data.gold_items)) == (("jay", "bee"), ("red", "blue"), 8, 0)
    assert [data.classes[label] in path for label, path in zip(data.truth, data.image_paths, strict=True)] == [True] * 8
    assert (data.votes.dense() == data.truth[:, None]).all()
    assert shares == sorted(shares)


@pytest.mark.parametrize(("pair", "message"), [(("fox", "bee"), "no unseen class"), (("bee", "bee"), "two different")])
def test_the_pair_must_be_two_unseen_classes(animals, pair, message):
    with pytest.raises(wsui.InputError, match=message):
        attribute_sources(animals, pair, **SETTINGS)


def test_the_user_chooses_the_unseen_classes(animals, monkeypatch):
    taught = []

    def detect(seen, present, items, *settings):
        taught.extend({seen.classes[label] for label in seen.gold})
        return np.ones((len(items), present.shape[1]), bool)

    monkeypatch.setattr(image_sources, "_detect", detect)
    pairs = [("fox", "jay"), ("fox", "ox")]
    tasks = image_sources.attribute_tasks(animals, pairs, unseen=["fox", "jay", "ox"], **SETTINGS)
    assert sorted(taught) == ["bee", "frog", "swan", "whale"]
    assert [(task.sources, task.votes.dense()[0].tolist()) for task in tasks] == [
        (("red", "green", "blue"), [0, 1, 1]),
        (("red",), [0]),
    ]


@pytest.fixture
def domains(tmp_path):
    for domain, level, names in (("real", 200, "abc"), ("sketch", 120, "abc"), ("swapped", 160, "bac")):
        for channel, name in enumerate(names):
            paint(tmp_path / domain / name, level * np.eye(3, dtype=int)[channel])
    return tmp_path


def test_each_other_domain_gives_a_soft_source(domains):
    data = domain_sources(domains, "sketch", classes=["b", "a"], **SETTINGS)
    assert (data.classes, data.sources, len(data)) == (("b", "a"), ("real", "swapped"), 8)
    assert all("sketch" in path for path in data.image_paths) and data.votes.soft is not None
    assert (data.votes.dense() == data.truth[:, None]).mean(axis=0).tolist() == [1, 0]


def test_unknown_domains_and_classes_are_refused(domains):
    with pytest.raises(wsui.InputError, match="Did you mean 'sketch'"):
        domain_sources(domains, "skech", **SETTINGS)
    with pytest.raises(wsui.InputError, match="no class named"):
        domain_sources(domains, "real", classes=["a", "zebra"], **SETTINGS)
