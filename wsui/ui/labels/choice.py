"""The choice of label model and of its settings."""

import inspect
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from wsui.data.dataset import CONTENT, Dataset
from wsui.experiments.board import Board, Run
from wsui.experiments.estimate import BIASED, GOLD, TRUTH, every_basis
from wsui.experiments.leaderboard import BASELINES, ORDER
from wsui.learning.embedding import cached_backbones, embed
from wsui.learning.options import backbones_for
from wsui.methods.table import METHODS
from wsui.ui import state

_BASES = {TRUTH: "Hidden truth", GOLD: "Random gold, cross-validated", BIASED: "Imported gold (no random sample)"}


@dataclass(frozen=True)
class Choice:
    """What the user is looking at. ``backbone`` names the frozen network whose features the methods get, if any."""

    board: Board
    run: Run
    backbone: str | None

    @property
    def runs(self) -> list[Run]:
        """A run per method: the baselines, the chosen one with its settings, then the rest."""
        methods = dict.fromkeys((*BASELINES, self.run.method, *ORDER))
        return [self.run if method == self.run.method else Run(method, self.run.basis) for method in methods]


def choose(data: Dataset) -> Choice:
    """The method's picker, and a menu of settings."""
    method = st.selectbox(
        "Label model",
        list(METHODS),
        key="method",
        width=220,
        bind="query-params",
        persist_state="session",
        help="  \n".join(f"**{name}**: {known.summary}" for name, known in METHODS.items()),
    )
    with st.popover("Settings", icon=":material/tune:"):
        basis, backbone, settings = _basis(data), _backbone(data), _settings(data, method)
    version = (state.workspace().root, state.dataset_id(), state.workspace().revision(state.dataset_id()))
    board = _board(version, state.confidence(), backbone, data)
    return Choice(board, Run(method, basis, tuple(settings.items())), backbone)


@st.cache_resource(max_entries=4, show_spinner="Reading the features")
def _board(version: Hashable, confidence: float, backbone: str | None, _data: Dataset) -> Board:
    return Board(embed(_data, backbone) if backbone else _data, confidence)


def _basis(data: Dataset) -> str:
    bases = state.cached("bases", lambda: list(every_basis(data)))
    if len(bases) < 2:
        return bases[0] if bases else GOLD
    return st.radio(
        "Measure accuracy on",
        bases,
        format_func=_BASES.__getitem__,
        key="basis",
        persist_state="session",
        help="Without hidden truth, cross-validation on the gold is all that you would have.",
    )


def _backbone(data: Dataset) -> str | None:
    if not backbones_for(data):
        return None
    return st.selectbox(
        "Image features",
        [None, *_cached_backbones((state.workspace().root, state.dataset_id()), data)],
        format_func=lambda name: name or "The dataset's own",
        key=f"label-backbone-{state.dataset_id()}",
        help="A pretrained backbone is listed once a run on the Train page has computed its features of these images.",
    )


@st.cache_data(ttl=20, show_spinner=False)
def _cached_backbones(dataset: Hashable, _data: Dataset) -> list[str]:
    return cached_backbones(_data)


def _settings(data: Dataset, method: str) -> dict[str, Any]:
    """The method's settings that differ from its defaults."""
    accepted = inspect.signature(METHODS[method].function).parameters
    values: dict[str, Any] = {}
    if "use_content" in accepted and any(getattr(data, kind) is not None for kind in CONTENT):
        values["use_content"] = st.toggle(
            "Use the items' content",
            value=accepted["use_content"].default,
            key="use_content",
            help="Their features, text or pixels. Without it, the model sees only the votes.",
        )
    if "risk_confidence" in accepted:
        widen = st.toggle(
            "Widen the risks to intervals",
            key="widen_risks",
            help="Lets the adversary move each source's error rate within its interval, at the sidebar's confidence.",
        )
        values["risk_confidence"] = state.confidence() if widen else None
    if method == "amcl-lr":
        values["smoothing"] = st.select_slider(
            "Smoothing of the adversary",
            (0.001, 0.01, 0.1, 1.0, 10.0),
            value=accepted["smoothing"].default,
            key="smoothing",
            help="Near 0 this is the exact minimax, which with weak features gives every class the same probability.",
        )
    if not values:
        st.caption(f"{method} has nothing to set.")
    return {name: value for name, value in values.items() if value != accepted[name].default}
