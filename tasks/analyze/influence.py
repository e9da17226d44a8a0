"""Each row's part in a score: values, one a row, whose mean is the score and whose spread is its variance.

For a metric that is a mean over rows these are its terms. For the others they are the score plus its
first-order change with the row's weight, which is the delta method.
"""

import math

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.metrics import METRICS, Metric, RowValues
from bakeoff.tasks.sample import Prediction, Target


def row_values(metric: Metric) -> RowValues | None:
    """How to get each row's part in the metric, or None for a user's own that is no mean over rows."""
    if metric.per_row is not None:
        return metric.per_row
    return _LINEARISED.get(metric.name) if metric is METRICS.get(metric.name) else None


def _balanced_accuracy(target: Target, prediction: Prediction) -> FloatArray:
    right, counts = target.values == prediction.values, target.class_counts()
    present = counts > 0
    recalls = np.bincount(target.values, right, len(counts)) / np.maximum(counts, 1)
    weights = len(target) / (present.sum() * counts[target.values])
    return np.asarray(recalls[present].mean() + weights * (right - recalls[target.values]))


def _f1(target: Target, prediction: Prediction) -> FloatArray:
    truth, guess, classes = target.values, prediction.values, len(target.classes)
    right = truth == guess
    named = target.class_counts() + np.bincount(guess, minlength=classes)
    scores = 2 * np.bincount(truth, right, classes) / np.maximum(named, 1)
    judged = named > 0 if target.positive is None else np.arange(classes) == target.positive
    weights = judged * len(target) / (judged.sum() * np.maximum(named, 1))
    change = weights[truth] * (2 * right - scores[truth]) - weights[guess] * scores[guess]
    return np.asarray(scores[judged].mean() + change)


def _auc(target: Target, prediction: Prediction) -> FloatArray:
    scores = prediction.margins if prediction.probabilities is None else prediction.probabilities
    assert scores is not None
    judged = np.flatnonzero(target.class_counts()).tolist() if target.positive is None else [target.positive]
    total = np.zeros(len(target))
    for label in judged:
        total += _auc_of_class(scores[:, label], target.values == label)
    return total / len(judged)


def _auc_of_class(scores: FloatArray, members: np.ndarray) -> FloatArray:
    level = np.unique(scores, return_inverse=True)[1]
    own, others = np.bincount(level, members), np.bincount(level, ~members)
    others_below = (others.cumsum() - others / 2) / others.sum()
    own_above = 1 - (own.cumsum() - own / 2) / own.sum()
    auc, share = own @ others_below / own.sum(), members.mean()
    change = np.where(members, (others_below[level] - auc) / share, (own_above[level] - auc) / (1 - share))
    return np.asarray(auc + change)


def _squared(target: Target, prediction: Prediction) -> FloatArray:
    return np.asarray(target.values - prediction.values, dtype=np.float64) ** 2


def _rmse(target: Target, prediction: Prediction) -> FloatArray:
    squared = _squared(target, prediction)
    root = math.sqrt(squared.mean())
    return (squared / root + root) / 2 if root else squared


def _r2(target: Target, prediction: Prediction) -> FloatArray:
    squared, spread = _squared(target, prediction), (target.values - target.values.mean()) ** 2
    unexplained = squared.mean() / spread.mean()
    return np.asarray(1 - unexplained - (squared - unexplained * spread) / spread.mean())


_LINEARISED: dict[str, RowValues] = {
    "balanced_accuracy": _balanced_accuracy,
    "f1": _f1,
    "auc": _auc,
    "rmse": _rmse,
    "r2": _r2,
}
