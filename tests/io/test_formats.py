"""Arrays, benchmark layouts, annotation tools' exports, weak labels, and files that are joined."""

import shutil

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp

from tests.io.files import GOLD, VOTES, WIDE, answered, assert_is_wide, load, refused, votes, warned, write
from tests.support import shared
from wsui.data.gold_table import gold_table
from wsui.data.provenance import Annotation, Origin


@pytest.mark.parametrize(
    ("path", "gold", "counts"),
    [
        ("crowd/rte/label.csv", "crowd/rte/truth.csv", (800, 164, 2, 800)),
        ("crowd/dog", None, (807, 109, 4, 807)),
        ("crowd/adult/label.csv", "crowd/adult/truth.csv", (11_040, 825, 4, 333)),
        ("wrench/youtube", None, (2_056, 10, 2, 120)),
        ("wrench/trec", None, (6_033, 68, 6, 500)),
        ("mat/domain.mat", None, (3_234, 5, 5, 323)),
        ("amcl_example", None, (600, 5, 5, 100)),
    ],
)
def test_real_files(path, gold, counts):
    data = load(shared(f"data/files/{path}"), gold=gold and shared(f"data/files/{gold}"))
    assert (len(data), len(data.sources), len(data.classes), len(data.gold_items)) == counts
    assert "at chance" not in warned(data)


def test_arrays_in_files_of_their_own(tmp_path):
    for name, array in {"L": VOTES, "y": GOLD, "features": np.eye(5)}.items():
        np.save(tmp_path / f"{name}.npy", array)
    named = load(tmp_path / "L.npy", gold=tmp_path / "y.npy", features=tmp_path / "features.npy")
    for data in (named, load(tmp_path)):
        assert (votes(data), data.gold.tolist(), data.features.shape) == (VOTES, GOLD, (5, 5))
    np.save(tmp_path / "y.npy", GOLD[:4])
    refused(tmp_path / "L.npy", gold=tmp_path / "y.npy", match="4 rows are not the 5 items")


def test_snorkels_splits(tmp_path):
    np.savez(tmp_path / "a.npz", L_train=VOTES, L_dev=VOTES[:2], Y_dev=[1, 0], L_test=VOTES[:1], Y_test=[0])
    data = load(tmp_path / "a.npz")
    assert (data.ids[5], data.gold.tolist(), data.truth.tolist()[5:]) == ("valid-0", [-1] * 5 + [1, 0, -1], [1, 0, 0])


def test_sparse_votes(tmp_path):
    sp.save_npz(tmp_path / "a.npz", sp.csc_matrix(np.array(VOTES) + 1))
    sp.save_npz(tmp_path / "signed.npz", sp.csr_matrix(np.choose(np.array(VOTES) + 1, [0, -1, 1])))
    assert votes(load(tmp_path / "a.npz")) == votes(load(tmp_path / "signed.npz")) == VOTES


def test_soft_votes_by_source_with_one_hot_gold(tmp_path):
    soft = np.random.default_rng(0).dirichlet([1, 1, 1], (2, 6))
    np.savez(
        tmp_path / "a.npz",
        l_votes=soft[:, :4],
        l_labels=np.eye(3)[[0, 1, 2, 1]],
        ul_votes=soft[:, 1:],
        ul_labels=[0] * 5,
    )
    data = load(tmp_path / "a.npz")
    assert np.allclose(data.votes.soft[:4], soft.swapaxes(0, 1)[:4]) and data.gold.tolist() == [0, 1, 2, 1] + [-1] * 5


def test_matlab_numbers_from_one_and_names_in_cells(tmp_path):
    names = np.array(["ham", "spam"], object)
    scipy.io.savemat(tmp_path / "a.mat", {"votes": [[1.0, 2], [2, np.nan]], "labels": [2, 1], "classes": names})
    data = load(tmp_path / "a.mat")
    assert (data.classes, votes(data), data.gold.tolist()) == (("ham", "spam"), [[0, 1], [1, -1]], [1, 0])


