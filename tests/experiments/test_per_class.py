import numpy as np
import pytest
from scipy.stats import binomtest

import wsui
from tests.support import planted
from wsui.analysis.metrics import class_scores, confusion
from wsui.experiments.per_class import corrected_shares


def test_intervals_are_exact_and_rest_only_on_gold_that_may_test():
    data = planted(classes=3)
    result = wsui.fit(data, "mv")
    measured = wsui.estimate(result, "gold")
    row, given = wsui.class_accuracy(result, measured).iloc[1], measured.labels == 1
    oracle = binomtest(int(measured.right[given].sum()), int(given.sum())).proportion_ci()
    assert (row["precision_low"], row["precision_high"]) == pytest.approx(tuple(oracle))
    picked = wsui.fit(wsui.Dataset.from_arrays(data.votes.dense(), data.gold), "mv")
    assert wsui.class_accuracy(picked, wsui.estimate(picked, "biased gold"))["recall_low"].isna().all()
    for answer in (wsui.class_accuracy, wsui.class_shares):
        with pytest.raises(wsui.InputError, match="random gold"):
            answer(picked)


def test_the_intervals_of_a_cross_validated_model_cover():
    data, covered = planted(items=1500, sources=5, classes=3, accuracy=(0.5, 0.8)), []
    for seed in range(40):
        result = wsui.fit(data.reveal(100, seed), "dawid-skene")
        measured, rest = wsui.estimate(result, "gold"), result.data.gold < 0
        found, shares = wsui.class_accuracy(result, measured), wsui.class_shares(result, measured)
        true = class_scores(result.labels[rest], data.truth[rest], data.classes)
        inside = [true[name].between(found[f"{name}_low"], found[f"{name}_high"]) for name in ("precision", "recall")]
        actual = np.bincount(data.truth) / len(data)
        covered.append([*inside, (shares["low"] <= actual) & (actual <= shares["high"])])
    assert np.mean(covered, axis=(0, 2)).min() >= 0.91


@pytest.mark.parametrize(
    ("rare", "noise", "gold"), [(0.5, 0.1, 100), (0.03, 0.01, 100), (0.1, 0.3, 30), (0.2, 0.02, 400)]
)
def test_class_shares_cover_where_a_class_or_an_error_is_rare(rare, noise, gold):
    rng = np.random.default_rng(0)
    truth = (rng.random(20_000) < rare).astype(int)
    labels, covered, widths = truth ^ (rng.random(20_000) < noise), [], []
    for _ in range(300):
        items = rng.integers(0, 20_000, gold)
        counts = confusion(labels[items], truth[items], 2)
        _, low, high = corrected_shares(counts, np.bincount(labels) / 20_000, 0.95).to_numpy()[1]
        covered.append(low <= truth.mean() <= high)
        widths.append(high - low)
    assert np.mean(covered) >= 0.92
    assert noise > 0.1 or rare < 0.1 or np.mean(widths) < 0.75 * 3.92 * np.sqrt(rare * (1 - rare) / gold)


def test_a_threshold_marks_the_labels_that_it_keeps():
    result = wsui.fit(planted())
    kept = wsui.threshold_table(result, wsui.estimate(result)).set_index("threshold")["kept"]
    assert result.accept(0.9).to_frame()["accepted"].sum() == kept[0.9] + 100 < 600
