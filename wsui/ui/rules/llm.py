"""The Rules page's tab for a language model: name an endpoint, try a prompt on a few items, then start the run."""

import os
import time
from dataclasses import dataclass, replace
from typing import Final
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import streamlit as st

from wsui import jobs
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted
from wsui.jobs.sources import ANSWERS, launch_llm
from wsui.sources.llm import LLM
from wsui.sources.llm_client import KEY_VARIABLE, URL_VARIABLE
from wsui.ui import state
from wsui.ui.chart import table
from wsui.ui.item_filters import Shown
from wsui.ui.jobs import duration, job_panel
from wsui.ui.paths import allowed_folders
from wsui.ui.text import literal, refusal
from wsui.workspace.files import reading

TRIAL_ITEMS = 20
ALL, DOUBTFUL = "All the items", "Only the most doubtful"


@dataclass(frozen=True)
class Trial:
    """The answers to one prompt on a few items, and how long each new request took."""

    source: LLM
    answers: pd.DataFrame
    seconds_each: float | None


def show(data: Dataset, labels: Shown | None) -> None:
    """Nothing is sent but by the two buttons."""
    st.markdown("**Ask a language model for each item's class.** Its votes are model-labelled: a source, never gold.")
    try:
        _try_and_start(data, labels)
    except InputError as error:
        refusal(error)
    for job in jobs.list_jobs(state.workspace(), state.dataset_id(), "llm"):
        job_panel(job, lambda ended: _outcome(data, ended))


def _try_and_start(data: Dataset, labels: Shown | None) -> None:
    if allowed_folders() is not None and not os.environ.get(URL_VARIABLE):
        st.info(f"This server is open to others, so only its owner can name an endpoint, by setting `{URL_VARIABLE}`.")
        return
    source, key = _form(data), f"llm-trial-{state.dataset_id()}"
    sample = np.sort(np.random.default_rng(0).permutation(len(data))[:TRIAL_ITEMS])
    if source:
        with st.expander("What is sent for one item"):
            st.code(source.prompts(data, sample[:1])[0], language=None, wrap_lines=True)
    if st.button(f"Try it on {counted(len(sample), 'item')}", disabled=source is None) and source:
        st.session_state[key] = _trial(data, source, sample)
    if source is None:
        st.caption("Nothing is sent until you name an endpoint and a model, and press a button.")
        return
    trial = st.session_state.get(key)
    trial = trial if trial and trial.source == replace(source, api_key=None) else None
    if trial:
        named = trial.answers["label"].notna().sum()
        _answers(data, trial.answers, f"{named} of the {len(trial.answers)} answers name a class", "llm-trial")
    _start(data, replace(source, items=_items(data, labels)), trial)


def _form(data: Dataset) -> LLM | None:
    """The source, once it is complete. The fields last only as long as the browser's session."""
    owners_url, shared = os.environ.get(URL_VARIABLE, ""), allowed_folders() is not None
    kept: Final = "session"
    with st.container(horizontal=True):
        if shared:
            url, key = owners_url, ""
        else:
            example = "http://localhost:11434/v1"
            note = "Any OpenAI-compatible server, such as Ollama, vLLM or https://api.openai.com/v1."
            url = st.text_input(
                "Endpoint", owners_url, key="llm-url", placeholder=example, help=note, persist_state=kept
            )
            note = f"It is never stored. Left empty, `{KEY_VARIABLE}` is used for OpenAI and for this machine."
            key = st.text_input(
                "Key", key="llm-key", type="password", autocomplete="off", help=note, persist_state=kept
            )
        model = st.text_input("Model", key="llm-model", placeholder="llama3.2", persist_state=kept)
    prompt = st.text_area(
        "Prompt",
        "Which class does this text belong to?" if data.texts is not None else "",
        key=f"llm-prompt-{state.dataset_id()}",
        help="The item's text and the classes follow it. Write `{text}`, or any `{column}`, to place those yourself.",
        persist_state=kept,
    )
    with st.expander("Settings"), st.container(horizontal=True):
        note = "A run takes the place of the LLM source that has this name."
        name = st.text_input("Name of the source", key="llm-name", placeholder=model, help=note, persist_state=kept)
        at_once = st.number_input("Requests at once", 1, 64, LLM.concurrency, key="llm-at-once", persist_state=kept)
        timeout = st.number_input("Seconds to wait", 1, 600, int(LLM.timeout), key="llm-timeout", persist_state=kept)
        note = "A reasoning model needs a few thousand."
        most = st.number_input(
            "Tokens per answer", 1, 32_000, LLM.max_tokens, key="llm-most", help=note, persist_state=kept
        )
    if not (url.strip() and model.strip() and prompt.strip()):
        return None
    source = LLM(prompt, model.strip(), url.strip(), api_key=key or None, name=name.strip() or model.strip())
    return replace(source, concurrency=at_once, timeout=timeout, max_tokens=most).prepared(data)


