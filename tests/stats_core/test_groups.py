import numpy as np
import pytest
from scipy import stats

from bakeoff.stats_core.groups import per_group


def test_unequal_groups_give_the_row_mean_with_the_jackknifes_standard_error():
    groups = np.repeat(np.arange(5), [1, 2, 4, 8, 30])
    values = np.random.default_rng(0).normal(groups)
    left_out = np.array([values[groups != group].mean() for group in range(5)])
    found = per_group(values, groups)
    assert found.mean() == pytest.approx(values.mean())
    assert stats.sem(found) == pytest.approx(np.sqrt(4 * left_out.var()))
