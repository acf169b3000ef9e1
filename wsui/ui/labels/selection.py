"""The choice of label model and settings, and the fits and scores that follow from it."""

from collections.abc import Hashable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any, NamedTuple

import streamlit as st
from cachetools import LRUCache, cached

from wsui.certificates.fitting import fit
from wsui.certificates.result import Result
from wsui.content.embeddings import backbones_for, cached_backbones
from wsui.data.dataset import CONTENT, Dataset
from wsui.experiments.estimate import BIASED, GOLD, TRUTH, every_basis
from wsui.experiments.leaderboard import BASELINES, ORDER, Score, score_of
from wsui.learning.embedding import embed
from wsui.methods.table import DEFAULT_METHOD, LABEL_MODELS, Method, Setting, title
from wsui.progress import Progress, part
from wsui.ui import state
from wsui.ui.background import Worker

_BASES = {TRUTH: "Hidden truth", GOLD: "Random gold, cross-validated", BIASED: "All the gold, which may overstate it"}
_KEPT_PROBABILITIES = 8_000_000


class Candidate(NamedTuple):
    """A label model with those of its settings that differ from the defaults."""

    method: str
    settings: tuple[tuple[str, Any], ...] = ()


class Fits:
    """The recent fits and all the scores of one dataset at one confidence. Tabs and threads share it."""

    def __init__(self, data: Dataset, confidence: float) -> None:
        self.data, self.confidence = data, confidence
        self.worker: Worker[tuple[Candidate, str], Score] = Worker()
        kept: LRUCache = LRUCache(2 + _KEPT_PROBABILITIES // (len(data) * len(data.classes)))
        self.result = cached(kept, key=lambda candidate, progress: candidate, lock=Lock())(self._fit)

    def scores(self, candidates: Iterable[Candidate], basis: str) -> dict[str, Future[Score]]:
        """Have the candidates scored in the background, in this order. The keys are the methods."""
        futures = self.worker.request({(each, basis): partial(self._score, each, basis) for each in candidates})
        return {candidate.method: future for (candidate, _), future in futures.items()}

    def _fit(self, candidate: Candidate, progress: Progress) -> Result:
        settings = dict(candidate.settings)
        return fit(self.data, candidate.method, confidence=self.confidence, progress=progress, **settings)

    def _score(self, candidate: Candidate, basis: str, progress: Progress) -> Score:
        return score_of(self.result(candidate, part(progress, 0, 0.3)), basis, part(progress, 0.3, 1))


@dataclass(frozen=True)
class Selection:
    """What the user chose: a label model, what accuracy is measured on, and the network that gives image features."""

    fits: Fits
    candidate: Candidate
    basis: str
    backbone: str | None

    @property
    def method(self) -> str:
        return self.candidate.method

    def request_scores(self) -> dict[str, Future[Score]]:
        """Of every label model: the baselines, the chosen one with its settings, then the rest."""
        methods = dict.fromkeys((*BASELINES, self.method, *ORDER))
        candidates = (self.candidate if method == self.method else Candidate(method) for method in methods)
        return self.fits.scores(candidates, self.basis)


def choose(data: Dataset) -> Selection:
    """The picker of the label model, and a menu of settings."""
    method = _method()
    with st.popover("Settings", icon=":material/tune:"):
        basis, backbone, settings = _basis(data), _backbone(data), _settings(data, LABEL_MODELS[method])
    return Selection(
        _fits(state.version(), state.confidence(), backbone, data), Candidate(method, settings), basis, backbone
    )


def _method() -> str:
    """The page's address keeps the method's name. Streamlit's own binding would put its title there."""
    if (linked := st.query_params.get("method")) in LABEL_MODELS:
        st.session_state.setdefault("method", linked)
    method = st.selectbox(
        "Label model",
        list(LABEL_MODELS),
        format_func=title,
        key="method",
        width=250,
        persist_state="session",
        help="  \n".join(f"**{known.title}**: {known.summary}" for known in LABEL_MODELS.values()),
    )
    if method != (linked or DEFAULT_METHOD):
        st.query_params["method"] = method
    return method


@st.cache_resource(max_entries=4, show_spinner="Reading the features")
def _fits(version: Hashable, confidence: float, backbone: str | None, _data: Dataset) -> Fits:
    return Fits(embed(_data, backbone) if backbone else _data, confidence)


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


def _settings(data: Dataset, method: Method) -> tuple[tuple[str, Any], ...]:
    """Offer the method's settings, and give those that differ from their defaults."""
    has_content = any(getattr(data, kind) is not None for kind in CONTENT)
    values = {setting: _setting(setting) for setting in method.settings if setting.kind != "content" or has_content}
    if not values:
        st.caption(f"{method.title} has nothing to set.")
    return tuple((setting.name, value) for setting, value in values.items() if value != setting.default)


def _setting(setting: Setting) -> Any:
    named: dict[str, Any] = {"label": setting.title, "help": setting.help, "key": setting.name}
    if setting.kind == "choice":
        return st.select_slider(options=setting.choices, value=setting.default, **named)
    if setting.kind == "count":
        return st.number_input(min_value=1, value=setting.default, placeholder="automatic", **named)
    on = st.toggle(value=bool(setting.default), **named)
    return (state.confidence() if on else None) if setting.kind == "confidence" else on
