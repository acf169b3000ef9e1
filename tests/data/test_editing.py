from dataclasses import replace

import numpy as np
import pytest

from tests.support import planted
from wsui import Dataset, InputError
from wsui.data.editing import add_sources, hide_gold, is_fully_labeled, rename_sources

DATA = Dataset.from_arrays([[0], [1], [1]], [0, -1, -1], classes=["ham", "spam"], sources=["a"], ids=["p", "q", "r"])


def test_sources_are_added_by_id_and_class_name():
    other = Dataset.from_arrays([[0], [1], [0]], classes=["SPAM", "Ham"], sources=["a"], ids=["r", "p", "zz"])
    data = add_sources(replace(DATA, left_out=2), other)
    assert (data.sources, data.left_out, data.votes.dense().tolist()) == (("a", "a (2)"), 2, [[0, 0], [1, -1], [1, 1]])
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
