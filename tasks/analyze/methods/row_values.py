"""The per-row values that a method tests: computed, or for a user's own metric perhaps stored."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.jackknife import MAX_EXACT_ROWS, jackknife_blocks
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.metrics.scoring import values_by_split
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
    grid: ScoreGrid, learner: str, splits: Sequence[int], blocks: IntArray | None = None
) -> Iterator[FloatArray]:
    """For each of these splits, values whose mean is the score. A jackknife leaves out ``blocks`` of rows."""
    metric, outputs = grid.metric, grid.outputs
    assert outputs is not None
    if metric.score is unknown_score:
        for split in splits:
            stored = outputs.own_values.get((metric.name, learner, split))
            yield np.full(len(outputs.tested(split)), np.nan) if stored is None else stored
        return
    of_row = units_of_values(grid) if blocks is None else blocks
    # A user's metric may be slow, and each look at a run asks for the earlier splits again.
    known = {
        split for split in splits if (metric.name, learner, split) in outputs.own_values
    } - grid.pools.keys()
    new = [split for split in splits if split not in known]
    computed = values_by_split(
        metric, outputs, learner, new, grid.pools, lambda tests: of_row[np.concatenate(tests)]
    )
    for split in splits:
        values = outputs.own_values[metric.name, learner, split] if split in known else next(computed)
        if metric.is_own:
            outputs.own_values[metric.name, learner, split] = values
        yield values


def from_code(
    grid: ScoreGrid,
    what: str,
    split: int,
    learners: Sequence[str],
    compute: Callable[[], Iterable[FloatArray]],
) -> dict[str, FloatArray]:
    """Other figures of each learner that need the metric's code. A run stores those of a user's own metric.

    Where there is neither the code nor a stored figure, it is NaN.
    """
    assert grid.outputs is not None
    stored, figure = grid.outputs.own_values, f"{what} of {grid.metric.name}"
    if grid.metric.score is unknown_score:
        return {name: stored.get((figure, name, split), np.array([np.nan])) for name in learners}
    found = dict(zip(learners, compute(), strict=True))
    if grid.metric.is_own:
        stored.update({(figure, name, split): values for name, values in found.items()})
    return found


def units_of_values(grid: ScoreGrid) -> IntArray:
    """For each row, its unit; or, where it takes a jackknife, its block of units or of neighbours in time."""
    assert grid.outputs is not None
    rows = grid.outputs.rows
    if grid.metric.by_row is not None:
        return rows.units
    tested, blocks = grid.tested_rows(), np.zeros(len(rows), dtype=np.int64)
    count = min(grid.design.splits * jackknife_blocks(grid.design.n_test or 1), MAX_EXACT_ROWS)
    if grid.is_in_time_order:
        order = np.argsort(tested if rows.times is None else rows.times[tested], kind="stable")
        blocks[tested[order]] = np.arange(len(tested)) * count // len(tested)
    else:
        units = rows.take(tested).units
        blocks[tested] = (np.random.default_rng(0).permutation(units.max() + 1) % count)[units]
    return blocks
