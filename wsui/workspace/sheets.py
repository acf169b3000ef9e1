"""Labels that leave and come back: sheets for someone else to fill in, and tables of gold."""

import io
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wsui.data.dataset import Dataset
from wsui.data.gold_table import GoldRows, read_gold_rows
from wsui.data.images import item_image
from wsui.data.provenance import Origin
from wsui.errors import InputError, counted, listed
from wsui.io.writing import RECORD_SHEET, table_bytes
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import RANDOM, TARGETED, Event, origin_of

_MOST_FEATURES = 200
_THUMBNAIL = 128
_CELL_LENGTH = 32_000


def sheet_bytes(annotator: Annotator, kind: str = "xlsx", number: int | None = None) -> bytes:
    """A sheet for someone else to fill in: the items of one ``lend``, with an empty ``label`` column and no votes.

    Parameters
    ----------
    annotator
        Whose ``lend`` has set items aside.
    kind
        "csv", or "xlsx" for a workbook with the images and a list of the classes.
    number
        Which of ``Annotator.sheets``. By default the latest.

    Returns
    -------
    bytes

    Examples
    --------
    >>> import wsui
    >>> workspace = wsui.Workspace(getfixture("tmp_path"))
    >>> annotator = wsui.Annotator(workspace, workspace.add(wsui.Dataset.from_arrays([[0], [1]], ids=["a", "b"])))
    >>> lent = annotator.lend("random", 1)
    >>> sheet_bytes(annotator, "csv").split()[0]
    b'id,label,origin'
    """
    data, out = annotator.data, annotator.sheets()
    if (number := max(out, default=-1) if number is None else number) not in out:
        raise InputError("No items are set aside for a sheet. Lend some first.")
    queue, items = out[number]
    sheet = pd.DataFrame({"id": data.ids[items], "label": "", "origin": origin_of(queue).name.lower()})
    if data.texts is not None:
        sheet["text"] = [text[:_CELL_LENGTH] for text in data.texts[items]]
    elif data.features is not None and not data.has_images:
        names = [f"feature: {name}" for name in data.feature_names[:_MOST_FEATURES]]
        sheet = pd.concat([sheet, pd.DataFrame(data.features[items, :_MOST_FEATURES], columns=names)], axis=1)
    content = table_bytes(sheet, kind)
    return _furnished(content, data, items) if kind == "xlsx" else content


def _furnished(content: bytes, data: Dataset, items: np.ndarray) -> bytes:
    """The workbook with a list of the classes in each ``label`` cell, and each item's image beside its row."""
    from openpyxl import load_workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.drawing.image import Image
    from openpyxl.styles import Alignment
    from openpyxl.worksheet.datavalidation import DataValidation
    from PIL import ImageOps
    from PIL.Image import Resampling

    book = load_workbook(io.BytesIO(content))
    sheet, classes = book.worksheets[0], book.create_sheet(RECORD_SHEET)
    for row, name in enumerate(["classes", *data.classes], 1):
        classes.cell(row, 1, ILLEGAL_CHARACTERS_RE.sub("", name)).data_type = "s"
    choices = f"'{RECORD_SHEET}'!$A$2:$A${len(data.classes) + 1}"
    sheet.add_data_validation(DataValidation("list", choices, allow_blank=True, sqref=f"B2:B{len(items) + 1}"))
    for column, width in {"A": 20, "B": 20, "D": 90 if data.texts is not None else 14}.items():
        sheet.column_dimensions[column].width = width
    beside = sheet.cell(1, sheet.max_column + 1).column_letter
    for row, item in enumerate(items, 2):
        sheet.cell(row, 2).number_format = "@"
        if data.texts is not None:
            sheet.cell(row, 4).alignment = Alignment(wrap_text=True)
        if (image := item_image(data, item, _THUMBNAIL)) is not None:
            ImageOps.contain(image, (_THUMBNAIL, _THUMBNAIL), Resampling.NEAREST).save(picture := io.BytesIO(), "png")
            sheet.add_image(Image(picture), f"{beside}{row}")
            sheet.row_dimensions[row].height = _THUMBNAIL * 0.8
    book.save(file := io.BytesIO())
    return file.getvalue()


@dataclass(frozen=True)
class Imported:
    """What ``import_labels`` did with each row. ``restored`` says that a gold table's record came with it."""

    from_sheets: int
    others: int
    restored: bool
    repeated: int
    changed: int
    conflicts: tuple[str, ...]
    unknown_ids: tuple[str, ...]
    model_labels: int
    number: int

    def __str__(self) -> str:
        others = "with their origins and random draws" if self.restored else "as targeted gold, which certifies nothing"
        sentences = [
            (self.from_sheets, f"Added {counted(self.from_sheets, 'answer')} from a sheet, each in its own queue."),
            (self.others, f"Added {counted(self.others, 'label')} {others}."),
            (self.changed, f"Changed {counted(self.changed, 'label')}."),
            (self.repeated, f"Already had {counted(self.repeated, 'label')}."),
            (
                self.model_labels,
                f"Left out {counted(self.model_labels, 'label')} that a model gave: those are no gold.",
            ),
            (self.conflicts, f"Kept the present gold where the file differs: {listed(self.conflicts)}."),
            (self.unknown_ids, f"Left out ids that this dataset lacks: {listed(self.unknown_ids)}."),
        ]
        return " ".join(sentence for applies, sentence in sentences if applies) or "The file holds no labels."


