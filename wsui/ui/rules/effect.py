"""What the rule in an editor would do, with its class, its name and the button that saves it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import streamlit as st

from wsui.analysis.behind import vote_summary
from wsui.certificates.fitting import own_labels
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted
from wsui.methods.table import DEFAULT_METHOD, fit_model
from wsui.sources.preview import RulePreview, preview_rule
from wsui.sources.rule import Rule
from wsui.sources.similar import Similar
from wsui.ui import state
from wsui.ui.background import computed_once
from wsui.ui.item_filters import Shown
from wsui.ui.items import show_items
from wsui.ui.rules import drafts
from wsui.ui.text import literal, percent, refusal


def current_labels(data: Dataset) -> Shown | None:
    """The default label model's labels, fitted behind the page. None until then, or with only one class."""

    def fit() -> Shown:
        model = fit_model(data, DEFAULT_METHOD)
        return Shown.of(own_labels(data, model), model.proba)

    if len(np.union1d(np.flatnonzero(data.votes.totals.any(axis=0)), data.gold[data.gold_items])) > 1:
        with suppress(InputError):
            return computed_once(("current labels", state.version()), fit, "Fitting the current labels.")
    return None


def show(data: Dataset, tab: str, make: Callable[[str], Rule | Similar | None], labels: Shown | None) -> None:
    """``make`` gives the rule for a class, or None while there is too little to make one from."""
    draft, rule, preview = drafts.current(tab), None, None
    line = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
    line.markdown("Vote for", width=80)
    chosen = data.classes.index(draft.label) if draft.label in data.classes else None
    draft.label = line.selectbox(
        "Class",
        data.classes,
        chosen,
        key=f"{draft.key}-class",
        placeholder="Choose a class",
        label_visibility="collapsed",
        width=323,
    )
    try:
        if rule := make(draft.label or data.classes[0]):
            preview = preview_rule(data, rule, labels.labels if labels else None, draft.editing)
    except InputError as error:
        rule = None
        refusal(error)
    draft.name = line.text_input(
        "Name",
        draft.name,
        max_chars=200,
        key=f"{draft.key}-name",
        live=True,
        placeholder=f"Name: {rule.name}" if rule else "Name",
        label_visibility="collapsed",
    )
    action = "Save the rule" if draft.editing else "Add the rule"
    pressed = line.button(action, key=f"{draft.key}-save", type="primary", disabled=not (rule and draft.label))
    if pressed and rule and drafts.save(replace(rule, name=draft.name.strip() or rule.name), draft.editing):
        drafts.discard(tab)
        st.rerun()
    if draft.editing and line.button("Cancel", key=f"{draft.key}-cancel"):
        drafts.discard(tab)
        st.rerun()
    if rule and preview:
        st.markdown(_findings(data, preview, draft.label, draft.editing))
        _items(data, rule, preview, labels, draft)


def _findings(data: Dataset, preview: RulePreview, label: str | None, editing: str | None) -> str:
    if not len(preview.items):
        return "**It matches no item.**"
    words = f"**It matches {counted(len(preview.items), 'item')}** ({percent(preview.coverage)})"
    if editing in data.sources:
        words += f", against {data.votes.cast[data.sources.index(editing)]:,} before"
    if label is None:
        return f"{words}. Choose their class."
    said = [words]
    if gold := len(preview.right) + len(preview.wrong):
        said.append(f"It is right on **{len(preview.right):,} of {gold:,}** with gold")
    if labeled := len(preview.agreeing) + len(preview.disagreeing):
        said.append(f"It agrees with **{len(preview.agreeing) / labeled:.0%}** of their current labels")
    turned = f", and turn the vote on {len(preview.turned):,} to {literal(label)}" * bool(len(preview.turned))
    if turned or len(preview.first_vote):
        said.append(f"It would give {counted(len(preview.first_vote), 'item')} their first vote{turned}")
    return ". ".join(said) + "."


def _items(
    data: Dataset, rule: Rule | Similar, preview: RulePreview, labels: Shown | None, draft: drafts.RuleDraft
) -> None:
    groups = {"All": preview.items}
    if draft.label is not None:
        groups |= {"Wrong on gold": preview.wrong, "Labeled otherwise now": preview.disagreeing}
        groups |= {"First vote": preview.first_vote, "Vote turned": preview.turned}
    groups = {name: items for name, items in groups.items() if 0 < len(items) < len(preview.items) or name == "All"}
    place, choice = st.container(), None
    if len(groups) > 1:
        choice = place.segmented_control(
            "Matches",
            groups,
            default="All",
            required=True,
            format_func=lambda name: f"{name} ({len(groups[name]):,})",
            key=f"{draft.key}-matches",
            label_visibility="collapsed",
        )
    items = groups.get(choice or "", preview.items)
    if isinstance(rule, Similar):  # The furthest show best whether the rule reaches too far.
        items = items[np.argsort(rule.closeness(data)[items], kind="stable")]

    def notes(item: int) -> dict[str, str]:
        said = {"Votes": vote_summary(data, item)} if data.sources else {}
        if labels and data.gold[item] < 0:
            said["Current label"] = f"{data.classes[labels.labels[item]]} ({labels.probability[item]:.0%})"
        return said

    if len(items):
        show_items(data, items, draft.key, notes, shown=labels, spans=rule.spans)
