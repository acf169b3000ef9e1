"""The table of methods says what the methods do."""

import inspect

import pytest

import wsui
from tests.support import planted
from wsui.methods.table import LABEL_MODELS, TABLE, TRAINING_METHODS, fit_model


def test_every_method_has_its_own_title_and_is_of_one_kind():
    assert len({method.title for method in TABLE.values()}) == len(TABLE) == len(LABEL_MODELS) + len(TRAINING_METHODS)
    assert TRAINING_METHODS["auto"].name == "train-auto"


@pytest.mark.parametrize("method", LABEL_MODELS.values(), ids=LABEL_MODELS)
def test_the_settings_are_the_keywords_of_the_function(method):
    keywords = list(inspect.signature(method.function).parameters.values())[1:]
    own = {one.name: one.default for one in keywords if one.name not in ("seed", "progress", "confidence")}
    assert own == {setting.name: setting.default for setting in method.settings}


@pytest.mark.parametrize("method", LABEL_MODELS.values(), ids=LABEL_MODELS)
def test_exactly_the_label_models_that_need_gold_refuse_to_fit_without(method):
    data = planted(60, gold=0)
    if "gold" in method.needs:
        with pytest.raises(wsui.InputError, match="gold"):
            fit_model(data, method.name)
    else:
        assert fit_model(data, method.name).proba.shape == (60, 2)
