import numpy as np
import pytest
from scipy import stats

from bakeoff.stats_core import TTest, carrying_rows, corrected_t, floor_error, loss_interval

ROWS, TESTED = 200, 80


@pytest.mark.parametrize("echo", [0, 0.5, 1])
def test_the_floor_finds_the_variance_of_rows_that_also_count_in_training(echo):
    rng = np.random.default_rng(0)
    means, floors, corrected = [], [], []
    for effects in rng.normal(size=(1000, ROWS)):
        dealt = rng.permuted(np.tile(effects, (30, 1)), axis=1)
        row_means = dealt[:, :TESTED].mean(axis=1)
        differences = row_means + echo * dealt[:, TESTED:].mean(axis=1)
        means.append(differences.mean())
        floors.append(floor_error(differences, row_means, effects.var(ddof=1) / ROWS, 2 / 3, bounded=False))
        corrected.append(corrected_t(differences, 2 / 3).standard_error)
    assert np.mean(floors) == pytest.approx(np.std(means), rel=0.08)
    assert (np.mean(corrected) < np.std(means) / 2) == (echo > 0)


@pytest.mark.parametrize("scale", [1, 1e200])
def test_the_rows_that_carry_a_variance_are_their_number_over_their_kurtosis(scale):
    values = np.random.default_rng(0).standard_t(3, 500)
    expected = 500 / stats.kurtosis(values, fisher=False)
    assert carrying_rows(scale * (values - values.mean())) == pytest.approx(expected)


def test_a_loss_interval_covers_the_mean_of_skewed_losses_better_than_the_plain_one():
    samples = np.random.default_rng(0).chisquare(1, size=(3000, 10))
    tests = [TTest(each.mean(), stats.sem(each), df=9) for each in samples]
    plain = np.mean([low < 1 < high for low, high in map(TTest.interval, tests)])
    stretched = np.mean([low < 1 < high for low, high in map(loss_interval, tests)])
    assert plain < 0.9 < stretched


def test_a_loss_interval_of_a_score_below_its_perfect_value_is_the_mirror_image():
    low, high = loss_interval(TTest(0.3, 0.1))
    assert loss_interval(TTest(0.7, 0.1), perfect=1) == pytest.approx((1 - high, 1 - low))
