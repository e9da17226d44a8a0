"""The rule of bakeoff 0.1.0, as a peer: the corrected t-test, with a floor under its variance."""

import functools
import math
from dataclasses import replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.ttest import TTest, corrected_t
from bakeoff.tasks.analyze.methods.overlapping import OverlappingSplits
from bakeoff.tasks.analyze.methods.splits import SplitMethod


class FloorRule:
    def __init__(self, method: SplitMethod) -> None:
        self._method, self._grid = method, method.grid
        self._overlap = method.overlap(len(self._grid.splits))
        self._row_means = functools.cache(self._mean_over_splits)

    def corrected(self, a: str, b: str) -> TTest:
        test, groups = corrected_t(self._grid.differences(a, b), self._overlap), self._grid.design.groups
        return replace(test, df=min(test.df, groups - 1)) if groups else test

    def test(self, a: str, b: str) -> TTest:
        grid, test = self._grid, self.corrected(a, b)
        step = self._method.change_by_one_row(grid.design.n_test or 0)
        errors = [
            test.standard_error,
            corrected_t(grid.differences(a, b), self._overlap, step).standard_error,
        ]
        df = test.df
        if isinstance(self._method, OverlappingSplits) and grid.outputs and grid.metric.by_row:
            floor, max_df = self._floor(a, b)
            errors, df = [*errors, floor], min(df, max_df)
        return TTest(test.mean, max(errors), df)

    def _floor(self, a: str, b: str) -> tuple[float, float]:
        """sqrt(gain var(h) / n + s^2 / k), and the degrees of freedom that the kurtosis of h allows."""
        grid, outputs = self._grid, self._grid.outputs
        assert outputs is not None
        h, differences = self._row_means(a) - self._row_means(b), grid.differences(a, b)
        expected = np.array([h[outputs.tested(split)].mean() for split in grid.splits])
        centred = expected - expected.mean()
        spread = float(centred @ centred)
        effect = -float(centred @ (differences - expected)) / spread / self._overlap if spread else 0.0
        is_bounded = grid.metric.is_share and not grid.design.groups
        gain = max(1 + 2 * effect, 0.0) if is_bounded else (1 + effect) ** 2

        tested = np.isfinite(h)
        effects, units = h[tested] - h[tested].mean(), outputs.rows.units[tested]
        shares, totals = np.bincount(units) / len(units), np.bincount(units, effects) / len(units)
        of_rows = float((totals**2 / (1 - shares)).sum())
        floor = math.sqrt(gain * of_rows + float(differences.var(ddof=1)) / len(differences))
        if grid.metric.is_share or not effects.any():
            return floor, math.inf
        return floor, 1 + float((effects @ effects) ** 2 / (effects**2 @ effects**2))

    def _mean_over_splits(self, learner: str) -> FloatArray:
        """h: each row's loss, averaged over the splits that tested it. NaN where none did."""
        outputs, by_row = self._grid.outputs, self._grid.metric.by_row
        assert outputs is not None and by_row is not None
        sums, counts = np.zeros((2, len(outputs.rows)))
        for split in self._grid.splits:
            test = outputs.tested(split)
            sums[test] += by_row(outputs.rows.target.take(test), outputs.predicted(learner, split))
            counts[test] += 1
        return np.asarray(sums / np.where(counts, counts, np.nan))
