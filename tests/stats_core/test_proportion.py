import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from bakeoff.stats_core import TTest, exact_interval, wald_interval, wilson_interval, wilson_shaped_interval


@pytest.mark.parametrize(
    ("interval", "errors", "expected"),
    [
        (wald_interval, 12, (0.1580, 0.4420)),
        (wilson_interval, 12, (0.1807, 0.4543)),
        (exact_interval, 12, (0.1656, 0.4653)),
        (wald_interval, 0, (0, 0)),
        (wilson_interval, 0, (0, 0.0876)),
        (exact_interval, 0, (0, 0.0881)),
    ],
)
def test_the_worked_examples_on_40_rows(interval, errors, expected):
    assert interval(errors, 40) == pytest.approx(expected, abs=5e-5)


@given(st.integers(1, 500), st.floats(0, 1), st.sampled_from([0.8, 0.95, 0.999]))
def test_the_intervals_agree_with_statsmodels(total, share, level):
    count = round(share * total)
    for interval, method in (
        (wald_interval, "normal"),
        (wilson_interval, "wilson"),
        (exact_interval, "beta"),
    ):
        expected = proportion_confint(count, total, 1 - level, method)
        assert interval(count, total, level) == pytest.approx(expected, abs=1e-9)


@given(st.integers(0, 200), st.floats(0, 1))
def test_a_wilson_shaped_interval_holds_wilsons_on_all_the_rows_and_stays_in_range(count, error):
    low, high = wilson_shaped_interval(TTest(count / 200, error, df=29), rows=200)
    inner_low, inner_high = proportion_confint(count, 200, method="wilson")
    assert 0 <= low <= inner_low + 1e-12
    assert inner_high - 1e-12 <= high <= 1
