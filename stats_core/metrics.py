"""The formulas of the built-in metrics.

A metric that is a mean over rows has one function, which gives its terms. Any other has two.
``weighted_NAME`` gives its score under many weightings of the rows at once, as a bootstrap needs.
``NAME_by_row`` gives the score plus its first-order change with each row's weight (the delta method): values
whose mean is the score, and whose spread gives its variance.
"""

import math
from collections.abc import Callable

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.outcomes import Prediction, Target

Weighted = Callable[[FloatArray], FloatArray]
"""From a matrix that holds a weight for every row in each of its lines, to a score for each line."""

_EPSILON = float(np.finfo(np.float64).eps)


def is_wrong(target: Target, prediction: Prediction) -> FloatArray:
    return np.asarray(target.values != prediction.values, dtype=np.float64)


def is_right(target: Target, prediction: Prediction) -> FloatArray:
    return 1 - is_wrong(target, prediction)


def absolute_error(target: Target, prediction: Prediction) -> FloatArray:
    return np.abs(np.asarray(target.values - prediction.values, dtype=np.float64))


def squared_error(target: Target, prediction: Prediction) -> FloatArray:
    return absolute_error(target, prediction) ** 2


def log_loss(target: Target, prediction: Prediction) -> FloatArray:
    assert prediction.probabilities is not None
    chance_of_truth = prediction.probabilities[np.arange(len(target)), target.values]
    return np.asarray(-np.log(np.clip(chance_of_truth, _EPSILON, 1 - _EPSILON)))


def brier_loss(target: Target, prediction: Prediction) -> FloatArray:
    """Half the squared distance from the truth: the usual score with two classes, and on [0, 1] with more."""
    assert prediction.probabilities is not None
    misses = prediction.probabilities - (target.values[:, None] == np.arange(len(target.classes)))
    return np.asarray((misses**2).sum(axis=1) / 2, dtype=np.float64)


def weighted_balanced_accuracy(target: Target, prediction: Prediction) -> Weighted:
    right = is_right(target, prediction)

    def score(weights: FloatArray) -> FloatArray:
        hits = _by_class(weights * right, target.values, target)
        return _macro_average(_ratio(hits, _by_class(weights, target.values, target)))

    return score


def balanced_accuracy_by_row(target: Target, prediction: Prediction) -> FloatArray:
    right, counts = target.values == prediction.values, target.class_counts()
    present = counts > 0
    recalls = np.bincount(target.values, right, len(counts)) / np.maximum(counts, 1)
    weights = len(target) / (present.sum() * counts[target.values])
    return np.asarray(recalls[present].mean() + weights * (right - recalls[target.values]))


def weighted_f1(target: Target, prediction: Prediction) -> Weighted:
    right = is_right(target, prediction)

    def score(weights: FloatArray) -> FloatArray:
        named = _by_class(weights, target.values, target) + _by_class(weights, prediction.values, target)
        by_class = _ratio(2 * _by_class(weights * right, target.values, target), named)
        if target.positive is None:
            return _macro_average(by_class)
        return np.nan_to_num(by_class[:, target.positive])

    return score


def f1_by_row(target: Target, prediction: Prediction) -> FloatArray:
    truth, guess, classes = target.values, prediction.values, len(target.classes)
    right = truth == guess
    named = target.class_counts() + np.bincount(guess, minlength=classes)
    scores = 2 * np.bincount(truth, right, classes) / np.maximum(named, 1)
    judged = named > 0 if target.positive is None else np.arange(classes) == target.positive
    weights = judged * len(target) / (judged.sum() * np.maximum(named, 1))
    change = weights[truth] * (2 * right - scores[truth]) - weights[guess] * scores[guess]
    return np.asarray(scores[judged].mean() + change)


def weighted_auc(target: Target, prediction: Prediction) -> Weighted:
    scores = prediction.class_scores
    assert scores is not None
    judged = range(len(target.classes)) if target.positive is None else [target.positive]
    by_class = [_share_ranked_above(scores[:, c], target.values == c) for c in judged]
    return lambda weights: _macro_average(np.column_stack([share(weights) for share in by_class]))


def auc_by_row(target: Target, prediction: Prediction) -> FloatArray:
    scores = prediction.class_scores
    assert scores is not None
    judged = np.flatnonzero(target.class_counts()).tolist() if target.positive is None else [target.positive]
    total = np.zeros(len(target))
    for label in judged:
        total += _auc_of_class(scores[:, label], target.values == label)
    return total / len(judged)


def weighted_rmse(target: Target, prediction: Prediction) -> Weighted:
    squared = squared_error(target, prediction)
    return lambda weights: np.sqrt(weights @ squared / weights.sum(axis=1))


def rmse_by_row(target: Target, prediction: Prediction) -> FloatArray:
    squared = squared_error(target, prediction)
    root = math.sqrt(squared.mean())
    return (squared / root + root) / 2 if root else squared


def weighted_r2(target: Target, prediction: Prediction) -> Weighted:
    squared, centred = squared_error(target, prediction), target.values - np.median(target.values)

    def score(weights: FloatArray) -> FloatArray:
        around_median = weights @ centred**2
        spread = around_median - (weights @ centred) ** 2 / weights.sum(axis=1)
        # What rounding leaves of a constant target's spread must not become a divisor.
        return 1 - _ratio(weights @ squared, np.where(spread > 1e-12 * around_median, spread, 0))

    return score


def r2_by_row(target: Target, prediction: Prediction) -> FloatArray:
    squared, spread = squared_error(target, prediction), (target.values - target.values.mean()) ** 2
    unexplained = squared.mean() / spread.mean()
    return np.asarray(1 - unexplained - (squared - unexplained * spread) / spread.mean())


def _by_class(weights: FloatArray, labels: IntArray, target: Target) -> FloatArray:
    return np.array([np.bincount(labels, row, len(target.classes)) for row in weights], dtype=np.float64)


def _ratio(top: FloatArray, bottom: FloatArray) -> FloatArray:
    return np.asarray(np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0))


def _macro_average(by_class: FloatArray) -> FloatArray:
    """The mean over the classes for which the score is defined."""
    return _ratio(np.nansum(by_class, axis=1), np.isfinite(by_class).sum(axis=1))


def _share_ranked_above(scores: FloatArray, members: np.ndarray) -> Weighted:
    order = np.argsort(scores)
    own, others = order[members[order]], order[~members[order]]
    below = np.searchsorted(scores[others], scores[own], "left")
    not_above = np.searchsorted(scores[others], scores[own], "right")

    def share(weights: FloatArray) -> FloatArray:
        passed = np.zeros((len(weights), len(others) + 1))
        np.cumsum(weights.take(others, axis=1), axis=1, out=passed[:, 1:])
        own_weights = weights.take(own, axis=1)
        twice_won = own_weights * (passed.take(below, axis=1) + passed.take(not_above, axis=1))
        return _ratio(twice_won.sum(axis=1), 2 * own_weights.sum(axis=1) * passed[:, -1])

    return share


def _auc_of_class(scores: FloatArray, members: np.ndarray) -> FloatArray:
    level = np.unique(scores, return_inverse=True)[1]
    own, others = np.bincount(level, members), np.bincount(level, ~members)
    others_below = (others.cumsum() - others / 2) / others.sum()
    own_above = 1 - (own.cumsum() - own / 2) / own.sum()
    auc, share = own @ others_below / own.sum(), members.mean()
    change = np.where(members, (others_below[level] - auc) / share, (own_above[level] - auc) / (1 - share))
    return np.asarray(auc + change)
