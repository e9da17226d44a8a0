"""The difference between two estimates that cannot be paired, from the interval of each."""

import math
from dataclasses import dataclass

from bakeoff.stats_core.ttest import TTest, critical_value


@dataclass(frozen=True)
class UnpairedTest:
    """An estimate of a minus b. ``p_value`` is two-sided."""

    difference: float
    interval: tuple[float, float]
    p_value: float


def unpaired_test(
    a: float, a_interval: tuple[float, float], b: float, b_interval: tuple[float, float], level: float = 0.95
) -> UnpairedTest:
    """a minus b by the method of variance estimates recovery (MOVER), from two intervals at ``level``.

    The interval runs from a - b - sqrt((a - a_low)^2 + (b_high - b)^2) to
    a - b + sqrt((a_high - a)^2 + (b - b_low)^2). With Wilson intervals it is Newcombe's interval, and with
    t intervals it is a little wider than Welch's. It is made for independent estimates, and is wider than
    needed where shared rows correlate them positively.

    The p-value is that of the z-test whose interval has the same end on the side of 0. So it is below
    ``1 - level`` exactly when the interval excludes 0, and is an approximation at other levels.

    >>> test = unpaired_test(10.0, (7.0, 13.0), 4.0, (0.0, 8.0))
    >>> test.interval, round(test.p_value, 3)
    ((1.0, 11.0), 0.019)
    """
    difference = a - b
    below = math.hypot(a - a_interval[0], b_interval[1] - b)
    above = math.hypot(a_interval[1] - a, b - b_interval[0])
    standard_error = (below if difference > 0 else above) / critical_value(level)
    interval = difference - below, difference + above
    return UnpairedTest(difference, interval, TTest(difference, standard_error).p_value)
