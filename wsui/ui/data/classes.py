"""The classes' descriptions, and the tab in which classes are renamed, merged and added."""

from collections.abc import Mapping

import streamlit as st

from wsui.data.classes import add_classes, describe_classes, rename_classes
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted, listed
from wsui.ui import state
from wsui.ui.text import literal, refusal, sentence

_PER_PAGE = 20
_HINT = "What it means (optional)"


def ask_descriptions(data: Dataset, key: str) -> Dataset:
    """For a new dataset with nothing but texts and the names of its classes."""
    if not is_raw(data) or data.texts is None or len(data.classes) > _PER_PAGE:
        return data
    st.caption("You can say what each class means, now or later. Zero-shot and LLM sources read it.")
    typed = {}
    with st.container(gap="xsmall"):
        for name in data.classes:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(literal(name), width=200)
                typed[name] = _field(f"Description of {literal(name)}", "", f"{key}-about-{name}", _HINT)
    return describe_classes(data, typed)


def is_raw(data: Dataset) -> bool:
    """Whether the items have no label of any kind."""
    return not (data.sources or len(data.gold_items)) and data.bags is None and data.complementary is None


def show(data: Dataset) -> None:
    st.caption("Give two classes the same name to merge them. Votes, rules and gold follow.")
    pages = -(-len(data.classes) // _PER_PAGE)
    page = st.pagination(pages, key=f"classes-{pages}") if pages > 1 else 1
    key = f"classes-{state.dataset_id()}-{hash((data.classes, *data.class_descriptions.items()))}"
    names, descriptions = {}, {}
    with st.container(gap="xsmall"):
        for name in data.classes[(page - 1) * _PER_PAGE : page * _PER_PAGE]:
            names[name], descriptions[name] = _row(name, data.class_descriptions.get(name, ""), f"{key}-{name}")
        added, about = _row("", "", key)

    def edited(now: Dataset) -> Dataset:
        now = describe_classes(now, descriptions)
        if added.strip():
            now = describe_classes(add_classes(now, [added]), {added.strip(): about})
        return rename_classes(now, names)

    _warn(data, names, added)
    if st.button("Save the classes", type="primary"):
        try:
            state.workspace().update(state.dataset_id(), edited)
        except InputError as error:
            refusal(error)
        else:
            st.rerun()


def _row(name: str, description: str, key: str) -> tuple[str, str]:
    what = literal(name) or "a new class"
    with st.container(horizontal=True, wrap=False):
        typed = _field(f"Name of {what}", name, f"{key}-name", "Add a class" * (not name), 260)
        return typed, _field(f"Description of {what}", description, f"{key}-about", _HINT)


def _field(label: str, value: str, key: str, hint: str, width: int | None = None) -> str:
    return st.text_input(
        label, value, key=key, placeholder=hint, live=True, label_visibility="collapsed", width=width or "stretch"
    )


def _warn(data: Dataset, names: Mapping[str, str], added: str) -> None:
    """Before the click: what cannot be undone, and what it does to the certificate."""
    new = [names.get(name, name).strip() for name in data.classes]
    merged = [old for old, name in zip(data.classes, new, strict=True) if new.count(name) > 1]
    said = [f"This merges {listed(merged)}, which cannot be undone."] if merged else []
    if (merged or added.strip()) and len(data.gold_items):
        said.append(
            f"You keep your {counted(len(data.gold_items), 'gold label')}, for the fits. But they were given for other "
            "classes, so a certificate takes new random labels, or your word that these are still a fair test."
        )
    if said:
        st.warning(sentence(" ".join(said)), icon=":material/warning:")
