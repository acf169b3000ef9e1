"""Folders of images, the AwA2 and DomainNet layouts, and datasets by name."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.io.files import load, picture, refused, warned, write
from wsui.data.images import item_image
from wsui.errors import InputError
from wsui.io.awa2 import read_awa2
from wsui.io.domainnet import read_domains


def shades(data):
    return [image and image.getpixel((0, 0))[0] for image in (item_image(data, item) for item in range(len(data)))]


def test_a_folder_per_class_skips_and_names_what_is_unreadable(tmp_path):
    (
        picture(tmp_path / "train/1.png", 10),
        picture(tmp_path / "truck/1.PNG", 20),
        picture(tmp_path / "unlabeled/2.png", 30),
    )
    (
        write(tmp_path / "truck/broken.jpg", "no image"),
        write(tmp_path / "truck/._1.png", "x"),
        write(tmp_path / "README.txt", "x"),
    )
    data = load(tmp_path)
    assert (data.classes, data.gold.tolist(), shades(data)) == (("train", "truck"), [0, 1, -1], [10, 20, 30])
    assert "1 unreadable" in warned(data) and "'broken.jpg'" in warned(data)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_with_splits_keeps_its_images(tmp_path, kind):
    for shade, name in enumerate(["test/cat/1.png", "train/cat/1.png", "train/dog/1.png"]):
        picture(tmp_path / "pets" / name, shade)
    data = load(shutil.make_archive(tmp_path / "pets", kind, tmp_path, "pets"))
    assert (data.name, data.gold.tolist(), data.truth.tolist(), shades(data)) == (
        "pets",
        [-1, 0, 1],
        [0, 0, 1],
        [0, 1, 2],
    )


def test_a_flat_folder_with_a_table(tmp_path):
    for shade, name in enumerate("abc"):
        picture(tmp_path / "images" / f"{name}.png", shade)
    table = write(tmp_path / "labels.csv", "filename,label\nb.png,dog\na.png,cat\n")
    for data in (load(tmp_path), load(table, images=tmp_path / "images")):
        assert (shades(data), data.gold.tolist()) == ([1, 0, 2], [1, 0, -1])
    assert load(tmp_path / "images", gold=table).gold.tolist() == [0, 1, -1]


def test_votes_find_their_images_by_path_or_by_id(tmp_path):
    picture(tmp_path / "img/cat/7.png", 7), picture(tmp_path / "img/dog/8.png", 8)
    by_path = load(
        write(tmp_path / "a.csv", "id,photo,s\n1,img\\dog\\8.png,dog\n2,img/9.png,cat\n3,img/cat/7.png,dog\n")
    )
    assert shades(by_path) == [8, None, 7] and "'img/9.png'" in warned(by_path)
    by_id = load(write(tmp_path / "b.csv", "id,s\n008,dog\n007,dog\n009,cat\n"), images=tmp_path / "img")
    assert shades(by_id) == [8, 7, None] and by_id.gold.tolist() == [1, 0, -1]


def test_arrays_of_images(tmp_path):
    pixels = np.arange(2 * 3 * 4 * 4, dtype=np.uint8).reshape(2, 3, 4, 4)
    np.savez(tmp_path / "a.npz", x=pixels, y=[0, 1])
    assert np.array_equal(load(tmp_path / "a.npz").images, pixels.transpose(0, 2, 3, 1))


def test_awa2(tmp_path):
    write(tmp_path / "classes.txt", "     1\tzebra\r\n     2\tblue+whale\r\n")
    write(tmp_path / "predicates.txt", "1 stripes\n2 swims\n3 big\n")
    write(tmp_path / "predicate-matrix-binary.txt", "1 0 0\n0 1 1\n")
    write(tmp_path / "testclasses.txt", "blue+whale\n")
    refused(tmp_path, match="lacks 'JPEGImages'")
    picture(tmp_path / "JPEGImages/blue+whale/1.jpg"), picture(tmp_path / "JPEGImages/zebra/1.jpg")
    layout = read_awa2(tmp_path)
    assert (layout.classes, layout.unseen, layout.labels.tolist()) == (("zebra", "blue+whale"), ("blue+whale",), [1, 0])
    assert layout.matrix[1].tolist() == [False, True, True] and len(load(tmp_path).gold_items) == 2
    write(tmp_path / "predicates.txt", "1 stripes\n")
    refused(tmp_path, match="row of 1 0s and 1s")


def test_domainnet_with_and_without_lists(tmp_path):
    for name in ("clipart/axe/1", "clipart/axe/2", "clipart/bee/3", "real/bee/1"):
        picture(tmp_path / f"{name}.jpg")
    layout = read_domains(tmp_path)
    assert (layout.domains, layout.domain_of.tolist(), layout.labels.tolist()) == (
        ("clipart", "real"),
        [0, 0, 0, 1],
        [0, 0, 1, 1],
    )
    (
        write(tmp_path / "clipart_train.txt", "clipart/axe/1.jpg 0\n"),
        write(tmp_path / "real_train.txt", "real/bee/1.jpg 1"),
    )
    write(tmp_path / "clipart_test.txt", "clipart/bee/3.jpg 1\n")
    assert read_domains(tmp_path).test.tolist() == [False, True, False]
    assert (load(tmp_path).gold.tolist(), load(tmp_path).truth.tolist()) == ([0, -1, 1], [0, 1, 1])
    with pytest.raises(InputError, match="two domains"):
        read_domains(tmp_path / "real")


STAND_IN = """
import os, types
import numpy as np

def fetch(root, download, train=True, split=None):
    if os.environ["NETWORK"] == "down":
        raise OSError("Temporary failure in name resolution")
    images = np.full((2, 3, 4, 4) if split else (2, 4, 4, 3), 9, np.uint8)
    return types.SimpleNamespace(data=images, targets=[0, 1], labels=[0, 1], classes=["plane", "ship"])

datasets = types.SimpleNamespace(CIFAR10=fetch, SVHN=fetch)
"""


def test_datasets_by_name_are_fetched_once_and_say_when_offline(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path / "torchvision.py", STAND_IN).parent))
    monkeypatch.setenv("NETWORK", "down")
    refused("CIFAR10", match="CIFAR-10 could not be downloaded .*name resolution.* needs the internet")
    monkeypatch.setenv("NETWORK", "up")
    assert load("cifar-10").classes == ("plane", "ship") and load("svhn").images.shape == (4, 4, 4, 3)
    monkeypatch.setenv("NETWORK", "down")
    data = load(Path("cifar-10"))
    assert (data.name, data.gold.tolist(), data.truth.tolist()) == ("cifar-10", [0, 1, -1, -1], [0, 1, 0, 1])
