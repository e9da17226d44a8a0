import pytest
from scipy import stats

from bakeoff.stats_core import TTest, detectable_gap, growth_needed


def power(gap, error, df, level):
    critical, statistic = stats.t.ppf((1 + level) / 2, df), stats.nct(df, gap / error)
    return statistic.sf(critical)


@pytest.mark.parametrize(("df", "level"), [(9, 0.95), (29, 0.95), (29, 0.995)])
def test_the_detectable_gap_has_80_percent_power_under_the_noncentral_t(df, level):
    assert power(detectable_gap(TTest(0, 0.02, df), level), 0.02, df, level) == pytest.approx(0.8, abs=0.01)


def test_the_growth_needed_brings_the_power_to_80_percent():
    growth = growth_needed(TTest(0, 0.02, 29), gap=0.01)
    assert power(0.01, 0.02 / growth**0.5, 29, 0.95) == pytest.approx(0.8, abs=0.01)
