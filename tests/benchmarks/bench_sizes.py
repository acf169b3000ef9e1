"""Seconds through the API and the command line on planted inputs of every shape, and ratios to Snorkel and Crowd-Kit.

Each API figure starts from bare arrays, so it includes validation, and a fit includes its certificate.
"""

import importlib.util
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

import wsui

SHAPES = {  # items, sources, classes, votes per item
    "small, dense": (1_000, 3, 2, 3),
    "100 classes": (20_000, 20, 100, 10),
    "crowd": (100_000, 3_000, 5, 5),
    "large, dense": (100_000, 25, 2, 25),
    "huge, sparse": (1_000_000, 50, 4, 5),
}
METHODS = ("mv", "auto", "dawid-skene", "amcl-cc", "pgmv-d", "pgmv-certified")
LARGEST_FOR_SNORKEL = 2_000
"""In sources times classes: it fits a square matrix of that side."""


def task(items, sources, classes, per_item):
    """Sparse votes of class + 1, and 200 gold labels."""
    rng = np.random.default_rng(items + sources)
    truth, item = rng.integers(0, classes, items), np.repeat(np.arange(items), per_item)
    source = (rng.integers(0, sources, (items, 1)) + np.arange(per_item) * (sources // per_item)).ravel() % sources
    knows = rng.random(len(item)) < rng.uniform(0.2, 0.7, sources)[source]
    vote = np.where(knows, truth[item], rng.integers(0, classes, len(item)))
    return sp.csr_array((vote + 1, (item, source)), shape=(items, sources)), np.where(item[::per_item] < 200, truth, -1)


def answers_of(votes):
    cast = votes.tocoo()
    return pd.DataFrame({"task": cast.row, "worker": cast.col, "label": cast.data - 1})


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def through_the_api(votes, gold):
    def fresh():
        return wsui.Dataset.from_arrays(votes, gold, random_gold=True)

    times = {"source_report": seconds(lambda: wsui.source_report(fresh()))}
    times["disagreement"] = seconds(lambda: wsui.disagreement(fresh()))
    times["bound"] = seconds(lambda: wsui.bound(fresh(), ["source 0", "source 1", "source 2"]))
    return times | {method: seconds(lambda method=method: wsui.fit(fresh(), method)) for method in METHODS}


def through_commands(votes, gold):
    with tempfile.TemporaryDirectory() as folder:
        answers_of(votes).to_csv(Path(folder, "answers.csv"), index=False)
        pd.DataFrame({"task": np.arange(200), "gold": gold[:200]}).to_csv(Path(folder, "gold.csv"), index=False)
        files = [f"{folder}/answers.csv", "--gold", f"{folder}/gold.csv", "--random-gold"]
        commands = {"sources": files, "label": [*files, "-o", f"{folder}/labels.csv"]}
        return {
            f"wsui {name}": seconds(subprocess.check_output, [sys.executable, "-m", "wsui", name, *words])
            for name, words in commands.items()
        }


def times_faster(votes, gold, ours):
    from crowdkit.aggregation import DawidSkene
    from snorkel.labeling import LFAnalysis
    from snorkel.labeling.model import LabelModel

    def label_model(dense):
        model = LabelModel(votes.max(), verbose=False)
        model.fit(dense, n_epochs=500, seed=0, progress_bar=False)
        model.predict_proba(dense)

    peers = {"dawid-skene": seconds(DawidSkene(n_iter=100).fit_predict_proba, answers_of(votes))}
    if votes.shape[1] * votes.max() <= LARGEST_FOR_SNORKEL:
        dense = votes.toarray() - 1
        peers["source_report"] = seconds(lambda: LFAnalysis(dense).lf_summary(np.maximum(gold, 0)))
        peers["auto"] = seconds(label_model, dense)
    return {f"{name}, times the peer's speed": peer / ours[name] for name, peer in peers.items()}


def main():
    warnings.simplefilter("ignore", FutureWarning)
    through_the_api(*task(500, 5, 3, 3))
    columns = {}
    for name, shape in SHAPES.items():
        votes, gold = task(*shape)
        columns[name] = through_the_api(votes, gold) | through_commands(votes, gold)
        if importlib.util.find_spec("snorkel") and len(gold) <= 100_000:
            columns[name] |= times_faster(votes, gold, columns[name])
    print(pd.DataFrame(columns).to_string(float_format="{:.3g}".format, na_rep=""))


if __name__ == "__main__":
    main()
