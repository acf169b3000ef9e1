"""How long the workspace takes to keep, open and send datasets, and to launch a job."""

import tempfile
import time
from pathlib import Path

from tests.support import planted
from wsui import jobs
from wsui.jobs.kinds import KINDS, Kind
from wsui.workspace import Workspace
from wsui.workspace.bundle import export_bundle, import_bundle

SHAPES = [(1_000, 3, 1.0), (100_000, 50, 1.0), (1_000_000, 50, 1.0), (20_000, 3_000, 0.002)]


def timed(label, work):
    start, cpu = time.perf_counter(), time.process_time()
    result = work()
    print(f"  {label:<22}{1000 * (time.perf_counter() - start):9.1f} ms ({1000 * (time.process_time() - cpu):.1f} CPU)")
    return result


def measure(folder, data):
    workspace, bundle = Workspace(folder / "workspace"), folder / "sent.wsui"
    dataset_id = timed("add", lambda: workspace.add(data))
    timed("list", workspace.datasets)
    timed("first load", lambda: workspace.load(dataset_id))
    workspace.set_gold_budget(dataset_id, 50)
    timed("load, with other gold", lambda: workspace.load(dataset_id))
    timed("revision", lambda: workspace.revision(dataset_id))
    job = timed("submit a job", lambda: jobs.submit(workspace, "hold", {}, title="Hold", dataset_id=dataset_id))
    timed("cancel it", lambda: jobs.cancel(job))
    timed("export", lambda: export_bundle(workspace, dataset_id, bundle))
    timed("import", lambda: import_bundle(workspace, bundle))
    print(f"  bundle of {bundle.stat().st_size / 1e6:.1f} MB")


def main():
    KINDS["hold"] = Kind("tests.jobs.functions:hold")
    for items, sources, coverage in SHAPES:
        print(f"{items:,} items, {sources:,} sources, coverage {coverage:.1%}")
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), planted(items, sources, classes=5, coverage=coverage))


if __name__ == "__main__":
    main()
