"""Where cells are computed: here, on every core, or on a Dask cluster. The scores are the same."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from threading import Lock

from cachetools import LRUCache

from wsui.errors import InputError, listed
from wsui.experiments.sweep.cells import Cell, Scores, score
from wsui.experiments.sweep.draws import Replay

Finished = Iterator[tuple[Cell, Scores]]

_WORTH_PROCESSES = 4.0
"""Seconds of work left, below which starting processes costs more than it saves."""
_ALONE = 1.0
"""Seconds for which the first cells are computed at once, before any process has started."""

_resident: LRUCache[str, Replay] = LRUCache(10)
_one_at_a_time = Lock()


def compute(replays: Mapping[str, Replay], cells: Sequence[Cell], workers: int | None, dask: str | None) -> Finished:
    """Yield each cell with its scores as it finishes."""
    if dask:
        yield from _on_cluster(replays, cells, dask)
        return
    if (trained := [cell for cell in cells if cell.series.trained]) and _uses_gpu(trained[0]):
        yield from compute(replays, [cell for cell in cells if not cell.series.trained], workers, None)
        yield from ((cell, score(replays[cell.replay], cell)) for cell in trained)  # One at a time, to fit its memory.
        return
    start, done = time.monotonic(), 0
    for cell in cells:
        spent, left = time.monotonic() - start, len(cells) - done
        long = cell.series.trained or (spent > _ALONE and spent / done * left > _WORTH_PROCESSES)
        if workers != 1 and left > 1 and (workers or long):
            break
        yield cell, score(replays[cell.replay], cell)
        done += 1
    if done < len(cells):
        yield from _on_cores(replays, cells[done:], workers)


def _uses_gpu(cell: Cell) -> bool:
    from wsui.content.devices import open_device

    return open_device(cell.training.get("device", "auto")).type != "cpu"


def _on_cores(replays: Mapping[str, Replay], cells: Sequence[Cell], workers: int | None) -> Finished:
    from joblib import Parallel, delayed

    packed = {key: _fresh(replay) for key, replay in replays.items()}
    pool = Parallel(workers or -1, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    yield from pool(delayed(_in_worker)(packed[cell.replay], cell) for cell in cells)


def _on_cluster(replays: Mapping[str, Replay], cells: Sequence[Cell], address: str) -> Finished:
    """Not by joblib's Dask backend, which computes in this process if the cluster has one worker of one thread."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError('A Dask cluster needs the extra. In a clone of wsui, run: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {listed([address])}. Check its address.") from error
    with client:
        held = {key: client.submit(replace, _fresh(replay), pure=False) for key, replay in replays.items()}
        futures = [
            client.submit(_in_worker, held[cell.replay], cell, pure=False, priority=-place)
            for place, cell in enumerate(cells)
        ]
        yield from (result for _, result in as_completed(futures, loop=client.loop, with_results=True))


def _fresh(replay: Replay) -> Replay:
    """A copy without anything memoised."""
    return replace(replay, data=replace(replay.data))


def _in_worker(replay: Replay, cell: Cell) -> tuple[Cell, Scores]:
    """A worker holds on to its first copy of a dataset, and so to all that fits have memoised on it."""
    with _one_at_a_time:
        return cell, score(_resident.setdefault(cell.replay, _fresh(replay)), cell)
