"""The tab where labels leave and come back: queue sheets, and the gold with its record."""

import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from wsui.data.gold_table import gold_table
from wsui.data.provenance import Origin
from wsui.errors import InputError, counted
from wsui.io import read_frame
from wsui.io.writing import MEDIA_TYPES, table_bytes
from wsui.ui import state
from wsui.ui.annotate.queues import QUEUES, queue_title
from wsui.ui.labels.download import FORMATS
from wsui.ui.text import refusal, sentence
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import AUDIT, TARGETED, TO_TARGET
from wsui.workspace.sheets import import_labels, imports, sheet_bytes, undo_import

_MOST_LENT = 5_000
_OUTCOME, _NEXT_LOAN = "annotate-imported", "annotate-next-loan"
_DOUBLE_CLICK_SECONDS = 2


def show(annotator: Annotator) -> None:
    left, right = st.columns(2)
    with left, st.container(border=True):
        _sheet(annotator)
    with left, st.container(border=True):
        _export(annotator)
    with right, st.container(border=True):
        _import(annotator)
        _earlier_imports(annotator)


def _sheet(annotator: Annotator) -> None:
    st.subheader("A sheet for someone else")
    st.caption("The next items of a queue, without the votes. The queue goes on here without them.")
    ready = {AUDIT: bool(annotator.audit), TO_TARGET: bool(annotator.data.annotation.rounds)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        queues = [queue for queue in QUEUES if ready.get(queue, True)]
        queue = st.selectbox("From the queue", queues, format_func=queue_title, width=150)
        count = st.number_input("Items", 1, _MOST_LENT, 50, 10, width=130)
        if st.button("Set aside", type="primary") and time.monotonic() > st.session_state.get(_NEXT_LOAN, 0):
            try:
                annotator.lend(queue, count)
                st.session_state[_NEXT_LOAN] = time.monotonic() + _DOUBLE_CLICK_SECONDS
            except InputError as error:
                refusal(error)
    if queue != TARGETED:
        st.caption("Until a sheet is read in, the certificate may count its items as wrong.")
    for number, (name, items) in annotator.sheets().items():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.text(f"{counted(len(items), 'item')} out from {name}", width="stretch")
            for kind in ("xlsx",) if annotator.data.has_images else ("xlsx", "csv"):
                content = partial(sheet_bytes, annotator, kind, number)
                _download(FORMATS[kind], content, annotator, f"sheet-{number}", kind)
            if st.button("Take back", key=f"recall-{number}", type="tertiary", icon=":material/undo:"):
                annotator.recall(name, number)
                st.rerun()


def _export(annotator: Annotator) -> None:
    st.subheader("Export the gold")
    data = annotator.data
    if not len(data.gold_items):
        st.caption("There is no gold yet.")
        return
    st.caption(f"{counted(len(data.gold_items), 'label')}, each with its origin, and the record of the random draws.")
    with st.container(horizontal=True):
        for kind in ("csv", "xlsx", "parquet"):
            _download(FORMATS[kind], lambda k=kind: table_bytes(gold_table(annotator.data), k), annotator, "gold", kind)


def _download(label: str, content: Callable[..., bytes], annotator: Annotator, what: str, kind: str) -> None:
    name = f"{annotator.dataset_id}-{what}.{kind}"
    st.download_button(label, content, name, MEDIA_TYPES[kind], name, on_click="ignore", icon=":material/download:")


def _import(annotator: Annotator) -> None:
    st.subheader("Read labels in")
    st.caption(
        "A filled-in sheet, exported gold, or any table with the columns id and label. A sheet's answers join their "
        "queue, and unedited exported gold brings its record. Other labels help the fit but certify nothing."
    )
    upload = st.file_uploader("Table", ["csv", "tsv", "xlsx", "parquet", "jsonl"], label_visibility="collapsed")
    overwrite = st.checkbox("Replace gold that differs", help="Each replaced label counts as an error in certificates.")
    if st.button("Import", type="primary", disabled=upload is None) and upload:
        try:
            outcome = import_labels(annotator, read_frame(upload.name, upload.getvalue()), overwrite, upload.name)
        except InputError as error:
            refusal(error)
        else:
            st.session_state[_OUTCOME] = outcome
            st.rerun()
    if outcome := st.session_state.pop(_OUTCOME, None):
        (st.warning if outcome.conflicts or outcome.unknown_ids or outcome.model_labels else st.success)(
            sentence(outcome)
        )


def _earlier_imports(annotator: Annotator) -> None:
    for number, (name, count) in reversed(imports(annotator).items()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{counted(count, 'label')} from {name}")
            if st.button("Undo this import", key=f"import-{number}", type="tertiary", icon=":material/undo:"):
                undo_import(annotator, number)
                st.rerun()
    data = annotator.data
    if (count := int((data.origin == Origin.IMPORTED).sum())) and not data.annotation.revealed:
        st.caption(f"{counted(count, 'gold label')} came with the dataset.")
        state.page_link("data", "If they are no gold, make them a source on the Data page")
