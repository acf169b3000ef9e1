"""Amazon Mechanical Turk's batch results: a row per assignment, with ``Input.*`` and ``Answer.*`` columns."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from wsui.io.names import plain
from wsui.io.reading import Report
from wsui.io.table import Column, Table

_ROLES = {"hitid": "id", "workerid": "worker", "assignmentstatus": "status", "reject": "status"}


def read(table: Table, report: Report) -> list[Table] | None:
    """Anything in the column ``Reject`` rejects the answer, as it does when the file is uploaded to MTurk."""
    names = {plain(name): name for name in table.columns if not name.lower().startswith(("input.", "answer."))}
    if not {"hitid", "workerid"} <= names.keys():
        return None
    roles = {name: _ROLES[key] for key, name in names.items() if key in _ROLES}
    if any(name.lower().startswith("answer.") for name in table.columns):
        roles = dict.fromkeys(names.values(), "ignore") | roles
    columns = dict(table.columns)
    if name := names.get("reject"):
        columns[name] = Column(name, pa.array(np.where(columns[name].codes >= 0, "Rejected", "")))
    return [replace(table, columns=columns, roles=roles)]
