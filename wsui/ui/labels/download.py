"""Downloading labels."""

import re

import streamlit as st

from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.experiments.standing import audited_result
from wsui.io.writing import MEDIA_TYPES
from wsui.ui import state
from wsui.workspace.export import labels_bytes, record_bytes

_FORMATS = {"csv": "CSV", "parquet": "Parquet", "xlsx": "Excel"}
_SHEET_ROWS = 1_048_575


def buttons(result: Result, key: str) -> None:
    """A choice of format and the button, for a horizontal container. The file is made on the click."""
    st.space("stretch")
    kinds = [kind for kind in _FORMATS if kind != "xlsx" or len(result.data) <= _SHEET_ROWS]
    kind = st.segmented_control(
        "Format",
        kinds,
        default="csv",
        required=True,
        format_func=_FORMATS.__getitem__,
        key=f"{key}-format",
        label_visibility="collapsed",
        size="large",
    )
    stem = "-".join(re.findall(r"[\w-]+", f"{result.data.name[:60]} {result.method} {key}"))
    st.download_button(
        f"Download {key}",
        lambda: labels_bytes(result, kind),
        f"{stem}.{kind}",
        MEDIA_TYPES[kind],
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )
    st.download_button(
        "Certificate",
        lambda: record_bytes(result),
        f"{stem}.record.json",
        "application/json",
        key=f"{key}-record",
        help="With the label model and its settings, to keep beside a CSV file. Parquet and Excel hold it inside.",
        on_click="ignore",
    )


def audited(data: Dataset, number: int) -> Result:
    """The labels that the open dataset's audit of this number froze, counting from 1."""
    audit = data.annotation.audits[number - 1]
    return state.cached(("audited", number), lambda: audited_result(data, audit, state.confidence()))
