"""The form that describes a run and launches it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.data.weak import BAG_KINDS, COMPLEMENTARY_KINDS
from wsui.errors import InputError, counted
from wsui.jobs.recipe import Recipe
from wsui.jobs.runs import launch_run
from wsui.learning import options
from wsui.methods.table import METHODS as LABEL_MODELS
from wsui.ui import state
from wsui.ui.text import refusal
from wsui.ui.train.device import show_device

BAGS, COMPLEMENTARY = "Simulated bags", "Simulated complementary labels"
OWN = {"votes": "votes", "bags": "bags", "complementary": "complementary labels", "gold": "gold"}
EPOCHS_HELP = "Passes over the items. auto trains several candidates, so it makes more in all."
LEARN_FROM_HELP = (
    "The dataset's own labels, or weak ones made from its true labels, to see how far they would get you. A **bag** is "
    "a group of items of which only the class proportions are known. A **complementary label** names a class that an "
    "item is not."
)


def show_form(data: Dataset) -> None:
    """Every setting has a default that works, so one click trains."""
    if options.input_kind(data) is None:
        advice = "A model learns from the items' images, features or text, and this dataset has none. Load them too"
        st.info(f"{advice}, or label the items from their votes alone.", icon=":material/info:")
        with st.container(horizontal=True):
            state.page_link("data")
            state.page_link("labels")
    elif not options.supervision(data) and data.truth is None:
        st.info("This dataset has no labels of any kind to learn from. Add some gold first.", icon=":material/info:")
        state.page_link("annotate")
    else:
        with st.container(border=True):
            try:
                _form(data)
            except InputError as error:
                refusal(error)


def launch(recipe: Recipe) -> None:
    """Queue a run, which as the newest is then the one shown."""
    with st.spinner("Launching"):
        launch_run(state.workspace(), state.dataset_id(), recipe)
    st.rerun()


def widget(name: str) -> dict[str, Any]:
    """The keywords of a widget that keeps its value, for each dataset, across tabs and pages."""
    return {"key": f"train {name} {state.dataset_id()}", "persist_state": "session"}


def explained(summaries: dict[str, str]) -> str:
    """Names and what they mean, as a tooltip."""
    return "\n".join(f"- **{name}**: {summary}" for name, summary in summaries.items())


def backbone_choice(data: Dataset, name: str) -> str | None:
    """Ask for a frozen backbone."""
    chosen = st.selectbox(
        "Backbone",
        ["none", *options.backbones_for(data)],
        disabled=not options.backbones_for(data),
        help="For images: a frozen, pretrained network, on whose features the model is trained. Its weights are "
        "downloaded once.\n" + explained({name: about.summary for name, about in options.BACKBONES.items()}),
        **widget(name),
    )
    return None if chosen == "none" else chosen


def _form(data: Dataset) -> None:
    source, method, model, backbone = st.columns([1.7, 1, 1, 1])
    with source:
        made = _learn_from(data)
    recipe = _made_labels(data, made) if made in (BAGS, COMPLEMENTARY) else Recipe()
    with st.spinner("Making the labels"):
        names = state.cached(("train methods", repr(recipe)), lambda: options.methods_for(recipe.outline(data)))
    methods = {name: options.METHODS[name].summary for name in names}
    with backbone:
        frozen = backbone_choice(data, "backbone")
    models = {name: options.MODELS[name] for name in options.models_for(data, frozen)}
    recipe = replace(
        recipe,
        method=method.selectbox("Method", methods, help=explained(methods), **widget(f"method {list(methods)}")),
        model=model.selectbox("Model", models, help=explained(models), **widget(f"model {list(models)}")),
        backbone=frozen,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Train", type="primary", icon=":material/play_arrow:")
        with st.popover("More settings", icon=":material/tune:"):
            recipe = replace(recipe, **_more_settings(data, recipe))
        with st.container(gap=None):
            st.caption(f"**{recipe.method}**: {methods[recipe.method]}")
            show_device(recipe.device)
    if clicked:
        launch(recipe)


def _learn_from(data: Dataset) -> str:
    own = [OWN[kind] for kind in options.supervision(data)]
    choices = [" and ".join(filter(None, (", ".join(own[:-1]), own[-1]))).capitalize()] if own else []
    if data.truth is not None or len(data.gold_items) > 1:
        choices += [BAGS, COMPLEMENTARY]
    return st.selectbox("Learn from", choices, help=LEARN_FROM_HELP, **widget("labels"))


def _made_labels(data: Dataset, made: str) -> Recipe:
    labeled = int(((data.gold if data.truth is None else data.truth) >= 0).sum())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        recipe = Recipe(bags=_bags(labeled)) if made == BAGS else Recipe(complementary=_complementary(data))
        if data.truth is None:
            st.caption(f"Made from the {counted(labeled, 'gold label')}, which then only score the run.")
        elif gold := len(data.gold_items):
            label = f"Use the {counted(gold, 'gold label')} too"
            return replace(recipe, use_gold=st.checkbox(label, gold <= labeled / 2, **widget("use gold")))
    return recipe


def _bags(labeled: int) -> dict[str, Any]:
    return {
        "kind": st.selectbox("Kind of bag", BAG_KINDS, help=explained(BAG_KINDS), width=180, **widget("bag kind")),
        "size": st.number_input("Items in a bag", 1, labeled, min(16, labeled), width=180, **widget("bag size")),
    }


def _complementary(data: Dataset) -> dict[str, Any]:
    kinds, most = COMPLEMENTARY_KINDS, len(data.classes) - 1
    settings: dict[str, Any] = {
        "kind": st.selectbox("Kind of label", kinds, help=explained(kinds), width=180, **widget("label kind")),
        "per_item": st.number_input("Labels per item", 1, most, 1, width=180, **widget("per item")),
    }
    if settings["kind"] == "noisy":
        settings["noise"] = st.number_input("Share that is wrong", 0.0, 0.95, 0.1, 0.05, width=180, **widget("noise"))
    return settings


def _more_settings(data: Dataset, recipe: Recipe) -> dict[str, Any]:
    chosen: dict[str, Any] = {"value": None, "placeholder": "Chosen for the data"}
    settings: dict[str, Any] = {
        "epochs": st.number_input("Epochs", 1, 100_000, help=EPOCHS_HELP, **chosen, **widget("epochs")),
        "batch_size": st.number_input("Batch size", 2, 1_000_000, **chosen, **widget("batch size")),
        "learning_rate": st.number_input(
            "Learning rate", 1e-7, 10.0, step=1e-3, format="%g", **chosen, **widget("rate")
        ),
        "seed": st.number_input("Seed", 0, 2**31, **widget("seed")),
        "device": st.selectbox(
            "Device", options.DEVICES, help="auto takes CUDA, then Apple's MPS, then the CPU.", **widget("device")
        ),
    }
    if options.input_kind(data, recipe.model) == "images" and recipe.backbone is None:
        about = "Also train on images flipped left to right. Good for photographs, and bad for digits or letters."
        settings["mirror"] = st.checkbox("Mirror the images", help=about, **widget("mirror"))
    if recipe.method == "end-model":
        about = "The model is fitted to this label model's probabilities."
        settings["label_model"] = st.selectbox("Label model", LABEL_MODELS, help=about, **widget("label model"))
    return settings
