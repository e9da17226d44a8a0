import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.weightstats import ztest

from bakeoff.stats_core import TTest, corrected_t, critical_value, one_sample_t, paired_t, z_test

WORKED = np.array([0.02, 0.01, 0.03, 0, 0.02, -0.01, 0.04, 0.02, 0.01, 0.02])


def test_critical_values_are_the_tabled_ones():
    assert (critical_value(0.95), critical_value(0.95, 29)) == pytest.approx((1.960, 2.045), abs=5e-4)


def test_a_difference_of_0_1_with_error_0_061_has_95_percent_one_sided_support():
    test = TTest(0.1, 0.061)
    assert (round(test.statistic, 3), round(test.p_greater, 4)) == (1.639, 0.0506)


def test_the_correction_turns_the_worked_example_from_significant_to_not():
    corrected, plain = corrected_t(WORKED, 0.4 / 0.6), one_sample_t(WORKED)
    found = (corrected.statistic, corrected.p_value, *corrected.interval(), plain.statistic, plain.p_value)
    assert found == pytest.approx((1.2780, 0.2332, -0.0123, 0.0443, 3.5386, 0.0063), abs=5e-5)


@given(st.integers(2, 60), st.integers(0, 1000))
def test_the_paired_t_test_agrees_with_scipy(count, seed):
    a, b = np.random.default_rng(seed).normal(size=(2, count))
    test, expected = paired_t(a, b), stats.ttest_rel(a, b)
    assert (test.statistic, test.p_value) == pytest.approx((expected.statistic, expected.pvalue))
    assert test.interval(0.9) == pytest.approx(tuple(expected.confidence_interval(0.9)))
    assert test.p_less == pytest.approx(stats.ttest_rel(a, b, alternative="less").pvalue)
    assert test.p_greater == pytest.approx(stats.ttest_rel(a, b, alternative="greater").pvalue)


def test_the_z_test_agrees_with_statsmodels():
    assert (z_test(WORKED).statistic, z_test(WORKED).p_value) == pytest.approx(ztest(WORKED))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_values_too_small_or_large_to_square_give_the_same_p_value(scale):
    assert one_sample_t(WORKED * scale).p_value == pytest.approx(stats.ttest_1samp(WORKED, 0).pvalue)


def test_no_spread_gives_neither_nan_nor_a_p_value_of_zero():
    assert one_sample_t(np.zeros(5)).p_value == 1
    assert one_sample_t(np.ones(5)).statistic == math.inf
    assert one_sample_t(np.ones(5)).p_value > 0


def test_one_value_is_refused():
    with pytest.raises(ValueError, match="two values or more"):
        one_sample_t(np.ones(1))
