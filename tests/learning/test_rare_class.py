"""Bags in which one class is rare."""

import numpy as np
import pytest

import wsui


@pytest.mark.parametrize("method", ["auto", "llp"])
def test_default_training_finds_a_class_of_five_percent(method):
    rng = np.random.default_rng(0)
    truth = (rng.random(3000) < 0.05).astype(int)
    data = wsui.Dataset.from_arrays(None, truth=truth, features=rng.normal(size=(3000, 2)) + 3 * truth[:, None])
    found = wsui.train(wsui.with_bags(data, 32), method, device="cpu").predict(data) == 1
    assert found[truth == 1].mean() > 0.8 and truth[found].mean() > 0.8
