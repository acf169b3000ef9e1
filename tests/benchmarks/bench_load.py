"""Time and peak memory of loading a wide CSV of 1,000,000 x 50 and a long one of 5,000,000 answers.

Each load runs in a fresh process, and includes the imports. pandas' bare ``read_csv`` stands beside it for scale.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tests.support import ROOT

CLASSES = pa.array(["sport", "politics", "science", "business"])
MEASURE = """
import re, sys, time
start = time.perf_counter()
{}
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 2**20
print(f"{{time.perf_counter() - start:5.1f}} s ({{time.process_time():.1f}} s of CPU), {{peak:.2f}} GiB  {{result}}")
"""
READERS = {
    "wsui.load": "import wsui; result = wsui.load(sys.argv[1])",
    "pandas.read_csv": "import pandas; result = pandas.read_csv(sys.argv[1]).shape",
}


def noisy(truth, rng):
    return np.where(rng.random(len(truth)) < 0.6, truth, rng.integers(0, len(CLASSES), len(truth)))


def wide(rng, items=1_000_000, sources=50):
    truth = rng.integers(0, len(CLASSES), items)
    columns = {"id": [f"item-{item}" for item in range(items)]}
    for source in range(sources):
        columns[f"rule_{source}"] = CLASSES.take(pa.array(noisy(truth, rng), mask=rng.random(items) < 0.3))
    return columns | {"gold": CLASSES.take(pa.array(truth, mask=np.arange(items) >= 400))}


def long(rng, items=1_000_000, workers=5_000, answers=5):
    item = np.repeat(np.arange(items), answers)
    worker = (rng.integers(0, workers, items)[item] + np.tile(np.arange(answers), items) * 991) % workers
    label, order = noisy(rng.integers(0, len(CLASSES), items)[item], rng), rng.permutation(len(item))
    return {
        "task": pa.array([f"item-{number}" for number in range(items)]).take(item[order]),
        "worker": pa.array([f"W{number:04d}" for number in range(workers)]).take(worker[order]),
        "label": CLASSES.take(label[order]),
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        for make in (wide, long):
            path = Path(folder) / f"{make.__name__}.csv"
            table = pa.table(make(np.random.default_rng(0)))
            pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
            print(f"{path.name}, {path.stat().st_size / 2**20:.0f} MiB (target: under 15 s and 3 GiB)")
            del table
            for name, code in READERS.items():
                print(f"  {name:16}", end="", flush=True)
                subprocess.run([sys.executable, "-c", MEASURE.format(code), path], check=True, cwd=ROOT)


if __name__ == "__main__":
    main()
