"""Refits the labels in the background as answers arrive, so that no key press waits for a model."""

from concurrent.futures import wait
from functools import lru_cache

import numpy as np

from wsui.experiments.standing import CurrentError, audit_standing, model_standing
from wsui.methods.model import FittedLabelModel
from wsui.methods.table import DEFAULT_METHOD, fit_model
from wsui.progress import Progress
from wsui.ui import state
from wsui.ui.background import Worker
from wsui.workspace import Workspace
from wsui.workspace.annotator import Annotator
from wsui.workspace.history import AUDIT, RANDOM, REVIEW, TARGETED, TO_TARGET

TARGETS = 96
"""How many items of the targeted queue each refit chooses."""
_GROWTH = 1.05


class Refitter:
    """The error of the labels that a queue improves or audits, kept up to date. Tabs share it."""

    def __init__(self, root: str, dataset_id: str, queue: str, confidence: float) -> None:
        self._annotator = Annotator(Workspace(root), dataset_id)
        self._queue, self._confidence = queue, confidence
        self._revision: object = None
        self._changes = 0
        self.worker: Worker[int, None] = Worker()
        self.errors: list[CurrentError] = []
        """The outcome of each refit, in order of the number of gold labels."""
        self.problem = ""
        """Why the last refit failed, if it did."""
        self.targets = np.empty(0, np.intp)
        self.model: FittedLabelModel | None = None
        """For labeling to a target: the latest fit. Rounds are drawn from it, however old it is."""
        self._fitted_on = ("", 0)

    @property
    def proba(self) -> np.ndarray | None:
        return self.model.proba if self.model else None

    def fit_for_target(self, progress: Progress, growth: float) -> None:
        """Fit the ``model`` if the items or sources have changed, or the gold has changed by a factor."""
        with self._annotator.held() as now:
            data, content = now.data, self._annotator.workspace.revision(self._annotator.dataset_id).content
        (before, known), gold = self._fitted_on, len(data.gold_items)
        if content != before or not known / growth <= gold <= known * growth:
            self.model, self._fitted_on = fit_model(data, DEFAULT_METHOD, progress=progress), (content, gold)

    @property
    def latest(self) -> CurrentError | None:
        return self.errors[-1] if self.errors and not self.problem else None

    def refresh(self, seconds: float = 0.0) -> bool:
        """Refit if the gold has changed, and wait this long for it. Returns whether ``latest`` is up to date."""
        revision = self._annotator.workspace.revision(self._annotator.dataset_id)
        self._revision, self._changes = revision, self._changes + (revision != self._revision)
        (future,) = self.worker.request({self._changes: self._refit}).values()
        if done := bool(wait([future], seconds).done):
            self.problem = str(future.exception() or "")
        return done

    def _refit(self, progress: Progress) -> None:
        if self._queue == TO_TARGET:
            self.fit_for_target(progress, _GROWTH)
            return
        with self._annotator.held() as now:
            data, audit = now.data, now.audit(self._queue) if self._queue.startswith(AUDIT) else None
        if self._queue == TARGETED:
            self.targets = self._annotator.upcoming(TARGETED, TARGETS)
        if audit:
            latest = audit_standing(data, audit, self._confidence)
        else:
            latest = model_standing(data, self._confidence, progress)
        self.errors = [*(earlier for earlier in self.errors if earlier.gold < latest.gold), latest]


shared_refitter = lru_cache(maxsize=8)(Refitter)


def refitter_for(queue: str) -> Refitter:
    """That of the open dataset. A review changes the same labels as the random queue, so those two share one."""
    root = str(state.workspace().root)
    return shared_refitter(root, state.dataset_id(), RANDOM if queue == REVIEW else queue, state.confidence())
