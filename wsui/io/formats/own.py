"""The labels that wsui writes. Their column ``from`` says which are gold and which a model's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from wsui.errors import InputError
from wsui.io.names import plain
from wsui.io.reading import Report
from wsui.io.table import Column, Table


def read(table: Table, report: Report) -> list[Table] | None:
    """A model's labels are a source's votes, however the file is given. Its gold counts as no random sample."""
    columns = {plain(name): column for name, column in table.columns.items()}
    label, origin = columns.get("label"), columns.get("from")
    if label is None:
        return None
    if origin is None or origin.sample.share(r"^(model|tie rule|gold \(.*\))$") < 0.5:
        return [replace(table, holds="votes", from_wsui=True)] if _are_predictions(table, label) else None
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


def _are_predictions(table: Table, label: Column) -> bool:
    """Whether the columns are ``id``, ``label`` and ``p_<class>``, with the likeliest class as the label."""
    first, classes = list(table.columns)[:2], [name.removeprefix("p_") for name in table.columns if name[:2] == "p_"]
    if first != ["id", "label"] or not 2 < len(table.columns) == 2 + len(classes) or set(label.values) - set(classes):
        return False
    proba = np.stack([table.columns[f"p_{name}"].numbers(table.file, None) for name in classes])
    return bool((proba[pd.Index(classes).get_indexer(label.strings()), range(len(table))] == proba.max(axis=0)).all())
