"""One split, whose test rows are the evidence. This compares trained predictors, not algorithms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.mcnemar import McNemarTest
from bakeoff.stats_core.proportion import (
    balanced_size,
    exact_interval,
    wald_interval,
    wilson_interval,
    wilson_shaped_interval,
)
from bakeoff.stats_core.sign import is_constant, paired_differences, sign_test, smallest_sign_p
from bakeoff.stats_core.ttest import TTest, corrected_t, is_too_skewed, one_sample_t, z_test
from bakeoff.stats_core.two_part import allow_for_few_rows
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.held_out_rows import HeldOutRows, held_out_rows, is_zero_one
from bakeoff.tasks.analyze.methods.method import (
    NO_DIFFERENCE,
    Intervals,
    Method,
    PairTests,
    heavy_tails_caution,
    sign_figures,
    t_figures,
    z_figures,
)
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics.stored import unknown_score
from bakeoff.tasks.model.report import Comparison, Interval

FEW_OF_A_CLASS = 10

_FOR_A_COUNT = {"wald": wald_interval, "wilson": wilson_interval, "exact": exact_interval}


class HeldOut(Method):
    def __init__(self, grid: ScoreGrid) -> None:
        super().__init__(grid)
        self._rows = held_out_rows(grid)

    def intervals(self, learner: str, options: Analysis) -> Intervals:
        grid, rows = self.grid, self._rows
        score, level = float(grid.of(learner)[0]), 1 - options.alpha
        count = grid.design.n_test if rows is None else len(rows.target)
        is_grouped = grid.design.groups is not None if rows is None else rows.grouped
        counted = (
            _of_a_count(score, count, level)
            if is_zero_one(grid.metric, rows) and count and not is_grouped and grid.allows_tests
            else {}
        )
        if rows is None:
            return Intervals(counted.get("wilson"), counted)
        if counted and rows.are_independent:
            if options.sigma is not None:
                counted["z"] = grid.metric.clipped(
                    z_test(rows.losses(learner), options.sigma).interval(level)
                )
            return Intervals(counted["wilson"], counted)
        if rows.n_units < 2:
            return Intervals()
        if grid.metric.per_row is None:
            return self._interval_by_bootstrap(rows, learner, score, level)
        of_mean = _intervals_of_a_mean(rows, learner, level, options.sigma)
        return Intervals(of_mean.main, counted or of_mean.by_name)

    def test(self, a: str, b: str, margin: float) -> PairTests:
        rows, metric = self._rows, self.grid.metric
        if rows is None or (rows.n_units < 2 and not rows.are_independent):
            return PairTests()
        if metric.per_row is None:
            tests = _test_by_bootstrap(rows, a, b, self.rare_error(a, b))
        else:
            tests = _test_by_losses(rows, a, b)
        return replace(tests, largest_gap=metric.high - metric.low)

    def cautions(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        if not self.grid.allows_tests:
            return []
        cautions: list[str | None] = []
        if self.grid.outputs is None:
            cautions.append(
                "These scores come from one split and hold no per-row predictions, so no pair can be tested. "
                "Use `bakeoff report` on the run's folder, or `bakeoff predictions` on the predictions."
            )
        if self._rows is not None:
            cautions += [
                _about_units(self._rows),
                _rare_class(self._rows),
                _heavy_tails(self._rows),
                _lacks_code(self._rows),
            ]
        return cautions

    def _interval_by_bootstrap(
        self, rows: HeldOutRows, learner: str, score: float, level: float
    ) -> Intervals:
        test = rows.bootstrap_t(score, rows.resampled[learner], self.rare_error(learner))
        if test is None or is_constant(np.array([0, test.standard_error]), abs(score)):
            return Intervals()
        if rows.metric.is_share:
            size = min(balanced_size(rows.class_counts()), self.rows_predicted(learner))
            interval = wilson_shaped_interval(test, size, level)
        else:
            interval = rows.metric.clipped(test.interval(level))
        return Intervals(interval, {"bootstrap": interval})


def _of_a_count(share: float, rows: int, level: float) -> dict[str, Interval]:
    return {name: interval(round(share * rows), rows, level) for name, interval in _FOR_A_COUNT.items()}


def _intervals_of_a_mean(rows: HeldOutRows, learner: str, level: float, sigma: float | None) -> Intervals:
    losses = rows.losses(learner)
    values = rows.by_unit(losses)
    test, varies = one_sample_t(values), not is_constant(values, float(np.abs(values).max()))
    tests = {"t": test} if varies else {}
    if rows.are_independent and (varies or sigma is not None):
        tests = {"z": z_test(losses, sigma)} | tests
    by_name = {name: rows.metric.clipped(each.interval(level)) for name, each in tests.items()}
    if rows.metric.is_share:
        return Intervals(
            wilson_shaped_interval(test, len(losses) if varies else rows.n_units, level), by_name
        )
    return Intervals(by_name.get("z" if sigma is not None and "z" in by_name else "t"), by_name)


def _test_by_losses(rows: HeldOutRows, a: str, b: str) -> PairTests:
    ours, theirs = rows.losses(a), rows.losses(b)
    differences, higher = paired_differences(ours, theirs), rows.metric.higher_is_better
    totals = paired_differences(rows.totals(ours), rows.totals(theirs))
    signs, tied = sign_test(totals), not differences.any()
    test = _paired_t(rows, differences, scale=float(max(np.abs(ours).max(), np.abs(theirs).max())))
    figures = {"sign": sign_figures(signs, higher)}
    if test or tied:
        figures["t"] = t_figures(test) if test else NO_DIFFERENCE
        if not rows.grouped:
            figures["z"] = z_figures(test) if test else NO_DIFFERENCE
    if is_zero_one(rows.metric, rows) and not rows.grouped:
        figures = {"mcnemar": sign_figures(sign_test(differences), higher)} | figures
        # Identical rows are one piece of evidence, so McNemar's test holds only if no disagreement repeats.
        if np.abs(totals).max() <= 1 and signs.wins + signs.losses == np.count_nonzero(differences):
            mcnemar = McNemarTest(signs.wins, signs.losses, len(ours))
            return PairTests("mcnemar", figures, mcnemar, tied=tied, for_advice=test)
    return PairTests("t" if "t" in figures else "sign", figures, test, tied=tied, for_advice=test)


def _paired_t(rows: HeldOutRows, differences: FloatArray, scale: float) -> TTest | None:
    if rows.n_units < 2 or not differences.any():
        return None
    values = rows.by_unit(differences)
    if not is_constant(values, scale):
        # A few large groups carry most of the variance, and so give fewer degrees of freedom.
        return replace(one_sample_t(values), df=rows.df)
    if not rows.metric.is_share:
        return None
    # A gap that never varies is still only known to within what one row can change in a group, or in all.
    return corrected_t(values, 0, spread=(rows.n_units if rows.grouped else 1) / len(differences))


def _test_by_bootstrap(rows: HeldOutRows, a: str, b: str, rare_error: float) -> PairTests:
    difference = float(rows.grid.differences(a, b)[0])
    resampled = paired_differences(rows.resampled[a], rows.resampled[b])
    test = rows.bootstrap_t(difference, resampled, rare_error)
    if test is None or rows.n_units < 2:
        return PairTests()
    if difference == 0 and not np.nan_to_num(resampled).any():
        return PairTests("bootstrap", {"bootstrap": NO_DIFFERENCE}, tied=True)
    if is_constant(np.array([0, test.standard_error]), abs(difference)):
        return PairTests()
    if rows.metric.by_row is None:
        test = allow_for_few_rows(test, rows.totals(rows.jackknifed[a] - rows.jackknifed[b] - difference))
    return PairTests("bootstrap", {"bootstrap": t_figures(test)}, test, for_advice=test)


def _about_units(rows: HeldOutRows) -> str | None:
    if rows.n_units == 1 and not rows.are_independent:
        return "All the test rows are in one group, or identical, so there is no interval and no test."
    if not rows.grouped and not rows.are_independent:
        return (
            "Some test rows are identical. The verdicts and headline intervals count each set of them as one "
            "piece of evidence; the other figures count every row."
        )
    if (
        is_zero_one(rows.metric, rows)
        and not rows.grouped
        and rows.n_units <= 5
        and len(rows.predictions) > 1
    ):
        smallest = smallest_sign_p(rows.n_units)
        return f"With {rows.n_units} test rows McNemar's test cannot give a p-value below {smallest:.3g}."
    return None


def _lacks_code(rows: HeldOutRows) -> str | None:
    if rows.metric.score is not unknown_score or any(len(each) > 1 for each in rows.resampled.values()):
        return None
    return f"No pair can be tested without the code of the metric {rows.metric.name}. Repeat the run."


def _rare_class(rows: HeldOutRows) -> str | None:
    rarest = int(rows.class_counts().min())
    if rows.metric.per_row is not None or not rows.target.classes or rarest >= FEW_OF_A_CLASS:
        return None
    return (
        f"The rarest class has only {rarest} of the test rows, so {rows.metric.name} is known only roughly."
    )


def _heavy_tails(rows: HeldOutRows) -> str | None:
    has_errors = not rows.target.classes and all(
        rows.target.is_single and prediction.values.ndim == 1 for prediction in rows.predictions.values()
    )
    if rows.metric.is_share or not (rows.metric.per_row or has_errors):
        return None
    losses = (
        rows.losses(learner) if rows.metric.per_row else (rows.target.values - prediction.values) ** 2
        for learner, prediction in rows.predictions.items()
    )
    if not any(map(is_too_skewed, losses)):
        return None
    return heavy_tails_caution(rows.metric, "the intervals")
