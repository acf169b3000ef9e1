import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import wsui
from tests.support import planted
from wsui import Dataset, InputError, Rule
from wsui.data.embeddings import Embeddings
from wsui.sources.kinds import vote_on
from wsui.sources.preview import preview_rule
from wsui.sources.similar import Similar
from wsui.sources.suggestions import suggest_rules
from wsui.workspace.soundness import check_sound

COLUMNS = pd.DataFrame(
    {
        "likes": [0, 12, np.nan, 3],
        "stars": ["1", "10", "none", None],
        "author": ["Bot 7", "ANN", "ann", None],
        "day": ["2024-01-05", "2024-03-01T10:00", "", "2023-12-31"],
    }
)
TEXTS = ["Win cash now", "nice song", "", "cash for my song é"]
DATA = Dataset.from_arrays(
    None, classes=["ham", "spam"], texts=TEXTS, columns=COLUMNS, features=[0.1, 0.2, 0.3, 0.4], feature_names=["x"]
)


def votes(data):
    return data.votes.dense().T.tolist()


@pytest.mark.parametrize(
    ("settings", "items"),
    [
        ({"contains": "cash"}, [0, 3]),
        ({"contains": np.array(["win", "nice"])}, [0, 1]),
        ({"contains": ["cash"], "regex": "s.ng"}, [3]),
        ({"contains": "cash", "where": ("text", "not contains", "song")}, [0]),
        ({"where": [("likes", ">", 2), ("likes", "<=", "3")]}, [3]),
        ({"where": [("likes", "not >", 2)]}, [0, 2]),
        ({"where": [("stars", ">=", 2)]}, [1]),
        ({"where": [("likes", "in", [0, 12])]}, [0, 1]),
        ({"where": [("author", "==", "Ann")]}, [1, 2]),
        ({"where": [("author", "!=", "Ann")]}, [0, 3]),
        ({"where": [("author", "matches", r"\d")]}, [0]),
        ({"where": [[("author", "empty")], [("text", "empty")]]}, [2, 3]),
        ({"where": [("day", ">=", "2024-01-05")]}, [0, 1]),
        ({"where": [("word count", "<", 3)]}, [1, 2]),
        ({"where": [[("x", "==", 0.2)], [("x", "<=", 0.1)], [("id", "==", 3)]]}, [0, 1, 3]),
    ],
)
def test_a_rule_votes_where_its_conditions_hold_and_so_does_its_stored_form(settings, items):
    data = wsui.add_sources(DATA, [Rule("rule", "SPAM", **settings)])
    assert votes(data) == [[1 if item in items else -1 for item in range(4)]]
    source = replace(data.all_sources[0], definition=json.loads(json.dumps(data.all_sources[0].definition)))
    assert votes(vote_on(DATA, [source])) == votes(data)


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: Rule("r", "spam"), "needs words"),
        (lambda: Rule(" ", "spam", "a"), "a name"),
        (lambda: Rule("r", "spam", [" "]), "at least one word"),
        (lambda: Rule("r", "span", "a"), "Did you mean 'spam'"),
        (lambda: Rule("r", "spam", where="likes > 3"), "a list of"),
        (lambda: Rule("r", "spam", where=[3]), "A condition is"),
        (lambda: Rule("r", "spam", where=[("like", ">", 3)]), "Did you mean 'likes'"),
        (lambda: Rule("r", "spam", where=[("likes", "has", 3)]), "no test"),
        (lambda: Rule("r", "spam", where=[("likes", ">", "many")]), "Compare with a number"),
        (lambda: "cash", "A source is"),
        (lambda: Rule, "A source is"),
        (lambda: lambda row: "eggs", "returned 'eggs'"),
        (lambda: lambda row: 2, "returned '2'"),
        (lambda: lambda row: [0], "one class"),
    ],
)
def test_a_source_that_cannot_vote_says_why(make, says):
    with pytest.raises(InputError, match=says):
        wsui.add_sources(DATA, [make()])


@pytest.mark.parametrize("definition", [{"kind": "os:system"}, {"kind": "rule", "values": {"label": 1}}, {}, [1]])
def test_a_damaged_definition_is_refused(definition):
    with pytest.raises(InputError, match="cannot be read"):
        vote_on(DATA, [replace(planted().all_sources[0], definition=definition)])


def test_functions_get_rows_and_leave_only_their_votes():
    def popular(row):
        return "ham" if row.likes > 10 else None

    data = wsui.add_sources(
        DATA, [popular, lambda row: 1 if "cash" in row["text"] else -1, lambda row: int(row.x > 0.25)]
    )
    assert votes(data) == [[-1, 0, -1, -1], [1, -1, -1, 1], [0, 0, 1, 1]]
    assert data.sources == ("popular", "function", "function (2)")
    assert not any(source.definition for source in data.all_sources)


def test_snorkels_labeling_functions_vote_as_under_its_own_applier():
    labeling, preprocess = pytest.importorskip("snorkel.labeling"), pytest.importorskip("snorkel.preprocess")

    @preprocess.preprocessor(memoize=True)
    def count(row):
        row.words = len(row.text.split())
        return row

    @labeling.labeling_function(pre=[count], resources={"most": 2})
    def short(row, most):
        return 0 if row.words <= most else -1

    data = wsui.add_sources(DATA, [short])
    expected = labeling.PandasLFApplier([short]).apply(pd.DataFrame({"text": TEXTS}, dtype=object), progress_bar=False)
    assert data.sources == ("short",) and np.array_equal(data.votes.dense(), expected)


