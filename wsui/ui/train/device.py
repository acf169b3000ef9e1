"""Names the device that a job would use. Finding out takes seconds, so the page never waits for it."""

import streamlit as st

from wsui.errors import InputError
from wsui.jobs.device import describe_device
from wsui.ui.background import computed_once
from wsui.ui.text import sentence


def show_device(device: str = "auto") -> None:
    """A line that says where the work will run, or why it can't."""
    try:
        if words := computed_once(("device", device), lambda: describe_device(device), "Looking for a GPU…"):
            st.caption(f":material/memory: Device: {sentence(words)}")
    except InputError as error:
        st.caption(f":red[:material/error:] {sentence(error)}")
