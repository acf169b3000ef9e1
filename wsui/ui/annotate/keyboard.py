"""The keyboard component. A key press reruns only this fragment; in a pause, the browser asks for the new error."""

import time
from collections.abc import Callable, Hashable
from pathlib import Path

import streamlit as st

from wsui.errors import InputError
from wsui.ui import state
from wsui.ui.annotate.refits import Refitter
from wsui.ui.annotate.screen import Screen

SCREEN, ERROR_PANEL = "annotate-screen", "annotate-error"
_WAKE = "annotate-wake"
_QUIET_SECONDS = 0.25
"""Refitting pauses for this long after each key, and so through a burst of them."""
_IDLE_SECONDS = 3
_FILES = {kind: Path(__file__).with_suffix(f".{kind}").read_text("utf-8") for kind in ("html", "css", "js")}


def show_screen(
    settings: Hashable, make: Callable[[], Screen], refitter: Refitter, above: Callable[[], object] = lambda: None
) -> Screen:
    """Draw the screen. It is kept, with its undo steps, for as long as it stays on the page with these settings.

    ``above`` draws what must follow every key.
    """
    store, identifier = state.workspace(), state.dataset_id()
    settings = (identifier, store.revision(identifier).content, store.gold_budget(identifier), settings)
    kept, screen = st.session_state.get(SCREEN, (None, None))
    # The component keeps its place whether or not a spinner shows, since the browser would rebuild it in another.
    place = st.container()
    if kept != settings or screen.key not in st.session_state:
        with state.progress("Choosing the items"):
            screen = make()
        st.session_state[SCREEN] = settings, screen
    component = st.components.v2.component("wsui_keyboard", html=_FILES["html"], css=_FILES["css"], js=_FILES["js"])
    listener = _Listener(screen, refitter)

    @st.fragment(key=SCREEN)
    def draw() -> None:
        above()
        view = screen.view() | {"polling": listener.polling}
        component(key=screen.key, data=view, default={"action": None}, on_action_change=listener.receive)

    with place:
        draw()
    # A server that has lost the session knows no fragment. The browser then presses this, which reruns the whole page.
    st.html(f"<style>.st-key-{_WAKE} {{ display: none; }}</style>")
    st.button("Reconnect", key=_WAKE)
    return screen


class _Listener:
    """Carries out the browser's actions. In a pause it redraws the error, and after a longer one the whole page."""

    def __init__(self, screen: Screen, refitter: Refitter) -> None:
        self.screen, self.refitter = screen, refitter
        self.polling = not refitter.refresh(0.3)
        self._drawn, self._acted_at = (refitter.latest, screen.serial), 0.0

    def receive(self) -> None:
        action = st.session_state[self.screen.key]["action"] or {}
        if action.get("kind") == "poll":
            self._redraw()
            return
        self.refitter.worker.pause(_QUIET_SECONDS)
        self.screen.act(action)
        self.polling, self._acted_at = True, time.monotonic()

    def _redraw(self) -> None:
        try:
            current = self.refitter.refresh(0.05)
        except InputError:
            st.rerun()
        if self._drawn != (latest := (self.refitter.latest, self.screen.serial)):
            self._drawn = latest
            st.rerun([SCREEN, ERROR_PANEL])
        if current and time.monotonic() - self._acted_at > _IDLE_SECONDS * bool(self.screen.shown):
            st.rerun()
