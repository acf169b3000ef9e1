"""The form that describes a run and launches it."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from wsui.content.embeddings import BACKBONES, backbones_for
from wsui.data.dataset import Dataset
from wsui.data.weak import BAG_KINDS, COMPLEMENTARY_KINDS, NOISE, NOISE_KINDS
from wsui.errors import InputError, counted
from wsui.experiments.trained import LEAST_TO_SPLIT
from wsui.jobs.recipe import Recipe
from wsui.jobs.runs import launch_run
from wsui.learning import options
from wsui.learning.settings import SETTINGS
from wsui.learning.supervision import kinds_fitted, kinds_in, kinds_in_words, methods_on
from wsui.methods.table import TRAINING_METHODS, title
from wsui.ui import state
from wsui.ui.text import refusal
from wsui.ui.train.device import show_device

SIMULATED = {
    "Simulated bags": "bags",
    "Simulated complementary labels": "complementary",
    "Simulated noisy labels": "noisy",
    "Simulated positives only": "positives",
}
LEARN_FROM_HELP = (
    "The dataset's own labels, or weak ones made from its true labels, to see how far they would get you. A **bag** is "
    "a group of items of which only the class proportions are known. A **complementary label** names a class that an "
    "item is not. A **noisy label** may be wrong. **Positives** are items of one class, with no label on the others."
)


def show_form(data: Dataset) -> None:
    """Every setting has a default that works, so one click trains."""
    if options.input_kind(data) is None:
        advice = "A model learns from the items' images, features or text, and this dataset has none. Load them too"
        st.info(f"{advice}, or label the items from their votes alone.", icon=":material/info:")
        with st.container(horizontal=True):
            state.page_link("data")
            state.page_link("labels")
    elif not kinds_in(data) and data.truth is None:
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


def backbone_help() -> str:
    """What a backbone is, and which there are."""
    return f"{SETTINGS['backbone'].help}\n{explained({name: one.summary for name, one in BACKBONES.items()})}"


def setting_widget(name: str, key: str) -> Any:
    """Ask for one of the settings of training."""
    setting = SETTINGS[name]
    common = {"label": setting.title, "help": setting.help, **widget(key)}
    if setting.kind == "switch":
        return st.checkbox(value=setting.default, **common)
    if setting.kind == "choice":
        index = None if setting.default is None else setting.choices.index(setting.default)
        shown = title if setting.about == "votes" else str
        return st.selectbox(options=setting.choices, index=index, format_func=shown, **common)
    common |= {"value": setting.default, "placeholder": "Automatic"}
    if setting.kind == "count":
        return st.number_input(min_value=setting.least, max_value=2**31, **common)
    return st.number_input(min_value=1e-7, step=1e-3, format="%g", **common)


def backbone_choice(data: Dataset, name: str) -> str | None:
    """Ask for a frozen backbone, where one can read the items."""
    if not (backbones := backbones_for(data)):
        return None
    chosen = st.selectbox("Backbone", ["none", *backbones], help=backbone_help(), **widget(name))
    return None if chosen == "none" else chosen


def _form(data: Dataset) -> None:
    source, method, model, backbone = st.columns([1.7, 1.7, 1, 1])
    with source:
        made = _learn_from(data)
    recipe = _made_labels(data, SIMULATED[made]) if made in SIMULATED else Recipe()
    with st.spinner("Making the labels"):
        present = state.cached(("kinds of label", repr(recipe)), lambda: kinds_in(recipe.outline(data)))
    methods = {name: TRAINING_METHODS[name] for name in methods_on(present)}
    about = explained({method.title: method.summary for method in methods.values()})
    with backbone:
        frozen = backbone_choice(data, "backbone")
    models = {name: options.MODELS[name] for name in options.models_for(data, frozen)}
    recipe = replace(
        recipe,
        method=method.selectbox(
            "Method",
            methods,
            format_func=lambda name: methods[name].title,
            help=about,
            **widget(f"method {list(methods)}"),
        ),
        model=model.selectbox(
            "Model",
            models,
            format_func=options.MODEL_TITLES.__getitem__,
            help=explained({options.MODEL_TITLES[name]: summary for name, summary in models.items()}),
            **widget(f"model {list(models)}"),
        ),
        backbone=frozen,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Train", type="primary", icon=":material/play_arrow:")
        with st.popover("More settings", icon=":material/tune:"):
            recipe = replace(recipe, **_more_settings(data, recipe, present))
            if data.truth is None and not recipe.made_labels and len(data.gold_items) >= LEAST_TO_SPLIT:
                about = "To measure the model. Otherwise it learns from all the gold, and only new gold can measure it."
                held = st.checkbox("Hold out some random gold", True, help=about, **widget("hold out"))
                recipe = replace(recipe, hold_out=held)
        with st.container(gap=None):
            st.caption(methods[recipe.method].summary)
            show_device(recipe.device)
    if clicked:
        launch(recipe)


def _learn_from(data: Dataset) -> str:
    own = kinds_in_words(kinds_in(data))
    choices = [" and ".join(filter(None, (", ".join(own[:-1]), own[-1]))).capitalize()] if own else []
    if data.truth is not None or len(data.gold_items) > 1:
        choices += [name for name, kind in SIMULATED.items() if kind != "positives" or len(data.classes) == 2]
    return st.selectbox("Learn from", choices, help=LEARN_FROM_HELP, **widget("labels"))


def _made_labels(data: Dataset, kind: str) -> Recipe:
    truth = data.gold if data.truth is None else data.truth
    sizes = np.bincount(truth[truth >= 0], minlength=len(data.classes))
    labeled = int(sizes.sum())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ask = {"bags": _bags, "complementary": _complementary, "noisy": _noisy, "positives": _positives}[kind]
        made: dict[str, Any] = {kind: ask(dict(zip(data.classes, sizes.tolist(), strict=True)))}
        recipe = Recipe(**made)
        if data.truth is None:
            st.caption(f"Made from the {counted(labeled, 'gold label')}, which then only score the run.")
        elif (gold := len(data.gold_items)) and not recipe.positives:
            label = f"Use the {counted(gold, 'gold label')} too"
            return replace(recipe, use_gold=st.checkbox(label, gold <= labeled / 2, **widget("use gold")))
    return recipe


def _bags(sizes: dict[str, int]) -> dict[str, Any]:
    labeled = sum(sizes.values())
    return {
        "kind": st.selectbox("Kind of bag", BAG_KINDS, help=explained(BAG_KINDS), width=180, **widget("bag kind")),
        "size": st.number_input("Items in a bag", 1, labeled, min(16, labeled), width=180, **widget("bag size")),
    }


def _complementary(sizes: dict[str, int]) -> dict[str, Any]:
    kinds, most = COMPLEMENTARY_KINDS, len(sizes) - 1
    settings: dict[str, Any] = {
        "kind": st.selectbox("Kind of label", kinds, help=explained(kinds), width=180, **widget("label kind")),
        "per_item": st.number_input("Labels per item", 1, most, 1, width=180, **widget("per item")),
    }
    if settings["kind"] == "noisy":
        settings["noise"] = st.number_input("Share that is wrong", 0.0, 0.95, 0.1, 0.05, width=180, **widget("noise"))
    return settings


def _noisy(sizes: dict[str, int]) -> dict[str, Any]:
    kinds = NOISE_KINDS
    return {
        "kind": st.selectbox("Kind of noise", kinds, help=explained(kinds), width=180, **widget("noise kind")),
        "noise": st.number_input("Share that is wrong", 0.0, 0.95, NOISE, 0.05, width=180, **widget("wrong labels")),
    }


def _positives(sizes: dict[str, int]) -> dict[str, Any]:
    """By default a fifth of the rarer class."""
    names = sorted((name for name in sizes if sizes[name]), key=sizes.__getitem__)
    name = st.selectbox("Positive class", names, width=180, **widget("positive class"))
    count = st.number_input("Positives", 1, sizes[name], -(-sizes[name] // 5), width=180, **widget(f"positives {name}"))
    return {"count": count, "positive": name}


def _more_settings(data: Dataset, recipe: Recipe, present: tuple[str, ...]) -> dict[str, Any]:
    """Ask for the settings that the form has not asked for, where they matter to this run."""
    read = {None, *kinds_fitted(TRAINING_METHODS[recipe.method], present, recipe)}
    if options.input_kind(data, recipe.model) == "images" and recipe.backbone is None:
        read.add("pixels")
    return {
        name: setting_widget(name, name)
        for name, setting in SETTINGS.items()
        if name not in ("model", "backbone") and setting.about in read and setting.kind != "array"
    }
