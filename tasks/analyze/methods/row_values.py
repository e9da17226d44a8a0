"""Each test row's part in a split's score: from the metric's formula, or else from a jackknife."""

import math
import warnings

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.jackknife import jackknife_values
from bakeoff.tasks.analyze.grid import ScoreGrid, unknown_score
from bakeoff.tasks.model.evidence import Rows
from bakeoff.tasks.model.metrics import Metric
from bakeoff.tasks.model.sample import Prediction, Target


def has_row_values(grid: ScoreGrid) -> bool:
    """It takes the predictions and, for a user's own metric, its code or the values that the run stored."""
    if grid.rows is None:
        return False
    return grid.metric.score is not unknown_score or any(
        k[0] == grid.metric.name for k in grid.rows.own_values
    )


def is_bounded(grid: ScoreGrid) -> bool:
    """Whether no single row can move the score by much."""
    has_weights = grid.rows is not None and grid.rows.sample.target.weights is not None
    return math.isfinite(grid.metric.high - grid.metric.low) and not has_weights


def row_values(
    metric: Metric, rows: Rows, learner: str, split: int, tested: IntArray, blocks: IntArray
) -> FloatArray:
    """Values whose mean is the score. A jackknife leaves out the rows of one of the ``blocks`` at a time."""
    if metric.score is unknown_score:
        return rows.own_values.get((metric.name, learner, split), np.full(len(tested), np.nan))
    truth, prediction = rows.sample.target.take(tested), rows.predicted(learner, split)
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        if metric.by_row is not None:
            return metric.by_row(truth, prediction)
        values = jackknife_values(
            lambda kept: score_or_nan(metric, truth.take(kept), prediction.take(kept)),
            blocks,
            _error_sizes(truth, prediction),
        )
    if metric.is_own:
        rows.own_values[metric.name, learner, split] = values
    return values


def score_or_nan(metric: Metric, truth: Target, prediction: Prediction) -> float:
    """A user's metric may object to a part of the rows that lacks a class."""
    try:
        return metric.score(truth, prediction)
    except (ValueError, ArithmeticError):
        return math.nan


def _error_sizes(truth: Target, prediction: Prediction) -> FloatArray:
    if not truth.classes:
        sizes = np.abs(truth.values - prediction.values)
    elif prediction.probabilities is not None:
        sizes = 1 - prediction.probabilities[np.arange(len(truth)), truth.values]
    else:
        sizes = truth.values != prediction.values
    return np.asarray(sizes * (1.0 if truth.weights is None else truth.weights))
