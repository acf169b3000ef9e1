"""Some of a run's predictions, beside the items."""

import numpy as np
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.jobs import Job, runs
from wsui.ui import state
from wsui.ui.items import show_items

RANDOM, UNSURE, MISTAKES = "At random", "Least confident", "Mistakes"


def show_samples(data: Dataset, job: Job) -> None:
    """Items whose gold the run did not see, with the model's label and its confidence."""
    predicted = state.cached(
        ("predictions", job.id),
        lambda: runs.predictions_without_gold(runs.predictions_of(job), runs.recipe_of(job).outline(data)),
    )
    if predicted.empty:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text("Sample predictions", width="stretch")
        choices = [RANDOM, UNSURE, *([MISTAKES] if (predicted["truth"] != "").any() else [])]
        which = st.segmented_control(
            "Which items", choices, default=RANDOM, required=True, label_visibility="collapsed", key="train-samples"
        )
    items = predicted.index.to_numpy()
    if which == RANDOM:
        items = np.random.default_rng(0).permutation(np.sort(items))
    elif which == MISTAKES:
        items = items[(predicted["truth"] != "") & (predicted["truth"] != predicted["label"])][::-1]

    def notes(item: int) -> dict[str, str]:
        label, confidence, truth = predicted.loc[item]
        return {"Model": f"{label} ({confidence:.0%})", **({"Hidden truth": truth} if truth else {})}

    show_items(data, items, f"samples-{job.id}-{which}", notes)
