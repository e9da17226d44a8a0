"""Ranks of several learners across data sets (Demšar 2006)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.ttest import MIN_P


@dataclass(frozen=True)
class FriedmanTest:
    chi2: float
    """With the correction for ties. ``p_value`` is its."""
    chi2_uncorrected: float
    df: int
    p_value: float
    f: float
    """Iman and Davenport's statistic. Infinite where all data sets give one order with no ties."""
    df_denominator: int
    f_p_value: float


def tied_ranks(values: FloatArray, tolerance: float = 0.0) -> FloatArray:
    """Ranks from 1 for the smallest. Neighbours within ``tolerance`` tie, and share their mean rank.

    >>> tied_ranks(np.array([0.03, 0.93 - 0.86, 0.46 - 0.39, 0.69 - 0.62]), 1e-9).tolist()
    [1.0, 3.0, 3.0, 3.0]
    """
    order = np.argsort(values)
    ascending = values[order]
    starts_a_tie = np.r_[True, ascending[1:] > ascending[:-1] + tolerance]
    tie = np.cumsum(starts_a_tie) - 1
    sizes = np.bincount(tie)
    ranks = np.empty(len(values))
    ranks[order] = (np.cumsum(sizes) - (sizes - 1) / 2)[tie]
    return ranks


def friedman(ranks: FloatArray) -> FriedmanTest:
    """Friedman's test that k learners rank alike on N data sets, given an N x k table of ranks.

    With mean ranks R, chi2 = 12 N / (k (k + 1)) * sum((R - (k + 1) / 2)^2) on k - 1 degrees of freedom. The
    correction for ties divides it by the ranks' variance over what that would be with no ties. Iman and
    Davenport's F = (N - 1) chi2 / (N (k - 1) - chi2) takes the uncorrected chi2, as in Demšar (2006).

    >>> test = friedman(np.array([[1, 2, 3], [1, 3, 2], [1, 2, 3], [1.5, 1.5, 3]]))
    >>> round(test.chi2_uncorrected, 3), round(test.chi2, 3), round(test.p_value, 3)
    (5.375, 5.733, 0.057)
    """
    datasets, learners = ranks.shape
    if datasets < 2 or learners < 2:
        raise ValueError("Friedman's test needs two or more data sets, and two or more learners.")
    centred = ranks - (learners + 1) / 2
    df, df_denominator = learners - 1, (learners - 1) * (datasets - 1)
    uncorrected = float(12 * datasets / (learners * (learners + 1)) * (centred.mean(axis=0) ** 2).sum())
    untied_share = float((centred**2).mean() * 12 / (learners**2 - 1))
    chi2 = uncorrected / untied_share if untied_share else 0.0
    if math.isclose(uncorrected, datasets * df, rel_tol=1e-12):
        # F's own tail would be 0. This is the chance that every data set gives the first one's order.
        f, f_p_value = math.inf, math.exp(-(datasets - 1) * math.lgamma(learners + 1))
    else:
        f = (datasets - 1) * uncorrected / (datasets * df - uncorrected)
        f_p_value = float(special.fdtrc(df, df_denominator, f))
    p_value = float(special.chdtrc(df, chi2))
    return FriedmanTest(chi2, uncorrected, df, max(p_value, MIN_P), f, df_denominator, max(f_p_value, MIN_P))


def critical_difference(learners: int, datasets: int, alpha: float = 0.05) -> float:
    """Nemenyi's critical difference of mean ranks: q * sqrt(k (k + 1) / (12 N)) (Demšar 2006).

    q is the upper ``alpha`` point of the range of k standard normal values.

    >>> round(critical_difference(learners=4, datasets=14), 2)
    1.25
    """
    return _normal_range_quantile(learners, 1 - alpha) * math.sqrt(
        learners * (learners + 1) / (12 * datasets)
    )


def _normal_range_quantile(count: int, level: float) -> float:
    # scipy.stats.studentized_range has this, but takes longer to import than a whole analysis takes to run.
    largest, step = np.linspace(-9, 9, 361, retstep=True)
    weights = count * step * np.exp(-(largest**2) / 2) / math.sqrt(2 * math.pi)
    low, high = 0.0, 20.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        within = weights @ (special.ndtr(largest) - special.ndtr(largest - middle)) ** (count - 1)
        low, high = (middle, high) if within < level else (low, middle)
    return high
