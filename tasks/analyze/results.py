"""One data set's result: estimates and comparisons on each of its metrics."""

from collections.abc import Sequence

import numpy as np

from bakeoff.stats_core.verdict import default_margin
from bakeoff.tasks.analyze.cautions import cautions, notes
from bakeoff.tasks.analyze.designs import SUMMARY
from bakeoff.tasks.analyze.estimates import estimate
from bakeoff.tasks.analyze.pairs import compare_pair, pairs_of
from bakeoff.tasks.analyze.table import ScoreGrid
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.report.model import DatasetResult, MetricResult


def dataset_result(
    by_metric: Sequence[ScoreGrid], options: Analysis, earlier_notes: tuple[str, ...] = ()
) -> DatasetResult:
    """The first grid's metric decides."""
    grid, *others = by_metric
    deciding = metric_result(grid, options)
    return DatasetResult(
        **dict(deciding),
        name=grid.dataset,
        rows=grid.n_rows,
        design=grid.design,
        other_metrics=tuple(metric_result(other, options) for other in others),
        cautions=cautions(grid, deciding.comparisons, options.alpha),
        notes=earlier_notes + notes(grid, deciding.comparisons, options.alpha),
    )


def metric_result(grid: ScoreGrid, options: Analysis) -> MetricResult:
    margin = margin_of(grid, options)
    pairs = [] if grid.design.scheme == SUMMARY else pairs_of(grid.learners, options.baseline)
    return MetricResult(
        metric=grid.metric.name,
        higher_is_better=grid.metric.higher_is_better,
        margin=margin,
        estimates=tuple(estimate(grid, learner, options) for learner in grid.learners),
        comparisons=tuple(
            compare_pair(grid, a, b, alpha=options.alpha, family=len(pairs), margin=margin or 0.0)
            for a, b in pairs
        ),
    )


def margin_of(grid: ScoreGrid, options: Analysis) -> float | None:
    """The user's margin, which is in the deciding metric's units, or else the default for the best score."""
    if grid.decides and options.margin is not None:
        return options.margin
    scored = [learner for learner in grid.learners if np.isfinite(grid.of(learner)).any()]
    complete = [learner for learner in scored if not grid.failed(learner)]
    means = [float(np.nanmean(grid.of(learner))) for learner in complete or scored]
    if not means:
        return None
    higher = grid.metric.higher_is_better
    return default_margin(
        max(means) if higher else min(means), is_share=grid.metric.is_share, higher_is_better=higher
    )
