"""The per-row values that a method tests: computed, or for a user's own metric perhaps stored."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.metrics.scoring import BlocksOf, values_by_split
from bakeoff.tasks.metrics.stored import unknown_score


def has_row_values(grid: ScoreGrid) -> bool:
    """It takes the predictions and, for a user's own metric, its code or the values that the run stored."""
    if grid.outputs is None:
        return False
    return grid.metric.score is not unknown_score or any(
        k[0] == grid.metric.name for k in grid.outputs.own_values
    )


def is_bounded(grid: ScoreGrid) -> bool:
    """Whether no single row can move the score by much."""
    has_weights = grid.outputs is not None and grid.outputs.rows.target.weights is not None
    return math.isfinite(grid.metric.high - grid.metric.low) and not has_weights


def row_values(
    grid: ScoreGrid, learner: str, splits: Sequence[int], blocks_of: BlocksOf
) -> Iterator[FloatArray]:
    """For each of these splits, values whose mean is the score."""
    metric, outputs = grid.metric, grid.outputs
    assert outputs is not None
    if metric.score is unknown_score:
        for split in splits:
            stored = outputs.own_values.get((metric.name, learner, split))
            yield np.full(len(outputs.tested(split)), np.nan) if stored is None else stored
        return
    computed = values_by_split(metric, outputs, learner, splits, grid.pools, blocks_of)
    for split, values in zip(splits, computed, strict=True):
        if metric.is_own:
            outputs.own_values[metric.name, learner, split] = values
        yield values
