"""What a t-test could find, and what it would take to find more."""

import math
from dataclasses import replace

from scipy import special

from bakeoff.stats_core.ttest import TTest, critical_value

POWER = 0.8
WORTHWHILE_GAIN = 1.15
"""More splits help where the detectable gap is this many times what endless splits would give."""
SPLITS_TO_SUGGEST = (30, 50, 100, 200, 500, 1000)


def detectable_gap(test: TTest, level: float = 0.95, power: float = POWER) -> float:
    """The smallest true mean that the test finds with this power: (t_level + t_power) * SE.

    >>> round(detectable_gap(TTest(mean=0, standard_error=1)), 2)
    2.8
    """
    return (critical_value(level, test.df) + float(special.stdtrit(test.df, power))) * test.standard_error


def growth_needed(
    test: TTest, gap: float, level: float = 0.95, power: float = POWER, max_df: float = 0
) -> float:
    """By what factor the data must grow to find ``gap``, if the variance falls as one over its size.

    Where more data also brings more degrees of freedom, as more groups do, ``max_df`` is their limit.

    >>> round(growth_needed(TTest(mean=0, standard_error=1), gap=1.4))
    4
    """
    at_most = (detectable_gap(test, level, power) / gap) ** 2
    growth = 1.05
    while test.df < max_df and growth < at_most:
        grown = replace(test, df=min(max_df, (test.df + 1) * growth - 1))
        if growth_needed(grown, gap, level, power) <= growth:
            return growth
        growth *= 1.05
    return at_most


def splits_needed(test: TTest, spread: float, splits: int, level: float, max_df: float) -> int | None:
    """The number of splits past which more gain little, or None if there are that many already.

    More splits shrink only the part spread^2 / splits of the variance.

    >>> splits_needed(TTest(0.0, 1.0, df=4), spread=1.1, splits=5, level=0.95, max_df=math.inf)
    30
    """
    lasting = max(1 - (spread / test.standard_error) ** 2 / splits, 0.0)

    def gap_with(count: float) -> float:
        error = test.standard_error * math.sqrt(lasting + (1 - lasting) * splits / count)
        return detectable_gap(TTest(0, error, min(count - 1, max_df)), level)

    good_enough = WORTHWHILE_GAIN * gap_with(math.inf)
    if gap_with(splits) <= good_enough:
        return None
    return next((n for n in SPLITS_TO_SUGGEST if n > splits and gap_with(n) <= good_enough), None)
