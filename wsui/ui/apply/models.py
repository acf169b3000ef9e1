"""The choice of model: a label model of the open dataset, one of its runs, or a file."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from wsui.certificates.fitting import fit
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted, listed
from wsui.jobs import runs
from wsui.learning.model import read_model
from wsui.methods.model import FittedLabelModel, Model
from wsui.methods.table import LABEL_MODELS, title
from wsui.ui import state
from wsui.ui.apply.runs import CHOSEN, finished_runs
from wsui.ui.paths import allowed_folders
from wsui.ui.text import sentence

_FILE = "file"
_MAY_DOWNLOAD = "apply-may-download"


@dataclass(frozen=True, eq=False)
class ChosenModel:
    """``key`` changes whenever the model does."""

    model: Model
    title: str
    key: Hashable

    @property
    def file_name(self) -> str:
        return "-".join(re.findall(r"[\w-]+", f"{state.dataset().name[:90]} {self.title}".lower())) + ".model"


def choose(data: Dataset) -> ChosenModel | None:
    """The picker, a line on what the model reads, and its download."""
    done = {job.id: job for job in finished_runs()}
    names = {name: title(name) for name in LABEL_MODELS if data.sources or len(data.gold_items)}
    names = dict(list(names.items())[:1]) | {key: job.title for key, job in done.items()} | names
    if not names:
        state.page_link("train", "This dataset has no model yet. Train one, or open a model file below")
    names[_FILE] = "A model file…"
    if st.session_state.get(CHOSEN) not in names:
        st.session_state.pop(CHOSEN, None)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    key = row.selectbox("Model", names, format_func=names.__getitem__, key=CHOSEN, width=340, persist_state="session")
    if key == _FILE:
        chosen = _uploaded()
    elif key in done:
        model = state.cached(("run model", key), lambda: runs.model_of(done[key]))
        chosen = ChosenModel(model, runs.short_title(done[key]), key)
    else:
        confidence = state.confidence()
        with state.progress(f"Fitting {title(key)}") as report:
            result = state.cached(("fit", key), lambda: fit(data, key, confidence=confidence, progress=report))
        chosen = ChosenModel(result.model, title(key), (key, data.fingerprint))
    if chosen is not None:
        with row:
            _download(chosen)
        st.caption(sentence(_what_it_reads(chosen.model)))
    return chosen


def _uploaded() -> ChosenModel | None:
    if (upload := st.file_uploader("A file that wsui saved", key="apply-model-file")) is None:
        return None

    allowed = st.session_state.get(_MAY_DOWNLOAD) == upload.file_id

    def opened() -> Model:
        with TemporaryDirectory(prefix="wsui-") as folder:
            (path := Path(folder, "model")).write_bytes(upload.getvalue())
            try:
                return read_model(path, download=allowed)
            except InputError as error:
                raise InputError(str(error).replace(str(path), repr(upload.name)), error.question) from error

    try:
        model = state.cached(("model file", upload.file_id), opened)
    except InputError as error:
        if error.question is None:
            raise
        st.warning(sentence(error.question.text), icon=":material/help:")
        if allowed_folders() is not None:
            st.caption("On a shared server, its owner must fetch it first, with `wsui predict --download`.")
        elif st.button("Download it from huggingface.co"):
            st.session_state[_MAY_DOWNLOAD] = upload.file_id
            st.rerun()
        return None
    return ChosenModel(model, Path(upload.name).stem, upload.file_id)


def _download(chosen: ChosenModel) -> None:
    def saved() -> bytes:
        with TemporaryDirectory(prefix="wsui-") as folder:
            chosen.model.save(path := Path(folder, "model"))
            return path.read_bytes()

    about = "One file with its rules, its encoder and its weights, for this page, `wsui predict` or `wsui.load_model`."
    st.download_button(
        "Download the model", saved, chosen.file_name, help=about, on_click="ignore", icon=":material/download:"
    )


def _what_it_reads(model: Model) -> str:
    needs = [f"their {kind}" for kind in dict.fromkeys(encoder.kind for encoder in model.content_encoders)]
    itself = ""
    if isinstance(model, FittedLabelModel):
        if given := [name for name in model.needed if name not in model.definitions]:
            needs.append(f"the votes of {listed(given, 3)}")
        if model.definitions:
            itself = f" The model includes {counted(len(model.definitions), 'source')} that can vote on new items."
    return (f"New items need {' and '.join(needs)}." if needs else "") + itself
