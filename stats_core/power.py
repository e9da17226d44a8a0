"""What a t-test could find, and what it would take to find more."""

from dataclasses import replace

from scipy import special

from bakeoff.stats_core.rounds import could_settle
from bakeoff.stats_core.ttest import TTest, critical_value
from bakeoff.stats_core.two_part import TwoPartTest

POWER = 0.8
WORTHWHILE_GAIN = 1.15
"""More splits help where the detectable gap is this many times what the most splits would give."""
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


def splits_needed(test: TwoPartTest, splits: int, level: float, margin: float = 0.0) -> int | None:
    """The number of splits past which more gain little. None if more are unlikely to help.

    They help if they could narrow the interval by much, or could plausibly give a verdict.

    >>> splits_needed(TwoPartTest(0.0, 1.0, fit_error=0.6, fit_df=4), splits=5, level=0.95)
    30
    """

    def gap_with(count: int) -> float:
        return detectable_gap(test.with_more_splits(count / splits).wider_part(level), level)

    most = SPLITS_TO_SUGGEST[-1]
    if splits >= most:
        return None
    good_enough = WORTHWHILE_GAIN * gap_with(most)
    if gap_with(splits) <= good_enough and not could_settle(test, most / splits, level, margin):
        return None
    return next(count for count in SPLITS_TO_SUGGEST if count > splits and gap_with(count) <= good_enough)
