from dataclasses import replace

import numpy as np
import pytest

from tests.support import planted, real
from wsui.data.provenance import Origin
from wsui.errors import InputError
from wsui.experiments.replay import replay_targeted
from wsui.methods.table import fit_model


def test_budgets_are_nested_true_targeted_and_clear_of_the_scored_items():
    data = planted()
    data = replace(data, truth=np.where(np.arange(len(data)) < 500, data.truth, -1))
    none, small, large = replay_targeted(data, [0, 7, 31], scored=range(300))
    assert [len(part.gold_items) for part in (none, small, large)] == [0, 7, 31]
    assert set(small.gold_items) <= set(large.gold_items) <= set(range(300, 500))
    assert np.array_equal(large.gold[large.gold_items], data.truth[large.gold_items])
    assert (large.origin[large.gold_items] == Origin.TARGETED).all()
    assert np.array_equal(replay_targeted(data, [7], scored=range(300))[0].gold, small.gold)


def test_labels_that_were_not_bought_play_no_part():
    data = planted()
    (bought,) = replay_targeted(data, [20])
    (again,) = replay_targeted(replace(data, truth=np.where(bought.gold >= 0, data.truth, 1 - data.truth)), [20])
    assert np.array_equal(again.gold, bought.gold)


def test_it_refuses_what_cannot_be_bought():
    with pytest.raises(InputError, match="between 0 and 100"):
        replay_targeted(planted(), [101], scored=range(500))
    with pytest.raises(InputError, match="no hidden truth"):
        replay_targeted(replace(planted(), truth=None), [5])


def test_targeted_labels_beat_as_many_random_ones_on_a_real_crowd():
    data = real("votes/crowd_web")
    scored, rest = np.array_split(np.random.default_rng(0).permutation(len(data)), 2)
    labelings = (replay_targeted(data, [60], scored=scored)[0], data.with_gold(data.truth).keep_gold(rest[:60]))
    targeted, random = (
        (fit_model(part, "auto").proba.argmax(axis=1) != data.truth)[scored].mean() for part in labelings
    )
    assert targeted < random - 0.01
