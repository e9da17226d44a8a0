"""Rows in time order: blocks that are each tested after training on earlier rows, or one test set."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.serial import drift_test, time_test
from bakeoff.stats_core.ttest import TTest
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.held_out import HeldOut
from bakeoff.tasks.analyze.methods.method import Intervals, PairTests, t_figures
from bakeoff.tasks.analyze.methods.row_values import has_row_values, is_bounded, row_values
from bakeoff.tasks.analyze.methods.splits import SplitMethod
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.messages import listed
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
        gaps = self._values(a, splits) - self._values(b, splits)
        test = _serial_test(grid, splits, gaps, max(self.change_by_one_row(len(gaps)), self.rare_error(a, b)))
        return ("serial", test) if test else super().deciding_test(corrected, a, b)

    def cautions(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        return [*super().cautions(comparisons, alpha), _few_periods(self.grid) if comparisons else None]

    def _row_values(self, learner: str, splits: tuple[int, ...]) -> FloatArray:
        return np.concatenate(list(row_values(self.grid, learner, splits)))


class HeldOutInTime(HeldOut):
    """The serial test decides, unless the test for groups or copies is wider."""

    def __init__(self, grid: ScoreGrid) -> None:
        super().__init__(grid)
        self._split = int(grid.splits[0])
        self._values = functools.cache(lambda learner: next(row_values(grid, learner, [self._split])))

    def intervals(self, learner: str, options: Analysis) -> Intervals:
        found = super().intervals(learner, options)
        test = _serial_test(self.grid, [self._split], self._values(learner))
        if test is None or found.main is None:
            return found
        low, high = self.grid.metric.clipped(test.wider_part().interval(1 - options.alpha))
        return Intervals((min(low, found.main[0]), max(high, found.main[1])), found.by_name)

    def test(self, a: str, b: str, margin: float) -> PairTests:
        found = super().test(a, b, margin)
        test = _serial_test(self.grid, [self._split], self._values(a) - self._values(b))
        if test is None:
            return found
        found = replace(found, figures={"serial": t_figures(test)} | found.figures)
        test = replace(test, mean=float(self.grid.differences(a, b)[0]))
        if found.with_interval and np.ptp(found.with_interval.interval(0.95)) > np.ptp(test.interval(0.95)):
            return found
        return replace(found, deciding="serial", with_interval=test, for_advice=test)

    def cautions(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        assert self.grid.outputs is not None and self.grid.outputs.rows.times is not None
        times = self.grid.outputs.rows.times[self.grid.outputs.tested(self._split)]
        won = [
            pair
            for pair in comparisons
            if pair.method == "serial" and pair.verdict in ("a_better", "b_better")
        ]
        unsteady = [
            f"{pair.a} vs {pair.b}"
            for pair in won
            if drift_test(self._values(pair.a) - self._values(pair.b), times).p_value > alpha
        ]
        drifts = f"The gap drifts slowly, so it may not hold in later periods, for {listed(unsteady, 3)}."
        few = _few_periods(self.grid) if comparisons else None
        return [*super().cautions(comparisons, alpha), few, drifts if unsteady else None]


def _serial_test(
    grid: ScoreGrid, splits: Sequence[int], values: FloatArray, step: float = 0.0
) -> TTest | None:
    assert grid.outputs is not None
    tested, times = [grid.outputs.tested(split) for split in splits], grid.outputs.rows.times
    positions = np.concatenate(tested)
    if not np.isfinite(values).all() or (times is not None and not np.ptp(times[positions])):
        return None
    of_row = np.repeat(np.arange(len(splits)), [len(block) for block in tested])
    order = positions if times is None else times[positions]
    test = time_test(values, of_row, order, bounded=is_bounded(grid), step=step)
    return test if test.standard_error else None


def _few_periods(grid: ScoreGrid) -> str | None:
    periods = (grid.design.n_test or MIN_PERIODS) * grid.design.splits
    if grid.outputs is not None and grid.outputs.rows.times is not None:
        periods = len(np.unique(grid.outputs.rows.times[grid.tested_rows()]))
    return _FEW_PERIODS if periods < MIN_PERIODS else None
