"""What users of other tools ran into, from the file to the result."""

import pickle

import numpy as np
import pandas as pd
import pytest

import wsui
from tests.io.files import WIDE, answered, load, refused, votes, warned, write
from tests.support import planted
from wsui.analysis.flags import source_flags
from wsui.analysis.sources import class_report
from wsui.data.editing import hide_gold
from wsui.experiments.leaderboard import leaderboard


def arrays(tmp_path, **named):
    np.savez(tmp_path / "a.npz", **named)
    return tmp_path / "a.npz"


def saved(tmp_path, matrix, gold, name="a.csv"):
    """Class numbers as a table of names."""
    names = np.array(["ham", "spam", "eggs", ""])
    frame = pd.DataFrame(names[np.asarray(matrix)]).add_prefix("s").assign(gold=names[np.asarray(gold)])
    return write(tmp_path / name, frame.rename_axis("id").to_csv())


def test_signs_without_gold_are_asked_about(tmp_path):
    for path in (arrays(tmp_path, votes=[[1, -1], [-1, 1]]), write(tmp_path / "a.csv", "a,b\n1,-1\n-1,1\n")):
        error = refused(path, match="Set coding")
        assert votes(answered(error, "Snorkel", path)) == [[1, -1], [-1, 1]]
        assert votes(answered(error, "FlyingSquid", path)) == [[1, 0], [0, 1]]


def test_three_values_are_asked_about_in_a_table_and_follow_snorkel_in_an_array(tmp_path):
    path = write(tmp_path / "a.csv", "a,b\n1,-1\n0,1\n")
    assert answered(refused(path, match="-1, 0 and 1"), "Every value", path).classes == ("-1", "0", "1")
    data = load(arrays(tmp_path, votes=[[1, -1], [0, 1]]))
    assert votes(data) == [[1, -1], [0, 1]] and "Snorkel" in " ".join(data.notes)


def test_gold_shows_the_coding(tmp_path):
    assert votes(load(write(tmp_path / "a.csv", "a,b,gold\n1,-1,1\n0,1,0\n"))) == [[1, -1], [0, 1]]
    assert votes(load(write(tmp_path / "a.csv", "a,b,gold\n1,0,1\n-1,1,-1\n0,0,\n"))) == [[1, -1], [0, 1], [-1, -1]]


@pytest.mark.parametrize("coverage", [0.3, 0.6, 0.9])
def test_gold_of_both_signs_contradicts_snorkel_only_where_the_votes_follow_it(tmp_path, coverage):
    data = planted(coverage=coverage)
    cast = data.votes.dense()
    signed = load(arrays(tmp_path, votes=np.where(cast < 0, 0, 2 * cast - 1), gold=2 * data.truth - 1))
    assert votes(signed) == cast.tolist() and signed.gold.tolist() == data.truth.tolist()
    refused(arrays(tmp_path, votes=cast, gold=np.where(data.gold == 1, 1, -1)), match="Set coding")


def test_signed_votes_beside_gold_of_0_and_1(tmp_path):
    path = arrays(tmp_path, votes=[[1, -1], [-1, -1]], gold=[1, 0])
    assert "flyingsquid" in warned(load(path))
    data = load(path, coding="flyingsquid")
    assert (votes(data), data.gold.tolist()) == ([[1, 0], [0, 0]], [1, 0])


def test_unknown_gold_is_no_error(tmp_path):
    for unknown in ("-1", ""):
        data = load(write(tmp_path / "a.csv", f"a,gold\n0,0\n1,1\n2,2\n2,{unknown}\n"))
        assert wsui.source_report(data)["accuracy"].tolist() == [1]
    path = write(tmp_path / "a.csv", "a,gold\n0,0\n1,1\n1,-1\n")
    error = refused(path, match="-1 may be unknown or a class")
    assert [len(answered(error, word, path).gold_items) for word in ("Snorkel", "Every value")] == [2, 3]


def test_odd_classes_and_ids_are_kept_as_written(tmp_path):
    data = load(write(tmp_path / "a.csv", "id,a,b,gold\n007,NA,None,NA\n7,0,NA,0\nNA,None,0,\n1e3,0,0,0\n"))
    assert (data.classes, list(data.ids)) == (("0", "NA", "None"), ["007", "7", "NA", "1e3"])


