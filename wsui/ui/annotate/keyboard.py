"""A desk on the page. A key press reruns the desk and nothing else; in a pause, the browser asks for the figures."""

import time
from collections.abc import Callable, Hashable
from pathlib import Path

import streamlit as st

from wsui.errors import InputError
from wsui.ui import state
from wsui.ui.annotate.desk import Desk
from wsui.workspace.watch import Watch

DESK, METER = "annotate-desk", "annotate-meter"
_IDLE_SECONDS = 3
_FILES = {kind: Path(__file__).with_name(f"desk.{kind}").read_text("utf-8") for kind in ("html", "css", "js")}


def show_desk(settings: Hashable, make: Callable[[], Desk], watch: Watch) -> Desk:
    """Keep the desk for as long as it stays on the page with these settings: that is one sitting."""
    store, identifier = state.workspace(), state.dataset_id()
    settings = (identifier, store.revision(identifier).content, store.gold_budget(identifier), settings)
    kept, desk = st.session_state.get(DESK, (None, None))
    # The desk keeps its place whether or not a spinner shows, since the browser would rebuild it in another.
    place = st.container()
    if kept != settings or desk.key not in st.session_state:
        with state.progress("Choosing the items"):
            desk = make()
        st.session_state[DESK] = settings, desk
    component = st.components.v2.component("wsui_desk", html=_FILES["html"], css=_FILES["css"], js=_FILES["js"])
    follower = _Follower(desk, watch)

    @st.fragment(key=DESK)
    def draw() -> None:
        view = desk.view() | {"polling": follower.polling}
        component(key=desk.key, data=view, default={"action": None}, on_action_change=follower.receive)

    with place:
        draw()
    return desk


class _Follower:
    """Lets the page catch up with the desk: first the figures, and after a longer pause the sidebar and the rest."""

    def __init__(self, desk: Desk, watch: Watch) -> None:
        self.desk, self.watch = desk, watch
        self.polling = not watch.refresh(patience=0.3)
        self._drawn, self._acted_at = (watch.reading, desk.serial), 0.0

    def receive(self) -> None:
        action = st.session_state[self.desk.key]["action"] or {}
        if action.get("kind") == "poll":
            self._catch_up()
            return
        self.watch.hold_off()
        self.desk.act(action)
        self.polling, self._acted_at = True, time.monotonic()

    def _catch_up(self) -> None:
        try:
            current = self.watch.refresh(patience=0.05)
        except InputError:
            st.rerun()
        if self._drawn != (latest := (self.watch.reading, self.desk.serial)):
            self._drawn = latest
            st.rerun([DESK, METER])
        if current and time.monotonic() - self._acted_at > _IDLE_SECONDS * bool(self.desk.hand):
            st.rerun()
