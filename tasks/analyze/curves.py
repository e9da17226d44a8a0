"""One learner's predictions as a few points, each of which stands for a bin of rows."""

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.model.diagnostics import Confusion, Curve
from bakeoff.tasks.model.rows import Prediction, Target

MIN_ROWS_IN_BIN = 10
MIN_ROWS_FOR_MEAN = 25
"""Calibration and errors are means within one bin, which are too noisy on fewer rows."""
MAX_STEPS, MAX_BINS, MAX_CLASSES = 40, 10, 8
FIGURES = 4


def ranking_curves(learner: str, truth: Target, scores: FloatArray) -> tuple[Curve, Curve]:
    """The ROC curve and the precision-recall curve, from the scores of the positive class."""
    order = np.argsort(-scores)
    is_positive, weights = (truth.values == truth.positive)[order], _weights(truth)[order]
    found, flagged = np.cumsum(weights * is_positive), np.cumsum(weights)
    false_alarms = np.cumsum(weights * ~is_positive)
    # Steps are even along the curve, so a rare class gets as many as a common one.
    progress = found / found[-1] + false_alarms / false_alarms[-1]
    wanted = np.searchsorted(progress, np.linspace(0, 2, MAX_STEPS, endpoint=False)[1:]) + 1
    last = _bin_ends(-scores[order], wanted, MIN_ROWS_IN_BIN) - 1
    recall = found[last] / found[-1]
    return (
        _curve(learner, np.r_[0, false_alarms[last] / false_alarms[-1]], np.r_[0, recall]),
        _curve(learner, recall, found[last] / flagged[last]),
    )


def calibration(learner: str, truth: Target, probabilities: FloatArray) -> Curve:
    """Of the positive class or, with more than two classes, of each row's likeliest."""
    named = probabilities.argmax(axis=1) if truth.positive is None else truth.positive
    stated = probabilities[np.arange(len(truth)), named]
    bins, weights = _equal_bins(stated), _weights(truth)
    return _curve(learner, _means(stated, bins, weights), _means(truth.values == named, bins, weights))


def error_by_target(learner: str, truth: Target, prediction: Prediction) -> Curve:
    """A bin is placed by its percentile, so that no value of the target shows."""
    bins, weights = _equal_bins(truth.values), _weights(truth)
    shares = np.bincount(bins, weights) / weights.sum()
    errors = _means(np.abs(truth.values - prediction.values), bins, weights)
    return _curve(learner, 100 * (np.cumsum(shares) - shares / 2), errors)


def common_classes(truth: Target) -> IntArray:
    """The classes that have enough rows for a confusion matrix, or the commonest of them."""
    counts = truth.class_counts()
    commonest = np.argsort(-counts, kind="stable")[:MAX_CLASSES]
    return np.sort(commonest[counts[commonest] >= MIN_ROWS_IN_BIN])


def confusion(learner: str, truth: Target, prediction: Prediction, classes: IntArray) -> Confusion:
    size = len(classes) + 1
    place = np.full(len(truth.classes), size - 1)
    place[classes] = np.arange(len(classes))
    cells = np.bincount(place[truth.values] * size + place[prediction.values], _weights(truth), size**2)
    kept = cells.reshape(size, size)[:-1, : min(size, len(truth.classes))]
    return Confusion(learner=learner, shares=tuple(_rounded(row / row.sum()) for row in kept))


def _bin_ends(ascending: FloatArray, wanted: IntArray, min_rows: int) -> IntArray:
    """Where bins end: near the ``wanted`` places, never between equal values, and ``min_rows`` apart."""
    ends = [0]
    # Both edges of a run of equal values are tried, since it may be far longer than a bin.
    edges = [np.searchsorted(ascending, ascending[wanted - 1], side) for side in ("left", "right")]
    is_tied = edges[1] > wanted
    for end in np.unique(np.r_[edges[0][is_tied], edges[1]]).tolist():
        if ends[-1] + min_rows <= end <= len(ascending) - min_rows:
            ends.append(end)
    return np.array([*ends[1:], len(ascending)])


def _equal_bins(values: FloatArray) -> IntArray:
    """Each row's bin, from the smallest values up."""
    ascending, count = np.sort(values), min(MAX_BINS, len(values) // MIN_ROWS_FOR_MEAN)
    ends = _bin_ends(ascending, np.arange(1, count) * len(values) // max(count, 1), MIN_ROWS_FOR_MEAN)
    return np.searchsorted(ascending[ends - 1], values)


def _means(values: FloatArray, bins: IntArray, weights: FloatArray) -> FloatArray:
    return np.asarray(np.bincount(bins, weights * values) / np.bincount(bins, weights))


def _weights(truth: Target) -> FloatArray:
    return np.ones(len(truth)) if truth.weights is None else truth.weights


def _curve(learner: str, x: FloatArray, y: FloatArray) -> Curve:
    known = np.isfinite(x) & np.isfinite(y)
    return Curve(learner=learner, x=_rounded(x[known]), y=_rounded(y[known]))


def _rounded(values: FloatArray) -> tuple[float, ...]:
    return tuple(float(f"{value:.{FIGURES}g}") for value in values)