def ruled(gold):
    """Three rules on noisy copies of the truth, and then random gold."""
    base = planted(500, 4, gold=0, accuracy=(0.8, 0.9))
    data = Dataset.from_arrays(None, truth=base.truth, columns=pd.DataFrame(base.votes.dense(), columns=list("abcd")))
    rules = [Rule(f"{name}{label}", label, where=[(name, "==", label)]) for name in "abc" for label in "01"]
    return wsui.add_sources(data, rules).reveal(gold)


def test_gold_still_tests_the_form_of_a_rule_that_it_was_drawn_under(workspace):
    before = ruled(150)
    data = wsui.delete_sources(before, ["b0"])
    for column in "db":
        data = wsui.replace_source(
            data, "a1", Rule("renamed" if column == "b" else "a1", "1", where=[(column, "==", 1)])
        )
    check_sound(data := workspace.load(workspace.add(data)))
    assert (data.sources, data.left_out) == (("a0", "renamed", "b1", "c0", "c1"), ())
    assert data.source_ids[1] == "a1" and data.seen_gold.tolist() == [0, 150, 0, 0, 0]
    assert len(data.all_sources) == 7, "the second form of a1 met no gold, and is gone"
    assert votes(data.as_of(1)) == votes(before)
    assert wsui.fit(data, "auto-certified").bound.certified == wsui.fit(before, "auto-certified").bound.certified
    with pytest.raises(InputError, match="no source"):
        data.take_sources([data.all_sources[1].name])


def test_without_gold_no_earlier_form_is_kept_and_an_edit_that_changes_no_vote_is_no_change():
    assert len(wsui.delete_sources(replace(ruled(0), truth=None), ["a0", "a1"]).all_sources) == 4
    data = ruled(50)
    assert wsui.replace_source(data, "a1", Rule("a1", "1", where=[("a", ">", 0)])).fingerprint == data.fingerprint


def test_gold_that_a_budget_hides_while_a_rule_is_deleted_still_tests_that_rule(workspace):
    identifier = workspace.add(before := ruled(100))
    workspace.set_gold_budget(identifier, 0)
    workspace.update(identifier, lambda data: wsui.delete_sources(data, ["a0"]))
    workspace.set_gold_budget(identifier, None)
    assert votes(workspace.load(identifier).as_of(1)) == votes(before)


def test_the_preview_counts_what_the_rule_would_change():
    cast = [[-1, -1], [0, 1], [0, 0], [1, -1], [-1, -1], [0, -1]]
    data = Dataset.from_arrays(cast, [-1, -1, -1, 1, 0, 0], sources=["a", "b"], texts=["x"] * 5 + ["y"])
    preview = preview_rule(data, Rule("r", "1", "x"))
    groups = (preview.first_vote, preview.turned, preview.right, preview.wrong, preview.agreeing, preview.disagreeing)
    assert [group.tolist() for group in groups] == [[0, 4], [1], [3], [4], [], [2]] and preview.coverage == 5 / 6
    assert preview_rule(data, Rule("r", "1", "x"), replacing="a").first_vote.tolist() == [0, 3, 4]
    assert preview_rule(data, Rule("r", "1", "x"), np.ones(6, int)).agreeing.tolist() == [0, 1, 2]


def test_suggestions_are_accurate_reach_new_items_and_owe_nothing_to_hidden_truth():
    data = wsui.demo("sentences")
    rules = suggest_rules(data)
    cast = wsui.add_sources(data.take_sources([]), rules).votes.to_list()
    assert len(rules) == 10 and len({rule.label for rule in rules}) >= 4
    assert (cast.label == data.truth[cast.item]).mean() > 0.6
    assert (data.votes.per_item[cast.item] == 0).mean() > 0.6
    assert suggest_rules(replace(data, truth=None)) == rules


def test_suggestions_work_without_spaces_and_without_labels():
    texts = ["今天免费送礼", "快来免费领取", "明天一起吃饭", "我们去吃饭吧"] * 10
    data = Dataset.from_arrays(None, [1, 1, 0, 0] * 5 + [-1] * 20, texts=texts)
    assert {(rule.name, rule.label) for rule in suggest_rules(data)} == {("免费", "1"), ("吃饭", "0")}
    raw = Dataset.from_arrays(None, classes=["Sports", "other"], texts=["sports news", "the weather"] * 5)
    assert [(rule.name, rule.label) for rule in suggest_rules(raw)] == [("sports", "Sports")]
    assert suggest_rules(DATA) == []


@pytest.mark.parametrize("by", ["words", "features", "pixels", "texts"])
def test_items_like_an_example_are_its_neighbours_here_and_among_new_items(by):
    group = np.arange(60) % 3
    points = np.eye(3)[group] + np.random.default_rng(0).normal(0, 0.05, (60, 3))
    texts = [f"the {('red fox', 'blue whale', 'green frog')[one]} {item}" for item, one in enumerate(group)]
    content = {
        "features": {"features": points},
        "pixels": {"images": np.uint8(80 * group[:, None, None] + np.ones((8, 8)))},
    }
    data = Dataset.from_arrays(None, **content.get(by, {"texts": texts}))
    if by == "texts":
        data = data.with_embeddings(Embeddings(points.astype(np.float32), "minilm"))
    made = wsui.add_sources(data, [Similar("like", "1", example=4, count=20)])
    assert made.all_sources[0].definition["values"]["by"] == by
    assert votes(made) == [np.where(group == 1, 1, -1).tolist()]
    assert votes(vote_on(data.take(np.arange(30, 60)), made.all_sources))[0] == votes(made)[0][30:]
