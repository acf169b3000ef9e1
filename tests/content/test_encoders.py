import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from wsui.content import fitting
from wsui.content.encoders import terms
from wsui.content.fitting import all_content, first_content, network_content
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.progress import silent


def items(**content):
    return Dataset.from_arrays(None, classes=["a", "b"], **content)


def test_features_are_standardised_whatever_their_units():
    values = np.random.default_rng(0).normal(size=(200, 3)) * [1, 1e6, 0] + [1e3, 0, 5]
    matrix = first_content(items(features=values)).matrix
    assert matrix.mean(axis=0) == pytest.approx(0, abs=1e-5)
    assert matrix.var(axis=0) == pytest.approx([0.5, 0.5, 0], abs=1e-4)


def test_new_features_are_matched_by_name():
    table = pd.DataFrame({"x": [1.0, 2, 4], "y": [9.0, 3, 0]})
    content = first_content(items(features=table))
    assert content.encoder.vectors(items(features=table[["y", "x"]])) == pytest.approx(content.matrix)


def test_text_keeps_terms_that_occur_twice_and_ignores_new_ones():
    content = first_content(items(texts=["Buy now", "buy it", "thanks"]))
    assert content.matrix.shape == (3, 2)
    assert content.encoder.vectors(items(texts=["BUY zebras"])).toarray() == pytest.approx(
        content.matrix[[0]].toarray()
    )


def test_scripts_without_spaces_are_split_into_characters():
    assert terms("免费")[:2] == ["免", "费"]


def test_grey_and_colour_images_of_any_size_share_one_space():
    grey = np.random.default_rng(0).integers(0, 256, (5, 32, 32), dtype=np.uint8)
    content = first_content(items(images=grey))
    assert content.encoder.vectors(items(images=np.stack([grey] * 3, axis=3))) == pytest.approx(
        content.matrix, abs=1e-6
    )


def test_features_take_the_place_of_pixels_but_not_of_text():
    data = items(features=np.eye(2), texts=["a", "a"], images=np.eye(2, dtype=np.uint8).reshape(2, 1, 2))
    assert [content.kind for content in all_content(data)] == ["features", "texts"]
    assert first_content(items(texts=["", ""])) is None


@pytest.mark.parametrize("content", [{"features": np.eye(2)}, {"texts": ["a", "a"]}])
def test_new_items_without_the_content_are_refused(content):
    with pytest.raises(InputError, match="Give the new items"):
        first_content(items(**content)).encoder.vectors(Dataset.from_arrays([[0], [1]]))


TEXTS = ["buy buy now", "buy it now", "thanks for it", "thanks a lot", "now now now"]


def test_text_is_the_tf_idf_of_scikit_learn():
    expected = TfidfVectorizer(analyzer=terms, min_df=2, sublinear_tf=True).fit_transform(TEXTS).toarray()
    assert first_content(items(texts=TEXTS)).matrix.toarray() == pytest.approx(expected, abs=1e-6)


def test_a_network_reads_the_commonest_terms(monkeypatch):
    monkeypatch.setattr(fitting, "NETWORK_TERMS", 2)
    data = items(texts=TEXTS)
    content = network_content(data, "texts", None, "cpu", silent)
    assert len(content.encoder.vocabulary) == 2 and "now" in content.encoder.vocabulary
    assert content.encoder.values(data).toarray() == pytest.approx(content.values.toarray(), abs=1e-6)
    assert len(first_content(data).encoder.vocabulary) > 2


def test_networks_and_label_models_share_one_fit_across_budgets():
    data = items(features=np.eye(4), truth=[0, 1, 0, 1])
    assert network_content(data.reveal(2), "features", None, "cpu", silent) is first_content(data.reveal(3))


def test_one_input_is_features_then_images_then_texts():
    content = {"features": np.eye(2), "images": np.arange(8, dtype=np.uint8).reshape(2, 2, 2), "texts": ["a", "a b"]}
    kinds = list(content)
    for place, kind in enumerate(kinds):
        assert first_content(items(**{name: content[name] for name in kinds[place:]})).kind == kind
    assert first_content(items(**content | {"features": np.ones((2, 2))})).kind == "images"


def test_features_with_other_names_are_refused():
    encoder = first_content(items(features=pd.DataFrame({"x": [1.0, 2], "y": [9.0, 3]}))).encoder
    with pytest.raises(InputError, match="lack the features 'y'"):
        encoder.vectors(items(features=pd.DataFrame({"x": [1.0], "z": [9.0]})))
