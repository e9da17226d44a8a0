"""Intervals for a share, such as an error rate."""

import math

from scipy import special

from bakeoff.stats_core.arrays import IntArray
from bakeoff.stats_core.ttest import TTest, critical_value


def wald_interval(count: int, total: int, level: float = 0.95) -> tuple[float, float]:
    """The textbook interval, p ± z * sqrt(p (1 - p) / n), cut to [0, 1]. It is too narrow near 0 and 1.

    >>> [round(end, 4) for end in wald_interval(12, 40)]
    [0.158, 0.442]
    """
    share = count / total
    low, high = TTest(share, math.sqrt(share * (1 - share) / total)).interval(level)
    return max(low, 0.0), min(high, 1.0)


def wilson_interval(count: int, total: int, level: float = 0.95) -> tuple[float, float]:
    """Wilson's interval: the true shares q for which |p - q| is at most z * sqrt(q (1 - q) / n).

    >>> [round(end, 4) for end in wilson_interval(12, 40)]
    [0.1807, 0.4543]
    """
    return _wilson(count / total, total, critical_value(level))


def exact_interval(count: int, total: int, level: float = 0.95) -> tuple[float, float]:
    """The Clopper-Pearson interval, which inverts the exact binomial test.

    >>> [round(end, 4) for end in exact_interval(12, 40)]
    [0.1656, 0.4653]
    """
    tail = (1 - level) / 2
    low = special.betaincinv(count, total - count + 1, tail) if count else 0.0
    high = special.betaincinv(count + 1, total - count, 1 - tail) if count < total else 1.0
    return float(low), float(high)


def wilson_shaped_interval(test: TTest, rows: float, level: float = 0.95) -> tuple[float, float]:
    """Wilson's interval around a mean score on [0, 1] whose standard error comes from ``test``.

    It takes the t quantile and an effective size of min(rows, p (1 - p) / SE^2). So it stays inside
    [0, 1], never has zero width, and is never narrower than Wilson's on all the rows.

    >>> [round(end, 4) for end in wilson_shaped_interval(TTest(0.0, 0.0, df=29), rows=40)]
    [0.0, 0.0947]
    """
    share = min(max(test.mean, 0.0), 1.0)
    variance = share * (1 - share)
    squared_error = test.standard_error**2
    size = min(rows, variance / squared_error) if variance and squared_error else rows
    return _wilson(share, size, critical_value(level, test.df))


def balanced_size(class_counts: IntArray) -> float:
    """How many rows a score is worth in which all classes count alike. The rare classes set it.

    >>> import numpy as np
    >>> round(balanced_size(np.array([90, 10])))
    36
    """
    return len(class_counts) ** 2 / float((1 / class_counts).sum())


def _wilson(share: float, size: float, quantile: float) -> tuple[float, float]:
    pull = quantile**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return (max(centre - reach, 0.0) if share > 0 else 0.0), (min(centre + reach, 1.0) if share < 1 else 1.0)
