"""A saved model reads raw rows as its own were read, gives their ids back, and asks for what they lack."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import wsui
from tests.support import planted
from wsui.sources import kinds
from wsui.sources.rule import Rule

CLASSES = ["ham", "spam"]
RULES = [
    wsui.Rule("asks", "spam", contains="subscribe"),
    wsui.Rule("music", "ham", contains="song"),
    wsui.Rule("bot", "spam", where=[("author", "==", "bot")]),
]


def comments(count=60):
    texts = ["please subscribe to me", "what a nice song", "first one to comment"]
    return pd.DataFrame({"msg": texts * (count // 3), "author": ["ann", "ann", "bot"] * (count // 3)})


def reopened(result, folder):
    result.save(folder / "model")
    return wsui.load_model(folder / "model")


@pytest.fixture
def ruled(tmp_path):
    data = wsui.load(comments(), classes=CLASSES, roles={"author": "ignore"})
    return reopened(wsui.fit(wsui.add_sources(data, RULES), "mv"), tmp_path)


def test_stored_rules_vote_on_a_single_raw_row(ruled):
    assert ruled.predict({"msg": "song", "author": "x"}).tolist() == [0]
    assert ruled.predict(pd.DataFrame({"author": ["bot"], "msg": ["hi"], "extra": [3]})).tolist() == [1]


def test_rows_and_columns_of_plain_python_are_the_table_that_they_look_like(ruled):
    rows = comments(3)
    for items in (rows.to_dict("records"), rows.to_dict("list")):
        pd.testing.assert_frame_equal(ruled.to_frame(items), ruled.to_frame(rows))
    assert ruled.to_frame(rows.iloc[2])[["id", "label"]].to_numpy().tolist() == [[2, "spam"]]


def test_a_column_that_a_rule_tests_is_asked_for(ruled):
    with pytest.raises(wsui.InputError, match=r"rule 'bot' cannot vote.*'author'"):
        ruled.predict(comments()[["msg"]])


def test_an_empty_row_keeps_its_place(ruled):
    rows = pd.DataFrame({"msg": ["song", None, "subscribe"], "author": ["x", None, "x"]})
    assert ruled.to_frame(rows)[["id", "p_spam"]].to_numpy().tolist() == [[0, 0], [1, 0.5], [2, 1]]


def test_a_rule_that_was_edited_since_does_not_vote_for_the_stored_one(ruled):
    data = wsui.add_sources(wsui.load(comments(), classes=CLASSES, roles={"author": "ignore"}), RULES)
    edited = wsui.replace_source(data, "asks", wsui.Rule("asks", "ham", contains="subscribe"))
    assert np.array_equal(ruled.predict(edited), ruled.predict(data))


@pytest.mark.parametrize(
    "ids",
    [
        pd.Index([7, 2**60, -3]),
        pd.Index(["007", "1", "2"]),
        pd.Index(["1", "2", "3"]),
        pd.Index([0.5, 1.0, 2.0]),
        pd.date_range("2026-01-01", periods=3, freq="h"),
        pd.date_range("2026-01-01", periods=3, tz="Europe/Paris"),
    ],
    ids=lambda ids: str(ids.dtype),
)
def test_ids_come_back_as_they_went_in(ids, workspace):
    rows = pd.DataFrame({"id": ids, "a": ["ham", "spam", "ham"], "b": ["ham", "spam", "spam"], "gold": "ham"})
    result = wsui.fit(workspace.load(workspace.add(wsui.load(rows))), "mv")
    by_index = result.model.to_frame(rows.set_index("id").rename_axis(None))
    tables = [result.model.to_frame(rows), by_index, result.data.to_frame(), wsui.gold_table(result.data)]
    for table in [*tables, result.to_frame()]:
        assert table["id"].tolist() == ids.tolist() and len(rows.merge(table, on="id")) == 3
    assert wsui.Dataset.from_arrays([[0]] * 3, ids=ids).given_ids.tolist() == ids.tolist()


def test_the_ids_of_a_csv_file_are_numbers_where_they_all_are(tmp_path):
    for written, expected in (("3,10", [3, 10]), ("3,010", ["3", "010"])):
        (tmp_path / "a.csv").write_text("id,a,b\n{},x,x\n{},y,y\n".format(*written.split(",")))
        assert wsui.load(tmp_path / "a.csv").given_ids.tolist() == expected


def test_long_ids_survive_a_workbook(tmp_path):
    result = wsui.fit(wsui.Dataset.from_arrays([[0], [1]], ids=[2**60 + 1, 5]), "mv")
    wsui.save_labels(wsui.label_new(result, result.data), tmp_path / "labels.xlsx")
    assert pd.read_excel(tmp_path / "labels.xlsx", dtype=str)["id"].tolist() == [str(2**60 + 1), "5"]


def test_a_repeated_index_comes_back_too(ruled):
    assert ruled.to_frame(pd.concat([comments(3)] * 2))["id"].tolist() == [0, 1, 2] * 2


@pytest.mark.parametrize(
    ("written", "options", "row", "expected"),
    [
        ([[1, 2], [2, 2], [1, 1]], {"classes": CLASSES}, [1, 1], "ham"),
        ([[-1, 1], [1, 0], [-1, -1]], {"classes": CLASSES, "coding": "flyingsquid"}, [-1, 0], "ham"),
        ([[0, 1], [1, -1], [0, 0]], {"classes": CLASSES, "coding": "snorkel"}, [1, -1], "spam"),
        (
            [["y", "n"], ["y", "?"], ["n", "n"]],
            {"merge": {"y": "spam", "n": "ham"}, "abstain": ["?"]},
            ["y", "?"],
            "spam",
        ),
    ],
)
def test_one_row_is_decoded_like_the_old_ones(written, options, row, expected, tmp_path):
    data = wsui.load(pd.DataFrame(written, columns=["a", "b"]), roles={"a": "vote", "b": "vote"}, **options)
    table = reopened(wsui.fit(data, "mv"), tmp_path).to_frame(pd.DataFrame([row], columns=["a", "b"]))
    assert table[f"p_{expected}"].tolist() == [1]


def test_missing_votes_are_asked_for():
    model = wsui.fit(pd.DataFrame({"a": ["x", "y"], "b": ["x", "y"], "c": ["y", "y"]}), "mv").model
    new = pd.DataFrame({"c": ["y"], "a": ["y"]})
    with pytest.raises(wsui.InputError, match="lack the votes of 'b'"):
        model.predict(new)
    assert model.predict(new, missing="abstain").tolist() == [1]
    with pytest.raises(wsui.InputError, match="2 columns, for 3 sources"):
        model.predict([[0, 1]])


def test_a_worker_without_answers_abstains():
    answers = pd.DataFrame({"task": [1, 1, 2, 2], "worker": list("abab"), "label": list("xxyy")})
    table = wsui.fit(answers, "mv").model.to_frame(pd.DataFrame({"task": [9], "worker": ["b"], "label": ["y"]}))
    assert table[["id", "label"]].to_numpy().tolist() == [[9, "y"]]


def test_a_function_is_asked_for_and_can_be_given_again(tmp_path):
    def shouts(row):
        return "spam" if "first" in row.text else None

    data = wsui.add_sources(wsui.load(comments()[["msg"]], classes=CLASSES), [shouts, RULES[1]])
    model = reopened(wsui.fit(data, "mv"), tmp_path)
    with pytest.raises(wsui.InputError, match="lack the votes of 'shouts'"):
        model.predict(["first"])
    assert model.predict(["first", "a song"], sources=[shouts]).tolist() == [1, 0]


def test_a_source_that_sends_items_never_votes_unasked(tmp_path, monkeypatch):
    data = wsui.add_sources(wsui.load(comments()[["msg"]], classes=CLASSES), RULES[:2])
    model = reopened(wsui.fit(data, "mv"), tmp_path)
    monkeypatch.setattr(Rule, "sends_items", True)
    monkeypatch.setattr(kinds, "_votes_of", lambda *given: pytest.fail("it voted"))
    with pytest.raises(wsui.InputError, match="sends nothing until you name its endpoint"):
        model.predict(["a song"])
    assert model.predict_proba(["a song"], missing="abstain").tolist() == [[0.5, 0.5]]
    with pytest.raises(wsui.InputError, match="sends nothing"):
        wsui.append_items(data, ["a song"])


def test_bare_votes_get_a_fit_without_content_and_a_warning():
    data = planted(200, 5, 2, 40)
    data = replace(data, texts=np.array([f"word {label}" * (1 + label) for label in data.truth], object))
    result, votes = wsui.fit(data), data.votes.dense()
    with pytest.warns(UserWarning, match="lack their texts"):
        assert result.predict_proba(votes) == pytest.approx(wsui.fit(data, use_content=False).predict_proba(votes))
    with pytest.raises(wsui.InputError, match="reads texts"):
        result.predict(data.to_frame()[list(data.sources)])


def test_images_keep_their_file_names(tmp_path):
    pixels = np.repeat(np.array([0, 255] * 10, np.uint8), 64).reshape(20, 8, 8)
    model = wsui.fit(wsui.Dataset.from_arrays(None, [0, 1] * 10, images=pixels), "gold-only").model
    for number, batch in enumerate(("monday", "tuesday")):
        (tmp_path / batch).mkdir()
        Image.fromarray(pixels[number]).save(tmp_path / batch / "a.png")
    assert model.to_frame(tmp_path)[["id", "label"]].to_numpy().tolist() == [
        ["monday/a.png", "0"],
        ["tuesday/a.png", "1"],
    ]
    paths = [str(path) for path in sorted(tmp_path.glob("*/a.png"))]
    assert model.to_frame(paths)["id"].tolist() == paths


def test_public_functions_take_a_frame_or_a_matrix(workspace):
    data = planted(90, 4, 2, 30)
    frame = data.to_frame().drop(columns="truth")
    assert np.array_equal(wsui.load(frame).votes.dense(), data.votes.dense())
    assert np.array_equal(wsui.fit(frame, "mv").predict_proba(frame), wsui.fit(data.votes.dense(), "mv").proba)
    assert wsui.source_report(frame)["accuracy"].tolist() == wsui.source_report(data)["accuracy"].tolist()
    assert len(wsui.add_sources(frame, data.votes.dense()).sources) == 8
    assert len(workspace.load(workspace.add(frame))) == 90
    assert pickle.loads(pickle.dumps(wsui.fit)) is wsui.fit


def test_a_notebook_shows_text_as_text():
    data = wsui.Dataset.from_arrays([[0], [1]], classes=["<i>", "b"], texts=["<script>", "x"], name="<u>")
    for shown in (data._repr_html_(), wsui.fit(data, "mv")._repr_html_()):
        assert "<table" in shown and "&lt;i&gt;" in shown
        assert not any(tag in shown for tag in ("<i>", "<script>", "<u>"))
