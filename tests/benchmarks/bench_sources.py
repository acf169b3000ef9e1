"""The source report beside Snorkel's where that is installed, and the source statistics on large inputs."""

import time
import warnings
from importlib.util import find_spec

import numpy as np
import scipy.sparse as sp

import wsui
from tests.support import SHARED, planted
from wsui.analysis.flags import source_flags


def seconds(function, *arguments, repeats=1):
    def once():
        start = time.process_time()
        function(*arguments)
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def against_snorkel():
    from snorkel.labeling import LFAnalysis

    ratios = []
    for path in sorted((SHARED / "data/votes").glob("*.npz")):
        arrays = np.load(path)
        votes, gold = (arrays[name][arrays["gold"] >= 0].astype(int) for name in ("votes", "gold"))
        theirs = seconds(lambda v, g: LFAnalysis(v).lf_summary(g), votes, gold, repeats=3)
        ours = seconds(lambda v, g: wsui.source_report(wsui.Dataset.from_arrays(v, g)), votes, gold, repeats=3)
        ratios.append(theirs / ours)
        print(f"{path.stem}: {1000 * ours:.1f} ms from arrays to report, {ratios[-1]:.0f} times faster than Snorkel")
    print(f"geometric mean: {np.exp(np.log(ratios).mean()):.1f} times faster")


def crowd(items, workers):
    rng = np.random.default_rng(0)
    cells = np.unique(np.repeat(np.arange(items), 5) * workers + rng.integers(0, workers, 5 * items))
    votes = sp.coo_array((rng.integers(1, 5, len(cells)), np.divmod(cells, workers)), shape=(items, workers))
    return wsui.Dataset.from_arrays(votes, truth=rng.integers(0, 4, items)).reveal(400)


def main():
    warnings.simplefilter("ignore", FutureWarning)  # Of Snorkel's calls to SciPy.
    if find_spec("snorkel") and SHARED.exists():
        against_snorkel()
    cases = {
        "1,000 x 3, 2 classes": lambda: planted(1_000, 3),
        "1,000 x 3,000 dense": lambda: planted(1_000, 3_000),
        "100,000 x 50 dense, 100 classes": lambda: planted(100_000, 50, 100),
        "1,000,000 x 50 at 30% coverage": lambda: planted(1_000_000, 50, 4, coverage=0.3),
        "1,000,000 x 3,000, 5 votes an item": lambda: crowd(1_000_000, 3_000),
    }
    for name, make in cases.items():
        data = make()
        report, pairs, flags = (seconds(step, data) for step in (wsui.source_report, wsui.disagreement, source_flags))
        print(f"{name}: report {report:.3f} s, disagreement {pairs:.3f} s, flags {flags:.3f} s of CPU")


if __name__ == "__main__":
    main()