def test_na_among_class_numbers_is_asked_about(tmp_path):
    path = write(tmp_path / "a.csv", "a,b\n0,NA\n1,1\nNA,0\n")
    error = refused(path, match="Set abstain")
    assert [answered(error, word, path).classes for word in ("No vote", "A class")] == [("0", "1"), ("0", "1", "NA")]


def test_spellings_are_one_class(tmp_path):
    data = load(write(tmp_path / "a.csv", "a,b,c\nSpam,spam ,SPAM\nham,spam,ham\n"))
    assert (data.classes, votes(data)) == (("ham", "spam"), [[1, 1, 1], [0, 1, 0]])
    assert load(write(tmp_path / "b.csv", "a;b;c\n1;1.0;1,0\n0.0;0;2.0\n")).classes == ("0", "1", "2")


def test_a_typing_error_is_pointed_out_and_can_be_merged(tmp_path):
    path = write(tmp_path / "a.csv", "a,b\n" + "spam,ham\nham,spam\n" * 5 + "spma,ham\n")
    assert "'spma' looks like 'spam'" in warned(load(path))
    assert votes(load(path, merge={"spma": "spam"}))[-1] == [1, 0]


def test_gold_is_joined_by_id_and_leftovers_are_named(tmp_path):
    gold = write(tmp_path / "g.csv", "id,verdict\nc,y\nzz,x\na,x\nc,y\nb,x\nb,y\n")
    with pytest.warns(UserWarning, match="'zz'|'b'"):
        data = wsui.load(write(tmp_path / "a.csv", "id,s\na,x\nb,y\nc,y\n"), gold=gold)
    assert data.gold.tolist() == [0, -1, 1]
    assert "no item has: 'zz'" in warned(data) and "several true labels to 'b'" in warned(data)


def test_a_repeated_answer_is_one_vote_in_any_order(tmp_path):
    rows = ["1,a,x", "1,a,X", "1,b,x", "1,b,y", "1,b,y", "2,a,x", "2,a,y", "2,b,x"]
    for order in (rows, rows[::-1]):
        data = load(write(tmp_path / "a.csv", "\n".join(["task,worker,label", *order])))
        assert dict(zip(data.ids, votes(data), strict=True)) == {"1": [0, 1], "2": [-1, 0]}
        assert "contradict their own answer in 2 cases" in warned(data)


def test_items_without_votes_stay_and_count(tmp_path):
    data = load(saved(tmp_path, [[1], [0]] + [[-1]] * 8, [1, 0] + [1] * 4 + [-1] * 4))
    assert wsui.source_report(data).loc["s0", ["coverage", "accuracy"]].tolist() == [0.2, 1]
    assert len(wsui.fit(data, "mv").labels) == 10


def test_a_source_without_votes_on_gold_has_no_accuracy(tmp_path):
    data = load(saved(tmp_path, [[1, -1, -1], [0, -1, -1], [0, 1, -1]], [1, 0, -1]))
    assert wsui.source_report(data)["accuracy"].isna().tolist() == [False, True, True]
    assert "never vote: 's2'" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("matrix", "gold", "said"),
    [
        ([[1], [0], [1], [0]], [1, 0, -1, -1], "sources: 's0'"),
        ([[1, 1], [0, 1], [0, 0], [1, 1]], [-1] * 4, "sources: 's0', 's1'"),
        ([[1, 1], [0, 0], [0, 1], [1, 1]], [1, -1, -1, -1], "gold has no item of the class 'ham'"),
        ([[1, -1], [-1, -1], [1, 1], [-1, 1]], [-1] * 4, "Only the class 'spam' occurs"),
    ],
)
def test_scant_input_works_and_says_what_it_cannot_know(tmp_path, matrix, gold, said):
    data = load(saved(tmp_path, matrix, gold))
    result = wsui.fit(data, "auto")
    assert said in " ".join(data.notes) and np.allclose(result.proba.sum(axis=1), 1)
    assert result.bound.certified == 1 and result.bound.reason


