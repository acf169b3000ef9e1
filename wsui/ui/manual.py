"""Shows the manual's Markdown files, with links between them that stay in the dashboard."""

import posixpath
import re
from pathlib import Path

import streamlit as st

INDEX = "README"
_LINK = re.compile(r"\]\(([\w./-]+)\.md(#[\w-]*)?\)")
_IMAGE = re.compile(r"^!\[(.*)\]\((.*)\)$", re.MULTILINE)


def show(folder: Path) -> None:
    """The topic that the URL names, or else the index."""
    files = {path.relative_to(folder).with_suffix("").as_posix(): path for path in folder.rglob("*.md")}
    topic = st.query_params.get("topic", INDEX)
    topic = topic if topic in files else INDEX
    if topic != INDEX:
        st.button("All topics", on_click=st.query_params.update, kwargs={"topic": INDEX}, icon=":material/menu_book:")
    text, *rest = _IMAGE.split(linked(files[topic].read_text(encoding="utf-8"), topic))
    with st.container(width=860):
        st.markdown(text)
        for caption, image, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            st.image(files[topic].parent / image, caption)
            st.markdown(after)


def linked(text: str, topic: str) -> str:
    """A topic's text, in which each link to another file leads to that topic.

    >>> linked("See [why](../guarantees.md#audits).", "pages/labels")
    'See [why](?topic=guarantees#audits).'
    """

    def target(link: re.Match[str]) -> str:
        return f"](?topic={posixpath.normpath(posixpath.join(posixpath.dirname(topic), link[1]))}{link[2] or ''})"

    return _LINK.sub(target, text)
