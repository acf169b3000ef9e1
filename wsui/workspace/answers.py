"""The append-only log of answers, and the gold that it adds to a dataset. Hold the dataset's lock for every call."""

import json
import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from wsui.data.dataset import Dataset
from wsui.data.provenance import Annotation, Origin
from wsui.workspace import files
from wsui.workspace.entry import ANSWERS
from wsui.workspace.history import RANDOM, Event, History, audit_queue


class AnswerLog:
    """A file with an event on each line. A line counts once its newline is written, so a crash leaves no half event."""

    def __init__(self, path: Path, n_items: int, n_classes: int) -> None:
        self.path, self._shape = path, (n_items, n_classes)
        self._forget()

    def _forget(self) -> None:
        self._history, self._read, self._last_line = History(*self._shape), 0, b""

    def history(self) -> History:
        """The state of the file now. Only what other tabs and processes have added since the last call is read."""
        unread = self._tail()
        if not unread.startswith(self._last_line):
            self._forget()
            unread = self._tail()
        for line in unread[len(self._last_line) :].split(b"\n")[:-1]:
            try:
                with files.reading(f"Line {len(self._history.events) + 1:,} of {self.path}"):
                    self._history.add(json.loads(line))
            except files.StorageError:
                self._forget()
                raise
            self._read, self._last_line = self._read + len(line) + 1, line + b"\n"
        return self._history

    def append(self, event: Event) -> int:
        """Put an event on the disk, and give its number."""
        number, line = len(self.history().events), json.dumps(event).encode() + b"\n"
        with files.writing(self.path), self.path.open("ab", buffering=0) as file:
            try:
                file.truncate(self._read)
                while line:
                    line = line[file.write(line) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(self._read)
                raise
        if not number:
            files.sync_folder(self.path.parent)
        return number

    def _tail(self) -> bytes:
        """The file from the last line read, which shows whether it has been swapped for another."""
        if not self.path.exists():
            return b""
        with files.reading(self.path), self.path.open("rb") as file:
            file.seek(self._read - len(self._last_line))
            return file.read()


_logs = lru_cache(maxsize=8)(AnswerLog)


def answer_log(folder: Path, data: Dataset) -> AnswerLog:
    """The log of the dataset in a folder."""
    return _logs(folder / ANSWERS, len(data), len(data.classes))


def apply_answers(folder: Path, data: Dataset) -> Dataset:
    """The dataset with the logged answers as gold, and with the record that a certificate needs."""
    history, before = answer_log(folder, data).history(), data.annotation
    gold = np.where(history.labels >= 0, history.labels, data.gold)
    gold[list(history.removed)] = -1
    origin = np.where(data.gold >= 0, data.origin, history.origins)
    origin[before.removed] = Origin.IMPORTED

    versions, touched = data.gold_versions.copy(), np.fromiter(history.versions, np.intp)
    first_known = np.fromiter(history.versions.values(), np.int32).clip(0)
    versions[touched] = np.where(data.gold[touched] >= 0, np.minimum(versions[touched], first_known), first_known)

    def drawn(items: np.ndarray) -> np.ndarray:
        return items[origin[items] != Origin.IMPORTED]

    changed = np.flatnonzero((gold != data.gold) & (data.gold >= 0))
    logged = np.array(history.superseded, np.intp).reshape(-1, 2)
    stored = dict(zip(before.draws.tolist(), before.draw_versions.tolist(), strict=True))
    version_of = stored | history.queues[RANDOM].draws | stored
    draws = drawn(np.fromiter(version_of, np.intp))
    audits = [
        replace(audit, draws=drawn(history.draws(audit_queue(number))))
        for number, audit in enumerate(history.audits, 1)
    ]
    record = Annotation(
        draws,
        np.r_[before.superseded, np.column_stack([changed, data.gold[changed]]), logged],
        (*(replace(audit, open=False) for audit in before.audits), *audits),
        np.array([version_of[item] for item in draws.tolist()], np.intp),
        np.r_[before.postponed, np.array(history.postponed, np.intp)],
        np.flatnonzero((origin == Origin.IMPORTED) & (gold < 0)),
        before.revealed and not (history.origins == Origin.IMPORTED).any(),
        (*before.rounds, *history.rounds),
        before.void_tests,
    )
    return _with_ruled_out(data, history, gold).with_gold(gold, origin, record, versions)


def _with_ruled_out(data: Dataset, history: History, gold: np.ndarray) -> Dataset:
    """Add the complementary labels that no gold contradicts. The result is kept, since it has a memo of its own."""
    rows = [row for rows in history.ruled_out.values() for row in rows if gold[row[0]] != row[1]]
    if not rows:
        return data
    kept: list[tuple[list[tuple[int, int]], Dataset]] = data.memo("with complementary answers", list)
    if not kept or kept[0][0] != rows:
        mask = (
            np.zeros((len(data), len(data.classes)), bool) if data.complementary is None else data.complementary.copy()
        )
        mask[tuple(np.transpose(rows))] = True
        kept[:] = [(rows, replace(data, complementary=mask))]
    return kept[0][1]
