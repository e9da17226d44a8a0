"""The tests for five repeats of two-fold cross-validation. Each takes differences as repeats by folds."""

import math
from dataclasses import dataclass

from scipy import special

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.ttest import MIN_P, TTest


@dataclass(frozen=True)
class FTest:
    """A ratio of two variances, tested against the F distribution."""

    statistic: float
    df: int
    df_denominator: int

    @property
    def p_value(self) -> float:
        return max(float(special.fdtrc(self.df, self.df_denominator, self.statistic)), MIN_P)


def five_by_two_t(differences: FloatArray) -> TTest:
    """Dietterich's t: the first difference over sqrt(mean s_i^2), where s_i^2 is the variance in repeat i.

    >>> import numpy as np
    >>> test = five_by_two_t(np.array([[3.0, 1.0]] * 5))
    >>> round(test.statistic, 4), test.df
    (2.1213, 5)
    """
    return TTest(float(differences[0, 0]), _spread_within(differences), df=len(differences))


def five_by_two_f(differences: FloatArray) -> FTest:
    """Alpaydin's F: the mean squared difference over mean s_i^2. The folds of some repeat must differ.

    >>> import numpy as np
    >>> test = five_by_two_f(np.array([[3.0, 1.0]] * 5))
    >>> round(test.statistic, 9), test.df, test.df_denominator
    (2.5, 10, 5)
    """
    statistic = float(((differences / _spread_within(differences)) ** 2).mean())
    return FTest(statistic, differences.size, len(differences))


def _spread_within(differences: FloatArray) -> float:
    """sqrt(mean s_i^2), also of differences too large to square."""
    size = float(abs(differences).max()) or 1.0
    return size * math.sqrt((differences / size).var(axis=1, ddof=1).mean())
