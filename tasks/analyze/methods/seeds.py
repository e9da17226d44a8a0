"""Learners that were each fitted under several seeds, on the same splits."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.outcomes import Prediction
from bakeoff.stats_core.seeds import LOOKS_WIDENING, SeededMean, shared_error
from bakeoff.stats_core.sign import paired_differences
from bakeoff.stats_core.ttest import TTest, critical_value
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.method import Intervals, Method, PairTests, t_figures
from bakeoff.tasks.analyze.methods.row_values import has_row_values, row_values, units_of_values
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics.stored import of_items
from bakeoff.tasks.model.evidence import Outputs
from bakeoff.tasks.model.report import Comparison

_NO_ROWS = (
    "Scores alone show how results vary between seeds, but not between test rows. So the verdict holds for "
    "this one test set only. `bakeoff predictions` and `bakeoff items` allow for both."
)


class Seeds(Method):
    """The splits' own method tests each row's mean loss over the seeds, and the seeds add their variance."""

    def __init__(self, grid: ScoreGrid, method_for: Callable[[ScoreGrid], Method]) -> None:
        super().__init__(grid)
        self._splits = {name: grid.by_seed(name) for name in grid.learners}
        self._columns = np.flatnonzero(
            [grid.seeds[split] == grid.seeds[grid.splits[0]] for split in grid.splits]
        )
        design = grid.design.model_copy(update={"seeds": None, "stop_early": False})
        first = replace(
            grid, splits=grid.splits[self._columns], scores=grid.scores[:, self._columns], seeds={}
        )
        first = replace(first, design=design, fit_seconds=None)
        self._of_first_seed, self._losses = method_for(first), functools.cache(self._read_losses)
        self._averaged = method_for(self._with_mean_losses(first)) if has_row_values(grid) else None

    def intervals(self, learner: str, options: Analysis) -> Intervals:
        if len(self._splits[learner]) < 2:
            return (
                self._of_first_seed.intervals(learner, options)
                if self.grid.seeds[self._splits[learner][0][0]] == 0
                else Intervals()
            )
        mean = float(self._scores(learner).mean())
        low, high = (self._averaged and self._averaged.intervals(learner, options).main) or (mean, mean)
        seeds = SeededMean(TTest(mean, 0.0), [self._scores(learner)]).of_seeds()
        error = math.sqrt(max(seeds.standard_error**2 - self._shared_error(learner) ** 2, 0.0))
        reach = critical_value(1 - options.alpha, seeds.df) * error
        low, high = self.grid.metric.clipped(
            (mean - math.hypot(mean - low, reach), mean + math.hypot(high - mean, reach))
        )
        return Intervals((low, high) if low < high else None)

    def test(self, a: str, b: str, margin: float) -> PairTests:
        if not any(np.ptp(self._scores(name)) for name in (a, b)):
            return self._of_first_seed.test(a, b, margin)
        of_rows, seeded = self._seeded_mean(a, b, margin)
        test, metric = seeded.test(), self.grid.metric
        listed = {key: figures for key, figures in of_rows.figures.items() if key in ("t", "sign")}
        return PairTests(
            deciding="seeds",
            figures={"seeds": t_figures(test), "t_seeds": t_figures(seeded.of_seeds()), **listed},
            with_interval=test,
            largest_gap=metric.high - metric.low,
            tied=of_rows.tied,
            for_advice=test,
            difference=test.mean,
        )

    def growth_needed(
        self, a: str, b: str, tests: PairTests, gap: float, level: float
    ) -> tuple[float | None, int | None]:
        if tests.deciding != "seeds":
            return super().growth_needed(a, b, tests, gap, level)
        return self._seeded_mean(a, b, 0.0)[1].needed(gap, level)

    def cautions(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        return self._of_first_seed.cautions(comparisons, alpha) if self._averaged else [_NO_ROWS]

    def _seeded_mean(self, a: str, b: str, margin: float) -> tuple[PairTests, SeededMean]:
        of_rows = self._averaged.test(a, b, margin) if self._averaged else PairTests()
        scores = [self._scores(a), self._scores(b)]
        mean = float(paired_differences(*(of_learner.mean(keepdims=True) for of_learner in scores))[0])
        test = of_rows.for_advice or TTest(0.0, 0.0)
        if self._averaged and self.grid.metric.per_row is None:
            test = self._with_allowances(test, a, b)
        return of_rows, SeededMean(
            replace(test, mean=mean),
            scores,
            math.hypot(self._shared_error(a), self._shared_error(b)),
            LOOKS_WIDENING if self.grid.design.stop_early else 1.0,
        )

    def _with_allowances(self, averaged: TTest, a: str, b: str) -> TTest:
        """Row values understate the variance of a median, or of a score that rests on a rare class.

        The test of one seed allows for both. Its variance counts, less the noise that more seeds average out.
        """
        first = self._of_first_seed
        of_one = first.test(a, b, 0.0).for_advice if first.grid.finished(a, b).any() else None
        if of_one is None or not of_one.standard_error:
            return averaged
        steady = of_one.standard_error
        if self.grid.metric.by_row is not None:
            noise = (self._shared_error(name) * (len(self._splits[name]) - 1) ** 0.5 for name in (a, b))
            steady *= math.sqrt(1 - min(math.hypot(*noise) / steady, 1) ** 2)
        error = max(averaged.standard_error, steady, self.rare_error(a, b))
        return replace(averaged, standard_error=error, df=min(averaged.df, of_one.df))

    def _by_split(self, learner: str) -> FloatArray:
        """Seeds by splits."""
        return self.grid.of(learner)[np.searchsorted(self.grid.splits, self._splits[learner])]

    def _scores(self, learner: str) -> FloatArray:
        return np.asarray(self._by_split(learner).mean(axis=1))

    def _shared_error(self, learner: str) -> float:
        return 0.0 if self._averaged is None else self._losses(learner)[1]

    def _read_losses(self, learner: str) -> tuple[list[FloatArray], float]:
        """For each split, each row's mean loss over the seeds; and ``shared_error``."""
        outputs, by_seed = self.grid.outputs, self._splits[learner]
        assert outputs is not None
        tests = [outputs.tested(split) for split in by_seed[0]]
        losses = np.array(
            [np.concatenate(list(row_values(self.grid, learner, splits))) for splits in by_seed]
        )
        means = np.split(losses.mean(axis=0), np.cumsum([len(test) for test in tests])[:-1])
        return means, shared_error(losses, units_of_values(self.grid)[np.concatenate(tests)])

    def _with_mean_losses(self, first: ScoreGrid) -> ScoreGrid:
        assert first.outputs is not None
        rows, position = first.outputs.rows, first.splits.tolist().index

        def predicted(learner: str, split: int) -> Prediction:
            return Prediction(self._losses(learner)[0][position(split)])

        if first.metric.by_row is None and rows.times is None:
            rows = replace(rows, groups=units_of_values(first), repeats=None)
        scores = np.full(first.scores.shape, np.nan)
        for of_learner, learner in zip(scores, first.learners, strict=True):
            if self._splits[learner] and len(self._splits[learner][0]) == len(of_learner):
                of_learner[:] = self._by_split(learner).mean(axis=0)
        outputs = Outputs(rows, first.outputs.tested, predicted, are_scores=True)
        return replace(first, metric=of_items(first.metric), outputs=outputs, scores=scores)
