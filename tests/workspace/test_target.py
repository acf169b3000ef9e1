"""Labeling to a target in the workspace."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import wsui
from tests.experiments.test_target import error_of, hidden_errors
from tests.support import planted
from wsui.certificates.betting import target_outcome
from wsui.io import read_frame
from wsui.workspace import answers
from wsui.workspace.annotator import orders


@pytest.fixture
def annotator(workspace):
    with patch.object(orders, "new_secret", lambda: 1):
        annotator = wsui.Annotator(workspace, workspace.add(planted(items=1000, gold=0)))
        annotator.set_target(0.05)
    return annotator


def answer(annotator, rounds=1000):
    for _ in range(rounds):
        if not len(items := annotator.upcoming("target", 1000)):
            break
        annotator.answer("target", items, annotator.data.truth[items])
    return wsui.target_result(annotator.data)


def test_it_resumes_after_a_restart_in_a_bundle_and_with_further_items(annotator, workspace, tmp_path):
    answer(annotator, 6)
    waiting, before = annotator.upcoming("target", 1000), wsui.target_result(annotator.data).bound
    answers._logs.cache_clear()
    wsui.export_bundle(workspace, annotator.dataset_id, tmp_path / "sent.wsui")
    stored = workspace.add(annotator.data)
    for identifier in (annotator.dataset_id, wsui.import_bundle(workspace, tmp_path / "sent.wsui"), stored):
        other = wsui.Annotator(workspace, identifier)
        assert np.array_equal(other.upcoming("target", 1000), waiting)
        assert wsui.target_result(other.data).bound == before and not before.target.reached
    assert answer(annotator).bound.target.reached
    more = planted(items=300, gold=0, seed=1, ids=np.arange(1000, 1300))
    workspace.update(annotator.dataset_id, lambda data: wsui.append_items(data, more))
    assert not wsui.target_result(annotator.data).bound.target.reached
    assert (result := answer(annotator)).bound.target.reached and error_of(result) <= 0.05


def test_sheets_share_no_items_and_count_once_they_are_back(annotator):
    answer(annotator, 4)
    lent = [annotator.lend(queue, 40) for queue in ("target", "target", "targeted")]
    sheets = [read_frame("a.csv", wsui.sheet_bytes(annotator, "csv", number)) for number in annotator.sheets()]
    assert [sheet["id"].astype(int).tolist() for sheet in sheets] == [items.tolist() for items in lent]
    assert len(set(np.concatenate(lent))) == 120
    assert not np.isin(annotator.upcoming("target", 1000), lent).any()
    annotator.recall("targeted", max(annotator.sheets()))
    filled, data = pd.concat(sheets[:2]), annotator.data
    filled["label"] = np.array(data.classes)[data.truth[filled["id"].astype(int)]]
    assert wsui.import_labels(annotator, filled).from_sheets == 80 and not annotator.sheets()
    assert answer(annotator).bound.target.reached


def test_audits_and_the_test_share_one_failure_probability(annotator, workspace):
    fresh = wsui.Annotator(workspace, workspace.add(planted(items=1000, gold=0)))
    for each in (annotator, fresh):
        each.start_audit(wsui.fit(each.data), 50)
    fresh.set_target(0.05)
    places = [
        (each.data.annotation.rounds[0].place, each.data.annotation.place_of_audit(1)) for each in (annotator, fresh)
    ]
    assert places == [(0, 1), (1, 0)]


def test_a_user_who_skips_changes_answers_stops_early_and_tightens_is_not_misled(workspace):
    """Half the errors that come up are skipped, or changed to the model's label. Every look along the way counts."""
    runs, misled, useful = 20, 0, 0
    for seed in range(runs):
        data, rng, wrong = hidden_errors(seed, 400, 0.15), np.random.default_rng([seed, 1]), False
        votes, user = data.votes.dense()[:, 0], wsui.Annotator(workspace, workspace.add(data), votes_seen=True)
        for max_error in (0.2, 0.13):
            with patch.object(orders, "new_secret", lambda seed=seed: seed):
                user.set_target(max_error, confidence=0.8)
            while len(items := user.upcoming("target", 1000, proba=np.eye(2)[votes] * 0.8 + 0.1)):
                fate = (votes != data.truth)[items] * rng.integers(0, 4, len(items))
                user.skip("target", items[fate == 2])
                user.answer("target", items[fate != 2], data.truth[items[fate != 2]])
                if (fate == 3).any():
                    user.answer("review", items[fate == 3], votes[items[fate == 3]])
                outcome = target_outcome(user.data)
                labels = np.where(user.data.gold >= 0, user.data.gold, user.data.annotation.rounds[-1].labels)
                wrong |= np.mean(labels != data.truth) > outcome.certified
            useful += outcome.reached
        misled += wrong
    assert misled <= binom.ppf(0.99, runs, 0.2 * 0.8) and useful > runs
