"""The adversarial label models at size, certificate included, and AMCL-CC against Algorithm 1."""

import time

import numpy as np

import wsui
from tests.methods.adversary_oracles import Adversary, amcl_cc
from tests.support import planted, true_error
from wsui.data.dataset import Dataset


def timed(name, data, method):
    wall, cpu = time.perf_counter(), time.process_time()
    result = wsui.fit(data, method)
    seconds = time.perf_counter() - wall
    error = true_error(data, result.labels)
    print(
        f"{method:8} {name:48} {seconds:7.3f} s ({time.process_time() - cpu:.2f} s CPU), error {error:.1%}", flush=True
    )
    return seconds


def with_features(data, width):
    """Noisy class centres, seen through a random mixing that correlates the features."""
    rng = np.random.default_rng(0)
    hidden = rng.standard_normal((len(data), width), np.float32)
    hidden += 0.12 * rng.standard_normal((len(data.classes), width), np.float32)[data.truth]
    features = hidden @ (np.eye(width) + rng.normal(0, 0.03, (width, width))).astype(np.float32)
    return Dataset.from_arrays(data.votes.dense(), data.gold, truth=data.truth, features=features)


def main():
    wsui.fit(planted(), "amcl-cc")
    small = planted(600, 5, 5, accuracy=(0.4, 0.6))
    ours, start = timed("600 items, 5 sources, 5 classes", small, "amcl-cc"), time.perf_counter()
    amcl_cc(small, Adversary(small), steps=50)
    print(f"         {10 * (time.perf_counter() - start) / ours:.0f} times faster than 500 steps of Algorithm 1")

    large = with_features(planted(100_000, 10, 5, gold=400, accuracy=(0.3, 0.5)), 512)
    for method in ("mv", "amcl-lr", "all"):
        timed("100,000 items, 512 features, 5 classes", large, method)
    for name, data in {
        "100,000 items, 50 sources, 4 classes": planted(100_000, 50, 4, 400, (0.3, 0.6), coverage=0.7),
        "1,000,000 items, 8 sources, 2 classes": planted(1_000_000, 8, 2, 400, coverage=0.7),
        "10,000 items, 3,000 sparse sources, 4 classes": planted(10_000, 3_000, 4, 1_000, coverage=0.003),
        "5,000 items, 5 sources, 100 classes": planted(5_000, 5, 100, 400),
    }.items():
        for method in ("amcl-cc", "minimax", "amcl-lr", "all"):
            timed(name, data, method)


if __name__ == "__main__":
    main()
