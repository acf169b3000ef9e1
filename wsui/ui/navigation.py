"""The pages in their groups, and the step that follows each."""

from pathlib import Path
from typing import Any

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.experiments.target.drawing import is_finished
from wsui.ui import state

MANUAL = "manual"
GROUPS = {
    "Prepare": {"data": "database", "rules": "rule"},
    "Explore": {"sources": "groups", "subsets": "checklist"},
    "Label": {"labels": "label", "annotate": "keyboard"},
    "Learn": {"train": "model_training", "apply": "rocket_launch"},
    "Present": {"budgets": "trending_up", "figures": "slideshow"},
}
"""Each page's name, which is that of its script and of its part of the manual, with its icon."""
STEPS = {
    "data": "open other data",
    "rules": "get votes from rules or a language model",
    "sources": "see which sources are good",
    "subsets": "choose the sources that vote",
    "labels": "get the best labels",
    "annotate": "label by hand until few enough are wrong",
    "train": "train a classifier",
    "apply": "label new items with your model",
    "budgets": "see what more labels would buy",
    "figures": "put your figures in a talk",
}
"""What the user does on each page, in the order of the work."""


def current_page(folder: Path) -> Any:
    """Draw the navigation to the scripts in this folder, and give the page that was asked for."""
    pages = {
        name: st.Page(folder / f"{name}.py", title=name.title(), icon=f":material/{icon}:")
        for icons in GROUPS.values()
        for name, icon in icons.items()
    }
    groups = {group: [pages[name] for name in names] for group, names in GROUPS.items()}
    pages[MANUAL] = st.Page(folder / f"{MANUAL}.py", icon=":material/menu_book:", title="Manual", visibility="hidden")
    groups["Present"].append(pages[MANUAL])
    st.session_state["pages"] = pages
    return st.navigation(groups, expanded=True)


def next_page(name: str, data: Dataset) -> str:
    """The first later page that has something to do for this dataset. The last page leads back to the first."""
    has_labels = bool(data.sources or len(data.gold_items))
    has_weak_labels = data.proportions is not None or data.complementary is not None
    needs_rules = not data.sources or (data.texts is not None and (data.votes.per_item > 0).mean() < 0.5)
    is_certified = name == "labels" and bool(data.annotation.rounds) and is_finished(data)
    is_useful = {
        "rules": needs_rules and not has_weak_labels,
        "sources": len(data.sources) > 1,
        "subsets": len(data.sources) > 2 and len(data.gold_items) > 0 and not needs_rules,
        "labels": has_labels and not has_weak_labels,
        "annotate": (bool(data.sources) or not has_weak_labels) and not is_certified,
        "train": data.texts is not None or data.features is not None or data.has_images,
    }
    later = list(STEPS)[list(STEPS).index(name) + 1 :]
    return next((page for page in later if is_useful.get(page, True)), "data")


def show_footer(name: str, data: Dataset | None) -> None:
    """The next step, and the page's part of the manual."""
    with st.container(horizontal=True, key="footer", vertical_alignment="center"):
        if data is not None:
            step = next_page(name, data)
            st.page_link(state.page(step), label=f"**Next:** {STEPS[step]}", icon=":material/arrow_forward:")
        st.space("stretch")
        st.page_link(state.page(MANUAL), label=f"Help with {name.title()}", query_params={"topic": f"pages/{name}"})
