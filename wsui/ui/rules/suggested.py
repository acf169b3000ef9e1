"""The Suggestions tab: words and phrases that would make good rules, each added with a click."""

import numpy as np
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import counted
from wsui.sources.preview import RulePreview, preview_rule
from wsui.sources.rule import Rule
from wsui.sources.suggestions import suggest_rules
from wsui.ui import state
from wsui.ui.item_filters import Shown
from wsui.ui.rules import drafts
from wsui.ui.text import literal


def show(data: Dataset, labels: Shown | None) -> None:
    with state.progress("Looking for words that separate the classes"):
        found = state.cached(("suggested rules", labels is None), lambda: _find(data, labels))
    if not found:
        st.info("No word stands out yet. Write a rule for each class, add zero-shot, or label a few items.")
        return
    st.caption("These words mark one class in the gold and the votes so far, and reach items that no rule covers.")
    for rule, preview in found:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{literal(rule.name)}** → {literal(rule.label)}", width=300)
            st.caption(_figures(preview), width="stretch")
            st.button(
                "See the items", key=f"see-{rule.name}", on_click=drafts.begin_from, args=(rule, None), size="small"
            )
            st.button(
                "Add",
                key=f"accept-{rule.name}",
                on_click=drafts.save,  # type: ignore[arg-type]
                args=(rule,),
                icon=":material/add:",
                size="small",
            )


def _find(data: Dataset, labels: Shown | None) -> list[tuple[Rule, RulePreview]]:
    proba = None
    if labels is not None:
        proba = np.zeros((len(data), len(data.classes)), np.float32)
        proba[np.arange(len(data)), labels.labels] = labels.probability
    return [(rule, preview_rule(data, rule)) for rule in suggest_rules(data, proba)]


def _figures(preview: RulePreview) -> str:
    gold = len(preview.right) + len(preview.wrong)
    first = f", {len(preview.first_vote):,} with no vote" * bool(len(preview.first_vote))
    return (
        counted(len(preview.items), "item")
        + first
        + f" · right on {len(preview.right):,} of {gold:,} gold" * bool(gold)
    )
