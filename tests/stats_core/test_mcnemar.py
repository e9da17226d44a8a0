import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from bakeoff.stats_core.mcnemar import McNemarTest


@given(st.integers(0, 40), st.integers(0, 40), st.integers(0, 500), st.sampled_from([0.2, 0.05, 0.001]))
def test_the_interval_excludes_zero_just_when_statsmodels_exact_test_rejects(wins, losses, agreed, alpha):
    rows = max(1, wins + losses + agreed)
    test = McNemarTest(wins, losses, rows)
    low, high = test.interval(1 - alpha)
    expected = mcnemar([[agreed, wins], [losses, 0]], exact=True).pvalue
    assert test.p_value == pytest.approx(expected)
    assert (low > 0 or high < 0) == (expected < alpha)
    assert -1 <= low <= (wins - losses) / rows <= high <= 1


@pytest.mark.parametrize(("wins", "losses", "rows"), [(9, 1, 100), (3, 8, 40), (1, 900, 5000)])
def test_the_lower_end_is_the_quantile_of_the_melded_betas(wins, losses, rows):
    random, split = np.random.default_rng(0), wins + losses
    lead = 2 * random.beta(wins, losses + 1, 400_000) - 1
    shares = [random.beta(split + extra, rows - split + 1 - extra, 400_000) for extra in (0, 1)]
    expected = min(np.quantile(share * lead, 0.025) for share in shares)
    assert McNemarTest(wins, losses, rows).interval()[0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("win", "loss"), [(0.02, 0.0), (0.1, 0.1), (0.3, 0.05), (0.6, 0.39)])
def test_the_interval_covers_the_true_difference(win, loss):
    rows, covered = 15, 0.0
    for wins in range(rows + 1):
        for losses in range(rows + 1 - wins):
            low, high = McNemarTest(wins, losses, rows).interval()
            chance = stats.multinomial.pmf(
                [wins, losses, rows - wins - losses], rows, [win, loss, 1 - win - loss]
            )
            covered += chance * (low <= win - loss <= high)
    assert covered >= 0.95
