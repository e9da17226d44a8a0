"""Methods for splits in which each row is trained on in some and tested on in others."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.five_by_two import five_by_two_f, five_by_two_t
from bakeoff.stats_core.outside_scores import SpreadPrior, scores_test, spread_prior
from bakeoff.stats_core.power import splits_needed
from bakeoff.stats_core.rounds import FOLDS, allow_for_looks
from bakeoff.stats_core.row_summary import RowSummary, block_kurtosis
from bakeoff.stats_core.row_variance import row_test
from bakeoff.stats_core.ttest import TTest
from bakeoff.stats_core.two_part import as_two_part
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.method import heavy_tails_caution, t_figures
from bakeoff.tasks.analyze.methods.row_values import has_row_values, is_bounded
from bakeoff.tasks.analyze.methods.splits import SplitMethod
from bakeoff.tasks.analyze.methods.summaries import Summaries
from bakeoff.tasks.metrics.stored import unknown_score
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.model.report import Comparison, Figures
from bakeoff.tasks.split.schemes import scheme_of

HEAVY_KURTOSIS = 25
"""Squared errors of normal noise have a kurtosis of 15."""
MIN_JACKKNIFE_SHARE = 0.5
"""A jackknife can miss the variance of a metric that moves in steps, so it keeps this share of the corrected
standard error."""

_WIDENED = (
    "Scores alone cannot show outliers, or a learner's luck in picking columns, so the corrected t-test is "
    "widened to allow for them. Out-of-fold predictions, given to `bakeoff predictions`, get a sharper "
    "verdict."
)


class OverlappingSplits(SplitMethod):
    """The variance comes from the rows. Without rows it is the corrected t-test, widened."""

    def __init__(self, grid: ScoreGrid) -> None:
        super().__init__(grid)
        self._summaries = None
        if grid.outputs is not None and has_row_values(grid):
            self._summaries = Summaries(grid, grid.outputs)

    def overlap(self, splits: int) -> float:
        design = self.grid.design
        share = design.test_share or (1 / design.folds if design.folds else None)
        if share is None:
            raise InputError(
                f"The scores of {self.grid.dataset} do not say how far their splits overlap. Give "
                f"{option('test_size')}, or {option('independent', True)} if the splits share no rows."
            )
        return share / (1 - share)

    def deciding_test(self, corrected: TTest, a: str, b: str | None) -> tuple[str, TTest]:
        grid, test = self.grid, self._row_test(corrected, a, b)
        name, test = self._test_without_rows(corrected, a, b) if test is None else ("rows", test)
        if b is None:
            return name, test
        splits = int(grid.finished(a, b).sum())
        if grid.design.stop_early or (scheme_of(grid.design).runs_in_rounds and splits < (grid.planned or 0)):
            widened = allow_for_looks(test, splits // FOLDS, is_last=splits == grid.planned)
            return "t_floor" if name == "t" else name, widened
        return name, test

    def other_tests(self, differences: FloatArray) -> dict[str, Figures]:
        """Dietterich's t and Alpaydin's F, for five repeats of two folds."""
        if (scheme_of(self.grid.design).fixed.get("folds"), len(differences)) != (2, 10) or np.allclose(
            differences[::2], differences[1::2], atol=0, rtol=1e-9
        ):
            return {}
        t, f = five_by_two_t(differences.reshape(5, 2)), five_by_two_f(differences.reshape(5, 2))
        f_figures = Figures(
            statistic=f.statistic, df=f.df, df_denominator=f.df_denominator, p_value=f.p_value
        )
        return {"t_5x2": t_figures(t), "f_5x2": f_figures}

    def splits_needed(self, a: str, b: str, level: float, margin: float) -> int | None:
        if not (tests := self.difference_tests(a, b)):
            return None
        test = as_two_part(tests.deciding)
        if tests.name != "rows":
            # More splits shrink the textbook error, and add degrees of freedom: both act on the second part.
            error, groups = tests.uncorrected.standard_error, self.grid.design.groups
            df, widening = max(groups - 1, 1) if groups else np.inf, test.standard_error / error
            test = replace(test, df=df, fit_error=error, fit_df=test.df, fit_widening=widening)
        return splits_needed(test, int(self.grid.finished(a, b).sum()), level, margin)

    def cautions(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        return [*super().cautions(comparisons, alpha), self._heavy_tails()]

    def notes(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        is_widened = self.grid.outputs is None and any(pair.method == "t_floor" for pair in comparisons)
        return [*super().notes(comparisons, alpha), _WIDENED if is_widened else None]

    def _summary(self, a: str, b: str | None) -> RowSummary | None:
        if self._summaries is None:
            return None
        splits = tuple(self.grid.splits[self.grid.finished(a, b or a)].tolist())
        ours = self._summaries.of(a, splits) if splits else None
        if ours is None or b is None:
            return ours
        theirs = self._summaries.of(b, splits)
        return theirs and ours.minus(theirs)

    def _row_test(self, corrected: TTest, a: str, b: str | None) -> TTest | None:
        if (summary := self._summary(a, b)) is None:
            return None
        step = 0.0 if b is None else self.change_by_one_row(summary.layout.tested_rows)
        step = max(step, self.rare_error(a, b))
        # A lucky choice of column shows most in a ranking, so that gets the allowance of an unbounded loss.
        bounded = is_bounded(self.grid) and self.grid.metric.needs != "ranking"
        test = row_test(summary, bounded=bounded, step=step)
        floor = MIN_JACKKNIFE_SHARE * corrected.standard_error if self.grid.metric.by_row is None else 0.0
        test = replace(test, mean=corrected.mean, standard_error=max(test.standard_error, floor))
        return test if 0 < test.standard_error < np.inf else None

    def _test_without_rows(self, corrected: TTest, a: str, b: str | None) -> tuple[str, TTest]:
        if b is None:
            return "t", corrected
        grid, differences = self.grid, self.grid.differences(a, b)
        overlap, prior = self.overlap(len(differences)), None if grid.design.groups else self._prior
        test = scores_test(differences, overlap, bounded=self._has_bounded_scores, prior=prior)
        error = max(test.standard_error, corrected.standard_error)
        test = TTest(corrected.mean, error, corrected.df if grid.design.groups else test.df)
        return "t" if test == corrected else "t_floor", test

    @functools.cached_property
    def _prior(self) -> SpreadPrior:
        return spread_prior(self.grid.scores[np.isfinite(self.grid.scores).all(axis=1)])

    @functools.cached_property
    def _has_bounded_scores(self) -> bool:
        """An unknown metric counts as bounded if it looks like an accuracy, as a share or in percent."""
        metric, scores = self.grid.metric, self.grid.scores
        if metric.score is unknown_score and metric.higher_is_better:
            return not ((scores < 0) | (scores > 100)).any()
        return bool(np.isfinite(metric.high - metric.low))

    def _heavy_tails(self) -> str | None:
        grid = self.grid
        if grid.metric.is_share or not any(self._kurtosis(name) >= HEAVY_KURTOSIS for name in grid.learners):
            return None
        return heavy_tails_caution(grid.metric, "a learner's own interval")

    def _kurtosis(self, learner: str) -> float:
        """Of the rows' losses. Merging m rows into a block divides the excess over 3 by m."""
        if (summary := self._summary(learner, None)) is None or not summary.effects.any():
            return 0.0
        of_blocks, blocks = block_kurtosis(summary.effects), len(summary.effects)
        # Beyond about a thousand rows the excess cannot be told from chance, unless it is large.
        return 3 + max(of_blocks - 3 - 4 * (24 / blocks) ** 0.5, 0) * summary.layout.merged
