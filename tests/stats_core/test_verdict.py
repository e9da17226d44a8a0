import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.stats_core import TTest, decide, default_margin, interval_verdict


@pytest.mark.parametrize(
    ("interval", "expected"),
    [
        ((-0.05, -0.02), ("a_better", False)),
        ((0.002, 0.03), ("b_better", False)),
        ((-0.008, -0.002), ("a_better", True)),
        ((-0.008, 0.008), ("equivalent", False)),
        ((-0.008, 0.02), ("inconclusive", False)),
    ],
)
def test_the_interval_and_the_margin_give_the_verdict_on_an_error(interval, expected):
    assert interval_verdict(interval, margin=0.01, higher_is_better=False) == expected


@given(st.floats(-8, 8), st.integers(1, 99), st.integers(1, 45), st.floats(0.001, 0.3))
def test_there_is_a_winner_exactly_where_the_adjusted_p_value_is_below_alpha(statistic, df, family, alpha):
    decision = decide(TTest(statistic, 1, df), alpha=alpha, family=family, margin=3, higher_is_better=True)
    low, high = decision.interval
    assert decision.verdict.endswith("better") == (decision.p_adjusted < alpha) == (not low <= 0 <= high)


@pytest.mark.parametrize(
    ("best", "is_share", "higher", "margin"),
    [
        (0.8, True, True, 0.01),
        (0.98, True, True, 0.002),
        (0.02, True, False, 0.002),
        (-250, False, True, 2.5),
    ],
)
def test_the_default_margin_shrinks_near_a_perfect_score(best, is_share, higher, margin):
    assert default_margin(best, is_share=is_share, higher_is_better=higher) == pytest.approx(margin)
