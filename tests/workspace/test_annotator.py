import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import wsui
from tests.simulated_user import impatient_run
from tests.support import ROOT, planted
from wsui.analysis.second_look import contradicted_gold
from wsui.data.provenance import Origin
from wsui.experiments.standing import audit_standing
from wsui.workspace import answers
from wsui.workspace.annotator import Annotator, orders
from wsui.workspace.entry import ANSWERS


@pytest.fixture(autouse=True)
def fixed_secret(monkeypatch):
    monkeypatch.setattr(orders, "new_secret", lambda: 7)


@pytest.fixture
def annotator(workspace):
    return Annotator(workspace, workspace.add(planted(items=300, classes=3, gold=20)))


def another(annotator, **options):
    return Annotator(annotator.workspace, annotator.dataset_id, **options)


def restarted(annotator):
    answers._logs.cache_clear()
    return annotator.workspace.load(annotator.dataset_id)


def log_of(annotator):
    return annotator.workspace.folder(annotator.dataset_id) / ANSWERS


def answer_next(annotator, queue, count):
    items = annotator.upcoming(queue, count)
    annotator.answer(queue, items, annotator.data.truth[items])
    return items


def order_of(data, walk):
    order = np.random.default_rng([walk, 7]).permutation(len(data))
    return order[data.origin[order] != Origin.IMPORTED]


@settings(derandomize=True, deadline=None, max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(["answer", "skip", "not", "undo", "audit", "lend"]), st.integers(0, 99))))
def test_whatever_the_user_does_the_draws_are_a_growing_prefix_and_no_answer_is_lost(workspace, actions):
    annotator = Annotator(workspace, workspace.add(planted(items=30, classes=3, gold=6)))
    start, steps, drawn = annotator.data, [], 0
    expected = start.gold.copy()
    for kind, number in actions:
        queue = ["random", "targeted", "audit"][number % (3 if annotator.audit else 2)]
        items = np.flatnonzero(expected < 0)[-1:] if queue == "targeted" else annotator.upcoming(queue, 3)[-1:]
        if kind == "audit":
            annotator.start_audit(wsui.fit(annotator.data, "mv"), 8)
        elif kind == "undo" and steps:
            step, expected = steps.pop()
            annotator.undo(step)
        elif kind == "lend" and len(items) and queue != "targeted":
            annotator.lend(queue, 2)
        elif kind == "skip" and len(items):
            steps.append((annotator.skip(queue, items), expected.copy()))
        elif kind == "not" and len(items) and annotator.data.complementary is None:
            steps.append((annotator.rule_out(queue, items, 0), expected.copy()))
        elif kind == "answer" and len(items):
            steps.append((annotator.answer(queue, items, start.truth[items]), expected.copy()))
            expected[items] = start.truth[items]
        record = annotator.data.annotation
        assert np.array_equal(annotator.data.gold, expected)
        assert len(record.draws) >= drawn
        drawn = len(record.draws)
        for walk, draws in enumerate([record.draws, *(audit.draws for audit in record.audits)]):
            assert np.array_equal(draws, order_of(start, walk)[: len(draws)])
    assert restarted(annotator).fingerprint == annotator.data.fingerprint


def test_looking_records_nothing_and_the_same_item_stays_next(annotator):
    assert np.array_equal(annotator.upcoming("random", 5), another(annotator).upcoming("random", 5))
    assert not log_of(annotator).exists()


def test_skipped_undone_and_otherwise_answered_items_are_all_draws(annotator):
    first, second, third, fourth, fifth = annotator.upcoming("random", 5)
    annotator.answer("targeted", second, 0)
    annotator.skip("random", first)
    annotator.undo(annotator.answer("random", third, 1))
    assert annotator.data.annotation.draws.tolist() == [first, second, third]
    assert annotator.upcoming("random", 3).tolist() == [third, fourth, fifth]
    assert annotator.skipped("random").tolist() == [first]
    assert annotator.data.origin[[first, second, third]].tolist() == [Origin.NONE, Origin.TARGETED, Origin.NONE]


