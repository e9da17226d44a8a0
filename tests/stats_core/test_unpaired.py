import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bakeoff.stats_core import one_sample_t, unpaired_test, wilson_interval


def of_samples(a, b, level=0.95):
    first, second = one_sample_t(a), one_sample_t(b)
    return unpaired_test(first.mean, first.interval(level), second.mean, second.interval(level), level)


def test_large_samples_give_welchs_test_and_small_ones_a_wider_interval():
    random = np.random.default_rng(0)
    a, b = random.normal(0.1, 1, 5000), random.normal(0, 3, 8000)
    welch, ours = stats.ttest_ind(a, b, equal_var=False), of_samples(a, b)
    assert ours.interval == pytest.approx(tuple(welch.confidence_interval()), abs=1e-4)
    assert ours.p_value == pytest.approx(welch.pvalue, rel=0.01)
    low, high = stats.ttest_ind(a[:5], b[:8], equal_var=False).confidence_interval()
    assert 1 < np.ptp(of_samples(a[:5], b[:8]).interval) / (high - low) < 1.2


@given(st.integers(0, 40), st.integers(0, 90), st.sampled_from([0.8, 0.95, 0.999]))
def test_the_p_value_agrees_with_the_interval(a, b, level):
    test = unpaired_test(a / 40, wilson_interval(a, 40, level), b / 90, wilson_interval(b, 90, level), level)
    assert (test.p_value < 1 - level) == (test.interval[0] > 0 or test.interval[1] < 0)


def test_equal_means_with_unequal_spreads_give_few_false_alarms():
    random = np.random.default_rng(0)
    p_values = [of_samples(random.normal(0, 5, 5), random.normal(0, 1, 30)).p_value for _ in range(4000)]
    assert 0.03 < np.mean(np.array(p_values) < 0.05) < 0.06
