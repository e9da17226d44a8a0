"""Methods whose evidence is a score for each of several splits."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.bayes import bayesian_t
from bakeoff.stats_core.proportion import balanced_size, wilson_shaped_interval
from bakeoff.stats_core.rounds import FOLDS
from bakeoff.stats_core.sign import is_constant, paired_differences, sign_test, smallest_sign_p
from bakeoff.stats_core.ttest import TTest, corrected_t, loss_interval, standard_deviation
from bakeoff.stats_core.two_part import as_two_part
from bakeoff.tasks.analyze.methods.method import (
    NO_DIFFERENCE,
    Intervals,
    Method,
    PairTests,
    sign_figures,
    t_figures,
)
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics.builtin import are_labels
from bakeoff.tasks.model.messages import counted, option
from bakeoff.tasks.model.report import Comparison, Figures
from bakeoff.tasks.split.schemes import scheme_of


@dataclass(frozen=True)
class MeanTests:
    """The tests of one mean over splits: a learner's score, or the difference between two."""

    spread: float
    """The standard deviation between splits."""
    uncorrected: TTest
    corrected: TTest
    deciding: TTest
    name: str
    """The deciding test's key in the report."""


class SplitMethod(Method):
    """A t-test on k splits, with the standard error s * sqrt(1/k + overlap)."""

    @abstractmethod
    def overlap(self, splits: int) -> float:
        """How much the rows that splits share add to the variance of their mean, in splits' variances."""

    def deciding_test(self, corrected: TTest, a: str, b: str | None) -> tuple[str, TTest]:
        """The test of a minus b, or of a alone, that gives the verdict, and its key in the report."""
        if b is None:
            return "t", corrected
        # Learners that seldom disagree in the sample may still do so on rows that it lacks.
        differences = self.grid.differences(a, b)
        spread = self.change_by_one_row(self.grid.design.n_test or 0)
        floor = corrected_t(differences, self.overlap(len(differences)), spread).standard_error
        if floor > corrected.standard_error:
            return "t_floor", replace(corrected, standard_error=floor)
        return "t", corrected

    def other_tests(self, differences: FloatArray) -> dict[str, Figures]:
        return {}

    def intervals(self, learner: str, options: Analysis) -> Intervals:
        tests, metric, level = self.score_tests(learner), self.grid.metric, 1 - options.alpha
        if tests is None:
            return Intervals()
        test = tests.deciding.wider_part(level)
        rows = min(self._rows_behind(learner), self.rows_predicted(learner))
        if metric.is_share and (test.standard_error or math.isfinite(rows)):
            return Intervals(wilson_shaped_interval(test, rows, level))
        is_loss = self.grid.outputs is not None and math.isfinite(metric.perfect)
        ends = loss_interval(test, level, metric.perfect) if is_loss else test.interval(level)
        low, high = metric.clipped(ends)
        return Intervals((low, high) if low < high else None)

    def test(self, a: str, b: str, margin: float) -> PairTests:
        differences, higher = self.grid.differences(a, b), self.grid.metric.higher_is_better
        tests, tied = self.difference_tests(a, b), not differences.any()
        correlation = self.correlation(len(differences))
        signs = sign_figures(sign_test(differences, correlation), higher)
        supporting = {
            **self.other_tests(differences),
            "sign": signs.model_copy(update={"smallest_p": smallest_sign_p(len(differences), correlation)}),
            "sign_uncorrected": sign_figures(sign_test(differences), higher),
            **self._runtime_test(a, b),
        }
        if tests is None:
            t_tests = {"t": NO_DIFFERENCE, "t_uncorrected": NO_DIFFERENCE} if tied else {}
            return PairTests("sign", t_tests | supporting, tied=tied)
        t_tests = {
            "t": t_figures(tests.corrected),
            tests.name: t_figures(tests.deciding),
            "t_uncorrected": t_figures(tests.uncorrected),
            "bayes": Figures(
                **asdict(bayesian_t(tests.deciding.wider_part(), margin=margin, higher_is_better=higher))
            ),
        }
        return PairTests(
            deciding=tests.name,
            figures=t_tests | supporting,
            with_interval=tests.deciding,
            tied=tied,
            for_advice=tests.deciding,
            largest_gap=self.grid.metric.high - self.grid.metric.low if self.grid.outputs else math.inf,
            max_df=len(differences) - 1,
        )

    def cautions(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        return [self._no_verdict_possible(comparisons, alpha)]

    def notes(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        if not comparisons:
            return []
        return [self._stopped_early(comparisons)]

    def correlation(self, splits: int) -> float:
        """The correlation between two splits that the overlap amounts to: n_test / n for random splits."""
        return self.overlap(splits) / (1 + self.overlap(splits))

    def score_tests(self, learner: str) -> MeanTests | None:
        """The tests of a learner's own mean score. Their standard errors may be 0."""
        scores = self.grid.of(learner)[self.grid.finished(learner)]
        if len(scores) < 2:
            return None
        return self._tests(scores, learner, None, 0.0 if is_constant(scores, np.abs(scores).max()) else None)

    def difference_tests(self, a: str, b: str) -> MeanTests | None:
        """The tests of a minus b on the splits that both finished, or None where they show no spread."""
        grid, differences = self.grid, self.grid.differences(a, b)
        if len(differences) < 2:
            return None
        scale = np.abs([grid.of(a), grid.of(b)])[:, grid.finished(a, b)].max()
        if not is_constant(differences, scale):
            return self._tests(differences, a, b, None)
        if grid.metric.is_share and grid.design.n_test:
            # A gap that never varies is still only known to within what one test row can change.
            return self._tests(differences, a, b, 1 / grid.design.n_test)
        return None

    def _tests(self, values: FloatArray, a: str, b: str | None, spread: float | None) -> MeanTests:
        spread, groups = standard_deviation(values) if spread is None else spread, self.grid.design.groups
        corrected = corrected_t(values, self.overlap(len(values)), spread)
        if groups:
            corrected = replace(corrected, df=min(corrected.df, max(groups - 1, 1)))
        name, deciding = self.deciding_test(corrected, a, b)
        if b is not None and (drift := self.grid.drift(a, b)):
            deciding = replace(as_two_part(deciding), drift=drift)
        return MeanTests(spread, corrected_t(values, 0, spread), corrected, deciding, name)

    def change_by_one_row(self, tested: int) -> float:
        """How far one of so many rows moves a score that counts right and wrong labels. Else 0."""
        metric, outputs = self.grid.metric, self.grid.outputs
        if not (metric.is_share and metric.needs == "values" and tested and outputs):
            return 0.0
        target = outputs.rows.target
        if metric.per_row is None and are_labels(target):
            rarest = tested * int(target.class_counts().min()) / len(target)
            return 1 / (2 * len(target.several) * max(1.0, rarest))
        if metric.per_row is not None or len(target.classes) != 2:
            return 1 / tested
        return 1 / (2 * max(1.0, tested * int(target.class_counts().min()) / len(target)))

    def _rows_behind(self, learner: str) -> float:
        """How many rows a score on [0, 1] rests on at most: those tested, and fewer if a class is rare."""
        grid, outputs = self.grid, self.grid.n_rows or math.inf
        tested = min(outputs, (grid.design.n_test or math.inf) * int(grid.finished(learner).sum()))
        if grid.metric.task != "classification" or grid.metric.per_row is not None or not grid.n_rows:
            return tested
        counts = grid.outputs.rows.target.class_counts() if grid.outputs else np.arange(0)
        counts = counts[counts > 0]
        if len(counts) > 2 or (len(counts) == 2 and grid.metric.name == "balanced_accuracy"):
            return tested / outputs * balanced_size(counts)
        return tested / outputs * (grid.n_rarest or outputs)

    def _runtime_test(self, a: str, b: str) -> dict[str, Figures]:
        grid = self.grid
        if grid.fit_seconds is None or grid.timings is None:
            return {}
        both = [grid.learners.index(a), grid.learners.index(b)]
        seconds, timings = grid.fit_seconds[both], grid.timings[both]
        alike = (timings[0] == timings[1]) & (timings[0] >= 0) & np.isfinite(seconds).all(axis=0)
        if not alike.any():
            return {}
        signs = sign_test(paired_differences(seconds[0, alike], seconds[1, alike]))
        return {"runtime_sign": sign_figures(signs, wins_are_positive=False)}

    def _no_verdict_possible(self, comparisons: Sequence[Comparison], alpha: float) -> str | None:
        by_sign = [p.splits for p in comparisons if p.method == "sign" and p.verdict == "inconclusive"]
        if all(smallest_sign_p(k, self.correlation(k)) * len(comparisons) < alpha for k in by_sign):
            return None
        return (
            "Where a gap does not vary between splits, the sign test decides, and with these splits "
            f"it cannot reach alpha {alpha:g} whatever the scores."
        )

    def _stopped_early(self, comparisons: Sequence[Comparison]) -> str | None:
        planned = self.grid.planned or 0
        short = [
            pair.splits for pair in comparisons if pair.verdict != "incomplete" and pair.splits < planned
        ]
        if not (self.grid.design.stop_early and short):
            return None
        if scheme_of(self.grid.design).runs_in_rounds:
            return (
                f"Some fitting stopped after {counted(min(short) // FOLDS, 'round')}, which widens "
                f"intervals. For figures to quote, pass {option('rounds', planned // FOLDS)}: the stored "
                "fits are reused."
            )
        used = f"{min(short)}" if min(short) == max(short) else f"{min(short)} to {max(short)}"
        return (
            f"Stopped early: verdicts that were settled at the run's own alpha use {used} of {planned} "
            "splits."
        )


class IndependentSplits(SplitMethod):
    """Splits that share no row: the textbook paired t-test."""

    def overlap(self, splits: int) -> float:
        return 0.0