def test_no_ordering_changes_a_tie(tmp_path):
    frame = pd.DataFrame({"id": list("pqrs"), "a": list("xyxy"), "b": list("yxxy")})
    results = [wsui.fit(load(order), "mv") for order in (frame, frame.iloc[::-1, ::-1].reset_index(drop=True))]
    first, second = (result.to_frame().set_index("id")["label"].to_dict() for result in results)
    assert first == second and [result.ties.sum() for result in results] == [2, 2]


def test_a_weak_source_four_times_hardly_moves_the_result(tmp_path):
    good, rng = planted(1500, 3, accuracy=(0.84, 0.86)), np.random.default_rng(1)
    weak = np.where(rng.random(1500) < 0.6, good.truth, 1 - good.truth)
    once, often = (load(saved(tmp_path, np.c_[good.votes.dense(), np.tile(weak, (n, 1)).T], good.gold)) for n in (1, 4))
    scores = [(wsui.fit(data, "auto").labels == good.truth).mean() for data in (once, often)]
    assert min(scores) > 0.9 and abs(scores[0] - scores[1]) < 0.015
    assert source_flags(often).query("flag == 'copy'")["source"].tolist() == ["s4", "s5", "s6"]


def test_a_rare_class_shows_in_recall_and_beside_the_constant_guess(tmp_path):
    truth = (np.arange(400) % 20 == 0).astype(int)
    data = load(saved(tmp_path, np.zeros((400, 3), int), truth))
    board = leaderboard(hide_gold(data).reveal(100), ["mv"])
    assert board.loc["mv", "accuracy"] == board.loc["constant", "accuracy"] > 0.9 and board.loc["mv", "f1"] < 0.5
    assert class_report(data, "s0")["recall"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,a,b\n1,x,y\n2,x|y,x\n3,y,y\n"),
        ("a.csv", 'task,worker,label\n1,a,"{""choices"": [""x"", ""y""]}"\n1,b,x\n'),
        ("a.jsonl", '{"id": 1, "a": "x", "gold": ["x", "y"]}\n{"id": 2, "a": "y", "gold": ["y"]}\n'),
        ("a.json", [{"data": {}, "annotations": [{"result": [{"value": {"choices": ["x", "y"]}}]}]}]),
        ("a.json", [{"data": {}, "annotations": [{"result": [{"value": {"start": 0, "end": 3, "labels": ["x"]}}]}]}]),
        ("train.json", {"0": {"label": ["O", "B"], "weak_labels": [["O"], ["B"]], "data": {}}}),
    ],
)
def test_several_labels_or_spans_are_refused(tmp_path, name, content):
    refused(write(tmp_path / name, content), match="several labels or spans")


def test_pickles_are_refused_with_a_way_out(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[0], [1, 0]], object))
    arrays(tmp_path, votes=np.array([{}], object))
    for name in ("b.pkl", "c.npy", "d.csv"):
        write(tmp_path / name, pickle.dumps([[0, 1]]))
    for path in tmp_path.iterdir():
        refused(path, match="pickle.*numpy.save")


@pytest.mark.parametrize("shape", [{}, {"classes": 3, "sources": 40, "coverage": 0.2}])
def test_misaligned_rows_are_noticed(tmp_path, shape):
    noticed = 0
    for seed in range(10):
        data = planted(seed=seed, **shape)
        assert not warned(load(arrays(tmp_path, votes=data.votes.dense(), gold=data.gold)))
        noticed += "at chance" in warned(load(arrays(tmp_path, votes=data.votes.dense(), gold=np.roll(data.gold, 1))))
    assert noticed >= 9


def test_numbered_votes_beside_named_gold_are_asked_about(tmp_path):
    path = write(tmp_path / "a.csv", "id,a,b,gold\n1,0,0,ham\n2,1,0,spam\n")
    assert answered(refused(path, match="share no class"), "0 is spam", path).gold.tolist() == [1, 0]
    refused(write(path, WIDE), classes=["ham", "eggs"], match="holds 'spam', but the classes are")
