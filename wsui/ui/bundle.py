"""The button that downloads a dataset, with all that belongs to it, as one file."""

import streamlit as st

from wsui.workspace import Workspace
from wsui.workspace.bundle import SUFFIX, export_bundle


def export_button(workspace: Workspace, dataset_id: str) -> None:
    """The file is made only on a click."""

    def content() -> bytes:
        with workspace.staging() as scratch:
            export_bundle(workspace, dataset_id, scratch / "bundle")
            return (scratch / "bundle").read_bytes()

    st.download_button(
        "Export",
        content,
        f"{dataset_id}{SUFFIX}",
        "application/octet-stream",
        key=f"bundle-{dataset_id}",
        help="One file with the dataset, its images, gold, subsets, figures, and finished runs and sweeps. "
        "A colleague uploads it on the Data page.",
        icon=":material/package_2:",
        on_click="ignore",
    )
