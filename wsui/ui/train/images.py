"""Jobs on images: embeddings, or sources trained on a folder."""

from pathlib import Path
from typing import Any

import streamlit as st

from wsui import jobs
from wsui.content.embeddings import BACKBONES
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.experiments.papers.table import UNSEEN
from wsui.io.awa2 import read_awa2
from wsui.io.domainnet import read_domains
from wsui.ui import state
from wsui.ui.jobs import follow
from wsui.ui.paths import allowed_folders, path_input
from wsui.ui.rules import embeddings
from wsui.ui.text import refusal
from wsui.ui.train.device import show_device
from wsui.ui.train.form import backbone_help

ATTRIBUTES, DOMAINS = "Attribute detectors", "A classifier per domain"
LAYOUTS = {
    ATTRIBUTES: "A detector per attribute is trained on the seen classes, and votes on a pair of unseen ones. The "
    "folder is laid out as Animals with Attributes 2 is.",
    DOMAINS: "A classifier is trained on each domain but one, and votes on that one. The folder holds "
    "`domain/class/image`, as DomainNet does.",
}
PIXELS = "none (raw pixels)"


def show_images(data: Dataset) -> None:
    """Both forms, each with its jobs."""
    if data.has_images:
        st.subheader("Embeddings for the label models")
        with st.container(border=True):
            embeddings.show(data)
    st.subheader("Sources from a folder of images")
    with st.container(border=True):
        try:
            _sources()
        except InputError as error:
            refusal(error)
    follow(None, "attribute-sources", "domain-sources")


def _sources() -> None:
    layout = st.radio("Kind of source", LAYOUTS, captions=list(LAYOUTS.values()), label_visibility="collapsed")
    folder = path_input(
        "Folder of images", "train-folder", "On the machine that runs the dashboard.", example="~/images"
    )
    if folder is None:
        return
    kind, title, params = _pair(folder) if layout == ATTRIBUTES else _domain(folder)
    backbone, clicked = _launcher("sources", [*BACKBONES, PIXELS], "Make sources")
    if clicked:
        allowed = allowed_folders()
        common = {
            "folder": str(folder.absolute()),
            "within": None if allowed is None else [str(path) for path in allowed],
            "backbone": None if backbone == PIXELS else backbone,
        }
        jobs.submit(state.workspace(), kind, params | common, title=title)


def _pair(folder: Path) -> tuple[str, str, dict[str, Any]]:
    choices = _choices(ATTRIBUTES, folder)
    unseen = st.multiselect(
        "Unseen classes",
        choices["classes"],
        UNSEEN if set(UNSEEN) <= set(choices["classes"]) else choices["unseen"],
        help="No detector learns from these. At first they are the thesis's ten, from Xian et al.'s split, or for "
        "other animals those of `testclasses.txt`.",
    )
    if len(unseen) < 2:
        raise InputError("Choose at least two unseen classes.")
    left, right = st.columns(2)
    first = left.selectbox("An unseen class", unseen)
    second = right.selectbox("Against", [name for name in unseen if name != first])
    params = {"pair": [first, second], "unseen": unseen}
    return "attribute-sources", f"Attribute sources for {first} against {second}", params


def _domain(folder: Path) -> tuple[str, str, dict[str, Any]]:
    choices = _choices(DOMAINS, folder)
    left, right = st.columns([1, 2])
    held_out = left.selectbox("Held-out domain", choices["domains"])
    classes = right.multiselect("Classes", choices["classes"], placeholder="All, or the five largest of very many")
    return "domain-sources", f"Domain sources for {held_out}", {"held_out": held_out, "classes": classes or None}


@st.cache_data(ttl=300, max_entries=8, show_spinner="Listing the folder")
def _choices(layout: str, folder: Path) -> dict[str, list[str]]:
    if layout == ATTRIBUTES:
        animals = read_awa2(folder, within=allowed_folders())
        return {"classes": list(animals.classes), "unseen": list(animals.unseen)}
    listing = read_domains(folder, within=allowed_folders())
    return {"domains": list(listing.domains), "classes": list(listing.classes)}


def _launcher(key: str, backbones: list[str], label: str) -> tuple[str, bool]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        backbone = st.selectbox("Backbone", backbones, key=f"{key}-backbone", width=220, help=backbone_help())
        clicked = st.button(label, type="primary", icon=":material/play_arrow:")
        show_device()
    return backbone, clicked
