"""What the per-row predictions say of the variance, gathered in one pass and kept as a small summary."""

import itertools
import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.floor import carrying_rows
from bakeoff.tasks.analyze.influence import row_values
from bakeoff.tasks.analyze.table import ScoreGrid
from bakeoff.tasks.evidence import Rows
from bakeoff.tasks.metrics import Metric, RowValues
from bakeoff.tasks.split.units import unit_of_rows


@dataclass(frozen=True, eq=False)
class RowEffects:
    """A summary of h: each row's part in a learner's score, averaged over the splits that tested the row."""

    learners: tuple[str, ...]
    covariance: FloatArray
    """Learners by learners: the covariance of the means of h, with the units as independent draws."""
    split_means: FloatArray
    """Learners by splits: the mean of h over the split's test rows."""
    carrying: FloatArray | None
    """Learners by learners: how many rows carry the variance of a difference in h, or on the diagonal of a
    learner's own. None for a metric on [0, 1], where no row's loss can be an outlier."""
    rows: int
    """How many rows were tested."""

    def carrying_rows(self, a: str, b: str | None = None) -> float:
        if self.carrying is None:
            return math.inf
        return float(self.carrying[self.learners.index(a), self.learners.index(a if b is None else b)])

    def contrast(self, a: str, b: str | None = None) -> tuple[FloatArray, float]:
        """The split means and the variance of the mean, for a's h less b's, or for a's alone."""
        first = self.learners.index(a)
        if b is None:
            return self.split_means[first], float(self.covariance[first, first])
        second, shared = self.learners.index(b), self.covariance
        variance = (
            float(shared[first, first]) + float(shared[second, second]) - 2 * float(shared[first, second])
        )
        return self.split_means[first] - self.split_means[second], max(variance, 0.0)


# Estimates, pairs, the gate and cautions all ask for the same summary, and each pass reads every prediction.
_gathered: WeakKeyDictionary[Rows, dict[tuple[object, ...], RowEffects]] = WeakKeyDictionary()


def row_effects(grid: ScoreGrid, used: NDArray[np.bool_]) -> RowEffects | None:
    """The effects over the ``used`` splits, for all learners that finished them; None without rows."""
    values = row_values(grid.metric)
    if grid.rows is None or values is None:
        return None
    learners = tuple(learner for learner in grid.learners if np.isfinite(grid.of(learner)[used]).all())
    known = _gathered.setdefault(grid.rows, {})
    key = (grid.metric.name, learners, grid.splits[used].tobytes())
    if key not in known:
        # A learner that diverged can overflow a square. Its own figures are then not finite, and go unused.
        with np.errstate(over="ignore", invalid="ignore"):
            known[key] = _gather(grid.rows, grid.metric, values, learners, grid.splits[used].tolist())
    return known[key]


def _gather(
    rows: Rows, metric: Metric, values: RowValues, learners: tuple[str, ...], splits: list[int]
) -> RowEffects:
    target = rows.sample.target
    effects, times_tested = np.zeros((len(learners), len(target))), np.zeros(len(target))
    for split in splits:
        test = rows.tested(split)
        truth = target.take(test)
        times_tested[test] += 1
        for of_learner, learner in zip(effects, learners, strict=True):
            of_learner[test] += values(truth, rows.predicted(learner, split))
    effects /= np.maximum(times_tested, 1)
    split_means = np.array([effects.take(rows.tested(split), axis=1).mean(axis=1) for split in splits]).T
    tested = times_tested > 0
    effects = effects[:, tested]
    effects -= effects.mean(axis=1, keepdims=True)
    covariance = _between_units(effects, unit_of_rows(rows.sample)[tested])
    carrying = None if metric.is_share else _carrying(effects)
    return RowEffects(learners, covariance, split_means, carrying, int(tested.sum()))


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