def test_an_item_of_ones_own_choosing_cannot_pass_for_a_random_one(annotator):
    with pytest.raises(wsui.InputError, match="not among the next"):
        annotator.answer("random", order_of(annotator.data, 0)[-1], 0)
    for items, labels in ((-1, 0), (300, 0), (0, 3), (0, "class 1"), ([0, 1], [0, 1, 2])):
        with pytest.raises(wsui.InputError):
            annotator.answer("targeted", items, labels)
    assert not log_of(annotator).exists()


def test_only_a_correction_within_one_blind_visit_is_free(annotator):
    typo, seen, later, reviewed = annotator.upcoming("random", 4)
    annotator.undo(annotator.answer("random", typo, 0))
    annotator.answer("random", typo, 1)
    swayed = another(annotator, votes_seen=True)
    swayed.undo(swayed.answer("random", seen, 0))
    swayed.answer("random", seen, 1)
    annotator.undo(annotator.answer("random", later, 0))
    another(annotator).answer("random", later, 1)
    annotator.answer("random", reviewed, 0)
    annotator.answer("review", reviewed, 1)
    imported = np.flatnonzero(annotator.data.origin == Origin.IMPORTED)[0]
    before = annotator.data.gold[imported]
    annotator.answer("review", imported, (before + 1) % 3)
    data = annotator.data
    assert sorted(data.annotation.superseded.tolist()) == sorted(
        [[seen, 0], [later, 0], [reviewed, 0], [imported, before]]
    )
    assert data.origin[[reviewed, imported]].tolist() == [Origin.RANDOM, Origin.IMPORTED]
    assert data.gold[[typo, seen, later, reviewed]].tolist() == [1, 1, 1, 1]


def test_not_this_class_is_a_complementary_label_until_one_class_is_left(annotator):
    (item,) = annotator.upcoming("random")
    first = annotator.rule_out("random", item, 0)
    assert annotator.data.complementary[item].tolist() == [True, False, False]
    assert annotator.data.gold[item] == -1 and item in annotator.skipped("random")
    second = annotator.rule_out("random", item, 2)
    assert annotator.data.gold[item] == 1
    annotator.undo(second)
    annotator.undo(first)
    assert annotator.data.complementary is None and annotator.upcoming("random") == [item]


def test_an_audit_is_hidden_from_fits_ends_at_its_plan_and_outlasts_closing(annotator):
    result = wsui.fit(annotator.data, "mv")
    annotator.start_audit(result, 60)
    items = answer_next(annotator, "audit", 100)
    assert len(items) == 60 and not len(annotator.upcoming("audit")) and len(annotator.upcoming("audit", 1, True))
    assert np.array_equal(annotator.audit.labels, wsui.analysis.voting.majority(result.data, result.model.subset))
    assert (annotator.data.for_fit().gold[items] == -1).all()
    assert not np.isin(annotator.upcoming("targeted", 300), items).any()
    certified = audit_standing(annotator.data, annotator.audit).bound.certified
    assert certified < result.bound.certified
    annotator.close_audit()
    assert annotator.audit is None and (annotator.data.for_fit().gold[items] >= 0).all()
    assert audit_standing(annotator.data, annotator.data.annotation.audits[0]).bound.certified <= certified
    with pytest.raises(wsui.InputError, match="No audit is open"):
        annotator.upcoming("audit")


def test_a_stale_tab_answers_the_audit_that_it_showed(annotator):
    annotator.start_audit(wsui.fit(annotator.data, "mv"), 10)
    queue, item = annotator.resolve("audit"), annotator.upcoming("audit")
    another(annotator).start_audit(wsui.fit(annotator.data, "mv"), 10)
    annotator.answer(queue, item, 0)
    first, second = annotator.data.annotation.audits
    assert first.draws[0] == item and not first.open and not len(second.draws)


