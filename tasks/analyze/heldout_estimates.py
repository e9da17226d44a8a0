"""How far is a predictor's test score from its true score?"""

import numpy as np

from bakeoff.stats_core.proportion import (
    exact_interval,
    wald_interval,
    wilson_interval,
    wilson_shaped_interval,
)
from bakeoff.stats_core.sign import is_constant
from bakeoff.stats_core.ttest import TTest, one_sample_t, z_test
from bakeoff.tasks.analyze.heldout_rows import HeldOut, held_out, is_zero_one
from bakeoff.tasks.analyze.table import ScoreGrid
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.report.model import Interval

Intervals = tuple[Interval | None, dict[str, Interval]]
"""The headline interval, and all that apply by name."""

_FOR_A_COUNT = {"wald": wald_interval, "wilson": wilson_interval, "exact": exact_interval}


def intervals_of(grid: ScoreGrid, learner: str, options: Analysis) -> Intervals:
    """The intervals around the score of a learner whose fit finished."""
    score, level, rows = float(grid.of(learner)[0]), 1 - options.alpha, held_out(grid)
    if rows is None:
        countable = is_zero_one(grid.metric) and grid.design.groups is None
        counted = _of_a_count(score, grid.design.n_test, level) if countable and grid.design.n_test else {}
        return counted.get("wilson"), counted
    counted = (
        _of_a_count(score, len(rows.target), level) if is_zero_one(grid.metric) and not rows.grouped else {}
    )
    if counted and rows.rows_are_independent:
        if options.sigma is not None:
            counted["z"] = _in_range(z_test(rows.losses(learner), options.sigma), level, grid.metric)
        return counted["wilson"], counted
    if rows.n_units < 2:
        return None, {}
    if grid.metric.per_row is None:
        return _by_bootstrap(rows, learner, score, level)
    headline, of_mean = _of_a_mean(rows, learner, level, options.sigma)
    return headline, counted or of_mean


def _of_a_count(share: float, rows: int, level: float) -> dict[str, Interval]:
    return {name: interval(round(share * rows), rows, level) for name, interval in _FOR_A_COUNT.items()}


def _of_a_mean(rows: HeldOut, learner: str, level: float, sigma: float | None) -> Intervals:
    losses = rows.losses(learner)
    values = rows.by_unit(losses)
    test, varies = one_sample_t(values), not is_constant(values, float(np.abs(values).max()))
    tests = {"t": test} if varies else {}
    if rows.rows_are_independent and (varies or sigma is not None):
        tests = {"z": z_test(losses, sigma)} | tests
    intervals = {name: _in_range(each, level, rows.metric) for name, each in tests.items()}
    if rows.metric.is_share:
        return wilson_shaped_interval(test, len(losses) if varies else rows.n_units, level), intervals
    return intervals.get("t") if sigma is None else intervals.get("z", intervals.get("t")), intervals


def _by_bootstrap(rows: HeldOut, learner: str, score: float, level: float) -> Intervals:
    test = rows.bootstrap_t(score, rows.resampled[learner])
    if test is None or is_constant(np.array([0, test.standard_error]), abs(score)):
        return None, {}
    if rows.metric.is_share:
        # The classes count alike in these scores, so the rare ones set how many rows the score is worth.
        counts = rows.class_counts()
        worth = len(counts) ** 2 / float((1 / counts).sum())
        interval = wilson_shaped_interval(test, worth, level)
    else:
        interval = _in_range(test, level, rows.metric)
    return interval, {"bootstrap": interval}


def _in_range(test: TTest, level: float, metric: Metric) -> Interval:
    low, high = test.interval(level)
    return max(low, metric.low), min(high, metric.high)