def _trial(data: Dataset, source: LLM, sample: np.ndarray) -> Trial:
    new, started = source.size(data, sample)[0], time.monotonic()
    with state.progress("Waiting for the answers") as progress:
        answers = source.answers(data, sample, progress).assign(id=data.ids[sample])
    return Trial(replace(source, api_key=None), answers, (time.monotonic() - started) / new if new else None)


def _answers(data: Dataset, answers: pd.DataFrame, title: str, key: str) -> None:
    """Those that abstain come first."""
    answers = answers.sort_values("label", key=pd.notna, kind="stable")
    positions = data.ids.get_indexer(answers["id"])
    answers, positions = answers[positions >= 0], positions[positions >= 0]
    gold = state.cached("visible gold", lambda: data.for_fit().gold)[positions]
    columns = {
        "Item": answers["id"] if data.texts is None else data.texts[positions],
        "Answer": answers["error"].fillna(answers["answer"]),
        "Vote": answers["label"].fillna("abstains"),
        "Confidence": answers["confidence"],
        "Gold": [data.classes[label] if label >= 0 else None for label in gold],
    }
    shown = pd.DataFrame(columns).dropna(axis=1, how="all")
    widths = {name: st.column_config.TextColumn(width=330) for name in ("Item", "Answer")}
    table(shown, key, title, percent=("Confidence",), hide_index=True, column_config=widths)


def _items(data: Dataset, labels: Shown | None) -> np.ndarray | None:
    """The positions to ask about, or None for all."""
    unlabeled = np.flatnonzero(data.gold < 0)
    if labels is None or not len(unlabeled):
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if st.radio("Run it on", [ALL, DOUBTFUL], horizontal=True, key="llm-scope", persist_state="session") == ALL:
            return None
        note = "The items without gold whose current label is least sure."
        count = st.number_input("How many", 1, len(unlabeled), max(len(unlabeled) // 10, 1), help=note, width=160)
    return unlabeled[np.argsort(labels.probability[unlabeled], kind="stable")[:count]]


def _start(data: Dataset, source: LLM, trial: Trial | None) -> None:
    count = len(data) if source.items is None else len(source.items)
    started = jobs.list_jobs(state.workspace(), state.dataset_id(), "llm")
    asked = repr(source), count, trial is None, tuple(job.state for job in started)
    requests, tokens = state.cached(("llm size", asked), lambda: source.size(data))
    host = literal(urlsplit(source.base_url or "").hostname)
    pace = f", in about {duration(requests * trial.seconds_each)}" if trial and trial.seconds_each else ""
    st.markdown(
        f"The run sends **{counted(requests, 'request')}**, of about {tokens:,} tokens in all, to {host}{pace}."
        if requests
        else "All these items have been answered, so the run sends nothing."
    )
    if st.button(f"Start on {counted(count, 'item')}", type="primary", disabled=any(job.active for job in started)):
        launch_llm(state.workspace(), state.dataset_id(), source)
        st.rerun()


def _outcome(data: Dataset, job: jobs.Job) -> None:
    if job.state != "done":
        return
    with reading(job.folder / ANSWERS):
        answers = pd.read_parquet(job.folder / ANSWERS)
        named = answers["label"].notna().sum()
    with st.expander(f"Read the answers: {named:,} of {len(answers):,} name a class", key=f"answers-{job.id}"):
        _answers(data, answers, "Model-labelled answers", f"llm-answers-{job.id}")
