import numpy as np

from tests.support import planted, shared
from wsui import Dataset, describe_gold, fit
from wsui.certificates.representative import sample_bias


def test_random_gold_passes():
    for data in (planted(sources=30, classes=3, coverage=0.2), planted(items=2000, sources=12)):
        assert not any(sample_bias(data.reveal(budget, seed)) for budget in (25, 100) for seed in range(100))


def test_gold_from_the_top_of_a_sorted_file_certifies_nothing():
    data = planted()
    top = np.argsort(data.truth)[:100]
    bound = fit(describe_gold(data.with_gold(data.truth).keep_gold(top), random=True), "mv").bound
    assert bound.certified == 1
    assert "no random sample" in bound.reason


def test_the_validation_split_of_youtube_is_no_random_sample():
    arrays = np.load(shared("data/votes/wrench_youtube.npz"))
    assert "of the gold items" in sample_bias(
        Dataset.from_arrays(arrays["votes"], np.where(arrays["split"] == 1, arrays["gold"], -1))
    )