def test_a_files_own_class_names_outrank_their_position(tmp_path):
    np.savez(tmp_path / "a.npz", votes=[[0, 0], [1, 0]], class_names=["spam", "ham"])
    assert votes(load(tmp_path / "a.npz", classes=["ham", "spam"])) == [[1, 1], [0, 1]]


def test_weak_labels_and_images_in_arrays(tmp_path):
    pixels = np.arange(4 * 3 * 5 * 6).reshape(4, 3, 5, 6).astype(np.uint8)
    np.savez(path := tmp_path / "a.npz", x=pixels, bags=[0, 1, 1, 0], proportions=[[0.5, 0.5], [0, 1]])
    data = load(path)
    assert data.proportions[data.bags, 1].tolist() == [0.5, 1, 1, 0.5]
    assert np.array_equal(data.images, np.moveaxis(pixels, 1, 3))
    for ruled_out in ([0, 1, 2], np.eye(3, dtype=bool)):
        np.savez(path, x=np.ones((3, 2)), complementary=ruled_out)
        assert np.array_equal(load(path).complementary, np.eye(3))


def test_gold_without_ids_is_joined_by_its_texts(tmp_path):
    frame = pd.read_csv(write(tmp_path / "all.csv", WIDE), dtype=str)
    gold = write(tmp_path / "g.csv", frame[["text", "gold"]].dropna()[::-1].to_csv(index=False))
    for dropped in (["gold"], ["gold", "id"]):
        assert load(frame.drop(columns=dropped), gold=gold).gold.tolist() == GOLD


def test_unclear_arrays(tmp_path):
    np.savez(path := tmp_path / "a.npz", votes=VOTES, preds=np.zeros((5, 2)))
    assert votes(answered(refused(path, match="Several arrays"), "votes", path)) == VOTES
    np.savez(path, first=VOTES, second=GOLD)
    refused(path, match="No array")
    assert load(path, roles={"first": "vote", "second": "gold"}).gold.tolist() == GOLD
    np.savez(path, votes=[[0.2, 0.9]])
    refused(path, match="items x sources x classes")


def test_wrench_as_a_folder_and_a_zip(tmp_path):
    for split, label in (("train", 0), ("valid", 1), ("test", 1)):
        entry = {"label": label, "weak_labels": [1, -1], "data": {"text": split}}
        write(tmp_path / "task" / f"{split}.json", {"0": entry})
    write(tmp_path / "task" / "label.json", {"0": "ham", "1": "spam"})
    for path in (tmp_path / "task", shutil.make_archive(tmp_path / "task", "zip", tmp_path, "task")):
        data = load(path)
        assert (data.name, list(data.ids), data.classes) == ("task", ["train-0", "valid-0", "test-0"], ("ham", "spam"))
        assert (data.gold.tolist(), data.truth.tolist(), data.texts[2]) == ([-1, 1, -1], [0, 1, 1], "test")


def test_a_gold_file_overrides_only_where_it_means_another_class(tmp_path):
    entries = {name: {"label": 1, "weak_labels": [0, 1]} for name in "ab"}
    write(tmp_path / "task" / "valid.json", entries)
    write(tmp_path / "task" / "label.json", {"0": "ham", "1": "spam"})
    data = load(tmp_path / "task", gold=write(tmp_path / "gold.csv", "id,label\nvalid-a,spam\nvalid-b,ham\n"))
    assert data.gold.tolist() == [1, 0]
    assert any(note.endswith("overrides the true label of 'valid-b'.") for note in data.notes)


def test_exported_gold_says_that_it_leaves_the_audit_behind(tmp_path):
    audited = load(path := write(tmp_path / "a.csv", "id,a,b\n1,x,y\n2,y,y\n"))
    table = gold_table(audited.with_gold(np.array([0, -1]), np.full(2, Origin.AUDIT)))
    table.to_csv(tmp_path / "gold.csv", index=False)
    assert any("export the whole dataset" in note for note in load(path, gold=tmp_path / "gold.csv").notes)


def annotation(person, label, field="kind", **more):
    return {"completed_by": person, "result": [{"from_name": field, "value": {"choices": [label]}}], **more}


