"""The Rules page's tab for a source that is made from the classes' names and descriptions alone."""

import numpy as np
import pandas as pd
import streamlit as st

from wsui import jobs
from wsui.content.text_embeddings import ENTAILMENT_MODELS
from wsui.data.dataset import Dataset
from wsui.data.source import ZERO_SHOT
from wsui.ui import state
from wsui.ui.jobs import follow
from wsui.ui.rules.embeddings import IN_FOLDER, ON_HUB, own_model

BY_EMBEDDINGS, BY_ENTAILMENT = "Embeddings", "An entailment model"
_NAMES = {BY_EMBEDDINGS: "zero-shot", BY_ENTAILMENT: "zero-shot by entailment"}
_PAIRS_PER_MINUTE = 300
"""Roughly, for short texts on two cores."""


def show(data: Dataset) -> None:
    """The descriptions, beside what the source has made of them, and the button that makes it."""
    st.markdown("**Get a vote on every text from the class names alone.**")
    st.caption("Describe a class if its name says little. Words like those in the texts work best.")
    above = st.container()
    minutes = len(data) * len(data.classes) / _PAIRS_PER_MINUTE
    cost = f"about {minutes / 60:,.0f} hours" if minutes > 100 else f"about {max(minutes, 2):.0f} minutes"
    way = st.radio(
        "Compare texts and classes by",
        list(_NAMES),
        captions=["Quick, and good for topics.", f"Better for feelings and stances. Without a GPU, {cost}."],
        horizontal=True,
        key="zero-shot-way",
    )
    with above:
        descriptions = _descriptions(data, _NAMES[way])
    entailment = _entailment_model() if way == BY_ENTAILMENT else False
    busy = any(job.active for job in jobs.list_jobs(state.workspace(), state.dataset_id(), ZERO_SHOT))
    action = "Add" if _place(data, _NAMES[way]) is None else "Update"
    if st.button(f"{action} the zero-shot source", type="primary", disabled=busy or entailment is None):
        params = {"descriptions": descriptions, "entailment": entailment, "name": _NAMES[way]}
        jobs.submit(state.workspace(), ZERO_SHOT, params, title="Zero-shot source", dataset_id=state.dataset_id())
        st.rerun()
    if data.embeddings is None and way == BY_EMBEDDINGS:
        st.caption("This embeds the texts first, with a model that is downloaded once and runs on this machine.")
    follow(state.dataset_id(), ZERO_SHOT)


def _place(data: Dataset, name: str) -> int | None:
    places = (at for at, one in enumerate(data.all_sources) if one.name == name and not one.may_memorise)
    return next(places, None)


def _descriptions(data: Dataset, name: str) -> dict[str, str]:
    """A row per class. Once the source is there, with its votes and the text that it is surest of."""
    described, found = dict(data.class_descriptions), {}
    if (place := _place(data, name)) is not None and (stored := data.all_sources[place].definition):
        described |= {stored["classes"].get(one): text for one, text in stored["values"]["descriptions"].items()}
        votes = data.all_votes.take(sources=[place])
        surest = np.asarray(votes.mass.argmax(axis=0)).ravel()
        found = {"Votes": votes.totals[0].astype(int), "Surest text": np.asarray(data.texts)[surest]}
    table = pd.DataFrame({"Class": data.classes, "Description": [described.get(one, "") for one in data.classes]})
    edited = st.data_editor(
        table.assign(**found),
        hide_index=True,
        disabled=["Class", *found],
        column_config={
            "Description": st.column_config.TextColumn(width="large", max_chars=500),
            "Votes": st.column_config.NumberColumn(format="localized", width="small"),
        },
        key=f"zero-shot-classes-{state.dataset_id()}-{hash((name, data.classes))}",
    )
    return dict(zip(data.classes, edited["Description"].fillna(""), strict=True))


def _entailment_model() -> str | None:
    choice = st.selectbox(
        "Entailment model",
        [*ENTAILMENT_MODELS, ON_HUB, IN_FOLDER],
        format_func=lambda name: f"{name}: {ENTAILMENT_MODELS[name].summary}" if name in ENTAILMENT_MODELS else name,
        width=520,
    )
    return choice if choice in ENTAILMENT_MODELS else own_model(choice, "entailment")
