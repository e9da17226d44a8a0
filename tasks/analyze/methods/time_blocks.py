"""Blocks in time, each tested after training on earlier rows."""

import functools
from collections.abc import Sequence

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.jackknife import MAX_EXACT_ROWS, jackknife_blocks
from bakeoff.stats_core.serial import time_test
from bakeoff.stats_core.ttest import TTest
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.row_values import has_row_values, is_bounded, row_values
from bakeoff.tasks.analyze.methods.splits import SplitMethod
from bakeoff.tasks.model.report import Comparison

MAX_KEPT_VALUES = 20_000_000
MIN_PERIODS = 30

_FEW_PERIODS = (
    f"Fewer than {MIN_PERIODS} periods were tested. If they follow one another and errors persist from one "
    "to the next, a winner may be false. Test more periods, or periods that lie further apart."
)


class TimeBlocks(SplitMethod):
    """The test of Diebold and Mariano on the rows, or else a t-test on the blocks with twice the variance."""

    def __init__(self, grid: ScoreGrid) -> None:
        super().__init__(grid)
        tested = (grid.design.n_test or 1) * grid.design.splits
        self._values = functools.lru_cache(MAX_KEPT_VALUES // tested)(self._row_values)

    def overlap(self, splits: int) -> float:
        return 1 / max(splits, 1)

    def deciding_test(self, corrected: TTest, a: str, b: str | None) -> tuple[str, TTest]:
        grid, outputs = self.grid, self.grid.outputs
        # A group that comes back in later blocks ties rows that are far apart in time.
        if b is None or outputs is None or not has_row_values(grid) or grid.design.groups:
            return super().deciding_test(corrected, a, b)
        splits = tuple(grid.splits[grid.finished(a, b)].tolist())
        tested = [outputs.tested(split) for split in splits]
        gaps = self._values(a, splits) - self._values(b, splits)
        if not np.isfinite(gaps).all():
            return super().deciding_test(corrected, a, b)
        positions = np.concatenate(tested)
        test = time_test(
            gaps,
            np.repeat(np.arange(len(splits)), [len(block) for block in tested]),
            positions if outputs.rows.times is None else outputs.rows.times[positions],
            bounded=is_bounded(grid),
            step=self.change_by_one_row(len(gaps)),
        )
        return ("serial", test) if test.standard_error else super().deciding_test(corrected, a, b)

    def cautions(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        outputs, design = self.grid.outputs, self.grid.design
        periods = design.n_test
        if outputs is not None and outputs.rows.times is not None:
            periods = len(np.unique(outputs.rows.times[outputs.tested(int(self.grid.splits[0]))]))
        is_short = bool(comparisons) and periods is not None and periods * design.splits < MIN_PERIODS
        return [*super().cautions(comparisons, alpha), _FEW_PERIODS if is_short else None]

    def _row_values(self, learner: str, splits: tuple[int, ...]) -> FloatArray:
        return np.concatenate(list(row_values(self.grid, learner, splits, self._neighbours)))

    def _neighbours(self, tests: Sequence[IntArray]) -> IntArray:
        """A jackknife leaves out neighbours in time together."""
        assert self.grid.outputs is not None
        tested, times = np.concatenate(tests), self.grid.outputs.rows.times
        rank = np.argsort(np.argsort(tested if times is None else times[tested], kind="stable"))
        return rank * min(len(tests) * jackknife_blocks(len(tests[0])), MAX_EXACT_ROWS) // len(tested)
