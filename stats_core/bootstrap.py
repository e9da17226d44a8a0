"""A seeded, paired bootstrap, for scores that are no mean over rows."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.ttest import TTest

MAX_RESAMPLES, MIN_RESAMPLES = 1000, 100
_ROWS_TO_DRAW = 10_000_000
_ROWS_AT_ONCE = 200_000


def paired_bootstrap(
    statistics: Sequence[Callable[[FloatArray], FloatArray]], units: IntArray, seed: int = 0
) -> FloatArray:
    """Each statistic on the same resamples: an array of statistics by resamples.

    ``units`` numbers each row's unit from 0: the row itself, or its group. A resample draws as many units as
    there are, with replacement. A statistic takes a matrix of resamples by rows, which says how often each
    row was drawn, and gives a value for each resample. There are 1,000 resamples up to 10,000 rows, falling
    to 100 at 100,000 rows: enough for a standard error, whose own error is then 7%.

    >>> losses = np.arange(100.0)
    >>> (means,) = paired_bootstrap([lambda drawn: drawn @ losses / 100], units=np.arange(100))
    >>> round(float(means.std())), round(float(losses.std() / 10))
    (3, 3)
    """
    random = np.random.default_rng(seed)
    rows, count = len(units), int(units.max()) + 1
    resamples = min(MAX_RESAMPLES, max(MIN_RESAMPLES, _ROWS_TO_DRAW // rows))
    at_once = max(1, _ROWS_AT_ONCE // rows)
    values = np.empty((len(statistics), resamples))
    for start in range(0, resamples, at_once):
        size = min(at_once, resamples - start)
        draws = random.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        times_drawn = np.bincount(draws.ravel(), minlength=size * count).reshape(size, count)
        weights = times_drawn.astype(np.float64).take(units, axis=1)
        for place, statistic in enumerate(statistics):
            values[place, start : start + size] = statistic(weights)
    return values


def bootstrap_t(observed: float, resampled: FloatArray, df: float, min_error: float = 0.0) -> TTest | None:
    """A t-test with the bootstrap's standard error, or None where most resamples gave no score.

    >>> round(bootstrap_t(2.0, np.array([1.0, 3.0] * 500), df=99).standard_error, 3)
    1.006
    """
    defined = resampled[np.isfinite(resampled)]
    if len(defined) < len(resampled) / 2:
        return None
    # A bootstrap's variance is too small by df / (df + 1), and is itself estimated from the resamples.
    error = float(defined.std(ddof=1)) * math.sqrt(1 + 1 / df)
    return TTest(observed, max(error, min_error), max(1.0, 1 / (1 / df + 1 / len(defined))))


def effective_df(units: IntArray, classes: IntArray) -> float:
    """Degrees of freedom for the standard error of a score in which every class counts alike.

    A class whose rows fall into units of sizes n has m = sum(n)^2 / sum(n^2) effective units. The classes are
    pooled as in Welch's test, sum(1 / m)^2 / sum(1 / (m^2 (m - 1))), so the rarest one counts most. The
    result is at most the units less one, and at least 1.

    >>> round(effective_df(np.arange(40), np.repeat([0, 1], [36, 4])), 1)
    3.7
    """
    sizes = [np.bincount(units[classes == label]).astype(np.float64) for label in np.unique(classes)]
    effective = np.array([size.sum() ** 2 / (size**2).sum() for size in sizes])
    pooled = (1 / effective).sum() ** 2 / (1 / (effective**2 * np.maximum(effective - 1, 1))).sum()
    all_sizes = np.bincount(units).astype(np.float64)
    return float(max(1, min(pooled, all_sizes.sum() ** 2 / (all_sizes**2).sum() - 1)))
