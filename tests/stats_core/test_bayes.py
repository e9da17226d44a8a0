import pandas as pd
import pytest
from scipy import stats

from bakeoff.stats_core import TTest, bayesian_t, corrected_t
from tests.shared import shared_file


def test_scikit_learns_published_example():
    table = pd.read_csv(shared_file("published/sklearn_example_auc.csv"))
    test = corrected_t((table["rbf"] - table["linear"]).to_numpy(), test_to_train=1 / 9)
    assert (test.statistic, test.p_greater) == pytest.approx((0.750, 0.227), abs=5e-4)
    assert bayesian_t(test, margin=0, higher_is_better=True).a_better == pytest.approx(0.773, abs=5e-4)
    assert bayesian_t(test, margin=0.01, higher_is_better=True).equivalent == pytest.approx(0.432, abs=5e-4)


def test_where_lower_is_better_a_wins_below_the_margin():
    posterior, expected = (
        bayesian_t(TTest(-0.3, 0.2, 9), margin=0.1, higher_is_better=False),
        stats.t(9, -0.3, 0.2),
    )
    assert (posterior.a_better, posterior.b_better) == pytest.approx((expected.cdf(-0.1), expected.sf(0.1)))
    assert posterior.equivalent == pytest.approx(expected.cdf(0.1) - expected.cdf(-0.1))
