import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from bakeoff.stats_core.two_part import TwoPartTest, allow_for_tails

SIZES = st.floats(0.5, 3)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.floats(0.1, 8), st.sampled_from([-1, 1]), SIZES, SIZES, SIZES, st.integers(2, 30))
def test_the_interval_at_the_p_values_level_ends_at_zero(size, sign, fit_error, down, up, fit_df):
    test = TwoPartTest(sign * size, 1.0, 20, fit_error, fit_df, stretch_down=down, stretch_up=up)
    assert test.interval(1 - test.p_value)[sign < 0] == pytest.approx(0, abs=1e-4)


def test_with_no_fit_noise_it_is_students_test():
    values = np.random.default_rng(0).normal(0.3, size=20)
    test, oracle = TwoPartTest(values.mean(), stats.sem(values), 19), stats.ttest_1samp(values, 0)
    assert (test.p_value, *test.interval()) == pytest.approx((oracle.pvalue, *oracle.confidence_interval()))


def test_tails_follow_the_skewness_and_kurtosis():
    values = np.random.default_rng(1).lognormal(size=500)
    bounded, unbounded = (
        allow_for_tails(TwoPartTest(1, 1), values - values.mean(), b) for b in (True, False)
    )
    assert bounded.df == pytest.approx(1 + 500 / stats.kurtosis(values, fisher=False))
    assert bounded.stretch_up == pytest.approx(1 + stats.skew(values) / 500**0.5)
    assert unbounded.stretch_up > bounded.stretch_up
    assert unbounded.p_value == bounded.p_value
