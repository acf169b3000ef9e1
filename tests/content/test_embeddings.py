import numpy as np
import pytest
import torch
from PIL import Image

import wsui
from tests.learning.cases import accuracy, patches
from wsui.content import backbones
from wsui.content.embeddings import affordable_side, cached_backbones
from wsui.data.weak import with_complementary
from wsui.learning.embedding import embed


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WSUI_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def images_read(monkeypatch):
    """Stands in for the pretrained network, and counts the images that it is shown."""
    counts = []

    class Pooling(torch.nn.Module):
        pretrained_cfg = dict.fromkeys(("mean", "std"), (0.5, 0.5, 0.5))

        def forward_features(self, x):
            counts.append(len(x))
            return x[:, :, ::56, ::56]

    monkeypatch.setattr(backbones, "pretrained", lambda backbone, side: Pooling())
    return counts


def test_each_image_is_computed_once_in_any_order(images_read):
    data = patches(40)
    assert cached_backbones(data) == []
    first = embed(data.take(np.arange(30)), "resnet18")
    turned = embed(data.take(np.arange(40)[::-1]), "resnet18")
    assert sum(images_read) == 40
    np.testing.assert_array_equal(turned.embeddings.vectors[::-1][:30], first.embeddings.vectors)
    assert cached_backbones(data) == ["resnet18"]
    assert "resnet18.a1_in1k" in turned.notes[-1]


def test_train_and_fit_share_the_features(images_read, tmp_path):
    data = with_complementary(patches(90, (12, 20))).reveal(30)
    model = wsui.train(data, "scl-nl", backbone="resnet18", device="cpu")
    assert model.record["weights"] == "resnet18.a1_in1k"
    model.save(tmp_path / "model")
    assert accuracy(wsui.load_model(tmp_path / "model", "cpu"), data) > 0.9
    assert (wsui.fit(embed(data, "resnet18"), "gold-only").labels == data.truth).mean() > 0.6
    assert sum(images_read) == 90


def test_a_changed_file_is_read_again_and_a_broken_one_is_reported(images_read, tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(3)]
    for path in paths:
        Image.new("RGB", (9, 9), "red").save(path)
    data = wsui.Dataset.from_arrays(None, image_paths=paths)
    before = embed(data, "resnet18").embeddings.vectors
    Image.new("RGB", (30, 30), "blue").save(paths[0])
    paths[1].write_text("no image")
    after = embed(data, "resnet18")
    assert (after.embeddings.vectors[0] != before[0]).any() and (after.embeddings.vectors[2] == before[2]).all()
    assert after.notes[-1] == f"1 of the images could not be read, and stayed blank: '{data.ids[1]}'."


def test_offline_gives_a_clear_message(monkeypatch):
    def refuse(*args, **settings):
        raise OSError("no route")

    monkeypatch.setattr("timm.create_model", refuse)
    with pytest.raises(wsui.InputError, match="Connect to the internet once"):
        embed(patches(2), "dinov2")


def test_many_images_on_the_cpu_are_read_smaller():
    sides = [affordable_side("dinov2", count, "cpu") for count in (100, 50_000, 10**6)]
    assert sides[0] == 224 and sides[1] <= 126 and sides[2] == 98


@pytest.mark.parametrize(("backbone", "width"), [("resnet18", 512), ("dinov2", 768)])
def test_the_real_weights_where_they_are_on_disk(backbone, width, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    digits = wsui.demo("shifted-domains")
    items = np.r_[np.flatnonzero(digits.truth == 1)[:2], np.flatnonzero(digits.truth == 2)[:2]]
    try:
        features = embed(digits.take(items), backbone).embeddings.vectors
    except wsui.InputError as refusal:
        pytest.skip(str(refusal))
    distances = np.linalg.norm(features[:, None] - features, axis=2)
    assert features.shape == (4, width)
    assert distances[0, 1] + distances[2, 3] < distances[:2, 2:].sum() / 2
