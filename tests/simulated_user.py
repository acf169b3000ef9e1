"""A user who does all that could mislead a certificate, through the real annotation API."""

from dataclasses import dataclass
from unittest.mock import patch

import numpy as np

import wsui
from tests.support import planted, true_error
from wsui.analysis.intervals import exact_interval
from wsui.data.provenance import Origin
from wsui.workspace.annotator import Annotator, orders


@dataclass(frozen=True)
class Outcome:
    stopped: bool
    misled: bool
    ever_wrong: bool
    naive_wrong: bool


def impatient_run(workspace, seed, margin, method="mv", steps=30, skipping=0.7):
    """Label five items a step, and stop as soon as the certificate passes a target `margin` above the true error.

    The user skips most items that the labels get wrong, switches queues at random, starts another audit whenever one
    is going badly, and undoes unwelcome answers. The naive bound is an exact limit on the answered random items.
    """
    rng = np.random.default_rng(seed)
    data = planted(items=1_500, sources=5, gold=int(rng.choice([0, 30])), accuracy=(0.6, 0.75), seed=seed)
    annotator = Annotator(workspace, workspace.add(data))
    result = wsui.fit(data, method)
    target, ever_wrong, naive_wrong = true_error(data, result.labels) + margin, False, False
    with patch.object(orders, "new_secret", lambda: seed):
        for _ in range(steps):
            queue = rng.choice(["random", "audit", "targeted"], p=[0.4, 0.5, 0.1])
            if queue == "audit" and (annotator.audit is None or _going_badly(annotator, target)):
                annotator.start_audit(result, planned=40)
            items = annotator.upcoming(queue, 5, past_plan=True)
            hard = (result.labels[items] != data.truth[items]) & (rng.random(5) < skipping)
            if hard.any() and rng.random() < 0.3:
                annotator.undo(annotator.answer(queue, items[hard], data.truth[items[hard]]))
            elif hard.any():
                annotator.skip(queue, items[hard])
            if not hard.all():
                annotator.answer(queue, items[~hard], data.truth[items[~hard]])
            now = annotator.data
            earlier, result = result, wsui.fit(now, method)
            error = true_error(now, result.labels)
            ever_wrong |= result.bound.certified < error - 1e-9
            naive_wrong |= _naive(now, data.votes.counts.argmax(axis=1)) < true_error(now, earlier.labels)
            if result.bound.certified <= target:
                return Outcome(True, error > target, ever_wrong, naive_wrong)
    return Outcome(False, False, ever_wrong, naive_wrong)


def _going_badly(annotator, target):
    audit, gold = annotator.audit, annotator.data.gold
    return len(audit.draws) >= 15 and (audit.labels != gold)[audit.draws].mean() > 1.5 * target


def _naive(data, labels):
    answered = np.flatnonzero((data.gold >= 0) & (data.origin != Origin.TARGETED))
    return exact_interval((labels != data.gold)[answered].sum(), len(answered), 0.9)[1]
