"""What per-row losses say of the variance of a mean over splits, gathered in one pass over the splits."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.floor import carrying_rows


@dataclass(frozen=True, eq=False)
class RowContrast:
    """A summary of h for one learner, or for the difference between two."""

    split_means: FloatArray
    """The mean of h over each split's test rows."""
    variance: float
    """The variance of the mean of h, with the units as independent draws."""
    carrying_rows: float
    """How many rows carry that variance. Infinite where no loss can be an outlier."""


@dataclass(frozen=True, eq=False)
class RowEffects:
    """A summary of h: each row's loss under each learner, averaged over the splits that tested the row."""

    covariance: FloatArray
    split_means: FloatArray
    carrying: FloatArray | None
    rows: int
    """How many rows were tested."""

    def contrast(self, a: int, b: int | None = None) -> RowContrast:
        """For learner a minus learner b, or for a alone."""
        carrying = math.inf if self.carrying is None else float(self.carrying[a, a if b is None else b])
        if b is None:
            return RowContrast(self.split_means[a], float(self.covariance[a, a]), carrying)
        own_a, own_b, shared = (float(self.covariance[at]) for at in ((a, a), (b, b), (a, b)))
        variance = max(own_a + own_b - 2 * shared, 0.0)
        return RowContrast(self.split_means[a] - self.split_means[b], variance, carrying)


def gather_row_effects(
    tested: Callable[[int], IntArray],
    losses: Callable[[int], Iterable[FloatArray]],
    *,
    splits: int,
    learners: int,
    units: IntArray,
    bounded: bool,
) -> RowEffects:
    """``tested(i)`` gives the test rows of split i, and ``losses(i)`` each learner's losses on them.

    ``units`` numbers each row's independent unit from 0. One split is held in memory at a time.
    """
    effects, times_tested = np.zeros((learners, len(units))), np.zeros(len(units))
    # A learner that diverged can overflow a square. Its own figures are then not finite, and go unused.
    with np.errstate(over="ignore", invalid="ignore"):
        for split in range(splits):
            test = tested(split)
            times_tested[test] += 1
            for of_learner, own in zip(effects, losses(split), strict=True):
                of_learner[test] += own
        effects /= np.maximum(times_tested, 1)
        split_means = np.array([effects.take(tested(i), axis=1).mean(axis=1) for i in range(splits)]).T
        was_tested = times_tested > 0
        effects = effects[:, was_tested]
        effects -= effects.mean(axis=1, keepdims=True)
        covariance = _between_units(effects, units[was_tested])
        return RowEffects(covariance, split_means, None if bounded else _carrying(effects), effects.shape[1])


def _between_units(effects: FloatArray, unit: IntArray) -> FloatArray:
    shares = np.bincount(unit) / len(unit)
    totals = np.array([np.bincount(unit, of_learner) for of_learner in effects], dtype=np.float64)
    # A unit pulls the mean toward itself by its share of the rows, which hides that much of its variance.
    totals /= len(unit) * np.sqrt(np.where(shares < 1, 1 - shares, 1))
    return np.asarray(totals @ totals.T)


def _carrying(effects: FloatArray) -> FloatArray:
    counts = np.diag([carrying_rows(of_learner) for of_learner in effects])
    for a, b in itertools.combinations(range(len(effects)), 2):
        counts[a, b] = counts[b, a] = carrying_rows(effects[a] - effects[b])
    return counts
