"""``wsui predict`` on up to 10,000,000 rows of 20 votes, each in a fresh process, and a loaded model on one row."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import wsui
from tests.benchmarks.bench_load import MEASURE
from tests.support import ROOT, planted

BLOCK, SOURCES = 250_000, 20
PREDICT = "from wsui.cli import main; result = main(sys.argv[1:]) or ''"


def write_rows(path, block, rows):
    writer = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
    with writer(path, block.schema) as file:
        for start in range(0, rows, BLOCK):
            file.write_table(block.set_column(0, "id", pa.array(np.arange(start, start + BLOCK)))[: rows - start])


def one_row(model, data):
    frame = data.take([0]).to_frame().drop(columns=["gold", "truth"])
    for name, row in {"a matrix": data.votes.dense([0]), "a DataFrame": frame}.items():
        seconds = []
        for _ in range(50):
            start = time.process_time()
            model.predict_proba(row)
            seconds.append(time.process_time() - start)
        print(f"One row as {name}: {1000 * np.median(seconds):.1f} ms of CPU (target: under 10)")


def main(most=10_000_000):
    data = planted(BLOCK, SOURCES, 3, 200, coverage=0.7)
    block = pa.table({"id": np.arange(BLOCK), **dict(zip(data.sources, data.votes.dense().T, strict=True))})
    with tempfile.TemporaryDirectory() as folder:
        wsui.fit(data.take(np.arange(20_000))).save(model := Path(folder, "model"))
        one_row(wsui.load_model(model), data)
        print("wsui predict (target: within 1 GiB, and linear in the rows)")
        for kind in ("csv", "parquet"):
            for rows in (most // 10, most):
                write_rows(path := Path(folder, f"votes.{kind}"), block, rows)
                words = ["predict", model, path, "-o", Path(folder, f"labels.{kind}"), "--overwrite"]
                command = [sys.executable, "-c", MEASURE.format(PREDICT), *words]
                printed = subprocess.run(command, check=True, cwd=ROOT, capture_output=True, text=True).stdout
                assert f"Labeled {rows:,} items" in printed
                print(f"  {kind:8}{rows:>11,} rows {printed.splitlines()[-1]}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
