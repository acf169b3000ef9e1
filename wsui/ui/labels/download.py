"""Downloading labels, with the record of how they were made."""

import re
from collections.abc import Callable

import streamlit as st

from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.experiments.standing import audited_result
from wsui.io.writing import MEDIA_TYPES
from wsui.ui import state
from wsui.workspace.export import labels_bytes, record_bytes

FORMATS = {"csv": "CSV", "parquet": "Parquet", "xlsx": "Excel"}
_SHEET_ROWS = 1_048_575


def choose_format(data: Dataset, what: str) -> str:
    """The choice of file format, at the right of a horizontal container."""
    st.space("stretch")
    return st.segmented_control(
        "Format",
        [kind for kind in FORMATS if kind != "xlsx" or len(data) <= _SHEET_ROWS],
        default="csv",
        required=True,
        format_func=FORMATS.__getitem__,
        key=f"{what}-format",
        label_visibility="collapsed",
        size="large",
    )


def buttons(
    result: Callable[[], Result], name: str, what: str, kind: str, primary: bool = True, record: str = "Certificate"
) -> None:
    """For the labels and their record. ``result`` is called only on a click, and ``name`` starts the files' names."""
    stem = "-".join(re.findall(r"[\w-]+", f"{name[:90]} {what}"))
    st.download_button(
        f"Download {what}",
        lambda: labels_bytes(result(), kind),
        f"{stem}.{kind}",
        MEDIA_TYPES[kind],
        on_click="ignore",
        type="primary" if primary else "secondary",
        icon=":material/download:",
    )
    st.download_button(
        record,
        lambda: record_bytes(result()),
        f"{stem}.record.json",
        "application/json",
        key=f"{what}-record",
        help="With the label model and its settings, to keep beside a CSV file. Parquet and Excel hold it inside.",
        on_click="ignore",
    )


def offer(result: Result, what: str) -> None:
    """The choice of format and the buttons, for a horizontal container."""
    kind, record = choose_format(result.data, what), "Certificate" if result.bound.certified < 1 else "Record"
    buttons(lambda: result, f"{result.data.name} {result.method}", what, kind, record=record)


def audited(number: int) -> Result:
    """The labels that the open dataset's audit of this number froze, counting from 1."""
    data = state.dataset()
    audit = data.annotation.audits[number - 1]
    return state.cached(("audited", number), lambda: audited_result(data, audit, state.confidence()))
