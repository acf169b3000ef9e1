"""Restyle and export the figures that were kept on any page."""

import streamlit as st

from wsui.errors import counted
from wsui.plots.kept import kept_figures
from wsui.ui import state
from wsui.ui.figures.editor import editor
from wsui.ui.figures.picker import choose, download_all
from wsui.ui.text import sentence

st.title("Figures")
figures, problems = kept_figures(state.workspace())
for problem in problems:
    st.warning(sentence(problem), icon=":material/broken_image:")

if not figures:
    st.info(
        "No figure is kept yet. Above any chart, open **Export** and choose **Keep on the Figures page**. "
        "Here you can then retitle it, style it for a slide, a paper or a poster, and download all as a deck.",
        icon=":material/bookmark_add:",
    )
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(f"You have kept **{counted(len(figures), 'figure')}**. Changes are saved as you go.", width="stretch")
    download_all(figures)
editor(choose(figures))
