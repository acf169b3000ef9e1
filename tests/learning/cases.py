"""Small planted tasks for the training tests."""

import numpy as np

from wsui.data.dataset import Dataset


def blobs(items=300, classes=3, seed=0, spread=1.0):
    """Well-separated clusters in eight dimensions, with hidden truth and no labels."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, classes, items)
    features = 4 * np.eye(8)[truth] + spread * rng.normal(size=(items, 8))
    return Dataset.from_arrays(None, features=features, truth=truth)


def patches(items=96, shape=(16, 16, 3), seed=0):
    """Noisy images that are dark, middling or bright, with hidden truth and no labels."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 3, items)
    images = 80 * truth.reshape(-1, *[1] * len(shape)) + rng.integers(0, 80, (items, *shape))
    return Dataset.from_arrays(None, images=images.astype(np.uint8), truth=truth)


def accuracy(model, data):
    return (model.predict(data) == data.truth).mean()


class Stop(Exception):
    """Stands in for a kill."""


def stop_after(epoch):
    def report(row):
        if row["epoch"] == epoch:
            raise Stop

    return report