def test_the_draws_stay_a_prefix_when_the_budget_moves_and_sources_are_added(annotator, workspace):
    items = answer_next(annotator, "random", 40)
    for budget in (0, 150, 20):
        workspace.set_gold_budget(annotator.dataset_id, budget)
        data = annotator.data
        assert np.array_equal(data.annotation.draws, order_of(data, 0)[: len(data.annotation.draws)])
        assert (data.gold[items] == data.truth[items]).all() and (data.origin == Origin.IMPORTED).sum() == budget
    wider = planted(items=300, classes=3, sources=9)
    workspace.update(annotator.dataset_id, lambda data: wsui.add_sources(data, wider))
    assert np.array_equal(annotator.data.annotation.draws, items) and len(annotator.data.sources) == 16


def test_a_torn_last_line_is_dropped_and_a_damaged_one_is_named(annotator):
    items = answer_next(annotator, "random", 3)
    whole = log_of(annotator).read_bytes()
    log_of(annotator).write_bytes(whole + b'{"queue": "random", "answ')
    assert np.array_equal(restarted(annotator).annotation.draws, items)
    answer_next(annotator, "random", 1)
    assert len(restarted(annotator).annotation.draws) == 4
    log_of(annotator).write_bytes(whole + b'{"answers": [[-1, 0, 2]]}\n')
    with pytest.raises(wsui.InputError, match=r"Line 2 .* is damaged"):
        annotator.workspace.load(annotator.dataset_id)
    log_of(annotator).write_bytes(whole)
    assert len(annotator.data.annotation.draws) == 3


def test_an_answer_that_cannot_reach_the_disk_is_refused_and_leaves_no_trace(annotator, monkeypatch):
    answer_next(annotator, "random", 2)
    item = annotator.upcoming("random")

    def full(handle):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(wsui.InputError, match="disk is full"):
        annotator.answer("random", item, 0)
    assert restarted(annotator).gold[item] == -1 and annotator.upcoming("random") == item


def test_a_killed_process_keeps_every_answer_that_it_was_told_was_saved(annotator):
    script = (
        "import sys; from wsui.workspace import Workspace; from wsui.workspace.annotator import Annotator\n"
        "a = Annotator(Workspace(), sys.argv[1])\n"
        "while len(item := a.upcoming('random')): a.answer('random', item, 1); print(item[0], flush=True)"
    )
    command = [sys.executable, "-c", script, annotator.dataset_id]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as child:
        saved = [int(child.stdout.readline()) for _ in range(15)]
        child.kill()
    assert (annotator.data.gold[saved] == 1).all()
    assert annotator.data.annotation.draws[:15].tolist() == saved


def test_two_tabs_at_once_lose_and_duplicate_nothing(annotator):
    def work(tab):
        return np.concatenate([answer_next(tab, "random", 1) for _ in range(12)])

    with ThreadPoolExecutor(2) as pool:
        answered = np.unique(np.concatenate(list(pool.map(work, [annotator, another(annotator)]))))
    data = restarted(annotator)
    assert sorted(data.annotation.draws) == answered.tolist() and len(data.gold_items) == 20 + len(answered)
    assert not len(data.annotation.superseded)


def test_planted_slips_are_offered_for_a_second_look():
    data = planted(items=400, sources=9, gold=200, accuracy=(0.85, 0.95))
    slips, gold = data.gold_items[:5], data.gold.copy()
    gold[slips] = 1 - gold[slips]
    assert len(contradicted_gold(data)) == 0 == len(contradicted_gold(data.reveal(0)))
    assert set(contradicted_gold(data.with_gold(gold))) == set(slips)


def test_a_user_who_skips_hard_items_and_stops_at_will_is_not_misled(workspace):
    runs = [impatient_run(workspace, seed, margin=0.2, steps=14) for seed in range(20)]
    assert sum(run.ever_wrong for run in runs) <= 1
    assert sum(run.stopped for run in runs) >= 3
    assert sum(run.naive_wrong for run in runs) >= 5
