import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

import wsui
from tests.support import planted
from wsui.analysis import pairs, sources
from wsui.analysis.flags import dropping_effect, source_flags
from wsui.analysis.voting import decide, tie_order
from wsui.data.dataset import Dataset

small_datasets = st.builds(
    lambda items, gold, **rest: planted(items=items, gold=int(gold * items), accuracy=(0.2, 0.9), **rest),
    items=st.integers(1, 150),
    gold=st.sampled_from([0, 0.3, 1]),
    sources=st.integers(1, 6),
    classes=st.sampled_from([2, 3, 4, 9]),
    coverage=st.sampled_from([0, 0.1, 0.6, 1]),
    seed=st.integers(0, 99),
)
quick = settings(derandomize=True, deadline=None, max_examples=40)


def mean(values):
    return np.mean(values) if len(values) else np.nan


@quick
@given(small_datasets)
def test_the_report_matches_its_definitions(data):
    votes, report = data.votes.dense(), wsui.source_report(data, 0.9)
    for number, (_, row) in enumerate(report.iterrows()):
        own, others = votes[:, number], np.delete(votes, number, axis=1)
        right = (own == data.gold)[(own >= 0) & (data.gold >= 0)]
        interval = binomtest(int(right.sum()), len(right)).proportion_ci(0.9) if len(right) else (np.nan, np.nan)
        expected = [
            (own >= 0).mean(),
            ((own >= 0) & (others >= 0).any(axis=1)).mean(),
            ((own >= 0) & ((others >= 0) & (others != own[:, None])).any(axis=1)).mean(),
            mean(right),
            *interval,
        ]
        np.testing.assert_allclose(row.iloc[:6].to_numpy(float), expected, atol=1e-9)


@quick
@given(small_datasets)
def test_the_pair_tables_match_their_definitions_by_both_routes(data):
    votes, known = data.votes.dense(), data.gold >= 0
    packed, sparse = pairs._count_packed(data.votes), pairs._count_sparse(data.votes)
    assert np.array_equal(packed.both, sparse.both) and np.array_equal(packed.differ, sparse.differ)
    tables = np.stack([wsui.disagreement(data), pairs.overlap(data), pairs.shared_errors(data)], axis=2)
    for i, j in np.ndindex(tables.shape[:2]):
        both = (votes[:, [i, j]] >= 0).all(axis=1)
        first, second = ((votes[:, source] != data.gold)[both & known] for source in (i, j))
        excess = np.nan if i == j else mean(first & second) - mean(first) * mean(second)
        expected = [mean((votes[:, i] != votes[:, j])[both]), both.mean(), excess]
        np.testing.assert_allclose(tables[i, j], expected, atol=1e-12)


@quick
@given(small_datasets)
def test_the_effect_of_dropping_a_source_is_that_of_voting_again(data):
    def right(votes):
        return (decide(votes.counts, tie_order(data)) == data.gold)[data.gold_items]

    everyone = np.arange(len(data.sources))
    for source, (mended, broken) in enumerate(zip(*dropping_effect(data), strict=True)):
        before, after = right(data.votes), right(data.votes.take(sources=everyone != source))
        assert (mended, broken) == ((after & ~before).sum(), (before & ~after).sum())


def test_blocks_do_not_change_the_counts(monkeypatch):
    whole = planted(items=3_000, sources=200, classes=5, coverage=0.4)
    expected, counts = wsui.source_report(whole), pairs._count_sparse(whole.votes)
    monkeypatch.setattr("wsui.data.votes._VOTES_AT_ONCE", 500)
    monkeypatch.setattr(pairs, "WORDS_AT_ONCE", 3_000)
    assert wsui.source_report(whole.take(np.arange(3_000))).equals(expected)
    assert np.array_equal(pairs._count_packed(whole.votes).differ, counts.differ)


def test_precision_and_recall_match_scikit_learn():
    data = planted(classes=4, coverage=0.7)
    votes, gold = data.votes.dense(data.gold_items)[:, 2], data.gold[data.gold_items]
    precision, recall, *_ = precision_recall_fscore_support(gold, votes, labels=range(4))
    report = sources.class_report(data, "source 2")
    np.testing.assert_allclose(report[["precision", "recall"]].T, [precision, recall])
    assert sources.source_confusion(data, "source 2")[:, -1].sum() == (votes < 0).sum()


def test_the_committee_potential_is_the_thesis_formula():
    data = planted(sources=9)
    p = (data.votes.dense() == data.truth[:, None]).mean(axis=0)
    assert sources.committee_potential(data, data.truth) == pytest.approx(((p - 0.5) * np.log(p / (1 - p))).sum())
    assert np.isnan(sources.committee_potential(data.reveal(0)))
    assert np.isfinite(sources.committee_potential(data.reveal(2)))


def test_clustering_puts_copies_side_by_side():
    votes = planted(sources=4).votes.dense()
    order = pairs.cluster_order(Dataset.from_arrays(np.hstack([votes, votes]))) % 4
    assert (order[::2] == order[1::2]).all()


def test_each_kind_of_bad_source_is_flagged_and_good_ones_are_not():
    base = planted(items=2_000, sources=5, gold=400, accuracy=(0.75, 0.85))
    good, rng = base.votes.dense(), np.random.default_rng(1)
    extra = {
        "x copy": good[:, 0],
        "x mirror": 1 - good[:, 1],
        "x part": np.where(rng.random(2_000) < 0.3, good[:, 2], -1),
        "x silent": np.full(2_000, -1),
        "x unseen": np.where(base.gold < 0, rng.integers(0, 2, 2_000), -1),
    }
    data = Dataset.from_arrays(np.column_stack([good, *extra.values()]), base.gold, sources=[*base.sources, *extra])
    assert set(map(tuple, source_flags(data).query("flag != 'harmful'").to_numpy())) == {
        ("x copy", "copy", "source 0"),
        ("x mirror", "mirror", "source 1"),
        ("x mirror", "worse than chance", ""),
        ("x part", "redundant", "source 2"),
        ("x silent", "never votes", ""),
        ("x unseen", "too little gold", ""),
    }
    assert "x mirror" in set(source_flags(data).query("flag == 'harmful'")["source"])
    assert source_flags(base).empty


def test_a_rule_for_a_rare_class_is_not_worse_than_chance():
    gold = (np.arange(1_000) < 50).astype(int)
    rule = np.where((np.arange(1_000) < 150), 1, -1)
    assert "worse than chance" not in set(source_flags(Dataset.from_arrays(rule[:, None], gold))["flag"])


def test_a_dataset_without_sources_has_empty_tables():
    data = Dataset.from_arrays(None, [0, 1, -1])
    assert wsui.source_report(data).empty and wsui.disagreement(data).empty and source_flags(data).empty


def test_a_source_added_after_the_gold_is_flattered():
    data = planted(sources=3)
    late = wsui.add_sources(
        data, Dataset.from_arrays(data.gold.clip(0)[:, None], sources=["late"], classes=data.classes)
    )
    assert wsui.source_report(late)["flattered"].tolist() == [False, False, False, True]
    assert source_flags(late).query("flag == 'flattered'")["source"].tolist() == ["late"]
    assert sources.committee_potential(late) == pytest.approx(sources.committee_potential(data))
