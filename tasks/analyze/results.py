"""One data set's result: estimates and comparisons on each of its metrics."""

import math
from collections.abc import Sequence

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.verdict import default_margin
from bakeoff.tasks.analyze.grid import ScoreGrid, finite_mean
from bakeoff.tasks.analyze.methods.method import Intervals, Method
from bakeoff.tasks.analyze.pairs import compare_all
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.report import DatasetResult, Estimate, MetricResult


def dataset_result(
    by_metric: Sequence[Method], options: Analysis, earlier_notes: tuple[str, ...] = ()
) -> DatasetResult:
    """The first metric decides."""
    method, *others = by_metric
    deciding = metric_result(method, options)
    cautions = (
        *method.cautions(deciding.comparisons, options.alpha),
        method.rough_scores(deciding.comparisons),
    )
    return DatasetResult(
        **dict(deciding),
        name=method.grid.dataset,
        rows=method.grid.n_rows,
        design=method.grid.design,
        other_metrics=tuple(metric_result(other, options) for other in others),
        cautions=tuple(filter(None, cautions)),
        notes=(*earlier_notes, *filter(None, method.notes(deciding.comparisons, options.alpha))),
    )


def metric_result(method: Method, options: Analysis) -> MetricResult:
    grid, margin = method.grid, margin_of(method.grid, options)
    comparisons, choice = (
        compare_all(method, alpha=options.alpha, baseline=options.baseline, margin=margin or 0.0)
        if grid.allows_tests
        else ((), None)
    )
    return MetricResult(
        metric=grid.metric.name,
        higher_is_better=grid.metric.higher_is_better,
        margin=margin,
        estimates=tuple(estimate(method, learner, options) for learner in grid.learners),
        comparisons=comparisons,
        choice=choice,
    )


def estimate(method: Method, learner: str, options: Analysis) -> Estimate:
    """One learner's score, with its intervals."""
    grid = method.grid
    mean, failed = _mean(grid, grid.scores, learner), grid.failed(learner)
    intervals = Intervals() if mean is None else method.intervals(learner, options)
    return Estimate(
        learner=learner,
        mean=None if failed else mean,
        mean_finished=mean if failed else None,
        interval=intervals.main,
        intervals=intervals.by_name,
        train_mean=_mean(grid, grid.train_scores, learner),
        fit_seconds=_mean(grid, grid.fit_seconds, learner),
        splits=int(grid.finished(learner).sum()),
        seeds=len(grid.by_seed(learner)) if grid.seeds else None,
        failed=failed,
        failures=grid.failures.get(learner, ()),
        scores=tuple(score if math.isfinite(score) else None for score in grid.of(learner).tolist()),
        sweep=grid.sweeps.get(learner),
        threshold=_mean(grid, grid.thresholds, learner),
        chosen=grid.chosen.get(learner, ()),
    )


def margin_of(grid: ScoreGrid, options: Analysis) -> float | None:
    """The user's margin, which is in the deciding metric's units, or else the default for the best score."""
    if grid.decides and options.margin is not None:
        return options.margin
    scored = [learner for learner in grid.learners if grid.finished(learner).any()]
    means = [float(np.nanmean(grid.of(learner))) for learner in grid.complete or scored]
    if not means:
        return None
    higher = grid.metric.higher_is_better
    best = max(means) if higher else min(means)
    return default_margin(
        best, is_share=grid.metric.is_share, higher_is_better=higher, perfect=grid.metric.perfect
    )


def _mean(grid: ScoreGrid, cells: FloatArray | None, learner: str) -> float | None:
    return None if cells is None else finite_mean(cells[grid.learners.index(learner)])
