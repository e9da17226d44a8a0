"""Metrics of predicted labels. Each is a function of three totals for each class."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.metrics.formula import Formula, Weighted, ratio
from bakeoff.stats_core.outcomes import Prediction, Target

Average = Literal["positive", "negative", "macro", "macro_of_true", "micro", "weighted"]
"""As in scikit-learn. ``positive`` and ``negative`` take one of two classes, and are ``macro`` with more.
``macro_of_true`` leaves out the classes that are predicted but never true."""


class Totals(NamedTuple):
    """Sums of weights. Each is a matrix of weightings by classes."""

    right: FloatArray
    true: FloatArray
    predicted: FloatArray


class Fraction(NamedTuple):
    """A class's score is ``top * right`` over a sum of its three totals, with these factors."""

    top: int
    right: int
    true: int
    predicted: int

    def bottom(self, totals: Totals) -> FloatArray:
        return self.right * totals.right + self.true * totals.true + self.predicted * totals.predicted


PRECISION = Fraction(1, right=0, true=0, predicted=1)
RECALL = Fraction(1, right=0, true=1, predicted=0)
F1 = Fraction(2, right=0, true=1, predicted=1)
JACCARD = Fraction(1, right=-1, true=1, predicted=1)


@dataclass(frozen=True)
class ClassAverage(Formula):
    """An average of the classes' scores. As in scikit-learn, 0/0 counts as 0."""

    fraction: Fraction
    average: Average

    def of_weights(self, target: Target, prediction: Prediction) -> Weighted:
        def score(weights: FloatArray) -> FloatArray:
            totals = self._totals(target, prediction, weights)
            return np.asarray((self._shares(target, totals) * self._by_class(totals)).sum(axis=1))

        return score

    def slopes(self, target: Target, prediction: Prediction, weights: FloatArray) -> FloatArray:
        totals, fraction = self._totals(target, prediction, weights[None]), self.fraction
        shares, scores = self._shares(target, totals)[0], self._by_class(totals)[0]
        scale = ratio(shares, fraction.bottom(totals)[0], 0)
        truth, guess, right = target.values, prediction.values, target.values == prediction.values
        slopes = scale[truth] * (
            right * (fraction.top - fraction.right * scores[truth]) - fraction.true * scores[truth]
        )
        slopes -= fraction.predicted * (scale * scores)[guess]
        if self.average == "weighted":
            slopes += (scores[truth] - shares @ scores) / weights.sum()
        # Under micro, each class holds the totals of all, so a row changes every class's score.
        return np.asarray(slopes * (len(shares) if self.average == "micro" else 1))

    def _totals(self, target: Target, prediction: Prediction, weights: FloatArray) -> Totals:
        totals = _totals(target, prediction, weights)
        if self.average != "micro":
            return totals
        return Totals(*(np.broadcast_to(each.sum(axis=1, keepdims=True), each.shape) for each in totals))

    def _by_class(self, totals: Totals) -> FloatArray:
        return ratio(self.fraction.top * totals.right, self.fraction.bottom(totals), 0)

    def _shares(self, target: Target, totals: Totals) -> FloatArray:
        """How much each class counts in the average."""
        if self.average in ("positive", "negative") and target.positive is not None:
            chosen = target.positive if self.average == "positive" else 1 - target.positive
            counts = np.broadcast_to(np.arange(len(target.classes)) == chosen, totals.true.shape)
        elif self.average == "weighted":
            return ratio(totals.true, totals.true.sum(axis=1, keepdims=True))
        elif self.average == "macro_of_true":
            counts = totals.true > 0
        else:
            counts = totals.true + totals.predicted > 0
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))


class Matthews(Formula):
    """The correlation between true and predicted classes. It is 0 where either has one class only."""

    def of_weights(self, target: Target, prediction: Prediction) -> Weighted:
        def score(weights: FloatArray) -> FloatArray:
            right, true, predicted = _shares_of_all(target, prediction, weights)
            covariance = right.sum(axis=1) - (true * predicted).sum(axis=1)
            return ratio(covariance, np.sqrt(_diversity(true) * _diversity(predicted)), 0)

        return score

    def slopes(self, target: Target, prediction: Prediction, weights: FloatArray) -> FloatArray:
        _, (true,), (predicted,) = _shares_of_all(target, prediction, weights[None])
        of_true, of_predicted = _diversity(true), _diversity(predicted)
        if not of_true * of_predicted:
            return np.zeros(len(target))
        truth, guess = target.values, prediction.values
        score = self.of_weights(target, prediction)(weights[None])[0]
        slopes = ((truth == guess) - predicted[truth] - true[guess]) / np.sqrt(of_true * of_predicted)
        slopes += score * (true[truth] / of_true + predicted[guess] / of_predicted)
        return _by_weight(slopes, weights)


class Kappa(Formula):
    """Cohen's kappa: how far the agreement is above what chance gives, as a share of the most possible."""

    def of_weights(self, target: Target, prediction: Prediction) -> Weighted:
        def score(weights: FloatArray) -> FloatArray:
            right, true, predicted = _shares_of_all(target, prediction, weights)
            by_chance = (true * predicted).sum(axis=1)
            return ratio(right.sum(axis=1) - by_chance, 1 - by_chance)

        return score

    def slopes(self, target: Target, prediction: Prediction, weights: FloatArray) -> FloatArray:
        _, (true,), (predicted,) = _shares_of_all(target, prediction, weights[None])
        truth, guess = target.values, prediction.values
        score = self.of_weights(target, prediction)(weights[None])[0]
        slopes = ((truth == guess) - (1 - score) * (predicted[truth] + true[guess])) / (1 - true @ predicted)
        return _by_weight(slopes, weights)


def _totals(target: Target, prediction: Prediction, weights: FloatArray) -> Totals:
    def by_class(matrix: FloatArray, labels: IntArray) -> FloatArray:
        return np.array([np.bincount(labels, line, len(target.classes)) for line in matrix], dtype=np.float64)

    return Totals(
        by_class(weights * (target.values == prediction.values), target.values),
        by_class(weights, target.values),
        by_class(weights, prediction.values),
    )


def _shares_of_all(target: Target, prediction: Prediction, weights: FloatArray) -> Totals:
    right, true, predicted = _totals(target, prediction, weights)
    # Each is divided by its own sum, so that a single class has a share of exactly 1.
    all_true, all_predicted = true.sum(axis=1, keepdims=True), predicted.sum(axis=1, keepdims=True)
    return Totals(right / all_true, true / all_true, predicted / all_predicted)


def _diversity(shares: FloatArray) -> FloatArray:
    """The chance that two random rows are of different classes."""
    return np.asarray(1 - (shares**2).sum(axis=-1))


def _by_weight(by_share: FloatArray, weights: FloatArray) -> FloatArray:
    """From derivatives with respect to the rows' shares of the total weight, to those for the weights."""
    return np.asarray((by_share - np.average(by_share, weights=weights)) / weights.sum())