def import_labels(
    annotator: Annotator, table: pd.DataFrame, overwrite: bool = False, name: str = "a table"
) -> Imported:
    """Add the labels of a table as gold. Reading it twice adds nothing.

    Labels of lent items join their queue. An unedited gold table brings its record to a dataset that has none of its
    own. Rows that a model labeled in a table that wsui wrote are left out. All other labels count as targeted.

    Parameters
    ----------
    annotator
        For the dataset to add to.
    table
        A filled-in sheet, a gold table, or any table with the columns ``id`` and ``label``.
    overwrite
        Whether to replace gold that differs.
    name
        What to call this import in the list of those that can be undone.

    Returns
    -------
    Imported
        What became of the rows, which ``str`` puts in words, and the import's ``number``.

    Examples
    --------
    >>> import wsui
    >>> workspace = wsui.Workspace(getfixture("tmp_path"))
    >>> annotator = wsui.Annotator(workspace, workspace.add(wsui.Dataset.from_arrays([[0], [1]], ids=["a", "b"])))
    >>> outcome = import_labels(annotator, pd.DataFrame({"id": ["a"], "label": ["1"]}))
    >>> annotator.data.gold.tolist()
    [1, -1]
    """
    rows = read_gold_rows(annotator.data, table)
    with annotator.held() as now:
        data = now.data
        restored, given = _restorable(data, rows), rows.gold >= 0
        new, differing = given & (data.gold < 0), given & (data.gold >= 0) & (data.gold != rows.gold)
        changed = differing & (overwrite | _revised(data, rows))
        number = len(now.history.events)
        mark: Event = {"import": [number, name]}
        from_sheets = 0 if restored else _answer_lent(annotator, rows.gold, new, mark)
        with annotator.held() as now:
            items = np.flatnonzero(new & (now.data.gold < 0) | changed)
            origins = np.where(restored, rows.origin[items], Origin.TARGETED)
            event: Event = {"answers": np.column_stack([items, rows.gold[items], origins]).tolist()}
            event["draws"] = now.draws(TARGETED, items, items)
            if restored:
                event["superseded"] = _doubts(data, rows, differing & ~changed)
                event["draws"] |= {RANDOM: rows.annotation.draws.tolist()} if len(rows.annotation.draws) else {}
            if any(event.values()):
                version = {"version": int(rows.annotation.draw_versions.min(initial=0))} if restored else {}
                annotator.write(now, {"queue": TARGETED, **event, **mark, **version})
    repeated, conflicts = int((given & (data.gold == rows.gold)).sum()), tuple(data.ids[differing & ~changed])
    others = int(new.sum()) - from_sheets
    return Imported(
        from_sheets,
        others,
        restored,
        repeated,
        int(changed.sum()),
        conflicts,
        rows.unknown_ids,
        rows.model_labels,
        number,
    )


def imports(annotator: Annotator) -> dict[int, tuple[str, int]]:
    """The imports that still stand, oldest first. By its number, each file's name and how many labels it gave."""
    found: dict[int, tuple[str, int]] = {}
    with annotator.held() as now:
        for step, event in enumerate(now.history.events):
            if "import" in event and step not in now.history.undone:
                number, name = event["import"]
                found[number] = (str(name), found.get(number, ("", 0))[1] + len(event.get("answers", ())))
    return found


def undo_import(annotator: Annotator, number: int) -> None:
    """Take back all the labels of an import. Gold that it replaced is restored.

    Parameters
    ----------
    annotator
        For the dataset that was added to.
    number
        The ``number`` that ``import_labels`` gave.

    Examples
    --------
    >>> import wsui
    >>> workspace = wsui.Workspace(getfixture("tmp_path"))
    >>> annotator = wsui.Annotator(workspace, workspace.add(wsui.Dataset.from_arrays([[0], [1]], ids=["a", "b"])))
    >>> outcome = import_labels(annotator, pd.DataFrame({"id": ["a"], "label": ["1"]}))
    >>> undo_import(annotator, outcome.number)
    >>> annotator.data.gold.tolist()
    [-1, -1]
    """
    with annotator.held() as now:
        if number not in imports(annotator):
            raise InputError("That import has been undone already.")
        for step in [step for step, event in enumerate(now.history.events) if event.get("import", [None])[0] == number]:
            annotator.undo(step)


def _restorable(data: Dataset, rows: GoldRows) -> bool:
    """Two random samples can't be joined after the fact, as either might have been kept for its result."""
    same_sample = np.array_equal(data.origin == Origin.IMPORTED, rows.origin == Origin.IMPORTED)
    whole = same_sample or not len(rows.annotation.removed)
    return rows.intact and whole and not len(data.annotation.draws) and (same_sample or not len(data.gold_items))


def _revised(data: Dataset, rows: GoldRows) -> np.ndarray:
    """Where the table's record shows that its label has replaced the dataset's, and not the other way round."""
    replaced = np.zeros((2, len(data)), bool)
    for mask, record, labels in zip(replaced, (rows.annotation, data.annotation), (data.gold, rows.gold), strict=True):
        item, earlier = record.superseded.T
        mask[item[labels[item] == earlier]] = True
    return replaced[0] & ~replaced[1]


def _answer_lent(annotator: Annotator, labels: np.ndarray, new: np.ndarray, mark: Event) -> int:
    count = 0
    for queue, lent in annotator.lent().items():
        if len(items := lent[new[lent] & (annotator.data.gold[lent] < 0)]):
            annotator.answer(queue, items, labels[items], mark)
            count += len(items)
    return count


def _doubts(data: Dataset, rows: GoldRows, declined: np.ndarray) -> list[list[int]]:
    """The record's superseded answers and its labels that were not taken, where the dataset lacks them."""
    doubts = np.r_[rows.annotation.superseded, np.column_stack([np.flatnonzero(declined), rows.gold[declined]])]
    known = set(map(tuple, data.annotation.superseded.tolist()))
    return [row for row in doubts.tolist() if tuple(row) not in known]
