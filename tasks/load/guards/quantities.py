"""Tell counts and ratings from class codes. Both are whole numbers, but codes have no order."""

from typing import Any

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.load.guards.signals import encoded, level_means, sampled_rows

MIN_VALUES = 4
"""Three classes often lie in a row by chance, as the irises do."""
MAX_ROWS = 5_000
MIN_TREND = 0.8
MIN_TREND_WITH_ONE_PEAK = 0.5
MIN_Z = 4


def is_quantity(values: FloatArray, features: Any, rows: IntArray) -> bool:
    """Whether whole numbers are counts or ratings. ``rows`` are their positions in ``features``.

    The features decide: they change steadily along a quantity, and in no order from one class to the next.
    Where they show neither, counts and ratings are known by frequencies that fall away from one peak.
    """
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) < MIN_VALUES:
        return False
    chosen = sampled_rows(len(rows), MAX_ROWS)
    trend = _trend_share(encoded(features, rows[chosen]), np.unique(values[chosen], return_inverse=True)[1])
    if _has_one_peak(counts):
        return trend is None or trend >= MIN_TREND_WITH_ONE_PEAK + 0.5 / (len(counts) - 1)
    return trend is not None and trend >= MIN_TREND


def _has_one_peak(counts: IntArray) -> bool:
    """Whether the counts are clearly uneven, and never rise again by more than chance on the way down."""
    roots = 2 * np.sqrt(counts)  # The root of a count has a standard deviation of 1/2.
    peak = int(counts.argmax())
    rise = max((side - np.minimum.accumulate(side)).max() for side in (roots[peak:], roots[peak::-1]))
    return bool(counts.max() >= 3 * counts.min() and np.ptp(roots) >= MIN_Z and rise <= MIN_Z)


def _trend_share(cells: FloatArray, levels: IntArray) -> float | None:
    """The share of the features' differences between levels that follows the order of the levels.

    None if the features differ by no more than chance.
    """
    sizes = np.bincount(levels)
    cells = cells[:, cells.any(axis=0)]
    if not cells.size or len(sizes) < 3:
        return None
    means = level_means(cells, levels)
    within = cells - means[levels]
    noise = within.T @ within / (len(levels) - len(sizes))
    # What chance adds to a sum of squares for each degree of freedom, and its standard deviation.
    chance, spread = np.trace(noise), np.sqrt(2 * (noise**2).sum())
    between = sizes @ (means**2).sum(axis=1) - (len(sizes) - 1) * chance
    steps = (np.cumsum(sizes) - sizes / 2)[levels], levels
    trend = max((((step - step.mean()) @ cells) ** 2).sum() / (len(step) * step.var()) for step in steps)
    trend -= chance
    if between - trend > MIN_Z * spread * np.sqrt(len(sizes) - 2):
        return float(trend / between)
    return 1.0 if trend > 2 * MIN_Z * spread else None
