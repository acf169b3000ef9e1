import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wsui.experiments.sweep import answers
from wsui.experiments.sweep.plan import read_budgets
from wsui.experiments.sweep.summary import mean_curves, summary_table

BUDGETS = np.array([9, 19, 39, 79, 159])
ABOUT = {"dataset": "d", "group": 1, "potential": 1.0, "basis": "gold", "known": 100, "scored": 50, "buys": "gold"}


def rows_of(curves, repeat=0, **about):
    return pd.DataFrame(
        {"method": method, "repeat": repeat, "accuracy": value, "certified": 2 * (1 - value)}
        | dict.fromkeys(("budget", "labels", "cost"), budget)
        | {"failure": "no" if np.isnan(value) else "", **ABOUT, **about}
        for method, values in curves.items()
        for budget, value in zip(BUDGETS, values, strict=True)
    )


def test_the_standard_error_is_over_repeats_of_the_mean_over_datasets():
    levels = {("a", 0): 0.6, ("b", 0): 0.8, ("a", 1): 0.9, ("b", 1): 0.9}
    rows = pd.concat(rows_of({"mv": [level] * 5}, repeat, dataset=name) for (name, repeat), level in levels.items())
    assert mean_curves(rows)[["mean", "error"]].to_numpy() == pytest.approx(np.tile([0.8, 0.1], (5, 1)))
    assert set(summary_table(rows)["mv"]) == {"80.0 ± 10.0"}


def test_failures_show_in_the_table():
    nan = float("nan")
    rows = pd.concat([rows_of({"all": [nan, nan, 1, 1, 1]}), rows_of({"all": [nan, 1, 1, 1, 1]}, 1)])
    assert summary_table(rows)["all"].tolist()[:3] == ["failed", "100.0 (1 failed)", "100.0 ± 0.0"]


@pytest.mark.parametrize(
    ("level", "sentence"),
    [
        (0.75, "Auto with 9 labels matches Gold only with 56."),
        (0.95, "Auto with 9 labels beats Gold only with 159, the most that was tried."),
        (0.45, "Gold only is as good as Auto at every budget, so nothing is saved."),
    ],
)
def test_the_saving(level, sentence):
    assert answers.saving(rows_of({"gold-only": [0.5, 0.6, 0.7, 0.8, 0.9], "auto": [level] * 5})).sentence == sentence


def weak_rows():
    """The last two budgets buy the same 30 bags, as there are no more."""
    bags = np.array([4, 9, 19, 30, 30])
    return pd.concat(
        [
            rows_of({"supervised": [0.5, 0.6, 0.7, 0.8, 0.9]}),
            rows_of({"llp:8": [0.2, 0.3, 0.4, 0.85, 0.85]}, buys="bags").assign(labels=bags, cost=2 * bags),
            rows_of({"scl-nl": [0.1] * 5, "ure": [0.2] * 5}, buys="complementary").assign(labels=[*4 * BUDGETS] * 2),
        ]
    )


def test_a_saving_is_found_at_any_budget_and_for_any_method():
    saved = answers.saving(weak_rows(), "llp:8")
    assert saved.baseline_cost == pytest.approx(np.sqrt(80 * 160) - 1)
    assert saved.sentence.endswith("with 30 bags matches Gold only (network) with 112, at 54% of the cost.")
    late = {"gold-only": [0.5, 0.6, 0.7, 0.8, 0.9], "auto": [0.5, 0.6, 0.7, 0.8, 0.9], "mv": [0, 0, 0.8, 0.8, 0.8]}
    assert answers.saving(rows_of(late)).sentence == "Majority vote with 39 labels matches Gold only with 79."


def test_a_method_that_is_cheaper_but_worse_matches_nothing():
    assert answers.saving(weak_rows(), "scl-nl", {"complementary": 0.01}) is None


def test_a_target_that_needs_no_labels_says_so():
    assert str(answers.need(pd.Series([0, 10]), pd.Series([0.95, 0.96]), 0.9)) == "reached with no labels"


@given(st.lists(st.integers(0, 10**6 - 1), min_size=2, max_size=4), st.sampled_from([" ", ", "]))
def test_budgets_with_thousands_separators_are_read_as_typed(budgets, between):
    assert read_budgets(between.join(f"{budget:,}" for budget in budgets)) == budgets


def test_kinds_of_label_are_ranked_at_a_cost_that_all_reach():
    assert answers.findings(weak_rows())[0] == (
        "A cost of 60 buys an accuracy of 85.0% from bags of 8 with Proportion matching, 76.1% from gold labels with "
        "Gold only (network) and 20.0% from complementary labels with Unbiased risk."
    )
    assert answers.at_equal_cost(weak_rows(), {"bags": 2 / 3}).startswith("A cost of 20 buys an accuracy of 85.0%")
    assert answers.at_equal_cost(weak_rows(), {"bags": 0.01}) is None
    assert answers.at_equal_cost(rows_of({"mv": [0.5] * 5})) is None


def test_the_table_has_the_last_bags_at_the_first_budget_that_buys_them():
    assert summary_table(weak_rows())["llp (bags of 8)"].tolist()[2:] == ["40.0 (19 bags)", "85.0 (30 bags)", ""]


def test_a_flat_stretch_of_the_random_curve_is_no_saving():
    level = [0.7, 0.9, 0.9, 0.9, 0.9]
    assert "save nothing" in answers.targeted_saving(rows_of({"auto": level, "auto:targeted": level}))
    later = rows_of({"auto": [0.6, 0.7, 0.8, 0.9, 0.9], "auto:targeted": level})
    assert "19 targeted labels match 79 random" in answers.targeted_saving(later)


def test_labels_needed_follow_a_planted_law_and_mark_the_extrapolation():
    rows = rows_of({"auto": 1 - 0.02 - 0.6 / np.sqrt(BUDGETS)})
    needs = answers.labels_needed(rows, 0.9).loc["auto"]
    assert needs["accuracy"].labels == pytest.approx((0.6 / 0.08) ** 2, rel=0.05)
    assert not needs["accuracy"].extrapolated
    assert str(needs["certificate"]) == "about 400 (extrapolated)"
    assert answers.labels_needed(rows, 0.99).loc["auto", "accuracy"].labels is None


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=5, max_size=5), st.floats(0.01, 1), st.floats(0.01, 1))
def test_a_higher_target_never_needs_fewer_labels(values, one, other):
    low, high = (answers.need(pd.Series(BUDGETS), pd.Series(values), target) for target in sorted((one, other)))
    assert (low.labels or np.inf) <= (high.labels or np.inf)
    assert all(need.extrapolated == (need.labels > BUDGETS[-1]) for need in (low, high) if need.labels)


def test_trust_gives_the_sampling_error_of_the_known_labels():
    assert "100 of your gold labels" in (words := answers.trust(rows_of({"mv": [0.5] * 5})))
    assert "about 10.2 points" in words


def test_a_curve_that_follows_no_power_law_is_not_extrapolated():
    assert str(answers.need(pd.Series([40, 160, 640]), pd.Series([0.1, 0.16, 0.56]), 0.9)) == "more than 640"
