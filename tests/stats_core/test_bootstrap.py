import numpy as np
import pytest
from scipy import stats

from bakeoff.stats_core.bootstrap import effective_df, paired_bootstrap

VALUES = np.random.default_rng(0).exponential(size=400)


def mean_of(values):
    return lambda drawn: drawn @ values / drawn.sum(axis=1)


def test_the_spread_of_a_mean_is_its_standard_error():
    (means,) = paired_bootstrap([mean_of(VALUES)], np.arange(400))
    assert means.std() == pytest.approx(stats.sem(VALUES), rel=0.07)


def test_copies_within_a_group_add_no_certainty():
    (means,) = paired_bootstrap([mean_of(np.repeat(VALUES, 5))], np.repeat(np.arange(400), 5))
    assert means.std() == pytest.approx(stats.sem(VALUES), rel=0.07)


def test_statistics_share_their_resamples_and_the_seed_fixes_them():
    first, shifted = paired_bootstrap([mean_of(VALUES), mean_of(VALUES + 1)], np.arange(400), seed=3)
    assert shifted - first == pytest.approx(np.ones(1000))
    assert (paired_bootstrap([mean_of(VALUES)], np.arange(400), seed=3) == first).all()
    assert (paired_bootstrap([mean_of(VALUES)], np.arange(400), seed=4) != first).any()


def test_degrees_of_freedom_are_welchs_and_never_above_the_groups():
    unit_spread = [np.arange(n) / np.arange(n).std(ddof=1) for n in (90, 10)]
    classes = np.repeat([0, 1], [90, 10])
    assert effective_df(np.arange(100), classes) == pytest.approx(
        stats.ttest_ind(*unit_spread, equal_var=False).df
    )
    assert effective_df(np.arange(100) % 5, classes) == 4
