"""Labels the new items, at once or as a job, and shows the outcome."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import streamlit as st

from wsui import jobs
from wsui.data.dataset import Dataset
from wsui.errors import counted, listed
from wsui.experiments.batch import Batch, label_batch
from wsui.experiments.shift import verdict
from wsui.jobs import Job, apply
from wsui.methods.model import FittedLabelModel, Model
from wsui.plots.new_items import item_differences
from wsui.sources.new_items import ASK, check_votes
from wsui.ui import state
from wsui.ui.apply.models import ChosenModel
from wsui.ui.apply.new_items import NewItems
from wsui.ui.chart import chart
from wsui.ui.item_filters import Shown
from wsui.ui.items import show_items
from wsui.ui.jobs import job_panel
from wsui.ui.labels import download
from wsui.ui.text import sentence


def are_only_rules(definitions: Iterable[Mapping[str, Any] | None]) -> bool:
    """Whether these sources vote at once. Other kinds may load torch, or wait for an endpoint."""
    return all(definition is None or definition["kind"] == "rule" for definition in definitions)


def _is_quick(model: Model) -> bool:
    embeds = any(encoder.backbone for encoder in model.content_encoders)
    return isinstance(model, FittedLabelModel) and are_only_rules(model.definitions.values()) and not embeds


def batch(new: NewItems, chosen: ChosenModel, given: Dataset, old: Dataset) -> Batch | None:
    """The labeled items; or None, with the progress of the job that labels them."""
    model, key = chosen.model, (chosen.key, new.missing, new.endpoint)
    if new.outcome is None or new.outcome[0] != key or new.labeled is not given:
        if new.outcome is not None and isinstance(stale := new.outcome[1], Job):
            jobs.delete(state.workspace(), stale)
        new.outcome = None
        new.outcome, new.labeled = (key, _start(new, model, given, old)), given
    if not isinstance(job := new.outcome[1], Job):
        return job
    if not job.folder.exists():
        new.outcome = None
        st.rerun()
    if (job := job.refreshed()).state != "done":
        job_panel(job)
        return None
    new.outcome = key, (made := apply.batch_of(job))
    jobs.delete(state.workspace(), job)
    return made


def _start(new: NewItems, model: Model, given: Dataset, old: Dataset) -> Batch | Job:
    if _is_quick(model):
        with state.progress("Labeling the new items") as progress:
            return label_batch(model, given, old, progress, missing=new.missing)
    model.check_content(given)
    if isinstance(model, FittedLabelModel) and new.missing == ASK:
        check_votes(given, model.own_sources, model.classes, model.needed, sends=bool(new.endpoint))
    store, title = state.workspace(), f"Labeling {counted(len(given), 'new item')}"
    for left in jobs.list_jobs(store, state.dataset_id(), "apply"):
        if not left.active:
            jobs.delete(store, left)
    return apply.launch(store, state.dataset_id(), given, model, title, missing=new.missing, endpoint=new.endpoint)


def show_answer(made: Batch, chosen: ChosenModel, new: NewItems) -> None:
    """The sentence that leads, and the download."""
    result = made.result(chosen.model, chosen.title, state.confidence())
    shares = np.bincount(result.labels, minlength=len(chosen.model.classes)) / len(result.labels)
    commonest = [
        f"{shares[at]:.0%} {listed([chosen.model.classes[at]])}" for at in np.argsort(-shares)[:3] if shares[at]
    ]
    words = f"{chosen.title} labels {counted(len(made.items), 'new item')}: {', '.join(commonest)}."
    st.markdown(f"##### {sentence(words)}", anchors=False)
    if made.comparison is None:
        st.caption("This model cannot label the open dataset, so there are no old items to compare these with.")
    elif made.comparison["differs"].any():
        st.warning(sentence(verdict(made.comparison, len(made.items))), icon=":material/compare_arrows:")
    else:
        st.markdown(sentence(verdict(made.comparison, len(made.items))))
    if new.missing != ASK:
        st.caption("The sources whose votes are missing abstain.")
    if undecided := int(result.ties.sum()):
        st.caption(f"It cannot decide {counted(undecided, 'item')}, and guesses there.")
    with st.container(horizontal=True, vertical_alignment="center"):
        download.offer(result, "new labels")


def show_detail(made: Batch, chosen: ChosenModel) -> None:
    """The comparison, and the items with their labels."""
    if made.comparison is not None:
        chart(item_differences(made.comparison), "new-items")
        st.caption("“Told apart” is how often a classifier can tell a new item from an old one. 50% means alike.")
    labels, confidence = chosen.model.decide(made.proba), made.proba.max(axis=1)
    with st.expander("The items, least confident first", key="apply-browse", on_change="rerun") as folded:
        if folded.open:
            show_items(
                made.items,
                np.argsort(confidence, kind="stable"),
                "apply-items",
                lambda item: {"Model": f"{chosen.model.classes[labels[item]]} ({confidence[item]:.0%})"},
                shown=Shown.of(labels, made.proba),
            )
