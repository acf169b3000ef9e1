"""Toloka's results: a row per answer, with ``INPUT:*``, ``OUTPUT:*``, ``GOLDEN:*`` and ``ASSIGNMENT:*`` columns."""

from dataclasses import replace

import pyarrow as pa

from wsui.io.options import ask
from wsui.io.reading import Report
from wsui.io.table import Column, Table

_ROLES = {"ASSIGNMENT:task_id": "id", "ASSIGNMENT:worker_id": "worker", "ASSIGNMENT:status": "status"}


def read(table: Table, report: Report) -> list[Table] | None:
    """Where the export has no task ids, an item is known by its inputs."""
    inputs, outputs = ([name for name in table.columns if name.startswith(kind)] for kind in ("INPUT:", "OUTPUT:"))
    if "ASSIGNMENT:worker_id" not in table.columns or not outputs or not inputs:
        return None
    fields = [name.removeprefix("OUTPUT:") for name in outputs]
    field = report.options.field if report.options.field in fields else fields[0]
    if len(fields) > 1 and field != report.options.field:
        raise ask(f"Which output of {table.file!r} holds the labels?", "field", {name: name for name in fields})
    table = table.without_empty_rows()
    fixed = _ROLES | {f"OUTPUT:{field}": "vote", f"GOLDEN:{field}": "gold"}
    roles = {name: fixed.get(name, "ignore") for name in table.columns if name not in inputs}
    if "id" in roles.values():
        return [replace(table, roles=roles)]
    keys = zip(*(table.columns[name].strings() for name in inputs), strict=True)
    ids = Column("task", pa.array([" | ".join(key) for key in keys]))
    return [replace(table, columns=table.columns | {"task": ids}, roles=roles | {"task": "id"})]
