"""Each row's value, for the metrics that are a mean over rows. It is NaN where the metric has none."""

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.outcomes import Prediction, Target

_EPSILON = float(np.finfo(np.float64).eps)


def is_wrong(target: Target, prediction: Prediction) -> FloatArray:
    return np.asarray(target.values != prediction.values, dtype=np.float64)


def is_right(target: Target, prediction: Prediction) -> FloatArray:
    return 1 - is_wrong(target, prediction)


def is_in_top(target: Target, prediction: Prediction, k: int) -> FloatArray:
    """Whether the true class has one of the k highest scores. The later class wins a tie."""
    scores, truth = prediction.class_scores, target.values[:, None]
    assert scores is not None
    of_truth = np.take_along_axis(scores, truth, axis=1)
    ahead = (scores > of_truth) | ((scores == of_truth) & (np.arange(scores.shape[1]) > truth))
    return np.asarray(ahead.sum(axis=1) < k, dtype=np.float64)


def log_loss(target: Target, prediction: Prediction) -> FloatArray:
    assert prediction.probabilities is not None
    chance_of_truth = prediction.probabilities[np.arange(len(target)), target.values]
    return np.asarray(-np.log(np.clip(chance_of_truth, _EPSILON, 1 - _EPSILON)))


def brier_loss(target: Target, prediction: Prediction) -> FloatArray:
    """Half the squared distance from the truth: the usual score with two classes, and on [0, 1] with more."""
    assert prediction.probabilities is not None
    misses = prediction.probabilities - (target.values[:, None] == np.arange(len(target.classes)))
    return np.asarray((misses**2).sum(axis=1) / 2, dtype=np.float64)


def absolute_error(target: Target, prediction: Prediction) -> FloatArray:
    return np.abs(np.asarray(target.values - prediction.values, dtype=np.float64))


def squared_error(target: Target, prediction: Prediction) -> FloatArray:
    return absolute_error(target, prediction) ** 2


def relative_error(target: Target, prediction: Prediction) -> FloatArray:
    return np.asarray(absolute_error(target, prediction) / np.maximum(np.abs(target.values), _EPSILON))


def squared_log_error(target: Target, prediction: Prediction) -> FloatArray:
    predicted = np.where(prediction.values > -1, prediction.values, np.nan)
    return np.asarray((np.log1p(target.values) - np.log1p(predicted)) ** 2, dtype=np.float64)


def pinball_loss(target: Target, prediction: Prediction, quantile: float) -> FloatArray:
    shortfall = np.asarray(target.values - prediction.values, dtype=np.float64)
    return np.maximum(quantile * shortfall, (quantile - 1) * shortfall)


def tweedie_deviance(target: Target, prediction: Prediction, power: float) -> FloatArray:
    """For a power of 1 (Poisson) or more. 2 gives the gamma deviance."""
    truth = np.asarray(target.values, dtype=np.float64)
    mean = np.where(prediction.values > 0, prediction.values, np.nan).astype(np.float64)
    if power == 1:
        half = truth * np.log(np.where(truth > 0, truth, 1) / mean) - truth + mean
    elif power == 2:
        half = np.log(mean / truth) + truth / mean - 1
    else:
        one, two = 1 - power, 2 - power
        half = truth**two / (one * two) - truth * mean**one / one + mean**two / two
    return np.asarray(2 * np.maximum(half, 0))  # Rounding can make a perfect prediction's value negative.
