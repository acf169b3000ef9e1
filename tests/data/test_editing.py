import numpy as np
import pytest

from tests.support import planted
from wsui import Dataset, InputError, fit
from wsui.data.editing import add_sources, hide_gold, is_fully_labeled, rename_sources

DATA = Dataset.from_arrays([[0], [1], [1]], [0, -1, -1], classes=["ham", "spam"], sources=["a"], ids=["p", "q", "r"])


def test_sources_are_added_by_id_and_class_name():
    other = Dataset.from_arrays([[0], [1], [0]], classes=["SPAM", "Ham"], sources=["a"], ids=["r", "p", "zz"])
    data = add_sources(DATA, other)
    assert (data.sources, data.votes.dense().tolist()) == (("a", "a (2)"), [[0, 0], [1, -1], [1, 1]])
    assert "'zz'" in " ".join(data.notes)


def test_soft_sources_without_ids_are_added_in_order():
    data = add_sources(DATA, Dataset.from_arrays([[[0.3, 0.7]]] * 3, classes=["ham", "spam"]))
    assert np.allclose(data.votes.soft[0], [[1, 0], [0.3, 0.7]])


def test_added_sources_in_another_order_or_of_other_classes_are_noticed():
    data = planted()
    other = Dataset.from_arrays(np.roll(data.votes.dense(), 1, axis=0), classes=data.classes)
    assert "Every added source is at chance" in add_sources(data, other).notes[-1]
    with pytest.raises(InputError, match="no class named '0'"):
        add_sources(data, Dataset.from_arrays(data.votes.dense()))


def test_renaming_keeps_names_apart():
    data = planted(sources=2)
    assert rename_sources(data, {"source 1": " b "}).sources == ("source 0", "b")
    for names in ({"source 1": "source 0"}, {"source 1": " "}, {"c": "d"}):
        with pytest.raises(InputError):
            rename_sources(data, names)


def test_hidden_gold_reaches_no_fit():
    data = Dataset.from_arrays([[0], [1]], [0, 1])
    hidden = hide_gold(data)
    assert is_fully_labeled(data) and not is_fully_labeled(hidden) and not is_fully_labeled(DATA)
    assert hidden.truth.tolist() == [0, 1] and hidden.for_fit().gold.tolist() == [-1, -1]


def test_rows_without_ids_are_joined_in_order_where_the_ids_are_shuffled_row_numbers():
    data = Dataset.from_arrays([[0], [1], [1]], ids=[2, 0, 1])
    assert add_sources(data, Dataset.from_arrays([[0], [1], [1]])).votes.dense().tolist() == [[0, 0], [1, 1], [1, 1]]
    by_id = add_sources(data, Dataset.from_arrays([[0], [1], [1]], ids=[0, 1, 2]))
    assert by_id.votes.dense().tolist() == [[0, 1], [1, 0], [1, 1]]


def test_a_source_that_is_left_out_and_taken_back_leaves_the_labels_and_the_certificate_as_they_were():
    data = planted()
    fewer = data.take_sources(data.sources[1:])
    assert fewer.left_out == data.sources[:1] and np.array_equal(fewer.votes.dense(), data.votes.dense()[:, 1:])
    before, after = fit(data), fit(fewer.take_sources(data.sources))
    assert np.array_equal(before.labels, after.labels) and before.bound == after.bound
