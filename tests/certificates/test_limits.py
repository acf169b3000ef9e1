from itertools import combinations
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, hypergeom

from wsui.analysis.intervals import exact_interval
from wsui.certificates.limits import most_errors, most_errors_anytime

samples = st.tuples(st.integers(0, 40), st.integers(0, 80), st.integers(0, 400), st.floats(1e-6, 0.4))


@settings(derandomize=True, deadline=None)
@given(samples)
def test_the_fixed_limit_inverts_the_hypergeometric_test(sample):
    errors, right, rest, alpha = sample
    drawn = errors + right
    plausible = hypergeom.cdf(errors, drawn + rest, errors + np.arange(rest + 1), drawn) > alpha * (1 + 1e-9)
    expected = np.flatnonzero(plausible).max() if drawn else rest
    assert most_errors(errors, drawn, rest, log(alpha)) == expected


@settings(derandomize=True, deadline=None)
@given(samples)
def test_the_anytime_limit_is_the_largest_total_that_the_literal_mixture_allows(sample):
    errors, right, rest, alpha = sample
    drawn, totals = errors + right + 1, errors + np.arange(rest + 1)
    likelihood = hypergeom.pmf(errors, drawn + rest, totals, drawn)
    plausible = np.cumsum(likelihood) / (totals + 1) * alpha < likelihood
    assert most_errors_anytime(errors, drawn, rest, log(alpha)) == np.flatnonzero(plausible).max()


@pytest.mark.parametrize("limit", [most_errors, most_errors_anytime])
@settings(derandomize=True, deadline=None)
@given(samples)
def test_counting_a_draw_as_wrong_never_lowers_a_limit(limit, sample):
    errors, right, rest, alpha = sample
    drawn = errors + right + 1
    assert limit(errors, drawn, rest, log(alpha)) <= limit(errors + 1, drawn, rest, log(alpha)) <= rest


@pytest.mark.parametrize("wrong", [1, 2, 3, 5, 8])
def test_the_anytime_limit_holds_over_every_order_of_a_small_population(wrong):
    size, alpha, broken = 16, 0.2, []
    for places in combinations(range(size), wrong):
        seen = np.cumsum(np.isin(np.arange(size), places)).tolist()
        broken.append(any(e + most_errors_anytime(e, m, size - m, log(alpha)) < wrong for m, e in enumerate(seen, 1)))
    assert np.mean(broken) <= alpha


def test_watching_breaks_the_fixed_limit_and_not_the_anytime_one():
    rng, broken = np.random.default_rng(0), []
    for _ in range(400):
        seen = np.cumsum(rng.permutation(np.arange(2000) < 400)[:300])[4::5].tolist()
        looks = list(zip(seen, range(5, 301, 5), strict=True))
        limits = (most_errors, most_errors_anytime)
        broken.append([any(e + limit(e, m, 2000 - m, log(0.05)) < 400 for e, m in looks) for limit in limits])
    fixed, anytime = np.mean(broken, axis=0)
    assert anytime <= 0.05 < fixed


@pytest.mark.parametrize(("hits", "trials"), [(0, 7), (3, 7), (7, 7), (90, 100)])
def test_the_exact_interval_is_clopper_pearsons(hits, trials):
    assert exact_interval(hits, trials, 0.9) == pytest.approx(binomtest(hits, trials).proportion_ci(0.9))
