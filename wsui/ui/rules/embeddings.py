"""The Rules page's tab that embeds the items with one click."""

import streamlit as st

from wsui import jobs
from wsui.content.text_embeddings import is_hub_name
from wsui.data.dataset import Dataset
from wsui.errors import counted
from wsui.learning.embedding import default_model, models_to_embed
from wsui.ui import state
from wsui.ui.jobs import follow
from wsui.ui.paths import path_input
from wsui.ui.text import literal

ON_HUB, IN_FOLDER = "Another model on huggingface.co", "A model in a folder"


def show(data: Dataset) -> None:
    """What the dataset has, the button, and its jobs."""
    held, listed = data.embeddings, models_to_embed(data)
    if held is None:
        st.markdown("**The items have no embeddings yet.**")
    else:
        st.markdown(f"**The {held.kind} are embedded by {literal(held.model)}.**")
    st.caption(
        "A pretrained model gives similar items similar vectors. The labels, training and the choice of items to "
        "annotate then use them, and need fewer gold labels. The model is downloaded once, and runs on this machine."
    )
    options = [*listed, *([ON_HUB, IN_FOLDER] if data.texts is not None else [])]
    first = held.model if held and held.model in listed else state.cached("default model", lambda: default_model(data))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice = st.selectbox(
            "Model",
            options,
            options.index(first),
            format_func=lambda name: f"{name}: {listed[name]}" if name in listed else name,
            key=f"embed-model-{state.dataset_id()}",
            width=520,
        )
        slot = st.container(width="content")
    model = choice if choice in listed else own_model(choice, "embed")
    busy = any(job.active for job in jobs.list_jobs(state.workspace(), state.dataset_id(), "features"))
    done = held is not None and held.model == model
    if slot.button(f"Embed {counted(len(data), 'item')}", type="primary", disabled=busy or done or not model):
        title = f"Embeddings from {model}"
        jobs.submit(state.workspace(), "features", {"backbone": model}, title=title, dataset_id=state.dataset_id())
        st.rerun()
    if model and not done and len(data.gold_items):
        st.caption(
            "The present gold will still help the fit, but only newer gold can certify labels that use embeddings."
            if held is None
            else "These replace the present embeddings. After that, the gold so far no longer certifies the labels."
        )
    follow(state.dataset_id(), "features")


def own_model(choice: str, key: str) -> str | None:
    """The field for a model of the user's. Gives None until it holds one."""
    note = "Only its settings and safetensors weights are read. Code that comes with it never runs."
    if choice == IN_FOLDER:
        folder = path_input("The model's folder", f"{key}-folder", note, example="~/models/mine")
        return str(folder.absolute()) if folder else None
    name = st.text_input("The model's name", key=f"{key}-name", placeholder="owner/name", help=note).strip()
    if name and not is_hub_name(name):
        st.error("Give the model as owner/name, as its page on huggingface.co does.", icon=":material/error:")
        return None
    return name or None
