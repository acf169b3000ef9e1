"""The labels that wsui writes. Their column ``from`` says which are gold and which a model's."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from wsui.errors import InputError
from wsui.io.names import plain
from wsui.io.reading import Json, Report
from wsui.io.table import Column, Table


def read(table: Table, report: Report) -> list[Table] | None:
    """A model's labels are a source's votes, however the file is given. Its gold counts as no random sample."""
    columns = {plain(name): column for name, column in table.columns.items()}
    label, origin = columns.get("label"), columns.get("from")
    if label is None or origin is None or origin.sample.share(r"^(model|tie rule|gold \(.*\))$") < 0.5:
        return None
    given = report.options.roles
    if given.get(f"{table.file}:{label.name}", given.get(label.name)) in ("gold", "truth"):
        raise InputError(f"wsui wrote {table.file!r}, and a model's labels are never gold. Leave their role as it is.")
    is_gold = np.append(origin.values.str.casefold().str.startswith("gold"), False)[origin.codes]
    kept = {name: column for name, column in table.columns.items() if not name.startswith("p_") and column is not label}
    roles = dict.fromkeys(kept.keys() - {columns.get("id", label).name}, "ignore") | {origin.name: "origin"}
    for name, role, rows in ((label.name, "vote", ~is_gold), ("label from gold", "gold", is_gold)):
        if rows.any():
            kept[name], roles[name] = Column(name, pa.array(np.where(rows, label.strings(), ""), pa.string())), role
    return [replace(table, columns=kept, roles=roles, holds="gold" if is_gold.all() else "votes", from_wsui=True)]


def skip_record(parsed: Json, report: Report) -> list[Table] | None:
    """The record that lies beside a CSV file of labels holds no table."""
    return [] if parsed.file.name.lower().endswith(".record.json") else None
