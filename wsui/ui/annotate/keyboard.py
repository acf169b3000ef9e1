"""A desk on the page. A key press reruns this fragment and nothing else."""

import time
from collections.abc import Callable, Hashable
from pathlib import Path

import streamlit as st

from wsui.ui import state
from wsui.ui.annotate.desk import Desk
from wsui.workspace.watch import Watch

DESK, LAST_ACTION = "annotate-desk", "annotate-last-action"
_FILES = {kind: Path(__file__).with_name(f"desk.{kind}").read_text("utf-8") for kind in ("html", "css", "js")}


def show_desk(settings: Hashable, make: Callable[[], Desk], watch: Watch) -> Desk:
    """Keep the desk for as long as it stays on the page with these settings: that is one sitting."""
    store, identifier = state.workspace(), state.dataset_id()
    settings = (identifier, store.revision(identifier).content, store.gold_budget(identifier), settings)
    kept, desk = st.session_state.get(DESK, (None, None))
    if kept != settings or desk.key not in st.session_state:
        with state.progress("Choosing the items"):
            desk = make()
        st.session_state[DESK] = settings, desk
    component = st.components.v2.component("wsui_desk", html=_FILES["html"], css=_FILES["css"], js=_FILES["js"])

    def act() -> None:
        watch.hold_off()
        st.session_state[LAST_ACTION] = time.monotonic()
        desk.act(st.session_state[desk.key]["action"] or {})

    @st.fragment
    def draw() -> None:
        component(key=desk.key, data=desk.view(), default={"action": None}, on_action_change=act)

    draw()
    return desk
