import numpy as np
import pytest

import wsui
from tests.methods.subsets.oracles import dependent
from tests.support import planted, true_error
from wsui.experiments.subsets import assess, effects, rivals, side_by_side


@pytest.mark.parametrize("shape", [{}, {"classes": 3, "coverage": 0.7}])
def test_an_assessment_agrees_with_bound_and_with_its_own_labels(shape):
    data = dependent(**shape)
    found = assess(data, data.sources[:3], confidence=0.9)
    result = found.result()
    assert found.bound == result.bound == wsui.bound(data, data.sources[:3], confidence=0.9)
    assert found.true_error == pytest.approx(true_error(data, result.labels))
    estimate, low, high = found.accuracy
    assert low < estimate == pytest.approx(1 - found.true_error) and estimate < high
    assert found.floor() <= found.bound.plug_in + 1e-9


def test_hidden_truth_changes_no_bound():
    data = dependent()
    seen, blind = assess(data, data.sources[:3]), assess(data.for_fit(), data.sources[:3])
    assert (seen.bound, seen.gold_error, seen.independent_error) == (
        blind.bound,
        blind.gold_error,
        blind.independent_error,
    )
    assert blind.true_error is None and blind.accuracy[0] == pytest.approx(1 - blind.gold_error)


def test_the_rivals_are_best_source_and_mv():
    data = dependent()
    for subset, method in zip(rivals(data).values(), ("best-source", "mv"), strict=True):
        assert (assess(data, subset).result().labels == wsui.fit(data, method).labels).all()


def test_effects_are_the_numbers_after_each_change():
    data = dependent()
    now = assess(data, data.sources[:3])
    table = effects(now)
    assert table["certified_change"].is_monotonic_increasing
    for source, row in table.iterrows():
        after = side_by_side({"": assess(data, set(now.sources) ^ {source})}).iloc[0]
        assert row["action"] == ("drop" if source in now.sources else "add")
        np.testing.assert_allclose(row[after.index].astype(float), after)
        assert row["certified_change"] == pytest.approx(after["certified"] - now.bound.certified)


@pytest.mark.parametrize("method", ["amcl-cc", "amcl-lr", "all", "minimax", "pgmv", "pgmv-p", "pgmv-d"])
def test_a_source_that_memorised_the_gold_gains_nothing_by_it(method):
    data = planted(sources=5, gold=200)
    memorised = wsui.Dataset.from_arrays(data.gold.clip(0)[:, None], sources=["late"], classes=data.classes)
    late = wsui.add_sources(data, memorised)
    assert "late" not in wsui.fit(late, method).sources
    alone = assess(late, ["late"])
    assert (alone.gold_error, alone.bound.plug_in) == (None, pytest.approx(1))
    assert assess(late, data.sources).gold_error == assess(data, data.sources).gold_error
