"""Ordinary ways of working that could make a certificate false. Each gives a true one, or none."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta, binom

import wsui
from tests.support import planted, real, true_error
from wsui.data.provenance import Origin
from wsui.workspace.annotator import orders
from wsui.workspace.sheets import imports


@pytest.fixture(autouse=True)
def fixed_secret(monkeypatch):
    monkeypatch.setattr(orders, "new_secret", lambda: 7)


def memorising(data, accuracy=0.6, seed=0, items=None, name="late"):
    """A source that is right on all the gold, or on `items`, and poor elsewhere."""
    rng, classes = np.random.default_rng(seed), len(data.classes)
    wrong = (data.truth + rng.integers(1, classes, len(data))) % classes
    votes = np.where(rng.random(len(data)) < accuracy, data.truth, wrong)
    items = data.gold_items if items is None else items
    votes[items] = data.truth[items]
    return wsui.Dataset.from_arrays(votes[:, None], classes=data.classes, sources=[name], ids=data.ids)


def imported(data, items, **options):
    """The dataset as it would come from a file with gold on these items. The truth stays, for scoring."""
    gold = np.full(len(data), -1)
    gold[items] = data.truth[items]
    return wsui.Dataset.from_arrays(
        data.votes.dense(), gold, truth=data.truth, classes=data.classes, sources=data.sources, **options
    )


def answer_next(annotator, queue, count):
    items = annotator.upcoming(queue, count)
    annotator.answer(queue, items, annotator.data.truth[items])


def holds(result):
    return true_error(result.data, result.labels) <= result.bound.certified + 1e-9


def test_imported_gold_helps_the_fit_but_certifies_only_on_the_users_word():
    task = planted()
    silent, vouched = (wsui.fit(imported(task, task.gold_items, random_gold=word)) for word in (None, True))
    assert np.array_equal(silent.labels, vouched.labels)
    assert silent.bound.certified == 1 and "random_gold=True" in silent.bound.reason
    assert vouched.bound == wsui.fit(task).bound and vouched.bound.reason == "Based on 100 random gold labels."
    assert wsui.estimate(silent, "gold") is None and wsui.estimate(vouched, "gold") is not None


def test_a_classifier_trained_on_the_random_queue_is_neither_tested_nor_trusted(workspace):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    annotator = wsui.Annotator(workspace, workspace.add(real("votes/wrench_trec", gold=0, text=True)))
    answer_next(annotator, "random", 200)
    data = annotator.data
    words, before = TfidfVectorizer().fit_transform(data.texts), wsui.fit(data)
    votes = LinearSVC(C=100).fit(words[data.gold_items], data.gold[data.gold_items]).predict(words)
    classifier = wsui.Dataset.from_arrays(votes[:, None], classes=data.classes)
    workspace.update(annotator.dataset_id, lambda now: wsui.add_sources(now, classifier))
    after = wsui.fit(annotator.data)
    assert holds(after) and "older than" in after.bound.reason and wsui.estimate(after, "gold") is None
    assert true_error(data, after.labels) <= true_error(data, before.labels) + 0.005


@pytest.mark.parametrize(("name", "gold"), [("wrench_youtube", 20), ("wrench_trec", 20), ("wrench_sms", 40)])
def test_a_classifier_from_little_gold_neither_passes_for_strong_nor_moves_the_balance(name, gold):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    words, losses = TfidfVectorizer().fit_transform(real(f"votes/{name}", text=True).texts), []
    for data in (real(f"votes/{name}", gold, seed) for seed in range(3)):
        votes = LogisticRegression(C=10).fit(words[data.gold_items], data.gold[data.gold_items]).predict(words)
        after = wsui.fit(wsui.add_sources(data, wsui.Dataset.from_arrays(votes[:, None], classes=data.classes)))
        losses.append(true_error(data, after.labels) - true_error(data, wsui.fit(data).labels))
    assert np.mean(losses) <= 0.005


@pytest.mark.parametrize("name", ["wrench_sms", "wrench_youtube"])
def test_a_poor_late_source_does_not_distort_what_the_rules_say(name):
    data = real(f"votes/{name}", gold=200)
    before, after = wsui.fit(data), wsui.fit(wsui.add_sources(data, memorising(data, accuracy=0.55)))
    assert true_error(data, after.labels) <= true_error(data, before.labels) + 0.01


@pytest.mark.parametrize("memorised", [None, []])
def test_a_good_late_source_helps(memorised):
    data = real("votes/wrench_trec", gold=200)
    after = wsui.fit(wsui.add_sources(data, memorising(data, accuracy=0.9, items=memorised)))
    assert true_error(data, after.labels) < 0.15 < 0.35 < true_error(data, wsui.fit(data).labels)
    assert after.predict_proba(after.data)[data.gold < 0] == pytest.approx(after.proba[data.gold < 0])


def test_rules_that_are_written_after_the_first_labels_help():
    rules = real("votes/wrench_youtube", gold=0, text=True)
    data = wsui.Dataset.from_arrays(None, truth=rules.truth, texts=rules.texts).reveal(30)
    after = wsui.fit(wsui.add_sources(data, wsui.Dataset.from_arrays(rules.votes.dense())))
    assert true_error(data, after.labels) < true_error(data, wsui.fit(data).labels) - 0.02


@pytest.mark.parametrize("method", ["auto", "best-source", "dawid-skene", "gold-only", "pgmv-p", "amcl-cc", "all"])
def test_a_source_that_memorised_the_gold_makes_no_method_worse(method):
    data = planted(items=2000, sources=5, accuracy=(0.7, 0.8))
    before, after = wsui.fit(data, method), wsui.fit(wsui.add_sources(data, memorising(data)), method)
    assert holds(after) and true_error(data, after.labels) <= true_error(data, before.labels) + 0.02


def test_the_user_may_say_that_a_source_never_saw_the_gold_and_new_draws_test_it_anyway(workspace):
    data = planted(items=2000, sources=3, accuracy=(0.6, 0.6))
    data = wsui.add_sources(data, memorising(data, accuracy=0.97, items=[]))
    assert wsui.source_report(data)["flattered"].tolist() == [False] * 3 + [True]
    assert wsui.bound(data, ["late"]).certified > 0.4
    assert wsui.bound(wsui.describe_gold(data, made_with=[]), ["late"]).certified < 0.15
    annotator = wsui.Annotator(workspace, workspace.add(data))
    answer_next(annotator, "random", 200)
    assert wsui.bound(annotator.data, ["late"]).certified < 0.2
    assert len(wsui.estimate(wsui.fit(annotator.data), "gold").items) == 200


@pytest.mark.parametrize("lend", [True, False], ids=["on a sheet", "looked at"])
def test_a_source_made_for_the_items_that_were_next_is_not_tested_by_them(workspace, lend):
    annotator = wsui.Annotator(workspace, workspace.add(planted(items=3000, gold=0)))
    items = annotator.lend("random", 200) if lend else annotator.upcoming("random", 200)
    workspace.update(annotator.dataset_id, lambda data: wsui.add_sources(data, memorising(data, items=items)))
    items = items if lend else annotator.upcoming("random", 200)
    annotator.answer("random", items, annotator.data.truth[items])
    assert wsui.bound(annotator.data, ["late"]).certified > 0.35


@pytest.mark.parametrize("word", [None, True])
def test_gold_on_the_first_rows_of_a_sorted_file_certifies_nothing(word):
    task = real("votes/wrench_imdb", gold=0)
    result = wsui.fit(imported(task, np.argsort(task.truth, kind="stable")[:100], random_gold=word))
    assert result.bound.certified == 1 and wsui.estimate(result, "gold") is None


@pytest.mark.parametrize("word", [None, True])
def test_known_spam_as_the_only_gold_certifies_nothing(word):
    texts, gold = ["win money now", "see you at lunch", "call me later"] * 100, np.tile([1, -1, -1], 100)
    gold[180:] = -1
    bound = wsui.fit(wsui.Dataset.from_arrays(None, gold, classes=["ham", "spam"], texts=texts, random_gold=word)).bound
    assert bound.certified == 1 and ("all of it is of the class 'spam'" in bound.reason) == bool(word)


@pytest.mark.parametrize("answers", [60, 119], ids=["under way", "finished"])
def test_an_audit_refutes_gold_that_a_source_was_trained_on(workspace, answers):
    task = planted(items=2000, sources=3, accuracy=(0.6, 0.7), gold=200)
    both = wsui.add_sources(task, memorising(task, accuracy=0.75))
    annotator = wsui.Annotator(workspace, workspace.add(imported(both, task.gold_items, random_gold=True)))
    misled = wsui.fit(annotator.data)
    assert not holds(misled)
    annotator.start_audit(misled, 119)
    answer_next(annotator, "audit", answers)
    result = wsui.fit(annotator.data)
    errors = np.count_nonzero((misled.labels != task.truth)[annotator.data.origin == Origin.AUDIT])
    assert holds(result) and "withdrawn" in result.bound.withdrawn and wsui.estimate(result, "gold") is None
    assert (result.bound.audit.number, result.bound.audit.errors > 10) == (1, True) and errors > 10
    assert holds(wsui.fit(annotator.data, "best-source"))


@pytest.mark.parametrize("accuracy", [0.96, 0.8, 0.6])
def test_a_first_audit_stands_alone_and_is_nearly_exact(workspace, accuracy):
    annotator = wsui.Annotator(workspace, workspace.add(planted(20_000, 1, gold=2000, accuracy=(accuracy, accuracy))))
    annotator.start_audit(before := wsui.fit(annotator.data, "mv"), 100)
    answer_next(annotator, "audit", 100)
    bound = wsui.fit(annotator.data, "mv").bound
    exact = beta.ppf(0.95, bound.audit.errors + 1, 100 - bound.audit.errors)
    assert bound.audit.size == 100 and exact - 0.002 <= bound.certified <= exact + 0.015
    assert bound.certified > before.bound.certified and not bound.withdrawn


def test_the_labels_own_download_adds_no_gold_but_the_rows_that_were_corrected(workspace):
    annotator = wsui.Annotator(workspace, workspace.add(data := planted()))
    before = wsui.fit(data)
    table, item = before.to_frame().astype(str), np.flatnonzero(data.gold < 0)[0]
    outcome = wsui.import_labels(annotator, table)
    assert (outcome.others, outcome.model_labels) == (0, 500) and wsui.fit(annotator.data).bound == before.bound
    assert wsui.import_labels(annotator, table[["id", "label", "from"]]).others == 0
    assert wsui.import_labels(annotator, before.model.to_frame(data).astype(str)).others == 0
    table.loc[item, "label"] = data.classes[1 - before.labels[item]]
    assert wsui.import_labels(annotator, table).others == 1 and annotator.data.gold[item] == 1 - before.labels[item]


def test_an_import_is_undone_whole_and_where_all_is_gold_nothing_was_checked(workspace):
    annotator = wsui.Annotator(workspace, workspace.add(data := planted()))
    annotator.lend("random", 10)
    table = pd.DataFrame({"id": data.ids, "label": data.classes[0]})
    wsui.import_labels(annotator, table, overwrite=True, name="all.csv")
    bound = wsui.fit(annotator.data).bound
    assert bound.certified == 1 and "nothing was checked" in bound.reason
    ((number, (name, count)),) = imports(annotator).items()
    assert (name, count) == ("all.csv", np.count_nonzero(data.gold != 0))
    wsui.undo_import(annotator, number)
    assert np.array_equal(annotator.data.gold, data.gold) and not imports(annotator)
    assert wsui.fit(annotator.data).bound == wsui.fit(data).bound


@pytest.mark.parametrize("queue", [None, "random"], ids=["imported", "random"])
def test_removing_unwelcome_gold_does_not_lower_the_certificate(workspace, queue):
    annotator = wsui.Annotator(
        workspace, workspace.add(planted(sources=1, accuracy=(0.8, 0.8), gold=0 if queue else 150))
    )
    if queue:
        answer_next(annotator, queue, 150)
    data, before = annotator.data, wsui.fit(annotator.data, "mv")
    unwelcome = data.gold_items[data.votes.dense(data.gold_items)[:, 0] != data.gold[data.gold_items]]
    step = annotator.remove(unwelcome)
    assert (annotator.data.gold[unwelcome] == -1).all()
    assert wsui.fit(annotator.data, "mv").bound.certified >= before.bound.certified
    annotator.undo(step)
    assert wsui.fit(annotator.data, "mv").bound == before.bound


def test_a_skipped_draw_that_is_answered_later_moves_no_anchor(workspace):
    from wsui.certificates.claims import claims_of

    annotator = wsui.Annotator(workspace, workspace.add(planted(gold=0)))
    annotator.skip("random", skipped := annotator.upcoming("random", 8))
    answer_next(annotator, "random", 60)
    before = claims_of(annotator.data, 0.95).on_refits("auto")
    annotator.answer("random", skipped, annotator.data.truth[skipped])
    after = claims_of(annotator.data, 0.95).on_refits("auto")
    assert len(before) > 1 and all(one.anchor is other.anchor for one, other in zip(before, after, strict=True))


def kept_after_revealing(task, best):
    return task.reveal(30).take_sources([best])


def kept_and_revealed_again(task, best):
    return task.take_sources([best]).reveal(30)


def added_to_the_gold(task, best):
    bare = wsui.Dataset.from_arrays(None, truth=task.truth, classes=task.classes)
    return wsui.add_sources(bare.reveal(30), task.take_sources([best]))


def added_and_revealed_again(task, best):
    bare = wsui.Dataset.from_arrays(None, truth=task.truth, classes=task.classes)
    return wsui.add_sources(bare, task.take_sources([best])).reveal(30)


def others_ignored_on_loading(task, best):
    gold, names = task.reveal(30).gold, np.array([*task.classes, ""])
    table = pd.DataFrame(names[task.votes.dense()], columns=task.sources).assign(
        gold=names[gold], truth=names[task.truth]
    )
    roles = dict.fromkeys(task.sources, "ignore") | {best: "vote", "gold": "gold", "truth": "truth"}
    return wsui.load(table, roles=roles, random_gold=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "keep",
    [
        kept_after_revealing,
        kept_and_revealed_again,
        added_to_the_gold,
        added_and_revealed_again,
        others_ignored_on_loading,
    ],
)
def test_keeping_the_luckiest_of_200_sources(keep):
    broken = []
    for seed in range(12):
        task = planted(items=600, sources=200, accuracy=(0.6, 0.6), gold=0, seed=seed)
        best = wsui.source_report(task.reveal(30))["accuracy"].idxmax()
        broken.append(not holds(wsui.fit(keep(task, best), "mv", confidence=0.8)))
    assert sum(broken) <= binom.ppf(0.95, len(broken), 0.2)


def test_dropping_the_gold_that_contradicts_the_vote_ends_the_certificate():
    data = planted(sources=3, accuracy=(0.7, 0.7))
    agreeable = data.take(np.flatnonzero((data.gold < 0) | (data.gold == data.votes.counts.argmax(axis=1))))
    assert wsui.fit(agreeable).bound.certified == 1 and "as they are now" in wsui.fit(agreeable).bound.reason


def test_features_that_were_made_with_the_gold_are_not_tested_by_it():
    data = planted(items=2000, sources=3, accuracy=(0.6, 0.6))
    leaking = np.where(data.gold >= 0, data.gold, np.random.default_rng(0).integers(0, 2, len(data)))
    result = wsui.fit(data.with_features(leaking[:, None].astype(np.float32), ["leak"]))
    assert holds(result) and wsui.estimate(result, "gold") is None


def test_a_budget_from_a_hidden_truth_that_covers_only_some_items_needs_the_users_word():
    task = planted(gold=0)
    easy = np.where(task.votes.counts.argmax(axis=1) == task.truth, task.truth, -1)
    assert wsui.fit(wsui.Dataset.from_arrays(task.votes.dense(), truth=easy).reveal(100)).bound.certified == 1


def test_auto_certified_returns_the_labels_that_were_tested():
    data = planted(items=3000, sources=9, classes=4, accuracy=(0.4, 0.7), coverage=0.5)
    tested, best = wsui.fit(data, "auto-certified"), wsui.fit(data)
    assert holds(tested) and tested.bound.certified < best.bound.certified
    assert "These are the same labels" in tested.bound.derivation
    assert true_error(data, tested.labels) < true_error(data, best.labels) + 0.03


def test_exported_gold_does_not_test_a_source_that_was_made_with_it_however_often_it_travels(workspace):
    annotator = wsui.Annotator(workspace, workspace.add(planted(gold=0)))
    answer_next(annotator, "random", 100)
    plain = imported(wsui.add_sources(annotator.data, memorising(annotator.data)), [])
    for _ in range(2):
        table, annotator = wsui.gold_table(annotator.data), wsui.Annotator(workspace, workspace.add(plain))
        assert wsui.import_labels(annotator, table).restored and wsui.fit(annotator.data).bound.certified == 1
