"""Appended items get what the old ones have. The gold stays, and nothing of it certifies the larger set unasked."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import wsui
from tests.certificates.test_ways_of_working import answer_next
from tests.support import planted
from wsui.data.embeddings import Embeddings
from wsui.jobs import apply
from wsui.workspace import store
from wsui.workspace.entry import QUEUE_ORDER, SETTINGS
from wsui.workspace.soundness import check_sound

MORE = planted(100, 5, seed=9).votes.dense()


@pytest.fixture
def worked_on(workspace):
    annotator = wsui.Annotator(workspace, workspace.add(planted(400, 5, gold=0)))
    workspace.set_gold_budget(annotator.dataset_id, 40)
    answer_next(annotator, "random", 30)
    annotator.start_audit(wsui.fit(annotator.data, "mv"), 30)
    answer_next(annotator, "audit", 30)
    return annotator


def test_rules_vote_on_the_new_rows_and_their_gold_certifies_nothing():
    rows = pd.DataFrame({"id": [1, 2], "text": ["buy it", "hello"], "a": ["spam", "ham"], "b": "ham", "shop": "x"})
    data = wsui.load(rows.assign(likes=[0.5, 2]), roles={"a": "vote", "b": "vote", "shop": "ignore"})
    data = wsui.add_sources(data, [wsui.Rule("buys", "spam", contains="buy")]).take_sources(["a", "buys"])
    new = pd.DataFrame({"likes": [7], "text": ["buy"], "id": [5], "a": ["ham"], "shop": ["y"], "gold": ["spam"]})
    check_sound(longer := wsui.append_items(data, new))
    assert longer.to_frame().iloc[2].to_dict() == new.iloc[0].to_dict() | {"buys": "spam"}
    assert longer.left_out == ("b",) and wsui.gold_table(longer)["origin"].tolist() == ["targeted"]
    for items, complaint in ((rows.assign(likes=1), "ids '1', '2' already"), (new.drop(columns="likes"), "features")):
        with pytest.raises(wsui.InputError, match=complaint):
            wsui.append_items(data, items)


def test_images_embeddings_soft_votes_and_weak_labels_grow_too():
    content = {"images": np.zeros((2, 4, 4), np.uint8), "texts": ["a", "b"]}
    weak = {"complementary": [0, 1], "bags": [0, 0], "proportions": [[1, 1]]}
    embedded = Embeddings(np.eye(2, dtype=np.float32), "minilm", 0)
    data = wsui.Dataset.from_arrays([[[0.3, 0.7]], [[1, 0]]], **content, **weak).with_embeddings(embedded)
    longer = wsui.append_items(data, wsui.Dataset.from_arrays([[1], [-1]], **content).with_embeddings(embedded))
    check_sound(longer)
    assert longer.given_ids.tolist() == [0, 1, 2, 3] and longer.bags.tolist() == [0, 0, -1, -1]
    assert longer.votes.soft[2:, 0].tolist() == [[0, 1], [0, 0]] and len(longer.embeddings.vectors) == 4


def test_the_gold_stays_and_certificates_start_anew(workspace, worked_on):
    before, settings = worked_on.data, workspace.records(worked_on.dataset_id, SETTINGS)
    assert wsui.fit(before, "mv").bound.beats_guessing and settings.get(QUEUE_ORDER)
    workspace.update(worked_on.dataset_id, partial(wsui.append_items, items=MORE))
    after = worked_on.data
    assert np.array_equal(after.gold, np.r_[before.gold, [-1] * 100]) and settings.get(QUEUE_ORDER) is None
    assert np.array_equal(after.origin[:400], before.origin) and worked_on.audit is None
    assert wsui.fit(after, "mv").bound.certified == 1 and wsui.estimate(wsui.fit(after, "mv"), "gold") is None
    assert wsui.fit(wsui.describe_gold(after, random=True), "mv").bound.beats_guessing
    items = worked_on.upcoming("random", 80)
    worked_on.answer("random", items, wsui.fit(after, "mv").labels[items])
    assert items.max() >= 400 and wsui.fit(worked_on.data, "mv").bound.beats_guessing


def test_a_job_appends(workspace):
    dataset_id, given = workspace.add(data := planted(50, 5, gold=10)), wsui.Dataset.from_arrays(MORE)
    job = apply.launch(workspace, dataset_id, given, None, "Appending", missing="ask", endpoint=None)
    assert wsui.jobs.wait(job).state == "done"
    assert np.array_equal(workspace.load(dataset_id).votes.dense(), np.vstack([data.votes.dense(), MORE]))


def test_a_kill_before_the_log_is_put_aside_loses_nothing(workspace, worked_on, monkeypatch):
    before = worked_on.data
    with monkeypatch.context() as patched:
        patched.setattr(store, "_retire_answers", lambda folder: None)
        workspace.update(worked_on.dataset_id, partial(wsui.append_items, items=MORE))
    assert np.array_equal(workspace.load(worked_on.dataset_id).gold[:400], before.gold)


def test_an_answer_that_came_in_between_is_not_lost(workspace, worked_on):
    longer = wsui.append_items(worked_on.data, MORE)
    answer_next(worked_on, "random", 1)
    with pytest.raises(wsui.InputError, match="would change the items"):
        workspace.replace(worked_on.dataset_id, longer)
