"""The jobs that end in a dataset, called as a worker calls them."""

import numpy as np
import pytest
from PIL import Image

from tests.support import planted
from wsui.data.cache import cache_folder
from wsui.data.embeddings import Embeddings
from wsui.errors import InputError
from wsui.jobs import Task, datasets
from wsui.progress import silent


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WSUI_CACHE", str(tmp_path / "cache"))


def domain_folder(folder):
    """Three domains of red and blue squares, which differ in their brightness."""
    for shade, domain in enumerate(("dim", "plain", "vivid")):
        for name, channel in (("red", 0), ("blue", 2)):
            (folder / domain / name).mkdir(parents=True)
            for number in range(6):
                colour = np.roll([150 + 40 * shade, number, number], channel)
                Image.new("RGB", (8, 8), tuple(colour.tolist())).save(folder / domain / name / f"{number}.png")
    return folder


def test_domain_sources_end_in_a_dataset_with_some_gold(workspace, tmp_path):
    params = {"folder": str(domain_folder(tmp_path / "domains")), "held_out": "plain", "backbone": None}
    data = workspace.load(datasets.domain_sources(Task(workspace, None, tmp_path, params, silent))["dataset"])
    assert (data.sources, len(data), len(data.gold_items)) == (("dim", "vivid"), 12, 6)
    assert (data.votes.dense() == data.truth[:, None]).all()
    with pytest.raises(InputError, match="outside"):
        datasets.domain_sources(Task(workspace, None, tmp_path, params | {"within": [str(workspace.root)]}, silent))


def test_embeddings_stand_beside_the_datasets_features_and_replace_another_backbones(workspace, tmp_path, monkeypatch):
    def embed(data, backbone, progress=silent):
        return data.with_embeddings(Embeddings(np.ones((len(data), 3), np.float32), backbone, 224))

    monkeypatch.setattr(datasets, "embed", embed)
    dots = workspace.add(planted(images=np.full((600, 1, 1), 255, np.uint8), features=np.zeros((600, 2))))
    workspace.set_gold_budget(dots, 7)
    gold = workspace.load(dots).gold
    for backbone in ("resnet18", "dinov2"):
        assert datasets.add_features(Task(workspace, dots, tmp_path, {"backbone": backbone}, silent)) == {
            "dataset": dots
        }
    after = workspace.load(dots)
    assert (after.embeddings.model, after.embeddings.vectors.sum(), after.features.shape) == ("dinov2", 1800, (600, 2))
    assert np.array_equal(after.gold, gold) and len(workspace.datasets()) == 1


def test_a_named_dataset_that_is_in_the_cache_is_kept(workspace, tmp_path):
    images, labels = np.full((10, 28, 28), 200, np.uint8), np.arange(10)
    np.savez(cache_folder("datasets") / "mnist.npz", x_train=images, y_train=labels, x_test=images, y_test=labels)
    made = datasets.download(Task(workspace, None, tmp_path, {"name": "mnist"}, silent))["dataset"]
    data = workspace.load(made)
    assert (data.images.shape, data.truth.tolist(), len(data.gold_items)) == ((20, 28, 28), [*labels] * 2, 10)
