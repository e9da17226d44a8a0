import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bakeoff.stats_core import SignTest, paired_differences, sign_test, smallest_sign_p


@pytest.mark.parametrize(
    ("wins", "losses", "rho", "p_value"),
    [
        (24, 6, 0, 0.001431),
        (24, 6, 0.1, 0.062496),
        (24, 6, 0.4, 0.363699),
        (30, 0, 0.4, 0.029183),
        (30, 0, 0.5, 0.064516),
    ],
)
def test_the_worked_examples(wins, losses, rho, p_value):
    assert SignTest(wins, losses, rho=rho).p_value == pytest.approx(p_value, abs=5e-7)


@given(st.integers(0, 300), st.integers(1, 300))
def test_with_no_overlap_it_is_the_exact_binomial_test(wins, losses):
    test = SignTest(wins, losses)
    for found, side in ((test.p_value, "two-sided"), (test.p_less, "less"), (test.p_greater, "greater")):
        assert found == pytest.approx(stats.binomtest(wins, wins + losses, alternative=side).pvalue)


def test_with_overlap_it_matches_simulated_equicorrelated_splits():
    rng = np.random.default_rng(0)
    differences = 0.25**0.5 * rng.normal(size=(100_000, 1)) + 0.75**0.5 * rng.normal(size=(100_000, 12))
    share = ((differences > 0).sum(axis=1) >= 10).mean()
    assert SignTest(10, 2, rho=0.25).p_greater == pytest.approx(share, abs=0.004)


@pytest.mark.parametrize("trials", [3, 100, 5000])
def test_at_half_overlap_every_count_of_wins_is_equally_likely(trials):
    assert SignTest(trials // 3, trials - trials // 3, rho=0.5).p_less == pytest.approx(
        (trials // 3 + 1) / (trials + 1)
    )


def test_ties_are_dropped_and_never_counted_as_losses():
    assert sign_test(np.repeat([1.0, 0, -1], [15, 40, 15])).p_value == 1
    assert sign_test(np.repeat([1.0, 0], [6, 40])).p_value == pytest.approx(2 / 64)
    assert sign_test(np.zeros(10), rho=0.4).p_value == 1


def test_five_trials_cannot_reach_5_percent_and_six_can():
    assert (smallest_sign_p(5), smallest_sign_p(6)) == pytest.approx((0.0625, 0.03125))


def test_no_exact_p_value_is_zero():
    assert smallest_sign_p(5000) > 0


@pytest.mark.parametrize("scale", [1e-15, 1, 1e15])
def test_rounding_is_a_tie_and_a_small_gap_is_not_at_any_scale(scale):
    a, b = scale * np.array([0.1 + 0.2, 1 + 1e-7]), scale * np.array([0.3, 1])
    assert np.sign(paired_differences(a, b)).tolist() == [0, 1]
