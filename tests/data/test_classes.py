from dataclasses import replace

import numpy as np
import pytest

import wsui
from tests.support import planted
from wsui import Dataset, InputError, Rule
from wsui.data.classes import add_classes, describe_classes, rename_classes
from wsui.sources.kinds import vote_on
from wsui.workspace.soundness import check_sound

MERGE = {"class 0": "class 2"}
"""Leaves ("class 2", "class 1")."""


def test_every_kind_of_label_follows_a_merge():
    data = Dataset.from_arrays(
        [[[0.3, 0.4, 0.3]], [[0, 0, 0]], [[0, 1, 0]]],
        [2, -1, 1],
        classes=["a", "b", "c"],
        truth=[2, 0, -1],
        complementary=np.array([[1, 0, 0], [0, 1, 0], [1, 0, 1]], bool),
        bags=[0, 0, -1],
        proportions=[[0.5, 0, 0.5]],
    )
    merged = rename_classes(describe_classes(data, {"a": "one", "c": "two"}), {"c": "a"})
    check_sound(merged)
    assert (merged.classes, merged.class_descriptions) == (("a", "b"), {"a": "one; two"})
    assert merged.votes.dense().ravel().tolist() == [0, -1, 1] and np.allclose(merged.votes.soft[0], [0.6, 0.4])
    assert (merged.gold.tolist(), merged.truth.tolist()) == ([0, -1, 1], [0, 0, -1])
    assert merged.complementary.tolist() == [[False, False], [False, True], [True, False]]
    assert merged.proportions.tolist() == [[1, 0]]
    check_sound(more := add_classes(data, ["d"]))
    assert not more.complementary[:, 3].any() and np.array_equal(more.votes.dense(), data.votes.dense())


def test_a_rule_votes_on_new_items_for_what_its_class_has_become():
    data = Dataset.from_arrays(None, classes=["ham", "spam", "scam"], texts=["hi", "wire me cash"])
    data = wsui.add_sources(data, [Rule("cash", "scam", contains="cash")])
    data = add_classes(rename_classes(rename_classes(data, {"scam": "spam"}), {"spam": "junk"}), ["scam"])
    new = Dataset.from_arrays(None, classes=data.classes, texts=["cash", "no"])
    assert data.classes == ("ham", "junk", "scam")
    assert vote_on(new, data.all_sources).votes.dense().ravel().tolist() == [1, -1]


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda data: rename_classes(data, {"ham": "spam"}), "at least two"),
        (lambda data: rename_classes(data, {"ham": " "}), "needs a name"),
        (lambda data: rename_classes(data, {"ham": "SPAM"}), "already"),
        (lambda data: rename_classes(data, {"hum": "x"}), "Did you mean 'ham'"),
        (lambda data: add_classes(data, ["Ham"]), "already"),
        (lambda data: describe_classes(data, {"eggs": "x"}), "no class"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(change, says):
    with pytest.raises(InputError, match=says):
        change(Dataset.from_arrays([[0]], classes=["ham", "spam"]))


def worked_on(workspace):
    """With a gold budget, random answers, a finished audit and an answer that was changed."""
    identifier = workspace.add(planted(600, classes=3, gold=0, accuracy=(0.8, 0.9)))
    workspace.set_gold_budget(identifier, 40)
    annotator = wsui.Annotator(workspace, identifier)
    truth, items = annotator.data.truth, annotator.upcoming("random", 60)
    annotator.answer("random", items, truth[items])
    annotator.answer("review", items[0], (truth[items[0]] + 1) % 3)
    annotator.start_audit(wsui.fit(annotator.data, "mv"), 50)
    audited = annotator.upcoming("audit", 50)
    annotator.answer("audit", audited, truth[audited])
    return identifier, annotator, audited


def test_renaming_keeps_the_answers_and_the_certificate(workspace):
    identifier, annotator, _ = worked_on(workspace)
    before = wsui.fit(annotator.data, "mv")
    workspace.update(identifier, lambda data: describe_classes(rename_classes(data, {"class 0": "cat"}), {"cat": "x"}))
    after = wsui.fit(annotator.data, "mv")
    assert (after.data.classes[0], after.data.class_descriptions) == ("cat", {"cat": "x"})
    assert np.array_equal(after.data.gold, before.data.gold)
    assert after.bound.certified == before.bound.certified < 0.2


@pytest.mark.parametrize(
    ("change", "numbers"),
    [(lambda data: rename_classes(data, MERGE), [0, 1, 0]), (lambda data: add_classes(data, ["new"]), [0, 1, 2])],
)
def test_other_classes_keep_the_logged_gold_but_only_new_gold_certifies(workspace, tmp_path, change, numbers):
    identifier, annotator, audited = worked_on(workspace)
    gold = annotator.data.gold
    workspace.update(identifier, change)
    assert np.array_equal(annotator.data.gold, np.r_[numbers, -1][gold])
    assert not wsui.fit(annotator.data, "mv").bound.beats_guessing
    assert wsui.fit(wsui.describe_gold(annotator.data, random=True), "mv").bound.certified < 0.3

    annotator.start_audit(wsui.fit(annotator.data, "mv"), 50)
    assert not set(audited) <= set(annotator.audit.draws), "the new audit walks another order"
    items = annotator.upcoming("random", 80)
    annotator.answer("random", items, annotator.data.truth[items])
    assert wsui.fit(annotator.data, "mv").bound.certified < 0.2
    wsui.export_bundle(workspace, identifier, tmp_path / "sent.wsui")
    assert (
        workspace.load(wsui.import_bundle(workspace, tmp_path / "sent.wsui")).fingerprint == annotator.data.fingerprint
    )


def test_a_merge_of_a_stale_copy_or_a_swap_of_numbers_loses_no_answer(workspace):
    identifier, annotator, _ = worked_on(workspace)
    stale = annotator.data
    annotator.answer("random", annotator.upcoming("random"), 0)
    with pytest.raises(InputError, match="gold has changed"):
        workspace.replace(identifier, rename_classes(stale, MERGE))
    with pytest.raises(InputError, match="gold added by hand"):
        workspace.update(identifier, lambda data: replace(data, classes=data.classes[::-1]))
    assert len(annotator.data.gold_items) == len(stale.gold_items) + 1
