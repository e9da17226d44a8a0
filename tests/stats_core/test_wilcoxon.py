import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from bakeoff.stats_core.multiplicity import holm
from bakeoff.stats_core.wilcoxon import wilcoxon_test


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=9))
def test_the_p_value_is_the_share_of_all_sign_flips_with_ties_and_zeros(differences):
    signed = np.sign(differences) * stats.rankdata(np.abs(differences))
    flips = np.array(list(itertools.product([-1, 1], repeat=len(signed))))
    test = wilcoxon_test(np.array(differences, float))
    assert test.p_value == pytest.approx(np.mean(np.abs(flips @ signed) >= abs(signed.sum())))
    assert test.r_plus - test.r_minus == signed.sum()
    assert test.r_plus + test.r_minus == len(signed) * (len(signed) + 1) / 2


@pytest.mark.parametrize(("count", "method"), [(50, "exact"), (400, "auto")])
def test_untied_differences_give_scipys_p_value(count, method):
    differences = np.random.default_rng(0).normal(0.2, 1, count)
    test = wilcoxon_test(differences)
    assert test.exact == (method == "exact")
    assert test.p_value == pytest.approx(stats.wilcoxon(differences, method=method).pvalue)


def test_no_p_value_is_zero():
    assert wilcoxon_test(np.arange(1.0, 5000)).p_value > 0


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_equals_statsmodels(p_values):
    assert holm(np.array(p_values)) == pytest.approx(multipletests(p_values, method="holm")[1])
