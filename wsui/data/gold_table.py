"""A dataset's gold as a table, with the record of how it was chosen, and back.

A table that was edited, or made for other items, could claim a random sample that was never drawn. So every row
carries a checksum of the whole record, and where that fails the labels come in as targeted: they certify nothing.
The checksum ends in that of the votes and content. Beside others, which may have been made with this gold, the random
draws certify only on the user's word.
"""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wsui.data.dataset import Dataset
from wsui.data.ids import locate
from wsui.data.provenance import ELSEWHERE, Annotation, Origin
from wsui.data.spelling import folded, match_classes
from wsui.errors import InputError, listed

_ORIGINS = pd.Index(["", *(origin.name.lower() for origin in list(Origin)[1:])])


@dataclass(frozen=True, eq=False)
class GoldRows:
    """A table in a dataset's terms: a class or -1 and an origin per item, and what the table's record supports."""

    gold: np.ndarray
    origin: np.ndarray
    annotation: Annotation
    intact: bool
    unknown_ids: tuple[str, ...]
    model_labels: int = 0
    """How many rows were passed over, as a model had labeled them."""


def gold_table(data: Dataset) -> pd.DataFrame:
    """The gold as a table that ``wsui.load(..., gold=)`` and the Annotate page read back, with how it was chosen.

    Parameters
    ----------
    data
        Any dataset.

    Returns
    -------
    DataFrame
        A row for each item with gold, and an empty one for each random draw that is not answered. ``draw`` is the
        item's place in the random queue, and ``earlier`` lists the answers that were changed.

    Examples
    --------
    >>> data = Dataset.from_arrays(None, [1, -1, 0], classes=["ham", "spam"], ids=["a", "b", "c"])
    >>> gold_table(data)[["id", "label", "origin"]].to_numpy().tolist()
    [['a', 'spam', 'imported'], ['c', 'ham', 'imported']]
    """
    record = data.annotation
    items = np.union1d(data.gold_items, np.r_[record.draws, record.superseded[:, 0]])
    earlier: dict[int, list[str]] = {}
    for item, label in record.superseded.tolist():
        earlier.setdefault(item, []).append(data.classes[label])
    places = {item: str(place) for place, item in enumerate(record.draws.tolist(), 1)}
    columns = {
        "id": data.ids[items],
        "label": pd.Index([*data.classes, ""]).take(data.gold[items]),
        "origin": _ORIGINS.take(np.where(np.isin(items, record.removed), Origin.IMPORTED, data.origin[items])),
        "draw": [places.get(item, "") for item in items.tolist()],
        "earlier": [json.dumps(earlier[item]) if item in earlier else "" for item in items.tolist()],
    }
    table = pd.DataFrame(columns, dtype=str)
    return table.assign(id=data.given_ids[items], record=_checksum(data, table) + _inputs_checksum(data))


def read_gold_rows(data: Dataset, table: pd.DataFrame) -> GoldRows:
    """Join a table of strings, with at least the columns ``id`` and ``label``, to a dataset's items."""
    table = table.rename(columns=folded).astype(str).fillna("")
    if list(table.columns).count("id") != 1 or list(table.columns).count("label") != 1:
        raise InputError(f"The table needs one column 'id' and one column 'label', but has {listed(table.columns)}.")
    items, labels = _items_named(table["id"], data), match_classes(table["label"], data.classes)
    if (strange := (labels == -2) & (items >= 0)).any():
        row = table[strange].iloc[0]
        raise InputError(
            f"Item {listed([row['id']])} has the label {listed([row['label']])}, which is none of the classes "
            f"{listed(data.classes, 12)}. Correct it or leave it empty. Nothing was imported."
        )
    by_model = (labels >= 0) & _labeled_by_model(table, labels, data.classes)
    labels[by_model] = -1
    given, gold = (items >= 0) & (labels >= 0), np.full_like(data.gold, -1)
    gold[items[given]] = labels[given]
    if (clash := given & (gold[items] != labels)).any():
        raise InputError(f"The table gives several labels to {listed(table['id'][clash])}. Keep one for each item.")
    unknown_ids = tuple(table["id"][(items < 0) & (labels != -1)])
    origin = np.where(gold >= 0, Origin.TARGETED, Origin.NONE).astype(np.int8)
    if (items < 0).any() or not _intact(data, table):
        return GoldRows(gold, origin, Annotation(), False, unknown_ids, int(by_model.sum()))
    origin[items] = _ORIGINS.get_indexer(table["origin"])
    record = replace(_annotation(data, table, items), removed=np.flatnonzero((origin == Origin.IMPORTED) & (gold < 0)))
    if not (inputs := _inputs_checksum(data)) or not table["record"].str.endswith(inputs).all():
        origin[origin == Origin.AUDIT] = Origin.TARGETED
        record = replace(record, draw_versions=np.full(len(record.draws), ELSEWHERE))
    return GoldRows(gold, origin, record, True, unknown_ids)


