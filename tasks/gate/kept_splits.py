"""Rows that an earlier run had stay on their side of each split, so that the two runs' fits are alike."""

from dataclasses import replace

import numpy as np

from bakeoff.tasks.analyze.grid import ScoreGrid, grids
from bakeoff.tasks.gate.pairing import find_rows
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.plan.dataset_plan import DatasetPlan
from bakeoff.tasks.split.splits import Split, Splits

MAX_CHANGE_OF_SHARE = 0.05


def with_kept_splits(planned: DatasetPlan, earlier: Evidence | None) -> DatasetPlan:
    if earlier is None or earlier.seed != planned.seed:
        return planned
    before = {grid.dataset: grid for grid in grids(earlier) if grid.decides}
    then = next(iter(before.values())) if len(before) == 1 else before.get(planned.dataset.name)
    return (
        planned
        if then is None
        else replace(planned, splits=kept_splits(planned.splits, planned.dataset.rows, then))
    )


def kept_splits(splits: Splits, rows: Rows, then: ScoreGrid) -> Splits:
    """A new row goes with its group or its copies, or else where it was drawn to."""
    old, first = then.outputs, splits[0]
    if (
        old is None
        or not splits.is_shuffled
        or then.design.scheme != splits.scheme
        or (old.rows.groups is None) != (rows.groups is None)
        or old.rows.times is not None
        or splits.resampling.folds not in (None, then.design.folds)
        or (
            abs(len(first.test) / len(rows) - (then.design.test_share or 0)) > MAX_CHANGE_OF_SHARE
            and not then.design.folds
        )
    ):
        return splits
    found = find_rows(old.rows, rows)
    # One old row speaks for each unit.
    old_row = np.full(int(rows.units.max()) + 1, -1)
    old_row[rows.units[found[found >= 0]]] = np.flatnonzero(found >= 0)
    old_row = old_row[rows.units]

    def draw(index: int) -> Split:
        split = splits[index]
        if index >= then.design.splits:
            return split
        is_tested = np.where(
            old_row < 0, np.isin(np.arange(len(rows)), split.test), np.isin(old_row, old.tested(index))
        )
        return replace(split, train=np.flatnonzero(~is_tested), test=np.flatnonzero(is_tested))

    # After many rows have gone, a split could be left too small, or without a class.
    def is_sound(split: Split, drawn: Split) -> bool:
        sides = ((split.train, drawn.train), (split.test, drawn.test))
        classes = rows.target.values if rows.target.classes else np.zeros(len(rows))
        return all(
            2 * len(kept) > len(new) and np.isin(classes[new], classes[kept]).all() for kept, new in sides
        )

    kept = replace(splits, draw=draw)
    return kept if all(map(is_sound, kept, splits)) else splits
