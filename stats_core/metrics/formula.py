"""What the analysis needs of a metric, derived from two functions that each metric defines."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.outcomes import Prediction, Target

RowValues = Callable[[Target, Prediction], FloatArray]
Weighted = Callable[[FloatArray], FloatArray]
"""Takes a matrix in which each line has a weight for every row. Gives one score for each line."""


class Formula(ABC):
    """A score that depends on the rows' weights, and does not change if all are multiplied by one number."""

    @abstractmethod
    def of_weights(self, target: Target, prediction: Prediction) -> Weighted:
        """The score as a function of the weights. It does not use ``target.weights``."""

    @abstractmethod
    def slopes(self, target: Target, prediction: Prediction, weights: FloatArray) -> FloatArray:
        """The derivative of the score with respect to each row's weight."""

    def score(self, target: Target, prediction: Prediction) -> float:
        return float(self.of_weights(target, prediction)(row_weights(target)[None])[0])

    def weighted(self, target: Target, prediction: Prediction) -> Weighted:
        """The scores of bootstrap resamples, from the number of times that each row was drawn."""
        score, weights = self.of_weights(target, prediction), row_weights(target)
        return score if target.weights is None else lambda times_drawn: score(times_drawn * weights)

    def by_row(self, target: Target, prediction: Prediction) -> FloatArray:
        """Values whose mean is the score, and whose spread gives its variance (the delta method)."""
        weights, score = row_weights(target), self.score(target, prediction)
        if not np.isfinite(score):
            return np.full(len(target), np.nan)
        return score + len(target) * weights * self.slopes(target, prediction, weights)


@dataclass(frozen=True)
class Mean(Formula):
    """The weighted mean of a loss."""

    loss: RowValues

    def of_weights(self, target: Target, prediction: Prediction) -> Weighted:
        losses = self.loss(target, prediction)
        return lambda weights: ratio(weights @ losses, weights.sum(axis=1))

    def slopes(self, target: Target, prediction: Prediction, weights: FloatArray) -> FloatArray:
        losses = self.loss(target, prediction)
        return np.asarray((losses - np.average(losses, weights=weights)) / weights.sum())

    def score(self, target: Target, prediction: Prediction) -> float:
        return float(np.average(self.loss(target, prediction), weights=target.weights))

    def by_row(self, target: Target, prediction: Prediction) -> FloatArray:
        return self.loss(target, prediction) if target.weights is None else super().by_row(target, prediction)


@dataclass(frozen=True)
class RootMean(Formula):
    """The square root of the weighted mean of a loss."""

    loss: RowValues

    def of_weights(self, target: Target, prediction: Prediction) -> Weighted:
        mean = Mean(self.loss).of_weights(target, prediction)
        return lambda weights: np.sqrt(mean(weights))

    def slopes(self, target: Target, prediction: Prediction, weights: FloatArray) -> FloatArray:
        losses = self.loss(target, prediction)
        mean = np.average(losses, weights=weights)
        return np.asarray((losses - mean) / (2 * np.sqrt(mean) * weights.sum())) if mean else losses


def row_weights(target: Target) -> FloatArray:
    """The rows' weights, scaled to a mean of 1."""
    return np.ones(len(target)) if target.weights is None else target.weights / target.weights.mean()


def ratio(top: FloatArray, bottom: FloatArray, otherwise: float = np.nan) -> FloatArray:
    return np.asarray(np.divide(top, bottom, out=np.full(top.shape, float(otherwise)), where=bottom > 0))
