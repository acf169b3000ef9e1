"""The papers' experiments: pick one, point it at data, and get its figures beside the published values."""

from pathlib import Path
from typing import Any

import streamlit as st

from wsui import jobs
from wsui.content.embeddings import BACKBONES
from wsui.errors import InputError, counted
from wsui.experiments.papers.running import likely_seconds
from wsui.experiments.papers.table import EXPERIMENTS, THESIS, Experiment
from wsui.experiments.papers.tasks import DEMOS, NEEDS, Tasks, find_tasks
from wsui.jobs.papers import reproduction_of
from wsui.learning.options import MODEL_TITLES
from wsui.learning.settings import SETTINGS
from wsui.plots import kept
from wsui.plots.papers import paper_figures
from wsui.ui import state
from wsui.ui.chart import chart
from wsui.ui.jobs import duration, job_panel
from wsui.ui.paths import allowed_folders, path_input
from wsui.ui.text import refusal, sentence

KIND = "paper"
_DEMO, _PATH, _STORED = "A demo", "A folder or file", "My datasets"


def show_papers() -> None:
    """The choice of experiment, its latest result, and the form that runs it."""
    name = st.selectbox(
        "Experiment",
        EXPERIMENTS,
        format_func=lambda name: (
            f"{'Thesis' if EXPERIMENTS[name].paper == THESIS else 'Slides'} · {EXPERIMENTS[name].title}"
        ),
        **_remembered("experiment"),
    )
    experiment = EXPERIMENTS[name]
    listed = jobs.list_jobs(state.workspace(), None, KIND)
    runs = {job.id: job for job in listed if job.params.get("experiment", name) == name}
    if not runs:
        st.markdown(f"**Published by {experiment.paper}:** {experiment.claim}")
        with st.container(border=True):
            _form(experiment)
        return
    results, newest = st.container(), next(iter(runs))
    if len(runs) > 1:
        newest = st.selectbox("Run on show", runs, format_func=lambda job: runs[job].title, **_remembered(newest))
    with st.expander("Run it on other data, or with other settings", key=f"again-{newest}", icon=":material/tune:"):
        _form(experiment)
    with results:
        job_panel(runs[newest], _results)


def _remembered(name: str) -> dict[str, Any]:
    return {"key": f"papers {name}", "persist_state": "session"}


def _form(experiment: Experiment) -> None:
    reads, given = experiment.reads, dict[str, Any]()
    where = st.radio("Run it on", (_DEMO, _PATH, _STORED), horizontal=True, **_remembered("where"))
    if where == _DEMO:
        st.caption(f"{(named := DEMOS[reads][0])}. They are not the paper's data, so compare the trends only.")
    elif where == _PATH:
        path = path_input("Path", f"papers path {reads}", "On the machine that runs the dashboard.")
        st.caption(NEEDS[reads])
        if path is None:
            return
        allowed = allowed_folders()
        named, given = path.name, {"path": str(path), "within": None if allowed is None else [*map(str, allowed)]}
    else:
        names = {entry.id: entry.name for entry in state.workspace().datasets() if not entry.problem}
        most = 1 if reads == "items" else None
        chosen = st.multiselect(
            "Datasets", names, format_func=names.__getitem__, max_selections=most, **_remembered(f"datasets {reads}")
        )
        if not chosen:
            return
        named, given = names[chosen[0]] if len(chosen) == 1 else counted(len(chosen), "dataset"), {"datasets": chosen}
    try:
        stamps = [str(state.workspace().revision(one)) for one in given.get("datasets", ())]
        sizes, images = _survey(experiment.name, given, stamps)
        _launcher(experiment, Tasks(sizes, lambda progress: [], images), named, given)
    except InputError as error:
        refusal(error)


@st.cache_data(ttl=300, max_entries=16, show_spinner="Reading the data")
def _survey(name: str, given: dict[str, Any], stamps: list[str]) -> tuple[list[int], int]:
    data = Path(given["path"]) if "path" in given else [*map(state.workspace().load, given.get("datasets", ()))]
    tasks = find_tasks(EXPERIMENTS[name], data or None, allowed_folders())
    return tasks.sizes, tasks.images


def _launcher(experiment: Experiment, tasks: Tasks, named: str, given: dict[str, Any]) -> None:
    params: dict[str, Any] = {"experiment": experiment.name, "methods": experiment.methods, **given}
    training: dict[str, Any] = {}
    with st.container(horizontal=True):
        if experiment.shows != "gradients":
            own = _remembered(f"repeats {experiment.name}")
            params["repeats"] = st.number_input("Repeats", 1, 100, experiment.repeats, width=140, **own)
        if experiment.reads == "items":
            usual = "Linear and MLP" if experiment.shows == "losses" else "MLP"
            training["model"] = st.selectbox(
                "Model", MODEL_TITLES, None, MODEL_TITLES.__getitem__, placeholder=usual, **_remembered("model")
            )
            training["epochs"] = st.number_input(
                "Epochs", 1, None, None, placeholder="Automatic", **_remembered("epochs")
            )
            training["backbone"] = st.selectbox(
                "Backbone", BACKBONES, None, placeholder="none", help=SETTINGS["backbone"].help, **_remembered("frozen")
            )
    params["training"] = {name: value for name, value in training.items() if value is not None}
    seconds = likely_seconds(experiment, tasks, params.get("repeats", 1), params["training"])
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Run the experiment", type="primary", icon=":material/play_arrow:")
        size = f"{counted(len(tasks.sizes), 'task')} with " * (len(tasks.sizes) > 1) + counted(sum(tasks.sizes), "item")
        faster = " A GPU is faster." * (seconds > 120 and bool(tasks.images or experiment.reads == "items"))
        st.caption(f"{size}: about {duration(float(f'{seconds:.1g}'))} on this machine's cores.{faster}")
    if clicked:
        words = [
            named,
            *(f"{value} epochs" if name == "epochs" else value for name, value in params["training"].items()),
        ]
        jobs.submit(state.workspace(), KIND, params, title=f"{experiment.title} ({', '.join(words)})")
        st.rerun()


def _results(job: jobs.Job) -> None:
    if job.state != "done":
        return
    result = reproduction_of(job)
    st.markdown(f"**{sentence(result.finding)}**  \nPublished by {result.experiment.paper}: {result.experiment.claim}")
    with st.container(horizontal=True, vertical_alignment="center"):
        if state.has_dataset() and st.button("Keep for a talk", key=f"keep-{job.id}", icon=":material/bookmark_add:"):
            for figure in paper_figures(result):
                kept.keep(state.workspace(), state.dataset_id(), figure, " ".join([f"{job.title}.", *result.notes]))
            state.page_link("figures", "Kept. Restyle it, or download a deck, on the Figures page")
    for number, figure in enumerate(paper_figures(result)):
        chart(figure, f"paper-{number}")
    st.caption(sentence(" ".join(result.notes)))
