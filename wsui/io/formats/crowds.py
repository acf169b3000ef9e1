"""The results of crowdsourcing platforms, which have a row per answer."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from wsui.io.names import plain
from wsui.io.options import ask
from wsui.io.reading import Report
from wsui.io.table import Column, Table

_MTURK = {"hitid": "id", "workerid": "worker", "assignmentstatus": "status", "reject": "status"}
_TOLOKA = {"assignmenttaskid": "id", "assignmentworkerid": "worker", "assignmentstatus": "status"}


def read_mturk(table: Table, report: Report) -> list[Table] | None:
    """Anything in the column ``Reject`` rejects the answer, as it does when the file is uploaded to MTurk."""
    names = {plain(name): name for name in table.columns if not name.lower().startswith(("input.", "answer."))}
    if not {"hitid", "workerid"} <= names.keys():
        return None
    has_answers = any(name.lower().startswith("answer.") for name in table.columns)
    roles = {name: _MTURK.get(key, "ignore") for key, name in names.items() if key in _MTURK or has_answers}
    columns = dict(table.columns)
    if name := names.get("reject"):
        columns[name] = Column(name, pa.array(np.where(columns[name].codes >= 0, "Rejected", "")))
    return [replace(table, columns=columns, roles=roles)]


def read_toloka(table: Table, report: Report) -> list[Table] | None:
    """Where the export has no task ids, an item is known by its inputs."""
    names = {plain(name): name for name in table.columns}
    inputs, outputs = ([names[key] for key in names if key.startswith(kind)] for kind in ("input", "output"))
    if "assignmentworkerid" not in names or not outputs or not inputs:
        return None
    fields = [name[len("OUTPUT:") :] for name in outputs]
    if len(fields) > 1 and report.options.field not in fields:
        raise ask(f"Which output of {table.file!r} holds the labels?", "field", {name: name for name in fields})
    table, field = table.without_empty_rows(), plain(str(report.options.field) if len(fields) > 1 else fields[0])
    fixed = _TOLOKA | {f"output{field}": "vote", f"golden{field}": "gold"}
    roles = {name: fixed.get(plain(name), "ignore") for name in table.columns if name not in inputs}
    if "id" in roles.values():
        return [replace(table, roles=roles)]
    ids = Column("task", pa.array(table.frame()[inputs].agg(" | ".join, axis=1)))
    return [replace(table, columns=table.columns | {"task": ids}, roles=roles | {"task": "id"})]
