import numpy as np
import pytest
from scipy import signal, stats

from bakeoff.stats_core.serial import long_run_error, time_test


def series(rng, memory, *shape):
    return signal.lfilter([1], [1, -memory], rng.normal(size=shape))


def test_the_long_run_variance_is_that_of_an_autoregression():
    errors = [long_run_error(values)[0] for values in series(np.random.default_rng(0), 0.6, 50, 5000)]
    assert np.mean(np.square(errors)) == pytest.approx(5000 / (1 - 0.6) ** 2, rel=0.06)


def test_autocorrelation_names_few_false_winners_and_a_real_gap_is_found():
    gaps, times = series(np.random.default_rng(1), 0.9, 300, 400), np.arange(400)
    false, found = (
        np.mean([time_test(gap + shift, times // 40, times).p_value < 0.05 for gap in gaps])
        for shift in (0, 2)
    )
    assert false <= 0.05 < 0.5 < (stats.ttest_1samp(gaps, 0, axis=1).pvalue < 0.05).mean()
    assert found > 0.75


def test_copies_of_a_row_at_one_time_add_no_evidence_in_any_order():
    rng, times = np.random.default_rng(2), np.arange(200)
    gaps, copies = rng.normal(size=200), rng.permutation(np.repeat(times, 5))
    once = time_test(gaps, times // 20, times)
    assert time_test(gaps[copies], copies // 20, copies).interval() == pytest.approx(once.interval())
