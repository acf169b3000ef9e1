"""Toloka's results: a row per answer, with ``INPUT:*``, ``OUTPUT:*``, ``GOLDEN:*`` and ``ASSIGNMENT:*`` columns."""

from dataclasses import replace

import pyarrow as pa

from wsui.io.names import plain
from wsui.io.options import ask
from wsui.io.reading import Report
from wsui.io.table import Column, Table

_ROLES = {"assignmenttaskid": "id", "assignmentworkerid": "worker", "assignmentstatus": "status"}


def read(table: Table, report: Report) -> list[Table] | None:
    """Where the export has no task ids, an item is known by its inputs."""
    names = {plain(name): name for name in table.columns}
    inputs, outputs = ([names[key] for key in names if key.startswith(kind)] for kind in ("input", "output"))
    if "assignmentworkerid" not in names or not outputs or not inputs:
        return None
    fields = [name[len("OUTPUT:") :] for name in outputs]
    if len(fields) > 1 and report.options.field not in fields:
        raise ask(f"Which output of {table.file!r} holds the labels?", "field", {name: name for name in fields})
    table, field = table.without_empty_rows(), plain(str(report.options.field) if len(fields) > 1 else fields[0])
    fixed = _ROLES | {f"output{field}": "vote", f"golden{field}": "gold"}
    roles = {name: fixed.get(plain(name), "ignore") for name in table.columns if name not in inputs}
    if "id" in roles.values():
        return [replace(table, roles=roles)]
    keys = zip(*(table.columns[name].strings() for name in inputs), strict=True)
    ids = Column("task", pa.array([" | ".join(key) for key in keys]))
    return [replace(table, columns=table.columns | {"task": ids}, roles=roles | {"task": "id"})]
