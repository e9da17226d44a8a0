import numpy as np
import pytest
from scipy import stats

from bakeoff.stats_core import five_by_two_f, five_by_two_t

# By hand: each repeat's variance is half its squared gap, so they are 2, 0, 8, 2 and 0.5, and sum to 12.5.
DIFFERENCES = np.array([[3.0, 1], [2, 2], [4, 0], [1, 3], [2, 1]])


def test_dietterichs_t_is_the_first_difference_over_the_pooled_spread():
    test, expected = five_by_two_t(DIFFERENCES), 3 / (12.5 / 5) ** 0.5
    assert (test.statistic, test.p_value) == pytest.approx((expected, 2 * stats.t.sf(expected, 5)))


def test_alpaydins_f_is_the_sum_of_squares_over_twice_the_summed_variances():
    test, expected = five_by_two_f(DIFFERENCES), 49 / (2 * 12.5)
    assert (test.statistic, test.p_value) == pytest.approx((expected, stats.f.sf(expected, 10, 5)))
