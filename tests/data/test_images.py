import numpy as np
from PIL import Image

from wsui import Dataset
from wsui.data.images import item_image, load_images


def test_files_of_any_mode_become_one_array_and_unreadable_ones_are_listed(tmp_path):
    Image.new("RGB", (30, 20), (200, 0, 0)).save(tmp_path / "red.png")
    Image.new("RGBA", (5, 9), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    Image.fromarray(np.full((4, 4), 2**15, np.uint16)).save(tmp_path / "deep.png")
    Image.effect_noise((64, 64), 50).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:200])
    paths = [tmp_path / f"{name}.png" for name in ("red", "clear", "deep", "cut", "gone")]
    data = Dataset.from_arrays(None, image_paths=[*paths, ""])
    pixels, unreadable = load_images(data, 8)
    assert pixels.shape == (6, 8, 8, 3) and unreadable.tolist() == [3, 4, 5]
    assert pixels[:4, 4, 4].tolist() == [[200, 0, 0], [255] * 3, [128] * 3, [0] * 3]
    assert item_image(data, 0, 15).size == (15, 10) and item_image(data, 3) is None


def test_arrays_are_scaled_and_stay_grey():
    data = Dataset.from_arrays(None, images=np.arange(3, dtype=np.uint8)[:, None, None] * np.ones((8, 8), np.uint8))
    assert load_images(data, 8)[0] is data.images
    assert load_images(data, 2, np.array([2, 0]))[0].tolist() == [[[2, 2]] * 2, [[0, 0]] * 2]
