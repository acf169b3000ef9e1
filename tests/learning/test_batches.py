import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from wsui.learning.augment import Augmentation
from wsui.learning.batches import bag_batches, item_batches


def test_item_batches_cover_the_items_in_one_shape():
    plan = item_batches(np.arange(5, 15), 4, np.random.default_rng(0))
    assert plan.shape == (3, 2, 4)
    assert set(plan[:, 0].ravel()) == set(range(5, 15))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(-1, 6), min_size=1, max_size=60), st.integers(2, 20))
def test_each_item_comes_once_and_bags_that_fit_stay_whole(bags, size):
    bags = np.array(bags)
    rows, slots = bag_batches(np.arange(len(bags)), bags, size, np.random.default_rng(0)).transpose(1, 0, 2)
    assert sorted(rows[slots > 0]) == list(range(len(bags)))
    for step, slot in set(zip(np.nonzero(slots)[0], slots[slots > 0], strict=True)):
        (bag,) = set(members := bags[rows[step][slots[step] == slot]])
        whole = 1 if bag < 0 else (bags == bag).sum()
        assert len(members) == whole or (whole > size and len(members) >= size // 2)


def test_shifts_move_whole_pixels_and_mirrors_flip():
    image = torch.zeros(200, 1, 16, 16)
    image[:, 0, 8, 4] = 1
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        shifted, mirrored = Augmentation(shift=1 / 8)(image), Augmentation(mirror=True)(image)
    assert (shifted.sum((1, 2, 3)) == 1).all() and shifted.max() == 1
    assert set(shifted.nonzero()[:, 2].tolist()) == set(range(6, 11))
    assert set(mirrored.nonzero()[:, 3].tolist()) == {4, 11}
