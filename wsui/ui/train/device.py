"""Names the device that a job would use. Finding out takes seconds, so the page never waits for it."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import streamlit as st

from wsui.learning.options import describe_device
from wsui.ui.text import sentence

_asking = ThreadPoolExecutor(1)


@cache
def _answer(device: str) -> Future[str]:
    return _asking.submit(describe_device, device)


def show_device(device: str = "auto") -> None:
    """A line that says where the work will run, or why it can't."""
    answer = _answer(device)
    known = answer.done()

    @st.fragment(run_every=None if known else 1.0)
    def line() -> None:
        if not answer.done():
            st.caption("Looking for a GPU…")
        elif not known:
            st.rerun()
        elif error := answer.exception():
            st.caption(f":red[:material/error:] {sentence(error)}")
        else:
            st.caption(f":material/memory: Device: {sentence(answer.result())}")

    line()
