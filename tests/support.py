"""Data that tests share: planted truths, and the real vote matrices where they lie beside the repository."""

from pathlib import Path

import numpy as np
import pytest

from wsui.data.dataset import Dataset

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


def shared(relative):
    """A path in the folder of real data, skipping the test where it is absent."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"{relative} is not available")
    return path


def planted(items=600, sources=7, classes=2, gold=100, accuracy=(0.6, 0.9), coverage=1.0, seed=0, **extra):
    """Independent sources around a hidden truth, of which `gold` random labels are revealed."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, classes, items)
    votes = np.empty((items, sources), np.int16)
    for source, rate in enumerate(rng.uniform(*accuracy, sources)):
        vote = np.where(rng.random(items) < rate, truth, (truth + rng.integers(1, classes, items)) % classes)
        votes[:, source] = np.where(rng.random(items) < coverage, vote, -1)
    names = [f"class {number}" for number in range(classes)]
    return Dataset.from_arrays(votes, truth=truth, classes=names, **extra).reveal(gold, seed)


def real(relative, gold=100, seed=0, text=False):
    """A real task such as "votes/crowd_rte", with its labels as hidden truth and `gold` of them revealed."""
    arrays = dict(np.load(shared(f"data/{relative}.npz")))
    known = arrays["gold"] >= 0
    texts = arrays["text"][known] if text else None
    data = Dataset.from_arrays(
        arrays["votes"][known], truth=arrays["gold"][known], texts=texts, name=Path(relative).name
    )
    return data.reveal(gold, seed)


def true_error(data, labels):
    """The share of wrong labels among the items without gold."""
    return float((np.asarray(labels) != data.truth)[data.gold < 0].mean())
