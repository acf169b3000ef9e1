"""What wsui does, and the ways to a new dataset: a demo, files, a path, or a public dataset's name."""

from typing import Any

import streamlit as st

from wsui import jobs
from wsui.data.demos import DEMOS, RAW, VOTES, WEAK, demo
from wsui.errors import InputError
from wsui.io.named import NAMED
from wsui.ui import state
from wsui.ui.data.pending import PendingFiles, begin, uploader
from wsui.ui.jobs import follow
from wsui.ui.paths import path_input
from wsui.ui.text import refusal
from wsui.workspace.bundle import SUFFIX, import_bundle

FORMATS = (
    "A table with a row per item or per answer (CSV, Excel, Parquet, JSON Lines), arrays (.npy, .npz, .mat), "
    "an export of Label Studio or MTurk, a zip of images or of a WRENCH folder, or a colleague's .wsui file. "
    "Gold, features and proportions may be files of their own."
)
WAYS = {
    RAW: ("description", "Texts, images or rows with no labels. Write rules, or ask a language model."),
    VOTES: ("how_to_vote", "Rules, models or people have voted on the items' classes, and they disagree."),
    WEAK: ("blur_on", "Labels that may be wrong, that describe a group of items, or that rule a class out."),
}


def show_purpose() -> None:
    st.markdown(
        "##### wsui labels all your items from a few true labels, with a guarantee on how many are wrong.\n"
        "Say what error you can accept. You get the labels, and a model for new items. What do you have?"
    )


def show() -> None:
    """The three ways in, each with its demos, and the user's own files of any of those kinds."""
    try:
        for column, (way, (icon, meaning)) in zip(st.columns(len(WAYS), gap="xsmall"), WAYS.items(), strict=True):
            with column.container(border=True, gap="xsmall", height="stretch"):
                st.markdown(f":material/{icon}: **{way}**  \n{meaning}")
                _demos(way)
        with st.container(border=True, gap="xsmall"):
            _own_files()
    except InputError as error:
        refusal(error)
    follow(None, "download")


def _own_files() -> None:
    upload, named, more = st.columns([5, 4, 2], gap="small", vertical_alignment="bottom")
    with upload:
        uploads = uploader("**Load your own files**, of any of these kinds", "data-upload", help=FORMATS)
    with named:
        path = path_input("Or the path of a file or folder", "data-path")
    with more.popover("More ways", width="stretch"):
        uploads += uploader("Upload a whole folder", "data-folder", folder=True)
        _named()
    if not uploads and path is None:
        return
    given: list[Any] = uploads or [path]
    bundles = [file for file in given if file.name.lower().endswith(SUFFIX)]
    if bundles and len(bundles) < len(given):
        raise InputError(f"Upload a {SUFFIX} file by itself: it is a whole dataset.")
    if bundles:
        with state.progress("Importing") as progress:
            for bundle in bundles:
                state.open_dataset(import_bundle(state.workspace(), bundle, progress))
    else:
        begin(PendingFiles(paths=[] if uploads else given), uploads)
    del st.session_state["data-path"]
    st.rerun()


def _named() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Images from torchvision", list(NAMED), format_func=NAMED.__getitem__)
        if st.button("Download", help="Needs the internet once. It runs in the background."):
            jobs.submit(state.workspace(), "download", {"name": name}, title=f"Download {NAMED[name]}")


def _demos(way: str) -> None:
    with st.container(horizontal=True, gap="xxsmall", vertical_alignment="center"):
        st.caption("Try", width="content")
        for name, about in DEMOS.items():
            if about.start == way and st.button(about.title, key=f"demo-{name}", help=about.made_from, size="small"):
                _open_demo(name)


def _open_demo(name: str) -> None:
    """A demo that is in the workspace already is opened again, with the work done on it."""
    store, data = state.workspace(), demo(name)
    same = (name, len(data), None)
    kept = [entry.id for entry in store.datasets() if (entry.name, entry.items, entry.problem) == same]
    state.open_dataset(kept[0] if kept else store.add(data))
    st.rerun()
