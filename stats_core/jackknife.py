"""Each row's effect on a metric that has no formula for it, at a bounded number of calls of the metric."""

import math
from collections.abc import Callable

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray

MAX_EXACT_ROWS = 400
MIN_ROWS_FOR_FEW_BLOCKS = 100_000


def jackknife_blocks(rows: int) -> int:
    """The ``max_blocks`` for ``split_layout`` where the values come from ``jackknife_values``.

    >>> jackknife_blocks(300), jackknife_blocks(5_000), jackknife_blocks(1_000_000)
    (300, 64, 32)
    """
    if rows <= MAX_EXACT_ROWS:
        return rows
    return 64 if rows < MIN_ROWS_FOR_FEW_BLOCKS else 32


def jackknife_values(
    score_of: Callable[[IntArray], float], blocks: IntArray, error_sizes: FloatArray | None = None
) -> FloatArray:
    """One value for each test row of a split. Their mean is the score; pass them to ``summarise``.

    ``score_of(kept)`` is the metric on the test rows at those positions, or NaN where it has no value.
    ``blocks`` is ``layout.block[test]``. Leaving out s of the n rows gives each of them the value

        score + (n - s) / s * (score - score without them)

    which is exactly their mean loss if the metric is a mean over rows. A block would hide an outlier among
    its other rows. So the rows with the largest ``error_sizes``, such as |truth - prediction|, are left out
    one at a time, half as many as there are blocks. B blocks take at most 1.5 B + 1 calls.

    >>> losses = np.array([1.0, 3.0, 2.0, 90.0])
    >>> values = jackknife_values(lambda kept: losses[kept].mean(), np.array([0, 0, 1, 1]), losses)
    >>> values.round(9).tolist()
    [2.0, 2.0, 2.0, 90.0]
    """
    rows = len(blocks)
    score, parts = score_of(np.arange(rows)), np.unique(blocks, return_inverse=True)[1]
    count = int(parts.max()) + 1
    if error_sizes is not None:
        largest = np.argsort(-error_sizes, kind="stable")[: count // 2]
        parts[largest] = count + np.arange(len(largest))
    effects = np.zeros(rows)
    for part in np.unique(parts):
        kept = np.flatnonzero(parts != part)
        # A metric can have no value without a part, as auc has none without a class. It then gets no effect.
        if len(kept) and math.isfinite(without := score_of(kept)):
            effects[parts == part] = (score - without) * len(kept) / (rows - len(kept))
    return np.asarray(score + effects - effects.mean())