def test_label_studio_json(tmp_path):
    first = [annotation({"id": 5, "email": "a@example.org"}, "x"), annotation(1, "y", ground_truth=True)]
    tasks = [
        {"id": 1, "data": {"review": "fine"}, "annotations": [*first, annotation(2, "y")]},
        {"id": 2, "data": {}, "annotations": [annotation(2, "x", was_cancelled=True)], "predictions": [4]},
        {"id": 3, "data": {}, "annotations": [], "predictions": [annotation(None, "x", model_version="v1")]},
    ]
    data = load(path := write(tmp_path / "a.json", tasks))
    assert (data.sources, data.texts[0]) == (("a@example.org", "annotator 2", "v1"), "fine")
    assert (votes(data), data.gold.tolist()) == ([[0, 1, -1], [-1, -1, -1], [-1, -1, 0]], [1, -1, -1])
    tasks[2]["annotations"] = [annotation(2, "calm", "tone")]
    assert votes(answered(refused(write(path, tasks), match="Set field"), "kind", path)) == votes(data)


@pytest.mark.parametrize("extra", [False, True])
def test_label_studio_csv_with_a_label_column_of_any_name(tmp_path, extra):
    frame = pd.DataFrame(
        {"annotator": [1, 2, 1, 2], "id": [7, 7, 8, 9], "Stars": [1, 2, 2, None], "text": list("aabc")}
    )
    frame = frame.assign(annotation_id=range(4), lead_time=1.5, topic=list("ppqq")) if extra else frame
    data = load(write(tmp_path / "a.csv", frame.to_csv(index=False)))
    assert (data.sources, votes(data), list(data.texts)) == (("1", "2"), [[0, 1], [1, -1], [-1, -1]], list("abc"))


def test_mturk_with_its_two_unfilled_columns(tmp_path):
    header = "HITId,Title,WorkerId,AssignmentStatus,Input.text,Answer.comment,Answer.taskAnswers,Approve,Reject\n"
    answer = '"[{""kind"":{""label"":""%s""}}]"'
    rows = [("1", "A", "Approved", "x"), ("1", "B", "Submitted", "y"), ("2", "C", "Rejected", "junk")]
    body = "".join(f"{hit},Sort it,{who},{status},item {hit},,{answer % label}\n" for hit, who, status, label in rows)
    data = load(write(tmp_path / "batch.csv", header + body))
    assert (data.sources, data.classes, votes(data)) == (("A", "B"), ("x", "y"), [[0, 1], [-1, -1]])
    assert list(data.texts) == ["item 1", "item 2"]


def test_a_folder_of_separate_files_is_joined_by_id(tmp_path):
    frame = pd.read_csv(write(tmp_path / "all.csv", WIDE), dtype=str)
    write(tmp_path / "set/a votes.csv", frame[["id", "rule", "model"]].to_csv(index=False))
    write(
        tmp_path / "set/crowd.csv", frame[["id", "crowd"]][::-1].set_axis(["id", "label"], axis=1).to_csv(index=False)
    )
    write(tmp_path / "set/truth.csv", "item,label\n11,ham\n7,spam\n8,ham\n")
    write(tmp_path / "set/features.csv", "id,size\n011,5\n010,4\n009,3\n008,2\n007,1\n")
    data = load(tmp_path / "set")
    assert_is_wide(data)
    assert data.features[:, 0].tolist() == [1, 2, 3, 4, 5] and "'11' for '011'" in " ".join(data.notes)
    assert not len(load(tmp_path / "set", files={"truth.csv": "ignore"}).gold_items)


def test_batches_of_answers_add_up(tmp_path):
    first = write(tmp_path / "1.csv", "task,worker,label\n1,a,x\n1,b,y\n")
    second = write(tmp_path / "2.csv", "task,worker,label\n2,b,x\n1,c,x\n1,a,x\n")
    assert votes(load([first, second])) == [[0, 1, 0], [-1, 0, -1]]


def test_tables_named_after_splits(tmp_path):
    for split in ("test", "train", "valid"):
        write(tmp_path / f"{split}.csv", "text,label\ngood film,pos\nbad film,neg\n")
    data = load(tmp_path)
    assert (data.ids[0], data.gold.tolist(), data.truth.tolist()) == ("train-0", [-1, -1, 1, 0, -1, -1], [1, 0] * 3)


