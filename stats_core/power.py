"""What a t-test could find, and what it would take to find more."""

from scipy import special

from bakeoff.stats_core.ttest import TTest, critical_value

POWER = 0.8


def detectable_gap(test: TTest, level: float = 0.95, power: float = POWER) -> float:
    """The smallest true mean that the test finds with this power: (t_level + t_power) * SE.

    >>> round(detectable_gap(TTest(mean=0, standard_error=1)), 2)
    2.8
    """
    return (critical_value(level, test.df) + float(special.stdtrit(test.df, power))) * test.standard_error


def growth_needed(test: TTest, gap: float, level: float = 0.95, power: float = POWER) -> float:
    """By what factor the data must grow to find ``gap``, if the variance falls as one over its size.

    >>> round(growth_needed(TTest(mean=0, standard_error=1), gap=1.4))
    4
    """
    return (detectable_gap(test, level, power) / gap) ** 2
