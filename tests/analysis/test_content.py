import numpy as np
import pandas as pd
import pytest

from wsui.analysis.content import all_content, content_matrix, terms
from wsui.data.dataset import Dataset
from wsui.errors import InputError


def items(**content):
    return Dataset.from_arrays(None, classes=["a", "b"], **content)


def test_features_are_standardised_whatever_their_units():
    values = np.random.default_rng(0).normal(size=(200, 3)) * [1, 1e6, 0] + [1e3, 0, 5]
    matrix = content_matrix(items(features=values)).matrix
    assert matrix.mean(axis=0) == pytest.approx(0, abs=1e-5)
    assert matrix.var(axis=0) == pytest.approx([0.5, 0.5, 0], abs=1e-4)


def test_new_features_are_matched_by_name():
    table = pd.DataFrame({"x": [1.0, 2, 4], "y": [9.0, 3, 0]})
    content = content_matrix(items(features=table))
    assert content.transform(items(features=table[["y", "x"]])) == pytest.approx(content.matrix)


def test_text_keeps_terms_that_occur_twice_and_ignores_new_ones():
    content = content_matrix(items(texts=["Buy now", "buy it", "thanks"]))
    assert content.matrix.shape == (3, 2)
    assert content.transform(items(texts=["BUY zebras"])).toarray() == pytest.approx(content.matrix[[0]].toarray())


def test_scripts_without_spaces_are_split_into_characters():
    assert terms("免费")[:2] == ["免", "费"]


def test_grey_and_colour_images_of_any_size_share_one_space():
    grey = np.random.default_rng(0).integers(0, 256, (5, 32, 32), dtype=np.uint8)
    content = content_matrix(items(images=grey))
    assert content.transform(items(images=np.stack([grey] * 3, axis=3))) == pytest.approx(content.matrix, abs=1e-6)


def test_features_take_the_place_of_pixels_but_not_of_text():
    data = items(features=np.eye(2), texts=["a", "a"], images=np.eye(2, dtype=np.uint8).reshape(2, 1, 2))
    assert [content.kind for content in all_content(data)] == ["features", "text"]
    assert content_matrix(items(texts=["", ""])) is None


@pytest.mark.parametrize("content", [{"features": np.eye(2)}, {"texts": ["a", "a"]}])
def test_new_items_without_the_content_are_refused(content):
    with pytest.raises(InputError, match="Give the new items"):
        content_matrix(items(**content)).transform(Dataset.from_arrays([[0], [1]]))
