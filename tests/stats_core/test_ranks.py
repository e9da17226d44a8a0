import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bakeoff.stats_core.ranks import critical_difference, friedman, tied_ranks


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=20))
def test_ranks_equal_scipys_in_spite_of_rounding(values):
    noise = np.random.default_rng(0).normal(0, 1e-14, len(values))
    assert tied_ranks(np.array(values) + noise, 1e-10).tolist() == stats.rankdata(values).tolist()


def test_infinite_values_tie():
    assert tied_ranks(np.array([np.inf, 1.0, np.inf]), 1e-9).tolist() == [2.5, 1, 2.5]


@pytest.mark.parametrize("seed", range(5))
def test_friedman_with_ties_equals_scipys(seed):
    scores = np.random.default_rng(seed).integers(4, size=(12, 4))
    test, expected = friedman(stats.rankdata(scores, axis=1)), stats.friedmanchisquare(*scores.T)
    assert (test.chi2, test.p_value) == pytest.approx((expected.statistic, expected.pvalue))
    assert test.f_p_value == pytest.approx(stats.f.sf(test.f, 3, 33))


def test_ranks_that_all_tie_are_no_evidence():
    test = friedman(np.full((5, 3), 2.0))
    assert (test.chi2, test.p_value, test.f, test.f_p_value) == (0, 1, 0, 1)


def test_one_order_on_every_data_set_has_the_exact_chance_of_that():
    test = friedman(np.tile([1.0, 2.0, 3.0], (3, 1)))
    assert test.f == math.inf
    assert test.f_p_value == pytest.approx(1 / 36)


@pytest.mark.parametrize(("learners", "alpha"), [(2, 0.05), (5, 0.1), (10, 0.01), (200, 0.05)])
def test_the_critical_difference_uses_the_studentized_range(learners, alpha):
    q = stats.studentized_range.ppf(1 - alpha, learners, np.inf) / math.sqrt(2)
    expected = q * math.sqrt(learners * (learners + 1) / (6 * 20))
    assert critical_difference(learners, 20, alpha) == pytest.approx(expected)
