"""One method for each kind of evidence."""

from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.held_out import HeldOut
from bakeoff.tasks.analyze.methods.method import Method
from bakeoff.tasks.analyze.methods.overlapping import OverlappingSplits
from bakeoff.tasks.analyze.methods.row_values import has_row_values
from bakeoff.tasks.analyze.methods.seeds import Seeds
from bakeoff.tasks.analyze.methods.splits import IndependentSplits
from bakeoff.tasks.analyze.methods.time_blocks import HeldOutInTime, TimeBlocks


def method_for(grid: ScoreGrid) -> Method:
    if grid.seeds:
        return Seeds(grid, method_for)
    if grid.has_one_test_set:
        return HeldOutInTime(grid) if grid.is_in_time_order and has_row_values(grid) else HeldOut(grid)
    if grid.is_in_time_order:
        return TimeBlocks(grid)
    return OverlappingSplits(grid) if grid.splits_share_rows else IndependentSplits(grid)