def test_gold_that_cannot_be_joined(tmp_path):
    wide, long = write(tmp_path / "a.csv", WIDE), write(tmp_path / "b.csv", "task,worker,label\n1,a,x\n1,b,y\n")
    refused(wide, gold=write(tmp_path / "g.csv", "id,gold\np,ham\n"), match="No id of 'g.csv'")
    refused(long, gold=write(tmp_path / "g.csv", "gold\nx\n"), match="no order")
    refused(wide, gold=tmp_path / "none.csv", match="no file or folder")
    assert load(wide, gold=write(tmp_path / "g.csv", "gold\nspam\n\nham\n\nham\n")).gold.tolist() == [1, 0, 0, -1, 0]


def test_gold_keeps_its_origin(tmp_path):
    path = write(tmp_path / "a.csv", "id,s\na,x\nb,y\nc,y\n")
    origin = np.array([Origin.IMPORTED, Origin.RANDOM, Origin.TARGETED])
    table = gold_table(load(path).with_gold(np.array([0, 1, 0]), origin, Annotation(np.array([1]))))
    data = load(path, gold=write(tmp_path / "g.csv", table.to_csv(index=False)))
    assert data.origin.tolist() == origin.tolist() and data.annotation.draws.tolist() == [1]
    assert load(path, gold=table[["id", "label", "origin"]]).origin.tolist()[1:] == [Origin.TARGETED] * 2


ITEMS = "id,size,bag\n" + "".join(f"i{i},{i}.5,{'north' if i < 4 else 'south'}\n" for i in range(6))


@pytest.mark.parametrize(
    "table",
    [
        "bag,cat,dog,total\nsouth,1,1,2\nnorth,1,3,4\nTotal,2,4,6\n",
        "bag;p_cat;p_dog\nnorth;0,25;0,75\nsouth;0,5;0,5\n",
        "region,Cat %,Dog %\nnorth,25%,75%\nsouth,50,50\nwest,10,90\n",
    ],
)
def test_proportions_as_counts_shares_or_percentages(tmp_path, table):
    paths = write(tmp_path / "items.csv", ITEMS), write(tmp_path / "proportions.csv", table)
    for data in (load(paths[0], proportions=paths[1]), load(tmp_path)):
        assert [name.lower() for name in data.classes] == ["cat", "dog"]
        assert data.proportions[data.bags].tolist() == [[0.25, 0.75]] * 4 + [[0.5, 0.5]] * 2


def test_bags_in_a_file_of_their_own(tmp_path):
    items, bags = write(tmp_path / "a.csv", "id,size\na,0.5\nb,1.5\n"), write(tmp_path / "b.csv", "id,bag\nb,1\na,2\n")
    data = load(items, bags=bags, proportions=write(tmp_path / "c.csv", "bag,cat,dog\n1,1,0\n2,0,1\n"))
    assert data.proportions[data.bags].tolist() == [[0, 1], [1, 0]] == load(tmp_path).proportions[data.bags].tolist()


def test_proportions_that_do_not_add_up_name_their_bag(tmp_path):
    table = write(tmp_path / "p.csv", "bag,cat,dog\nnorth,0.25,0.75\nsouth,0.5,0.3\n")
    refused(write(tmp_path / "a.csv", ITEMS), proportions=table, match="bag 'south' add up to 0.8")


@pytest.mark.parametrize(
    "table",
    [
        "text,not_1,not_2\np,cat,dog\nq,owl,\nr,,\n",
        "text,complementary\np,cat|dog\nq,owl\nr,\n",
        'text,not\np,"[""cat"", ""dog""]"\nq,[owl]\nr,[]\n',
        "text,not_cat,not_dog,not_owl\np,1,1,0\nq,0,,x\nr,0,0,0\n",
    ],
)
def test_complementary_labels(tmp_path, table):
    data = load(write(tmp_path / "a.csv", table))
    assert data.classes == ("cat", "dog", "owl")
    assert data.complementary.astype(int).tolist() == [[1, 1, 0], [0, 0, 1], [0, 0, 0]]
