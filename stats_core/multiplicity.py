"""Sharing alpha among pairs by a step-down test, with one level for all the intervals."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class StepDown:
    p_adjusted: FloatArray
    family: int
    """How many pairs could still be equal where the test stopped. At level 1 - alpha / family, the intervals
    that exclude 0 are exactly those whose adjusted p-value is below alpha."""


def step_down(p_values: FloatArray, alpha: float, learners: int | None = None) -> StepDown:
    """Shaffer's test (1986) for all pairs of so many ``learners``. With None it is Holm's, for any pairs.

    The i-th smallest p-value is multiplied by the most pairs that can be equal once i - 1 are known to
    differ. Of four learners' six pairs, at most three can be equal once one differs.

    >>> result = step_down(np.array([0.001, 0.012, 0.015, 0.2, 0.3, 0.4]), alpha=0.05, learners=4)
    >>> result.p_adjusted.round(3).tolist(), result.family
    ([0.006, 0.036, 0.045, 0.6, 0.6, 0.6], 3)
    """
    pairs = len(p_values)
    if learners is not None and pairs != math.comb(learners, 2):
        raise ValueError(f"{learners} learners have {math.comb(learners, 2)} pairs, but there are {pairs}.")
    factors = np.arange(pairs, 0, -1) if learners is None else _max_equal_pairs(learners)
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(pairs)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * factors), 1.0)
    rejected = int((adjusted < alpha).sum())
    return StepDown(adjusted, int(factors[rejected]) if rejected < pairs else 1)


def holm(p_values: FloatArray) -> FloatArray:
    """Holm's adjusted p-values: the i-th smallest of m times m - i + 1, and never below an earlier one.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    return step_down(p_values, alpha=0.0).p_adjusted


@functools.cache
def _max_equal_pairs(learners: int) -> IntArray:
    """For 0, 1, 2, ... pairs known to differ, the most pairs that can still be equal."""
    # Bit i of possible[k] says whether k learners can have exactly i equal pairs.
    possible = [1]
    for count in range(1, learners + 1):
        bits = 0
        for equal in range(1, count + 1):
            bits |= possible[count - equal] << math.comb(equal, 2)
        possible.append(bits)
    counts = np.arange(math.comb(learners, 2) + 1)
    feasible = np.array([possible[-1] >> int(count) & 1 for count in counts])
    return np.maximum.accumulate(counts * feasible)[:0:-1].astype(np.int64)
