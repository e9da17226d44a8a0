"""One method for each kind of evidence."""

from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.held_out import HeldOut
from bakeoff.tasks.analyze.methods.method import Method
from bakeoff.tasks.analyze.methods.overlapping import OverlappingSplits
from bakeoff.tasks.analyze.methods.splits import IndependentSplits
from bakeoff.tasks.analyze.methods.time_blocks import TimeBlocks


def method_for(grid: ScoreGrid) -> Method:
    if grid.has_one_test_set:
        return HeldOut(grid)
    if grid.is_in_time_order:
        return TimeBlocks(grid)
    return OverlappingSplits(grid) if grid.splits_share_rows else IndependentSplits(grid)
