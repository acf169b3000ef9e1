"""Paths on the server. Where the dashboard is served to others, only those inside the folder ``WSUI_FOLDER`` names."""

import os
from pathlib import Path

import streamlit as st

from wsui.errors import InputError
from wsui.io.access import checked
from wsui.ui.text import refusal

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def allowed_folders() -> tuple[Path, ...] | None:
    """The folders that visitors may read by path, or None where the only visitor is the machine's own user."""
    if folder := os.environ.get("WSUI_FOLDER"):
        return (Path(folder).expanduser().resolve(),)
    hosts = st.get_option("server.allowedHosts") or ()
    private = st.get_option("server.address") in _LOOPBACK and all(host.strip("[]") in _LOOPBACK for host in hosts)
    return None if private else ()


def path_input(label: str, key: str, help: str | None = None, example: str = "~/project/data") -> Path | None:
    """A field for the path of a file or a folder. Gives None until it holds one that may be read."""
    within = allowed_folders()
    if within == ():
        st.text_input(label, key=key, disabled=True, placeholder="Not available on this server")
        st.caption("This server is open to others, so it reads no paths. Start it with `--folder` to share a folder.")
        return None
    hint = "A path inside the shared folder" if within else example
    typed = st.text_input(label, key=key, help=help, placeholder=hint).strip().strip("\"'")
    if not typed:
        return None
    try:
        return checked(within[0] / typed if within else os.path.expanduser(typed), within)  # noqa: PTH111
    except InputError as error:
        refusal(error)
        return None
