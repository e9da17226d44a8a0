"""One learner's score on one data set, with its interval."""

import math

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.proportion import wilson_shaped_interval
from bakeoff.stats_core.ttest import loss_interval
from bakeoff.tasks.analyze.designs import HOLDOUT, SUMMARY
from bakeoff.tasks.analyze.heldout import heldout_estimate
from bakeoff.tasks.analyze.mean_tests import score_tests
from bakeoff.tasks.analyze.table import ScoreGrid
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.report.model import Estimate, Interval


def estimate(grid: ScoreGrid, learner: str, options: Analysis) -> Estimate:
    if grid.design.scheme == HOLDOUT:
        return heldout_estimate(grid, learner, options)
    scores, failed = grid.of(learner), grid.failed(learner)
    mean = _mean(grid, grid.scores, learner)
    return Estimate(
        learner=learner,
        mean=None if failed else mean,
        mean_finished=mean if failed else None,
        interval=None if grid.design.scheme == SUMMARY else _interval(grid, learner, 1 - options.alpha),
        train_mean=_mean(grid, grid.train_scores, learner),
        fit_seconds=_mean(grid, grid.fit_seconds, learner),
        splits=int(np.isfinite(scores).sum()),
        failed=failed,
        failures=grid.failures.get(learner, ()),
        scores=tuple(score if math.isfinite(score) else None for score in scores.tolist()),
        sweep=grid.sweeps.get(learner),
    )


def _mean(grid: ScoreGrid, cells: FloatArray | None, learner: str) -> float | None:
    if cells is None:
        return None
    values = cells[grid.learners.index(learner)]
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else None


def _interval(grid: ScoreGrid, learner: str, level: float) -> Interval | None:
    tests = score_tests(grid, learner)
    if tests is None:
        return None
    test, metric = tests.deciding, grid.metric
    rows = _rows_behind(grid, splits=int(np.isfinite(grid.of(learner)).sum()))
    if metric.is_share and (test.standard_error or math.isfinite(rows)):
        return wilson_shaped_interval(test, rows, level)
    perfect = metric.high if metric.higher_is_better else metric.low
    is_loss = grid.rows is not None and math.isfinite(perfect)
    low, high = loss_interval(test, level, perfect) if is_loss else test.interval(level)
    low, high = max(low, metric.low), min(high, metric.high)
    return (low, high) if low < high else None


def _rows_behind(grid: ScoreGrid, splits: int) -> float:
    """How many rows a score on [0, 1] rests on at most: those tested, and fewer where a class is rare."""
    rows = grid.n_rows or math.inf
    tested = min(rows, (grid.design.n_test or math.inf) * splits)
    if grid.metric.task != "classification" or grid.metric.per_row is not None or not grid.n_rows:
        return tested
    counts = grid.rows.sample.target.class_counts() if grid.rows else np.array([])
    counts = counts[counts > 0]
    if len(counts) > 2 or (len(counts) == 2 and grid.metric.name == "balanced_accuracy"):
        return tested / rows * len(counts) ** 2 / float((1 / counts).sum())
    return tested / rows * (grid.n_rarest or rows)