def _items_named(ids: pd.Series, data: Dataset) -> np.ndarray:
    """Each row's item or -1, also where a spreadsheet has rewritten its id."""
    codes, distinct = pd.factorize(ids)
    return locate(pd.Index(distinct, dtype="str"), data.ids)[codes]


def _labeled_by_model(table: pd.DataFrame, labels: np.ndarray, classes: tuple[str, ...]) -> np.ndarray:
    """In a table of labels that wsui wrote: the rows that are a model's, and that nobody has corrected since."""
    names = [folded(f"p_{name}") for name in classes]
    stated = table["from"].str.lower() if list(table.columns).count("from") == 1 else pd.Series("", table.index)
    if not (table.columns.is_unique and set(names) <= set(table.columns)):
        return stated.isin(["model", "tie rule"]).to_numpy()
    proba = table[names].apply(lambda cells: pd.to_numeric(cells.str.replace(",", "."), errors="coerce")).to_numpy()
    corrected = proba[np.arange(len(table)), labels.clip(0)] < proba.max(axis=1) - 1e-6
    return ~stated.str.startswith("gold").to_numpy() & ~corrected


def with_gold_table(data: Dataset, table: pd.DataFrame) -> Dataset:
    """The dataset with the gold of such a table in place of its own."""
    rows = read_gold_rows(data, table)
    return data.with_gold(rows.gold, rows.origin, rows.annotation)


def _intact(data: Dataset, table: pd.DataFrame) -> bool:
    complete = {"origin", "draw", "earlier", "record"} <= set(table.columns) and table.columns.is_unique
    return bool(complete and len(table) and table["record"].str.startswith(_checksum(data, table)).all())


def _checksum(data: Dataset, table: pd.DataFrame) -> str:
    """Of the rows and of the dataset's ids, whatever their order. It detects accidents, and is no signature."""
    spelled = {name: folded(name) for name in table["label"].unique()}
    rows = table[["id", "origin", "draw", "earlier"]].assign(label=table["label"].map(spelled)).astype(object)
    sums = (pd.util.hash_pandas_object(part, index=False).to_numpy().sum() for part in (rows, data.ids.astype(object)))
    return "r" + "".join(f"{total:016x}" for total in sums)


def _inputs_checksum(data: Dataset) -> str:
    """Empty unless all the draws came after all the inputs, as a table does not say which of them did."""
    changed = data.versions.current or (data.annotation.draw_versions == ELSEWHERE).any()
    return "" if changed else f"-{data.content_fingerprint(weak_labels=False)}"


def _annotation(data: Dataset, table: pd.DataFrame, items: np.ndarray) -> Annotation:
    drawn, changed = (table["draw"] != "").to_numpy(), (table["earlier"] != "").to_numpy()
    superseded = [
        (item, label)
        for item, names in zip(items[changed], table["earlier"][changed], strict=True)
        for label in match_classes(json.loads(names), data.classes)
    ]
    if any(label < 0 for _, label in superseded):
        raise InputError("The table's earlier answers name a class that this dataset lacks. Nothing was imported.")
    draws = items[drawn][np.argsort(table["draw"][drawn].astype(int).to_numpy())]
    return Annotation(draws, np.array(superseded, np.intp).reshape(-1, 2))
